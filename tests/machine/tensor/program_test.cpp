// The tensor API through the compiler.
#include <fmt/core.h>

#include <algorithm>

#include "support/workspace.h"

namespace belay::test {
namespace {

const std::string kExample = BELAY_SOURCE_DIR "/examples/tensor_api_matmul.asc";

TEST(TensorProgram, TheExampleIsRightAndSilent) {
    EXPECT_EQ(Workspace().outputOf("belay run --strict --arch dav-3510 '" + kExample + "'"),
              "Ascend950PR_9589: 30000 of 30000 products are correct\n");
}

TEST(TensorProgram, AFindingNamesTheLinesOfTheProgram) {
    const Workspace folder;
    const std::string lines = folder.outputOf("sed '/order(PIPE_MTE1, PIPE_M)/d' '" + kExample + "' >racy.asc; " +
                                              "grep -n 'Mmad(product' racy.asc | cut -d: -f1 | tr -d '\\n'");
    const std::string report = folder.reportOf("belay run --arch dav-3510 racy.asc");
    EXPECT_TRUE(mentions(report, "racy.asc:" + lines + " in multiply"));
    EXPECT_TRUE(mentions(report, "CopyL12L0A"));
    EXPECT_FALSE(mentions(report, "belay/tensor"));
}

TEST(TensorProgram, EachRefusalIsOneErrorAtItsLine) {
    const Workspace folder;
    folder.copyFrom("tests/machine/tensor/fixtures");
    const std::string errors = folder.outputOf("belay cc --npu-arch=dav-3510 -c refused.asc 2>&1 | grep error:");
    std::ifstream source(folder.path() + "/refused.asc");
    int refusals = 0;
    int number = 0;
    for (std::string line; std::getline(source, line);) {
        ++number;
        const size_t comment = line.find(" // ");
        if (comment == std::string::npos) continue;
        ++refusals;
        const size_t at = errors.find(fmt::format("refused.asc:{}:", number));
        ASSERT_NE(at, std::string::npos) << line << "\n" << errors;
        EXPECT_TRUE(mentions(errors.substr(at, errors.find('\n', at) - at), line.substr(comment + 4)));
    }
    EXPECT_EQ(std::ranges::count(errors, '\n'), refusals) << errors;
}

}  // namespace
}  // namespace belay::test
