// Comparisons for test results. A NaN matches only a NaN that the oracle expects.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <vector>

namespace belay::test {

// Every element lies within absolute + relative * |expected|.
template <typename Actual, typename Expected>
testing::AssertionResult near(const std::vector<Actual>& actual, const std::vector<Expected>& expected, double absolute,
                              double relative = 0) {
    if (actual.size() != expected.size()) {
        return testing::AssertionFailure() << actual.size() << " elements, expected " << expected.size();
    }
    for (size_t i = 0; i < actual.size(); ++i) {
        const auto got = static_cast<double>(actual[i]);
        const auto want = static_cast<double>(expected[i]);
        const bool matches = std::isfinite(want) ? std::abs(got - want) <= absolute + relative * std::abs(want)
                                                 : got == want || (std::isnan(got) && std::isnan(want));
        if (!matches) return testing::AssertionFailure() << "element " << i << " is " << got << ", expected " << want;
    }
    return testing::AssertionSuccess();
}

// Every element has the same bits.
template <typename T>
testing::AssertionResult sameBits(const std::vector<T>& actual, const std::vector<T>& expected) {
    static_assert(sizeof(T) <= sizeof(uint64_t));
    if (actual.size() != expected.size()) {
        return testing::AssertionFailure() << actual.size() << " elements, expected " << expected.size();
    }
    for (size_t i = 0; i < actual.size(); ++i) {
        uint64_t got = 0;
        uint64_t want = 0;
        std::memcpy(&got, &actual[i], sizeof(T));
        std::memcpy(&want, &expected[i], sizeof(T));
        if (got != want) {
            return testing::AssertionFailure()
                   << (testing::Message() << "element " << i << " is 0x" << std::hex << got << ", expected 0x" << want);
        }
    }
    return testing::AssertionSuccess();
}

}  // namespace belay::test
