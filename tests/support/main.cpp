#include <gtest/gtest.h>

namespace belay::runtime {
// Only some test programs load the runtime.
[[gnu::weak]] void setErrorExitCode(int status);
}  // namespace belay::runtime

int main(int argc, char** argv) {
    // The tests, and the programs that they start, provoke findings.
    if (belay::runtime::setErrorExitCode != nullptr) belay::runtime::setErrorExitCode(0);
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
