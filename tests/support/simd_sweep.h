#pragma once

#include <gtest/gtest.h>

#include "numeric/host_cpu.h"

namespace belay::test {

// Runs `body` once at each SIMD level that this CPU has, up to `highest`, from the top down.
template <typename Body>
void forEachSimdLevel(numeric::SimdLevel highest, const Body& body) {
    const numeric::SimdLevel before = numeric::simdLevel();
    for (int level = static_cast<int>(std::min(before, highest)); level >= 0; --level) {
        SCOPED_TRACE(testing::Message() << "SIMD level " << level);
        numeric::limitSimd(static_cast<numeric::SimdLevel>(level));
        body();
    }
    numeric::limitSimd(before);
}

// For code that takes a dot unit where there is one.
template <typename Body>
void forEachSimdLevel(const Body& body) {
    forEachSimdLevel(numeric::SimdLevel::Amx, body);
}

// For code that depends on the width of a vector alone.
template <typename Body>
void forEachSimdTarget(const Body& body) {
    forEachSimdLevel(numeric::SimdLevel::Avx512, body);
}

}  // namespace belay::test
