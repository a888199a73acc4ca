#include "tiling/row_query.h"

#include <functional>
#include <numeric>

namespace belay::tiling {

bool RowQuery::requireBuffer(uint64_t given, uint64_t minimum) {
    return require(given >= minimum, "the buffer has {} bytes, and the shape needs {}", given, minimum);
}

uint32_t RowQuery::typeSize(uint32_t size) {
    return require(size == 2 || size == 4, "elements take 2 or 4 bytes, not {}", size) ? size : sizeof(float);
}

std::vector<uint32_t> RowQuery::dims(const ge::Shape& shape, size_t rank) {
    const std::vector<int64_t> given = shape.GetDims();
    require(given.size() >= rank, "the shape has {} dimensions, and needs {}", given.size(), rank);
    // Half the range, which leaves room to pad them.
    constexpr int64_t kMost = INT32_MAX;
    int64_t elements = 1;
    for (size_t i = 0; i < given.size() && valid(); ++i) {
        if (!require(given[i] > 0 && given[i] <= kMost, "dimension {} of the shape is {}", i, given[i])) break;
        if (i < rank) elements *= given[i];
        require(elements <= kMost, "the shape has more than {} elements", kMost);
    }
    return valid() ? std::vector<uint32_t>(given.begin(), given.end()) : std::vector<uint32_t>(rank, 1);
}

std::pair<uint32_t, uint32_t> RowQuery::rowsAndColumns(const ge::Shape& shape) {
    const std::vector<uint32_t> all = dims(shape, std::max<size_t>(shape.GetDimNum(), 1));
    return {std::accumulate(all.begin(), all.end() - 1, 1U, std::multiplies()), all.back()};
}

}  // namespace belay::tiling
