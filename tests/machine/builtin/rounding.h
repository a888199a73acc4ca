// The roundings of the conversions, by the letters that end the names of the builtins.
#pragma once

#include <cmath>
#include <utility>

#include "belay/ascendc/types.h"

namespace belay::test {

// The nearest values of a type on either side of x.
template <typename T>
std::pair<double, double> neighboursOf(double x) {
    if (x == 0) return {0, 0};
    if constexpr (std::is_same_v<T, float>) {
        const auto nearest = static_cast<float>(x);
        return {nearest <= x ? nearest : std::nextafter(nearest, -INFINITY),
                nearest >= x ? nearest : std::nextafter(nearest, INFINITY)};
    } else if constexpr (std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>) {
        const int digits = std::is_same_v<T, half> ? 10 : 7;
        const double unit = std::ldexp(1, std::ilogb(x) - digits);
        return {std::floor(x / unit) * unit, std::ceil(x / unit) * unit};
    } else {
        return {std::floor(x), std::ceil(x)};
    }
}

inline double rounded(char letter, double x, std::pair<double, double> neighbours) {
    const auto [low, high] = neighbours;
    if (low == high) return x;
    const bool lowIsEven = std::fmod(low / (high - low), 2) == 0;
    const bool tie = x - low == high - x, nearerLow = x - low < high - x;
    const bool down = letter == 'f' || (letter == 'z' && x > 0) || (letter == 'o' && !lowIsEven) ||
                      (letter == 'a' && (tie ? x < 0 : nearerLow)) || (letter == 'r' && (tie ? lowIsEven : nearerLow));
    return down ? low : high;
}

}  // namespace belay::test
