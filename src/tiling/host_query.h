// One call of a host function of the high-level library. Its first failed check goes to standard error.
#pragma once

#include <fmt/core.h>

#include "chip/chip.h"
#include "library/shape/sizes.h"

namespace belay::tiling {

class HostQuery {
public:
    explicit HostQuery(const char* function) : function_(function) {}

    static chip::Arch arch();

    bool valid() const { return valid_; }
    explicit operator bool() const { return valid_; }

    template <typename... Values>
    bool require(bool holds, fmt::format_string<Values...> problem, Values&&... values) {
        if (valid_ && !holds) complain(problem, fmt::make_format_args(values...));
        return valid_;
    }

    // 0 after a failed check. A size that 32 bits cannot hold becomes the largest that they can.
    uint32_t bytes(uint64_t size) const;

    template <typename Sizes = library::BufferSizes>
    bool answer(const Sizes& sizes, uint32_t& maximum, uint32_t& minimum) const {
        maximum = bytes(sizes.maximum);
        minimum = bytes(sizes.minimum);
        return valid_;
    }

private:
    void complain(fmt::string_view problem, fmt::format_args values);

    const char* function_;
    bool valid_ = true;
};

}  // namespace belay::tiling
