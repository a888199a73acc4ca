// A tiling comes in two forms of the same bytes: the kernel's plain struct, and the host's record with accessors.
#pragma once

#include <type_traits>

#include "belay/tiling/tiling_data.h"

#define BELAY_TILING_RECORD(Name, FIELDS) \
    namespace optiling {                  \
    BEGIN_TILING_DATA_DEF(Name)           \
    BELAY_KERNEL_FORM(Name)               \
    FIELDS(TILING_DATA_FIELD_DEF)         \
    END_TILING_DATA_DEF;                  \
    }

namespace belay {
namespace tiling {

// A parameter that takes either form, to fill it in.
template <typename Plain>
class Filled {
public:
    Filled(Plain& plain) : bytes_(&plain) {}
    template <typename Record,
              typename std::enable_if<std::is_same<typename Record::Plain, Plain>::value, int>::type = 0>
    Filled(Record& record) : bytes_(&record) {
        static_assert(sizeof(Record) == sizeof(Plain), "both forms have the same bytes");
    }

    void with(const Plain& values) const { std::memcpy(bytes_, &values, sizeof(Plain)); }

private:
    void* bytes_;
};

}  // namespace tiling
}  // namespace belay
