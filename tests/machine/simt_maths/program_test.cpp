// Whole programs, for what needs the compiler or more than one thread.
#include "support/workspace.h"

namespace belay::test {
namespace {

struct SimtProgram : testing::Test, Workspace {
    SimtProgram() { copyFrom("tests/machine/simt_maths/fixtures"); }
};

TEST_F(SimtProgram, ComputesAsThreadsDo) {
    EXPECT_EQ(outputOf("belay run --npu-arch=dav-3510 arithmetic.asc"),
              "half: 0\nbfloat16: 0\n-5 13 100, 2 7 9 1, -2\n");
}

TEST_F(SimtProgram, HasCooperativeGroups) {
    for (const std::string flags : {"--enable-simt", ""}) {
        const std::string command = "belay run --npu-arch=dav-3510 " + flags + " groups.asc";
        EXPECT_EQ(outputOf(command), "warps: 0\n128: 0\n2048: 0\n");
        EXPECT_TRUE(mentions(reportOf(command + " -- race"), "race"));
        EXPECT_TRUE(mentions(reportOf(command + " -- scratch"),
                             "a tile of 64 threads needs a block from this_thread_block(scratch)"));
    }
}

}  // namespace
}  // namespace belay::test
