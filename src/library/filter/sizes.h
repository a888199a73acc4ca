// The temporary bytes that the vendor's Select and DropOut ask for.
#pragma once

#include <algorithm>

#include "library/shape/sizes.h"
#include "numeric/arithmetic.h"

namespace belay::library {

// The mask as halves, 4096 at a time at least. `packedMaskBytes` is for a copy of it without the unused columns.
constexpr BufferSizes selectSizes(uint64_t count, uint64_t packedMaskBytes) {
    const auto bytesFor = [=](uint64_t elements) {
        return std::max<uint64_t>(2 * roundUp(elements, 32) + 512, 1024) + roundUp(packedMaskBytes, 32);
    };
    return {bytesFor(std::min<uint64_t>(count, 4096)), bytesFor(count)};
}

constexpr BufferSizes dropOutSizes(uint64_t count) { return {512, std::max<uint64_t>(8 * count, 512)}; }

}  // namespace belay::library
