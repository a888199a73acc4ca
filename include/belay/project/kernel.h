// What the kernel of an operator project reads: its tiling key and its tiling data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "belay/ascendc/pointer.h"

namespace belay::device {

// These fault unless the launch came with a key.
BELAY_ANYWHERE uint64_t tilingKey();
BELAY_ANYWHERE bool tilingKeyIs(uint64_t key);

// Faults if the bytes run past the end of the tiling's allocation.
BELAY_ANYWHERE void readTiling(void* record, const void* tiling, size_t bytes);

struct NoTilingRecord {};

// Picks among the overloads of belayTilingRecord.
template <typename Registered>
struct RecordQuery {
    using Type = RecordQuery;
};

template <typename Query>
using QueryOf = typename Query::Type;

template <typename Record>
BELAY_INLINE BELAY_ON_DEVICE void loadTiling(Record& record, const __gm__ void* tiling, size_t offset = 0) {
    static_assert(!std::is_same_v<Record, NoTilingRecord>,
                  "GET_TILING_DATA needs REGISTER_TILING_DEFAULT before it, or the host's tiling header, which "
                  "`belay cc --tiling-data=HEADER` takes");
    readTiling(&record, static_cast<const uint8_t*>(plain(tiling)) + offset, sizeof(Record));
}

// From a part of the tiling, or from a pointer to it in any memory.
template <typename Record, typename Source>
BELAY_INLINE BELAY_ON_DEVICE void copyTiling(Record& record, const Source& source) {
    if constexpr (std::is_pointer_v<Source>) {
        __builtin_memcpy(&record, source, sizeof(Record));
    } else {
        __builtin_memcpy(&record, &source, sizeof(Record));
    }
}

}  // namespace belay::device

// The vendor's GET_TILING_DATA is made of this, and kernels call it to keep a part of the tiling on the stack.
template <typename Byte>
BELAY_INLINE BELAY_ON_DEVICE void copy_data_align64(uint8_t* to, Byte* from, size_t bytes) {
    for (size_t i = 0; i < bytes; ++i) to[i] = from[i];
}

// REGISTER_TILING_DEFAULT hides this name with a variable, which it can do at file scope too. Otherwise an overload
// that REGISTER_TILING_DATA_CLASS declares gives the record.
struct BelayDefaultTiling : belay::device::RecordQuery<belay::device::NoTilingRecord> {};
template <typename Registered, typename = std::enable_if_t<!std::is_same_v<Registered, belay::device::NoTilingRecord>>>
BELAY_ANYWHERE Registered belayTilingRecord(belay::device::RecordQuery<Registered>);
BELAY_ANYWHERE belay::device::NoTilingRecord belayTilingRecord(...);

// For the header that a package makes from the host's records.
#define BELAY_DEFAULT_RECORD(Record) \
    BELAY_ANYWHERE Record belayTilingRecord(::belay::device::RecordQuery<::belay::device::NoTilingRecord>)

// Kernel tests often bring their own definitions of these macros.
#ifndef TILING_KEY_VAR
#define TILING_KEY_VAR (::belay::device::tilingKey())
#define BELAY_KEY_IS(key) (::belay::device::tilingKeyIs(static_cast<uint64_t>(key)))
#else
#define BELAY_KEY_IS(key) (TILING_KEY_VAR == (key))
#endif
#ifndef TILING_KEY_IS
#define TILING_KEY_IS(key) BELAY_KEY_IS(key)
#endif
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))

#ifndef REGISTER_TILING_DEFAULT
#define REGISTER_TILING_DEFAULT(...) \
    [[maybe_unused]] constexpr ::belay::device::RecordQuery<__VA_ARGS__> BelayDefaultTiling = {}
#endif
// These two only tell the vendor's packaging how large the tiling data may be.
#define REGISTER_TILING_FOR_TILINGKEY(...) static_assert(true)
#define REGISTER_NONE_TILING static_assert(true)

#define BELAY_TILING_VARIABLE(Record, name, tiling, offset) \
    Record name;                                            \
    ::belay::device::loadTiling(name, tiling, offset)

#ifndef GET_TILING_DATA
#define GET_TILING_DATA(name, tiling)                                                                              \
    BELAY_TILING_VARIABLE(decltype(belayTilingRecord(::belay::device::QueryOf<__typeof__(BelayDefaultTiling)>())), \
                          name, tiling, 0)
#endif
#ifndef GET_TILING_DATA_WITH_STRUCT
#define GET_TILING_DATA_WITH_STRUCT(Record, name, tiling) BELAY_TILING_VARIABLE(Record, name, tiling, 0)
#endif
#ifndef GET_TILING_DATA_MEMBER
#define GET_TILING_DATA_MEMBER(Record, member, name, tiling) \
    BELAY_TILING_VARIABLE(decltype(Record::member), name, tiling, offsetof(Record, member))
#endif
#ifndef GET_TILING_DATA_PTR_WITH_STRUCT
#define __tiling_data_ptr__ __gm__ const
#define GET_TILING_DATA_PTR_WITH_STRUCT(Record, name, tiling) \
    __tiling_data_ptr__ Record* name = (__tiling_data_ptr__ Record*)(tiling)
#endif
#define COPY_TILING_WITH_STRUCT(Record, source, name)         \
    Record belayRecordOf##name;                               \
    ::belay::device::copyTiling(belayRecordOf##name, source); \
    Record* name = &belayRecordOf##name
#define COPY_TILING_WITH_ARRAY(Element, count, source, name)  \
    Element belayRecordOf##name[count];                       \
    ::belay::device::copyTiling(belayRecordOf##name, source); \
    Element(*name)[count] = &belayRecordOf##name

#undef KERNEL_TASK_TYPE
#define KERNEL_TASK_TYPE(key, type)                                                                                 \
    do {                                                                                                            \
        BELAY_TASK_TYPE(type, "belay.keyed_type", ::belay::device::kernelTypeOf(type), static_cast<uint64_t>(key)); \
        ::belay::device::tilingKey();                                                                               \
    } while (false)
