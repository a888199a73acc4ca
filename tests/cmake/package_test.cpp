// The packages, made from this build and used away from it.
#include <gtest/gtest.h>

#include "support/workspace.h"

namespace belay::test {
namespace {

class Package : public testing::Test, public Workspace {
protected:
    Package() { copyFrom("tests/cmake/fixtures"); }

    // Under a umask that would keep the files from other users.
    void pack(const std::string& generator) const {
        outputOf("umask 077; cpack --config '" BELAY_BUILD_DIR "/CPackConfig.cmake' -G " + generator +
                 " -B packed && rm -r packed/_CPack_Packages");
    }

    // The workspace's PATH begins with the build tree's command, which CMake would follow to its packages.
    std::string asUser(const std::string& command) const { return outputOf("PATH=${PATH#*:}; " + command); }

    // Binaries are searched too, and with them what was built here and what CMake has cached.
    void expectNothingLeadsBack() const {
        EXPECT_EQ(outputOf("find . -xtype l -o -lname '/*'"), "");
        const Outcome search = run("grep -rlF -e '" BELAY_SOURCE_DIR "/' -e '" BELAY_BUILD_DIR "/' .");
        EXPECT_EQ(search.status, 1) << search.output;
    }

    void expectPublicModes(const std::string& folder) const {
        EXPECT_EQ(outputOf("find " + folder + " -mindepth 1 ! -type l ! -perm 755 ! \\( -type f -perm 644 \\)"), "");
    }
};

TEST_F(Package, TheTarballWorksWhereverItIsMoved) {
    pack("TGZ");
    outputOf("tar xpf packed/belay-*-linux-*.tar.gz && mv belay-* 'new place'");
    expectPublicModes("'new place'");
    const std::string belay = "eval \"$('new place/bin/belay' env)\" && ";

    EXPECT_TRUE(mentions(asUser("'new place/bin/belay' new scaled_add && cd scaled_add && "
                                "'../new place/bin/belay' run op_host/*.cpp op_kernel/*.cpp tests/*.cpp"),
                         "passed"));

    asUser(belay +
           "cmake -S only_asc -B build -G Ninja -DCMAKE_ASC_RUN_MODE=cpu -DCMAKE_BUILD_TYPE=Debug && ninja -C build");
    EXPECT_EQ(asUser("build/demo"), "17 3510\n");
    write("tile.h", "#define TILE 23\n");
    EXPECT_TRUE(mentions(asUser("ninja -C build -n"), "tile.asc.o"));

    asUser(belay + "cmake -S host -B host/build -G Ninja && ninja -C host/build");
    asUser(belay + "eval g++ host/host.cpp $(pkg-config --cflags --libs belay) -o configured");
    asUser(belay + "g++ host/host.cpp -I\"$ASCEND_HOME_PATH/include\" -lascendcl -o plain");
    for (const std::string& prefix : {std::string(), belay}) {
        for (const char* program : {"host/build/host", "./configured"})
            EXPECT_EQ(asUser(prefix + program), "Ascend910B1\n");
        const std::string carried = prefix + "ldd build/demo | grep -E '^.lib(belay|hwy|tbb|fmt|boost)'";
        EXPECT_TRUE(mentions(asUser(carried), "libhwy"));
        EXPECT_EQ(asUser(carried + " | sed '/new place/d'"), "");
    }
    EXPECT_EQ(asUser(belay + "./plain"), "Ascend910B1\n");
    expectNothingLeadsBack();
}

TEST_F(Package, TheDebIsFoundFromUsrAndKeepsItsHeadersOutOfIt) {
    pack("DEB");
    const std::string depends = outputOf("dpkg-deb --field packed/belay_*_*.deb Depends");
    for (const char* name : {"g++", "libc6", "libdw1", "libhwy"}) EXPECT_TRUE(mentions(depends, name));
    EXPECT_LT(std::stoi(outputOf("dpkg-deb --field packed/*.deb Installed-Size")), 30'000);
    EXPECT_EQ(outputOf("dpkg-deb --contents packed/*.deb | cut -d' ' -f2 | sort -u"), "root/root\n");
    outputOf("dpkg-deb --extract packed/*.deb root");
    expectPublicModes("root");
    EXPECT_EQ(outputOf("ls root/usr"), "bin\nlib\nshare\n");

    EXPECT_EQ(asUser("root/usr/bin/belay run --engine npu root/usr/share/doc/belay/examples/cholesky.cpp"),
              "   2    0    0\n   6    1    0\n  -8    5    3\n");
    asUser("cmake -S only_asc -B build -G Ninja -DCMAKE_ASC_RUN_MODE=cpu -DCMAKE_PREFIX_PATH=\"$PWD/root/usr\"");
    asUser(
        "export PKG_CONFIG_PATH=\"$PWD/root/usr/lib/pkgconfig\"; "
        "eval g++ host/host.cpp $(pkg-config --cflags --libs belay) -o configured");
    EXPECT_EQ(asUser("./configured"), "Ascend910B1\n");
    expectNothingLeadsBack();
}

}  // namespace
}  // namespace belay::test
