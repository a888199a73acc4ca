// Tiling records that the host defines with macros and saves as the bytes of a plain struct.
#pragma once

#include <cstddef>
#include <cstdint>

// Programs written for the vendor's tiling headers count on getting these.
#include <cstring>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "belay/inline.h"
#include "belay/tiling/record_layout.h"
#include "securec.h"

namespace belay {
namespace tiling {

// Writes nothing, and a line on standard error, if the buffer is too small.
void saveRecord(void* buffer, size_t capacity, const void* record, size_t bytes);

// After SetDataPtr, a record is copied to that buffer whenever it or a record inside it changes. Each thread has its
// own of these, and they last until its tiling function returns.
void mirrorRecord(const void* record, size_t bytes, void* buffer);
void noteChangeOf(const void* record);
void forgetMirrors();

}  // namespace tiling
}  // namespace belay

namespace optiling {

// Any record, for code that only saves it. The vendor's records derive from this, and Belay's convert to it.
class TilingDef {
public:
    // It stands for the last record of its type that this thread has converted.
    template <typename Record>
    static TilingDef& of(const Record& record) {
        static thread_local TilingDef view;
        view.record_ = &record;
        view.bytes_ = sizeof(Record);
        view.save_ = [](const void* saved, void* buffer, size_t capacity) {
            static_cast<const Record*>(saved)->SaveToBuffer(buffer, capacity);
        };
        return view;
    }

    size_t GetDataSize() const { return bytes_; }
    void SaveToBuffer(void* buffer, size_t capacity) const { save_(record_, buffer, capacity); }

private:
    const void* record_;
    size_t bytes_;
    void (*save_)(const void* record, void* buffer, size_t capacity);
};

}  // namespace optiling

// The gaps between fields are saved as zeros.
#if defined(__GNUC__) && __GNUC__ >= 11 && !defined(__clang__)
#define BELAY_CLEAR_GAPS(record) __builtin_clear_padding(&record)
#define BELAY_START_WITHOUT_GAPS(Name)
#else
#define BELAY_CLEAR_GAPS(record)
#define BELAY_START_WITHOUT_GAPS(Name) \
    BELAY_ANYWHERE Name() { __builtin_memset(static_cast<void*>(this), 0, sizeof(*this)); }
#endif

#define BELAY_JOIN_EXPANDED(a, b) a##b
#define BELAY_JOIN(a, b) BELAY_JOIN_EXPANDED(a, b)

// It has work to do only for a kernel: see belay/project/shared_records.h.
#define BELAY_SHARE_RECORD(Name)
#define REGISTER_TILING_DATA_CLASS(type, Record)                                     \
    __attribute__((unused)) static const bool BELAY_JOIN(belayRecord, __COUNTER__) = \
        ::belay::tiling::registerRecord(#type, &::belay::tiling::layoutsOf<Record>);

// For the library's records, which kernels have under the same names.
#define BELAY_KERNEL_FORM(Name) using Plain = ::AscendC::tiling::Name;

#define BELAY_DESCRIBE_FIELD(Type, name)                                                                        \
    template <typename Describer>                                                                               \
    void belayDescribe(::belay::tiling::Position<__COUNTER__ - kBelayFirstField>, Describer& describer) const { \
        describer.add(#Type, #name, this->name);                                                                \
    }

// Records start and end on multiples of 8 bytes, and their fields are aligned naturally. The host uses the accessors
// and the kernel the fields.
#define BEGIN_TILING_DATA_DEF(Name)                                                                   \
    BELAY_SHARE_RECORD(Name)                                                                          \
    class alignas(8) Name {                                                                           \
    public:                                                                                           \
        enum { kBelayFirstField = __COUNTER__ + 1 };                                                  \
        static const char* belayName() { return #Name; }                                              \
        BELAY_START_WITHOUT_GAPS(Name)                                                                \
        operator ::optiling::TilingDef&() const { return ::optiling::TilingDef::of(*this); }          \
        void SetDataPtr(void* buffer) { ::belay::tiling::mirrorRecord(this, sizeof(*this), buffer); } \
        size_t GetDataSize() const {                                                                  \
            ::belay::tiling::noteChangeOf(this);                                                      \
            return sizeof(*this);                                                                     \
        }                                                                                             \
        void SaveToBuffer(void* buffer, size_t capacity) const {                                      \
            Name saved = *this;                                                                       \
            BELAY_CLEAR_GAPS(saved);                                                                  \
            ::belay::tiling::saveRecord(buffer, capacity, &saved, sizeof(saved));                     \
        }

#define TILING_DATA_FIELD_DEF(Type, name)          \
    Type get_##name() const { return this->name; } \
    void set_##name(Type value) {                  \
        this->name = value;                        \
        ::belay::tiling::noteChangeOf(this);       \
    }                                              \
    BELAY_DESCRIBE_FIELD(Type, name)               \
    Type name = {};

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)          \
    Type* get_##name() { return this->name; }                 \
    void set_##name(const Type* values) {                     \
        std::memmove(this->name, values, sizeof(this->name)); \
        ::belay::tiling::noteChangeOf(this);                  \
    }                                                         \
    BELAY_DESCRIBE_FIELD(Type, name)                          \
    Type name[count] = {};

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
    BELAY_DESCRIBE_FIELD(Type, name)             \
    Type name;

#define END_TILING_DATA_DEF                                     \
    enum { kBelayFieldCount = __COUNTER__ - kBelayFirstField }; \
    }                                                           \
    ;
