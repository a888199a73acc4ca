// clang++ as the host compiler. Each expected value is worked out by hand from the program.
#include <gtest/gtest.h>

#include "support/workspace.h"

namespace belay::test {
namespace {

class Clang : public testing::Test, public Workspace {
protected:
    void SetUp() override {
        const std::string found = run("for name in clang++ clang++-22; do command -v $name && break; done").output;
        if (found.empty()) GTEST_SKIP() << "no clang++";
        useClang_ = "export BELAY_CXX='" + found.substr(0, found.size() - 1) + "'; ";
    }

    std::string withClang(const std::string& command) const { return outputOf(useClang_ + command); }

private:
    std::string useClang_;
};

TEST_F(Clang, RunsTheExamplesAndNamesTheLinesOfAFinding) {
    copyFrom("examples");
    EXPECT_EQ(withClang("belay run --strict -Wall -Wextra vector_add.asc"),
              "Ascend910B1: z[1001] = 501.5; 262144 of 262144 sums are correct\n");
    EXPECT_TRUE(mentions(outputOf("cat cache/programs/*/bin/vector_add | grep -ao 'clang version'"), "clang"));
    const std::string finding = withClang("belay run -O2 missing_flag.asc; [ $? = 66 ]");
    EXPECT_TRUE(mentions(finding, "missing_flag.asc:21 in scale: Muls"));
    EXPECT_TRUE(mentions(finding, "missing_flag.asc:16 in scale: DataCopy"));
}

TEST_F(Clang, KeepsBuildsFilesAndCallsApart) {
    copyFrom("tests/compiler/fixtures");
    EXPECT_EQ(withClang("belay run two_builds.asc"),
              "initialised once\nhost code\nsplit: 12909 126\nmacro: 10 12\ncube: 9 0\n");
    EXPECT_EQ(withClang("belay run -O0 twin_main.cpp twin_library.asc"),
              "main: 206 -2 21\nlibrary: 721 -7 71\nlinked: 57 3707\nlaunches: 2\n");
    EXPECT_TRUE(mentions(withClang("belay run -O2 faults.asc; true"), "faults.asc:9"));
    EXPECT_TRUE(mentions(withClang("belay run -O2 faults.asc -- other; true"), "faults.asc:11"));
}

TEST_F(Clang, ALinkPastTheLimitOnFileSizeNamesItsOutput) {
    write("main.asc", "int main() {}\n");
    EXPECT_TRUE(mentions(withClang("belay cc -c main.asc && ulimit -f 8 && ! belay cc main.o -o program"),
                         "cannot write program: File too large"));
}

TEST_F(Clang, BuildsACMakeProject) {
    copyFrom("tests/cmake/fixtures");
    withClang(
        "eval \"$(belay env)\" && CXX=$BELAY_CXX cmake -B build -G Ninja -DCMAKE_ASC_ARCHITECTURES=dav-3510 && "
        "ninja -C build");
    EXPECT_EQ(outputOf("build/demo"), "17 3510\n");
    EXPECT_TRUE(mentions(outputOf("grep -ao 'clang version' $(find build -name tile.asc.o)"), "clang"));
}

}  // namespace
}  // namespace belay::test
