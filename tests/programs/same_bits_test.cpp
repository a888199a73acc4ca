// A kernel's results do not depend on the instructions that the host's CPU has.
#include <algorithm>
#include <set>
#include <sstream>

#include "support/workspace.h"

namespace belay::test {
namespace {

class SameBits : public testing::TestWithParam<std::string> {};

TEST_P(SameBits, AtEverySimdLevel) {
    const Workspace folder;
    folder.outputOf("belay cc --npu-arch=" + GetParam() +
                    " '" BELAY_SOURCE_DIR "/tests/programs/fixtures/inexact.asc' -o inexact");
    const std::string scalar = folder.outputOf("BELAY_SIMD=base ./inexact");
    // Results that were lost on the way would all hash alike.
    std::istringstream lines(scalar);
    std::set<std::string> distinct;
    for (std::string line; std::getline(lines, line);) distinct.insert(line);
    EXPECT_GE(distinct.size(), 90U) << scalar;
    for (const std::string level : {"avx2", "avx512", "avx512-dot", "amx"}) {
        EXPECT_EQ(folder.outputOf("BELAY_SIMD=" + level + " ./inexact"), scalar) << level;
    }
}

INSTANTIATE_TEST_SUITE_P(Chips, SameBits, testing::Values("dav-2201", "dav-3510"));

}  // namespace
}  // namespace belay::test
