// What the host queries of the shape, quantisation, sorting and filter calls share.
#pragma once

#include <fmt/core.h>

#include "belay/graph/shape.h"
#include "library/shape/sizes.h"

namespace belay::tiling {

// Checks the arguments of one host function, and reports the first that is wrong.
class SizeQuery {
public:
    explicit SizeQuery(const char* function) : function_(function) {}

    template <typename... Values>
    bool require(bool holds, fmt::format_string<Values...> problem, Values&&... values) {
        if (valid_ && !holds) complain(problem, fmt::make_format_args(values...));
        return valid_;
    }
    // The number of elements, of a shape with no empty axis and a rank within the bounds.
    uint64_t countOf(const ge::Shape& shape, size_t lowestRank = 1, size_t highestRank = SIZE_MAX);
    bool requireTypeSize(uint32_t bytes, std::initializer_list<uint32_t> allowed);

    bool valid() const { return valid_; }
    // Zeros unless valid. A maximum that 32 bits cannot hold becomes the largest that they can.
    bool give(const library::BufferSizes& sizes, uint32_t& maximum, uint32_t& minimum) const;

private:
    void complain(fmt::string_view problem, fmt::format_args values);

    const char* function_;
    bool valid_ = true;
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
