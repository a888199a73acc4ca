// gdb, clangd and lcov, each driven as a user would.
#include <nlohmann/json.hpp>

#include "trace/fixture.h"

namespace belay::test {
namespace {

class Tools : public Fixtures {
protected:
    static std::string gdb(const std::string& program, std::initializer_list<std::string> commands,
                           const char* arguments = "") {
        std::string options;
        for (const std::string& command : commands) options += fmt::format(" -ex '{}'", command);
        return folder().run(fmt::format("belay gdb {} --gdb -nx -batch{} -- {}", program, options, arguments)).output;
    }
    static std::string at(const char* comment) { return lineOf("debugged.asc", comment); }
};

TEST_F(Tools, GdbPrintsTensorsAndQueues) {
    const std::string output = gdb(
        "debugged.asc", {"belay break " + at("free") + " block 1", "run", "print tile", "print source", "print narrow",
                         "print coarse", "print queue", "print $elements(tile, 1, 2)", "print $block()"});
    for (const char* part : {"8 elements at byte 0 of UB = {3, -4.5, 6, 514, 10, 12, 14, 16}",
                             "global memory = {1.5, -2.25, 3, 257, 5, 6, 7, 8}", "of UB = {1.5, -2.25, 3, 257}",
                             "of UB = {1.5, -2.25, 3, 256}", "a queue of 2 buffers, 0 queued",
                             "32 bytes at 0, dequeued", "32 bytes at 32, free", "= {-4.5, 6}", "$7 = 1\n"})
        EXPECT_TRUE(mentions(output, part));
}

TEST_F(Tools, GdbPrintsRegistersAndEightBitFloats) {
    const std::string output =
        gdb("--arch dav-3510 registers.asc", {"break " + lineOf("registers.asc", "filled"), "run", "print lanes",
                                              "print some", "up", "print e4m3", "print e5m2", "print tapered"});
    for (const char* part : {"64 lanes = {2.5, 3.5, 4.5", "3 of 256 bits on, the first on the left: 100010001",
                             "{1, -3, 448, nan}", "{0.5, -4, nan, nan}", "{0.125, -32, 3.0518e-05, 4.5776e-05}"})
        EXPECT_TRUE(mentions(output, part));
}

TEST_F(Tools, GdbListsCoresAndVisitsOneThatWaits) {
    const std::string output = gdb("debugged.asc", {"belay break staged core vector2", "run", "belay cores",
                                                    "belay core cube2", "print onCube", "continue"});
    EXPECT_TRUE(mentions(output, "cube2     staged block 2 of 3  " + at("waiting") + "  S waits for"));
    EXPECT_TRUE(mentions(output, "* vector2   staged block 2 of 3  debugged.asc:"));
    EXPECT_TRUE(mentions(output, "$1 = 42"));
    EXPECT_TRUE(mentions(output, "exited normally"));
}

TEST_F(Tools, GdbStopsAtAFindingAndAtADeadlock) {
    const std::string overrun = gdb("debugged.asc", {"run", "print choice"}, "x");
    EXPECT_TRUE(mentions(overrun, "Finding on vector0: Duplicate"));
    EXPECT_TRUE(mentions(overrun, at("overrun")));
    EXPECT_TRUE(mentions(overrun, "$1 = 1"));
    const std::string deadlock = gdb("debugged.asc", {"run", "belay cores"}, "x x");
    EXPECT_TRUE(mentions(deadlock, "Finding: no core can move"));
    EXPECT_TRUE(mentions(deadlock, "cube1     staged block 1 of 3  " + at("waiting")));
}

TEST_F(Tools, GdbStepsOnlyThroughTheUsersLines) {
    const std::string output = gdb("debugged.asc", {"belay break staged core vector0", "run",
                                                    "python [gdb.execute(\"step\") for _ in range(14)]"});
    EXPECT_TRUE(mentions(output, at("inside")));
    EXPECT_FALSE(mentions(output, "include/belay"));
    EXPECT_FALSE(mentions(output, "warning"));
}

TEST_F(Tools, CoverageIsSummedOverCoresAndReadByLcov) {
    const std::string output = folder().outputOf(
        "belay run --coverage values.asc -- 3 && lcov --summary coverage.info && genhtml -q -o page coverage.info");
    const std::string counts = folder().outputOf("cat coverage.info");
    const auto count = [&](const char* comment) {
        return "\nDA:" + lineOf("values.asc", comment).substr(sizeof("values.asc")) + ",";
    };
    EXPECT_TRUE(mentions(counts, count("shift") + "2\n"));
    EXPECT_TRUE(mentions(counts, count("narrow") + "0\n"));
    // Counted in the source.
    EXPECT_TRUE(mentions(output, "coverage: 24 of 46 kernel lines (52%), 4 of 20 branches"));
    EXPECT_TRUE(mentions(output, "(24 of 46 lines)"));
}

TEST_F(Tools, CoverageNamesTheTilingKeysThatNeverRan) {
    const Workspace own;
    own.outputOf("belay new demo");
    own.write("demo/op_kernel/unused.h",
              "__aicore__ inline int never() {\n if (TILING_KEY_IS(77)) return 1;\n return 0;\n}\n");
    const std::string output =
        own.outputOf(R"(cd demo && sed -i 's/^using namespace AscendC;/&\n#include "unused.h"/' op_kernel/demo.cpp &&
                                               belay run --coverage op_host/*.cpp op_kernel/*.cpp tests/*.cpp)");
    EXPECT_TRUE(mentions(output, "op_kernel/unused.h: not run: tiling key 77 at line 2"));
    EXPECT_TRUE(mentions(output, "2 of 3 tiling keys"));
}

TEST_F(Tools, AKernelWithoutCountersIsNamed) {
    EXPECT_TRUE(mentions(folder().outputOf("belay cc values.asc -o plain && belay run --coverage ./plain -- 3"),
                         "the lines of kernel values are not counted"));
}

// Its trials of refactorings are not diagnostics.
std::string errorsOfClangd(const Workspace& folder, const std::string& file) {
    return folder.run(fmt::format("clangd --check={} --check-lines=1 2>&1 | grep -v 'tweak:' | grep '^E\\['", file))
        .output;
}

TEST_F(Tools, ClangdFindsOnlyRealErrors) {
    const Workspace own;
    own.copyFrom("examples");
    own.outputOf("belay clangd");
    for (const char* file : {"cube_matmul.asc", "python/attention.asc"})
        EXPECT_EQ(errorsOfClangd(own, file), "") << file;
    own.outputOf("sed 's/AscendC::Add(/AscendC::Sum2(/; s/ Add(/ Sum2(/' vector_add.asc >wrong.asc");
    EXPECT_TRUE(mentions(errorsOfClangd(own, "wrong.asc"), "Sum2"));
    own.outputOf("belay new demo");
    for (const char* file : {"demo/op_kernel/demo.cpp", "demo/op_host/demo.cpp"})
        EXPECT_EQ(errorsOfClangd(own, file), "") << file;
    own.outputOf("belay clangd --enable-simt");
    EXPECT_EQ(errorsOfClangd(own, "simt_transpose.asc"), "");
    EXPECT_TRUE(mentions(own.errorOf("echo 'Index: {}' >.clangd && belay clangd"), "Belay did not write it"));
}

TEST_F(Tools, FindingsBecomeSarif) {
    folder().reportOf("cp values.asc 'a b.asc' && belay run --trace-nan --sarif out.sarif 'a b.asc' -- 0");
    const nlohmann::json log = nlohmann::json::parse(folder().outputOf("cat out.sarif"));
    EXPECT_EQ(log["version"], "2.1.0");
    const nlohmann::json& result = log["runs"][0]["results"][0];
    EXPECT_EQ(result["ruleId"], "not-finite");
    EXPECT_EQ(result["level"], "error");
    const nlohmann::json& place = result["locations"][0]["physicalLocation"];
    EXPECT_EQ(place["artifactLocation"]["uri"], "a%20b.asc");
    EXPECT_EQ("values.asc:" + place["region"]["startLine"].dump(), lineOf("values.asc", "load"));
    EXPECT_TRUE(mentions(folder().errorOf("belay sarif values.asc"), "is not a findings file"));
}

}  // namespace
}  // namespace belay::test
