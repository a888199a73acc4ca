// The checks that the row-wise calls share.
#pragma once

#include <initializer_list>

#include "library/rows/plane.h"

namespace belay::library::rows {

inline constexpr TypeSet kHalfAndFloat{ElementType::Half, ElementType::Float};
inline constexpr chip::PerArch<TypeSet> kReals{kHalfAndFloat, kHalfAndFloat};
inline constexpr chip::PerArch<TypeSet> kRealsAndBFloat16{kHalfAndFloat,
                                                          kHalfAndFloat | TypeSet{ElementType::BFloat16}};

struct Named {
    const char* name;
    const Operand* operand;  // null if the call leaves it out
};

// Each is in UB and starts on a block.
void requireTensors(Core& core, std::initializer_list<Named> tensors);
// The length is at least `lowest`, and no more than UB could hold.
void requireLength(Core& core, const char* name, uint64_t length, int64_t lowest = 1);
// Rows of `stride` elements start on blocks, and `counted` of those elements are data.
void requireRow(Core& core, ElementType type, const char* strideName, uint64_t stride, const char* countedName,
                uint64_t counted);

}  // namespace belay::library::rows
