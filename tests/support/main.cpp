#include <gtest/gtest.h>
#include "runtime/session.h"

namespace belay::runtime {
// Only some test programs load the runtime.
[[gnu::weak]] Session& session();
}  // namespace belay::runtime

int main(int argc, char** argv) {
    // The tests, and the programs that they start, provoke findings.
    if (belay::runtime::session != nullptr) belay::runtime::session().settings.errorExitCode = 0;
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
