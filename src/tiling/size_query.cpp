#include "tiling/size_query.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace belay::tiling {

uint64_t SizeQuery::countOf(const ge::Shape& shape, size_t lowestRank, size_t highestRank) {
    const std::vector<int64_t> sizes = shape.GetDims();
    require(sizes.size() >= lowestRank && sizes.size() <= highestRank, "the shape {} has too {} axes", sizes,
            sizes.size() < lowestRank ? "few" : "many");
    double count = 1;
    for (const int64_t size : sizes) count *= static_cast<double>(std::max<int64_t>(size, 0));
    require(count > 0 && count <= INT32_MAX, "the shape {} must have from 1 to {} elements", sizes, INT32_MAX);
    return valid() ? static_cast<uint64_t>(count) : 0;
}

bool SizeQuery::requireTypeSize(uint32_t bytes, std::initializer_list<uint32_t> allowed) {
    return require(std::ranges::count(allowed, bytes) != 0, "the size of an element is {}, but must be one of {}",
                   bytes, std::vector(allowed));
}

}  // namespace belay::tiling
