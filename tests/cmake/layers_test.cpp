#include "support/workspace.h"

namespace belay::test {
namespace {

TEST(Layers, RefuseAnIncludeFromBelowEvenInAHeader) {
    const Workspace workspace;
    const std::string check =
        "cmake -DFOLDER=\"$PWD/machine\" '-DALLOWED=machine;chip' -DSTAMP=stamp -P '" BELAY_SOURCE_DIR
        "/cmake/project/CheckIncludes.cmake'";
    workspace.write("chip/chip.h", "");
    workspace.write("isa/add.h", "");
    workspace.write("machine/core.h", "#include \"chip/chip.h\"\n#include <fmt/core.h>\n");
    workspace.outputOf(check);
    for (const std::string header :
         {"\"isa/add.h\"", "<isa/add.h>", "\"../isa/add.h\"", "\"belay/ascendc/tensor.h\""}) {
        workspace.write("machine/core.h", "#include " + header + "\n");
        EXPECT_TRUE(mentions(workspace.errorOf(check), header.substr(1, header.size() - 2)));
    }
}

}  // namespace
}  // namespace belay::test
