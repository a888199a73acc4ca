// What the host queries of the shape, quantisation, sorting and filter calls share.
#pragma once

#include "belay/graph/shape.h"
#include "library/shape/sizes.h"
#include "tiling/host_query.h"

namespace belay::tiling {

class SizeQuery : public HostQuery {
public:
    using HostQuery::HostQuery;

    // The number of elements, of a shape with no empty axis and a rank within the bounds.
    uint64_t countOf(const ge::Shape& shape, size_t lowestRank = 1, size_t highestRank = SIZE_MAX);
    bool requireTypeSize(uint32_t bytes, std::initializer_list<uint32_t> allowed);
};

// One of the results of a GetXxxMaxMinTmpSize.
template <typename Query, typename... Arguments>
library::BufferSizes sizesFrom(Query& query, const Arguments&... arguments) {
    uint32_t maximum = 0;
    uint32_t minimum = 0;
    query(arguments..., maximum, minimum);
    return {minimum, maximum};
}

}  // namespace belay::tiling
