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
#include "securec.h"

namespace belay::tiling {

// Writes nothing, and a line on standard error, if the buffer is too small.
void saveRecord(void* buffer, size_t capacity, const void* record, size_t bytes);

}  // namespace belay::tiling

// The gaps between fields are saved as zeros.
#if __has_builtin(__builtin_clear_padding)
#define BELAY_CLEAR_GAPS(record) __builtin_clear_padding(&record)
#define BELAY_START_WITHOUT_GAPS(Name)
#else
#define BELAY_CLEAR_GAPS(record)
#define BELAY_START_WITHOUT_GAPS(Name) \
    BELAY_ANYWHERE Name() { __builtin_memset(static_cast<void*>(this), 0, sizeof(*this)); }
#endif

// Both have work to do only for a kernel: see belay/project/shared_records.h.
#define BELAY_SHARE_RECORD(Name)
#define REGISTER_TILING_DATA_CLASS(type, Record)

// Records start and end on multiples of 8 bytes, and their fields are aligned naturally. The host uses the accessors
// and the kernel the fields.
#define BEGIN_TILING_DATA_DEF(Name)                                               \
    BELAY_SHARE_RECORD(Name)                                                      \
    class alignas(8) Name {                                                       \
    public:                                                                       \
        BELAY_START_WITHOUT_GAPS(Name)                                            \
        size_t GetDataSize() const { return sizeof(*this); }                      \
        void SaveToBuffer(void* buffer, size_t capacity) const {                  \
            Name saved = *this;                                                   \
            BELAY_CLEAR_GAPS(saved);                                              \
            ::belay::tiling::saveRecord(buffer, capacity, &saved, sizeof(saved)); \
        }

#define TILING_DATA_FIELD_DEF(Type, name)               \
    Type get_##name() const { return this->name; }      \
    void set_##name(Type value) { this->name = value; } \
    Type name = {};

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                              \
    Type* get_##name() { return this->name; }                                                     \
    void set_##name(const Type* values) { std::memmove(this->name, values, sizeof(this->name)); } \
    Type name[count] = {};

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) Type name;

#define END_TILING_DATA_DEF }
