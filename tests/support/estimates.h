// The 8-bit estimates of Arm's FRECPE and FRSQRTE, by the integer rules of its architecture manual.
#pragma once

#include <cmath>

namespace belay::test {

inline double reciprocalEstimate(double x) {
    if (x == 0 || !std::isfinite(x)) return 1 / x;
    int exponent = 0;
    const int middle = 2 * static_cast<int>(std::frexp(std::abs(x), &exponent) * 512) + 1;
    const int steps = ((1 << 19) / middle + 1) / 2;
    return std::copysign(std::ldexp(steps, -8 - exponent), x);
}

inline double inverseRootEstimate(double x) {
    if (x <= 0 || !std::isfinite(x)) return 1 / std::sqrt(x);
    int exponent = 0;
    const int odd = 2 * static_cast<int>(std::frexp(x, &exponent) * 256) + 1;
    const int middle = exponent % 2 != 0 ? odd : 2 * odd;
    int root = 512;
    while (middle * (root + 1) * (root + 1) < 1 << 28) ++root;
    const int steps = (root + 1) / 2;
    return std::ldexp(steps, -8 - (exponent + (exponent & 1)) / 2);
}

}  // namespace belay::test
