// SIMT through the compiler. The fixtures compare each result with the host's own.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "support/workspace.h"

namespace belay::test {
namespace {

using nlohmann::json;

const Workspace& simtFolder() {
    static const Workspace folder;
    [[maybe_unused]] static const std::string output = [] {
        folder.copyFrom("tests/simt/fixtures");
        return folder.outputOf(
            "belay cc --enable-simt -O2 kernels.asc -o kernels && belay cc --npu-arch=dav-3510 -g hybrid.asc -o "
            "hybrid");
    }();
    return folder;
}

struct SimtRun {
    std::string output;
    json findings;
};

SimtRun runSimt(const std::string& command) {
    const Outcome outcome = simtFolder().run("rm -f f.json; BELAY_FINDINGS=f.json timeout 60 " + command);
    return {outcome.output, json::parse(simtFolder().outputOf("cat f.json")).at("findings")};
}

bool hasError(const json& findings, const char* kind) {
    return std::ranges::any_of(
        findings, [&](const json& each) { return each.at("kind") == kind && each.at("severity") == "error"; });
}

struct Kernel {
    const char* command;
    // For each of its barriers, fences and flags in turn, whether the result depends on it.
    std::string_view needs;
};

constexpr Kernel kKernels[] = {
    {"./kernels places", ""},      {"./kernels transpose", "yyn"}, {"./kernels scan", "yyyn"},
    {"./kernels histogram", "yy"}, {"./kernels total", "yyyy"},    {"./kernels in-step", "y"},
    {"./kernels locked", "y"},     {"./kernels relay", "y"},       {"./kernels warps", ""},
    {"./kernels atomics", ""},     {"./hybrid mirror", "yyy"},
};

TEST(Simt, KernelsGiveTheHostsResultsWithAndWithoutTheChecker) {
    for (const Kernel& kernel : kKernels) {
        for (const char* settings : {"", "BELAY_THREADS=1", "BELAY_CHECK=off"})
            EXPECT_TRUE(simtFolder().outputOf(fmt::format("{} {}", settings, kernel.command)).starts_with("right\n"))
                << kernel.command;
    }
    EXPECT_EQ(simtFolder().outputOf("./kernels pointers"), "thread 2 of 3\nright\n");
}

TEST(Simt, DeletingABarrierIsARaceExactlyWhereItWasNeeded) {
    for (const auto& [command, needs] : kKernels) {
        for (size_t i = 0; i < needs.size(); ++i) {
            const SimtRun run = runSimt(fmt::format("{} {}", command, i + 1));
            EXPECT_EQ(hasError(run.findings, "race"), needs[i] == 'y') << command << " " << i + 1 << "\n" << run.output;
            EXPECT_TRUE(needs[i] == 'y' || run.output == "right\n") << run.output;
        }
    }
}

TEST(Simt, ARaceNamesBothThreadsAndLines) {
    const json found = runSimt("./kernels transpose 1").findings;
    ASSERT_FALSE(found.empty());
    const json& sites = found[0].at("sites");
    const auto lineOf = [](const char* text) {
        return std::stoi(simtFolder().outputOf(fmt::format("grep -nF '{}' kernels.asc", text)));
    };
    EXPECT_EQ(sites[0].at("line"), lineOf("= tile[x][y]"));
    EXPECT_EQ(sites[1].at("line"), lineOf("tile[y][x] ="));
    EXPECT_EQ(found[0].at("message"),
              "thread (0, 1, 0) reads 4 bytes of UB that thread (1, 0, 0) writes, and nothing orders the two threads");
}

struct Mistake {
    const char* line;  // the comment that marks it, if any
    const char* kind;
    const char* severity;
    const char* text;
};

constexpr Mistake kMistakes[] = {
    {"one-word", "race", "error", "thread 1 writes 4 bytes of global memory that thread 0 writes"},
    {"one-value", "race", "warning", "the same value"},
    {"some-threads", "deadlock", "error",
     "only 40 of the block's 64 threads reach asc_syncthreads; thread 40 has returned"},
    {"two-barriers", "deadlock", "error", "thread 32 waits at another barrier"},
    {"past-array", "out-of-bounds", "error", "bytes 256 to 259 of an array of 256 bytes"},
    {"past-dynamic", "out-of-bounds", "error", "bytes 384 to 387 of UB"},
    {"into-padding", "out-of-bounds", "error", "bytes 400 to 403 of a device allocation of 400 bytes"},
    {"past-allocation", "out-of-bounds", "fault", "4000"},
    {"fresh-ub", "uninitialized", "error", "thread 0 reads 4 bytes of UB"},
    {"fresh-memory", "uninitialized", "error", "thread 0 reads 4 bytes of global memory"},
    {"fresh-sum", "uninitialized", "error", "atomically updates"},
    {"past-variable", "out-of-bounds", "fault", "bytes 20 to 23 of a local variable of 20 bytes"},
    {nullptr, "capacity", "fault", "of stack, and has 1152"},
    {"misaligned", "misaligned", "fault", "multiple of 8"},
    {"assertion", "assert", "fault", "rank != 41"},
    {"two-blocks", "race", "error", "thread 0 of block 1 writes 256 bytes of global memory that thread 0 of block 0"},
    {"blocks-agree", "race", "warning", "the same values"},
    {"never-set", "deadlock", "fault", "64 threads wait for byte 0 of UB"},
    {"odd-width", "bad-parameter", "fault", "width is 12"},
    {nullptr, "bad-parameter", "fault", "declare it __launch_bounds__(65)"},
    {nullptr, "capacity", "fault", "data cache leaves 221184"},
};

TEST(Simt, EachMistakeIsOneFindingAtItsLine) {
    EXPECT_EQ(runSimt("./kernels mistake 0").findings.dump(), "[]");
    for (size_t i = 0; i < std::size(kMistakes); ++i) {
        const auto& [line, kind, severity, text] = kMistakes[i];
        const auto [output, found] = runSimt(fmt::format("./kernels mistake {}", i + 1));
        SCOPED_TRACE(output);
        EXPECT_EQ(found.size(), 1U) << i + 1;
        if (found.empty()) continue;
        EXPECT_EQ(found[0].at("kind"), kind);
        EXPECT_EQ(found[0].at("severity"), severity);
        EXPECT_TRUE(mentions(found[0].at("message"), text));
        if (line == nullptr) continue;
        EXPECT_EQ(found[0].at("sites")[0].at("line"),
                  std::stoi(simtFolder().outputOf(fmt::format("grep -n '// {}$' kernels.asc", line))));
    }
    EXPECT_TRUE(mentions(runSimt("./hybrid mirror 4").output, "bytes 768 to 771 of a tensor of 768 bytes"));
    EXPECT_TRUE(mentions(runSimt("./hybrid mirror 5").output, "201 threads, but the function allows 1 to 200"));
}

TEST(Simt, TheCompilerRefusesWhatTheChipsDoes) {
    const Workspace folder;
    const auto errorsOf = [&](const char* flags, const char* source) {
        folder.write("k.asc", source);
        return folder.errorOf(fmt::format("belay cc -c {} k.asc", flags));
    };
    EXPECT_TRUE(mentions(errorsOf("", "__simt_vf__ inline void f() {}"), "dav-2201 has no SIMT"));
    EXPECT_TRUE(
        mentions(errorsOf("--enable-simt", "__global__ __launch_bounds__(4096) void k() {}"), "must be 1 to 2048"));
    EXPECT_TRUE(
        mentions(errorsOf("--npu-arch=dav-3510", "__global__ __vector__ void k(__gm__ int* x) { x[threadIdx.x] = 1; }"),
                 "'k' uses SIMT's variables"));
}

}  // namespace
}  // namespace belay::test
