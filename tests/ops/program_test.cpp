#include "support/workspace.h"

namespace belay::test {
namespace {

TEST(OperatorProgram, MayDefineAnOperatorItselfAndIsToldOnceOfAMissingKernel) {
    const Workspace workspace;
    workspace.copyFrom("tests/ops/fixtures");
    workspace.outputOf("belay cc own_inverse.cpp -o program");
    EXPECT_EQ(workspace.outputOf("BELAY_ENGINE=host ./program"), "own 0.25\nown 4\n");
    EXPECT_EQ(workspace.outputOf("BELAY_ENGINE=npu ./program 2>&1 >/dev/null"),
              "belay: aclsolverCgetriBatched has no kernel for the npu engine yet, so it runs on the host engine\n");
}

}  // namespace
}  // namespace belay::test
