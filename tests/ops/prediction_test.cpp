// The kernels under the timing model. No clock is read.
#include "support/workspace.h"

namespace belay::test {
namespace {

TEST(NpuEnginePrediction, MatmulNearsTheChipsLimitsAndCholeskyNeedsNoArithmetic) {
    // Ascend910B1: 24 cube cores at 1850 MHz, each with 4096 products and 32 bytes of HBM a cycle.
    constexpr double kCoreCyclesPerMicrosecond = 24 * 1850;
    const Workspace workspace;
    workspace.copyFrom("bench");
    workspace.outputOf("belay cc -O2 -Wall -Wextra -Werror npu_engine.cpp -o program");
    const auto microseconds = [&](const std::string& sizes) {
        EXPECT_TRUE(mentions(
            workspace.outputOf("belay profile --engine npu --soc Ascend910B1 --strict --out out ./program -- matmul " +
                               sizes),
            "the result is right"));
        return std::stod(workspace.outputOf("grep ^matmul,cube, out/OpBasicInfo.csv | cut -d, -f3; rm -r out"));
    };
    EXPECT_GE(4096.0 * 4096 * 4096 / 4096 / kCoreCyclesPerMicrosecond / microseconds("4096 4096 4096"), 0.8);
    EXPECT_GE(2.0 * 4096 * 14336 / 32 / kCoreCyclesPerMicrosecond / microseconds("16 4096 14336"), 0.8);

    // Without arithmetic the program finds its result wrong, but the operator must not blame the matrix.
    const std::string output =
        workspace.errorOf("belay profile --engine npu --timing-only ./program -- cholesky 2 70 lower");
    EXPECT_TRUE(mentions(output, "choleskyInPanels"));
    EXPECT_FALSE(mentions(output, "positive-definite"));
}

}  // namespace
}  // namespace belay::test
