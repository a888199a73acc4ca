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

TEST_F(Project, AMovedInstallationServesNinjaAndHostPrograms) {
    outputOf("cmake --install '" BELAY_BUILD_DIR "' --prefix \"$PWD/first\" && mv first moved");
    EXPECT_EQ(outputOf("find moved -xtype l -o -lname '/*'; grep -rlIF '" BELAY_SOURCE_DIR "' moved; true"), "");
    const std::string moved = "eval \"$(moved/bin/belay env)\" && ";

    outputOf(moved +
             "cmake -S only_asc -B build -G Ninja -DCMAKE_ASC_RUN_MODE=cpu -DCMAKE_BUILD_TYPE=Debug && ninja -C build");
    EXPECT_EQ(outputOf("build/demo"), "17 3510\n");
    EXPECT_TRUE(mentions(outputOf("ldd build/demo | grep libbelay"), "/moved/"));
    write("tile.h", "#define TILE 23\n");
    EXPECT_TRUE(mentions(outputOf("ninja -C build -n"), "tile.asc.o"));

    EXPECT_EQ(outputOf(moved + "g++ host/host.cpp -I\"$ASCEND_HOME_PATH/include\" -lascendcl -o plain && ./plain"),
              "Ascend910B1\n");
    outputOf(moved + "cmake -S host -B host/build -G Ninja && ninja -C host/build");
    EXPECT_EQ(outputOf("host/build/host"), "Ascend910B1\n");
}

}  // namespace
}  // namespace belay::test
