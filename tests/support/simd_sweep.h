#pragma once

#include <gtest/gtest.h>

#include "numeric/simd_targets.h"

#include <hwy/targets.h>

namespace belay::test {

// Runs `body` once on each SIMD target that Belay is built for and this CPU has.
template <typename Body>
void forEachSimdTarget(const Body& body) {
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
        SCOPED_TRACE(hwy::TargetName(target));
        hwy::SetSupportedTargetsForTest(target);
        body();
    }
    hwy::SetSupportedTargetsForTest(0);
}

}  // namespace belay::test
