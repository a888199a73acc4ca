// Tiling structs from lists of fields, so that the host's record of the same bytes can share the list.
#pragma once

#include <cstdint>

#define BELAY_PLAIN_FIELD(Type, name) Type name = 0;

// Programs name it in AscendC::tiling, in AscendC, or in no namespace.
#define BELAY_TILING_STRUCT(Name, FIELDS) \
    namespace AscendC {                   \
    namespace tiling {                    \
    struct Name {                         \
        FIELDS(BELAY_PLAIN_FIELD)         \
    };                                    \
    }                                     \
    using tiling::Name;                   \
    }                                     \
    using AscendC::tiling::Name;
