#include "support/workspace.h"

namespace belay::test {
namespace {

TEST(OperatorProgram, MayDefineAnOperatorItselfAndIsToldOnceOfAMissingKernel) {
    const Workspace workspace;
    workspace.copyFrom("tests/ops/fixtures");
    workspace.outputOf("belay cc own_inverse.cpp -o program");
    EXPECT_EQ(workspace.outputOf("BELAY_ENGINE=host ./program"), "own 0.25 4\nown 4 4\n");
    EXPECT_EQ(workspace.outputOf("BELAY_ENGINE=npu ./program 2>&1 >/dev/null"),
              "belay: aclsolverCgetri has no kernel for the npu engine yet, so it runs on the host engine\n");
    // The search for a pivot makes addresses from data, which this profile does not compute.
    const std::string profile = workspace.outputOf("belay profile --timing-only --engine npu ./program 2>&1");
    EXPECT_NE(profile.find("2 launches"), std::string::npos) << profile;
}

// The program is built for dav-3510, although the library also holds kernels for dav-2201.
TEST(OperatorProgram, IsToldOnlyOfTheCasesThatHaveNoKernel) {
    const Workspace workspace;
    workspace.copyFrom("tests/ops/fixtures");
    workspace.outputOf("belay cc --npu-arch=dav-3510 each_operator.cpp -o program");
    EXPECT_EQ(workspace.outputOf("BELAY_ENGINE=host ./program 2>&1"), "");
    EXPECT_EQ(workspace.outputOf("BELAY_ENGINE=npu BELAY_STRICT=1 ./program 2>&1"),
              "belay: aclnnMm has no kernel for ACL_FLOAT operands, so it runs on the host engine\n");
}

}  // namespace
}  // namespace belay::test
