// Projects written for the vendor's toolkit, built under `belay env`.
#include <gtest/gtest.h>

#include "support/workspace.h"

namespace belay::test {
namespace {

class Project : public testing::Test, public Workspace {
protected:
    Project() { copyFrom("tests/cmake/fixtures"); }

    const std::string kEnvironment = "eval \"$(belay env)\" && ";
};

TEST_F(Project, MakeBuildsLibrariesForAPlainHostProgram) {
    outputOf(kEnvironment +
             "cmake -B build -DCMAKE_ASC_ARCHITECTURES=dav-3510 -DCMAKE_ASC_RUN_MODE=sim && make -C build -j2");
    EXPECT_EQ(outputOf("build/demo"), "17 3510\n");

    write("tile.h", "#define TILE 23\n");
    const std::string rebuild = outputOf("make -C build");
    EXPECT_FALSE(mentions(rebuild, "architecture.cpp.o"));
    EXPECT_EQ(outputOf("build/demo"), "23 3510\n");
}

}  // namespace
}  // namespace belay::test
