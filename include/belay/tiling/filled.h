// A tiling comes in two forms of the same bytes: the kernel's plain struct, and the host's record with accessors.
#pragma once

#include <type_traits>

#include "belay/tiling/tiling_data.h"

#define BELAY_TILING_RECORD(Name, FIELDS)  \
    namespace optiling {                   \
    BEGIN_TILING_DATA_DEF(Name)            \
    using Plain = ::AscendC::tiling::Name; \
    FIELDS(TILING_DATA_FIELD_DEF)          \
    END_TILING_DATA_DEF;                   \
    }

namespace belay::tiling {

// A parameter that takes either form, to fill it in.
template <typename Plain>
class Filled {
public:
    Filled(Plain& plain) : bytes_(&plain) {}
    template <typename Record, std::enable_if_t<std::is_same_v<typename Record::Plain, Plain>, int> = 0>
    Filled(Record& record) : bytes_(&record) {
        static_assert(sizeof(Record) == sizeof(Plain));
    }

    void with(const Plain& values) const { std::memcpy(bytes_, &values, sizeof(Plain)); }

private:
    void* bytes_;
};

}  // namespace belay::tiling
