// Kernels that crash or never end, run as a user would. Each line is found in the fixture by its comment.
#include <fmt/core.h>

#include "support/workspace.h"

namespace belay::test {
namespace {

class Runaway : public testing::TestWithParam<const char*>, public Workspace {
protected:
    struct Case {
        const char* kernel;
        const char* comment;
        const char* before;  // the finding's text, up to the line
        const char* after;
    };

    void expectReport(const Case& one, const std::string& options) const {
        SCOPED_TRACE(fmt::format("{} {}", one.kernel, options));
        const std::string output = reportOf(fmt::format("belay run {} program -- {}", options, one.kernel));
        const int line = std::stoi(outputOf(fmt::format("grep -n '// {}$' runaway.asc", one.comment)));
        EXPECT_TRUE(mentions(output, one.before));
        const size_t site = output.find(fmt::format("runaway.asc:{} in ", line));
        ASSERT_NE(site, std::string::npos) << output;
        EXPECT_TRUE(mentions(output.substr(site, output.find('\n', site) - site), one.after));
        EXPECT_TRUE(mentions(output, fmt::format("{}: 0 failed\nnext: 42\n", one.kernel)));
    }
};

TEST_P(Runaway, IsReportedAndTheProgramGoesOn) {
    copyFrom("tests/compiler/fixtures");
    outputOf(
        fmt::format("belay cc --npu-arch=dav-3510 -Wno-belay-recursion -Wno-belay-stack-size {} runaway.asc -o program",
                    GetParam()));
    const Case crashes[] = {
        {"read", "read", "reads address 0x1230", "on vector2"},
        {"garbage", "read", "fault: out-of-bounds", "on vector2"},
        {"write", "write", "writes address 0x1230", "on vector2"},
        {"call", "call", "jumps to address 0x1230", "on vector2"},
        {"null", "call", "jumps to address 0x0", "on vector2"},
        {"divide", "divide", "divided by zero", "on vector2"},
        {"recursion", "recursion", "overflows its stack", "descend"},
        {"calls", "recursion", "overflows its stack", "descend"},
        {"frame", "frame", "overflows its stack", "on vector2"},
        {"smash", "smash", "past the top of the kernel's stack", "on vector2"},
    };
    for (const Case& one : crashes) expectReport(one, "");

    const Case loops[] = {
        {"spin", "spin", "within 0.02 s: 4 cores have not finished\n", "vector0, pipe S: still runs, as do 3 more"},
        {"overstep", "overstep", "fault: timeout", "still runs, as do 3 more cores"},
        {"compute", "compute", "fault: timeout", "still runs, as do 3 more cores"},
        {"straggler", "straggler", "fault: timeout", "on vector2, pipe S: still runs"},
        {"straggler", "barrier", "as do 2 more cores", "SyncAll on vector0, pipe S: waits for"},
    };
    for (const Case& one : loops) {
        for (const char* options : {"--threads 1", "--threads 3 --check off"})
            expectReport(one, fmt::format("--timeout 0.02 {}", options));
    }
    // Ascend950PR_9589 has 64 vector cores.
    expectReport({"many", "spin", "36 of the 100 blocks never started", "as do 63 more cores"}, "--timeout 0.02");
    EXPECT_TRUE(mentions(reportOf("belay profile --timeout 0.02 program -- compute"), "fault: timeout"));
    EXPECT_TRUE(mentions(reportOf("BELAY_TIMEOUT=.01 ./program code"), "507034 code: 0\nnext: 42\n"));
    for (const char* value : {"0", "-1", "1e3", "inf", "nan", "2s", " 2"})
        EXPECT_TRUE(mentions(errorOf(fmt::format("BELAY_TIMEOUT='{}' ./program", value)), "seconds above 0"));
    EXPECT_EQ(outputOf("belay run program -- relay"), "relay: 6\nnext: 42\n");
}

INSTANTIATE_TEST_SUITE_P(Levels, Runaway, testing::Values("-O0", "-O2"));

}  // namespace
}  // namespace belay::test
