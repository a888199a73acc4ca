// Whole programs, from source to findings.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "support/workspace.h"

namespace belay::test {
namespace {

using nlohmann::json;

const std::string kExamples = "'" BELAY_SOURCE_DIR "/examples'/";
const std::string kReferenceFolder = BELAY_SOURCE_DIR "/../shared/programs";
const std::string kReference = "'" + kReferenceFolder + "'/";

json findingsIn(const Workspace& folder) {
    return json::parse(std::ifstream(folder.path() + "/found.json")).at("findings");
}

std::string sourceAt(const Workspace& folder, const json& site) {
    std::ifstream file(std::filesystem::path(folder.path()) / site.at("file").get<std::string>());
    std::string text;
    for (int line = 0; line < site.at("line"); ++line) std::getline(file, text);
    return text;
}

TEST(Examples, GiveTheRightAnswersAndNoFindings) {
    const Workspace folder;
    EXPECT_EQ(folder.outputOf("belay run --strict " + kExamples + "vector_add.asc"),
              "Ascend910B1: z[1001] = 501.5; 262144 of 262144 sums are correct\n");
    EXPECT_EQ(folder.outputOf("belay run --strict " + kExamples + "cube_matmul.asc"),
              "Ascend910B1: 61440 of 61440 products are correct\n");
    EXPECT_EQ(folder.outputOf("belay run --strict --arch dav-3510 " + kExamples + "cube_matmul.asc"),
              "Ascend950PR_9589: 61440 of 61440 products are correct\n");
    EXPECT_EQ(folder.outputOf("belay run --strict " + kExamples + "c_api_softmax.asc"),
              "Ascend910B1: 3392 of 3392 probabilities are correct\n");
    EXPECT_EQ(folder.outputOf("belay run --strict --enable-simt " + kExamples + "simt_transpose.asc"),
              "Ascend950PR_9589: 150000 of 150000 elements are in place\n");
    EXPECT_EQ(folder.outputOf("belay run " + kExamples + "cholesky.cpp"),
              "   2    0    0\n   6    1    0\n  -8    5    3\n");
    EXPECT_TRUE(mentions(folder.outputOf("belay profile --strict " + kExamples + "one_buffer.asc"), "two buffers"));
    EXPECT_EQ(folder.outputOf("belay run --strict -DREPAIRED " + kExamples + "missing_flag.asc"), "");
}

TEST(Examples, TheMissingFlagIsNamedWithItsLines) {
    const Workspace folder;
    const Outcome outcome = folder.run("belay run --findings found.json " + kExamples + "missing_flag.asc");
    EXPECT_EQ(outcome.status, 66);
    const json found = findingsIn(folder);
    ASSERT_EQ(found.size(), 1U) << outcome.output;
    const json& sites = found[0].at("sites");
    EXPECT_TRUE(mentions(sourceAt(folder, sites[0]), "Muls("));
    EXPECT_TRUE(mentions(sourceAt(folder, sites[1]), "DataCopy(tile"));
    EXPECT_EQ(found[0].at("fix"), fmt::format("put SetFlag and WaitFlag<HardEvent::MTE2_V> between lines {} and {}",
                                              sites[1].at("line").get<int>(), sites[0].at("line").get<int>()));
    EXPECT_TRUE(mentions(
        folder.outputOf("belay run --strict --suppress race:missing_flag.asc " + kExamples + "missing_flag.asc"),
        "suppressed"));
    EXPECT_EQ(folder.outputOf("belay run --strict --check off " + kExamples + "missing_flag.asc"),
              "belay: nothing was checked: the checker is off, so only faults were caught\n");
}

TEST(Mistakes, LandOnTheirLinesAndLeaveTheProcessRunning) {
    struct Case {
        const char* name;
        const char* kind;
        int status;
    };
    const Case cases[] = {{"buffer", "out-of-bounds", 507035},   {"allocation", "out-of-bounds", 507035},
                          {"misaligned", "misaligned", 507035},  {"parameter", "bad-parameter", 507035},
                          {"capacity", "capacity", 507035},      {"deadlock", "deadlock", 507034},
                          {"assert", "assert", 507036},          {"pointer", "out-of-bounds", 507035},
                          {"division", "bad-parameter", 507035}, {"host-copy", "host-race", 0},
                          {"host-free", "host-race", 0},         {"other-stream", "host-race", 0}};
    const Workspace folder;
    folder.copyFrom("tests/programs/fixtures");
    for (const std::string flags : {"-O0 -g", "-O2"}) {
        folder.outputOf("belay cc " + flags + " mistakes.asc -o mistakes");
        EXPECT_EQ(folder.outputOf("BELAY_STRICT=1 ./mistakes none"), "statuses 0 0, value 7\n");
        for (const Case& expected : cases) {
            SCOPED_TRACE(flags + " " + expected.name);
            const std::string output =
                folder.reportOf(std::string("BELAY_FINDINGS=found.json ./mistakes ") + expected.name);
            EXPECT_TRUE(mentions(output, fmt::format("statuses {} 0, value 7\n", expected.status)));
            const json found = findingsIn(folder);
            ASSERT_EQ(found.size(), 1U) << output;
            EXPECT_EQ(found[0].at("kind"), expected.kind);
            EXPECT_EQ(found[0].at("kernel"), "worker");
            EXPECT_EQ(found[0].at("sites")[0].at("core"), expected.status != 0 ? "vector2" : "host");
            const std::string line = sourceAt(folder, found[0].at("sites")[0]);
            EXPECT_TRUE(mentions(line.substr(std::min(line.find("//"), line.size())), expected.name)) << line;
        }
    }
}

class ReferencePrograms : public testing::Test {
protected:
    void SetUp() override {
        if (!std::filesystem::exists(kReferenceFolder)) GTEST_SKIP() << kReferenceFolder << " does not exist";
    }

    // The fix of each race that the command reports, without its line numbers.
    std::set<std::string> racesOf(const std::string& arguments) const {
        folder.outputOf("belay run --error-exitcode 0 --findings found.json " + arguments);
        std::set<std::string> fixes;
        for (const json& finding : findingsIn(folder)) {
            const std::string fix = finding.at("fix");
            fixes.insert(fmt::format("{} after {}: {}", finding.at("sites")[0].at("api").get<std::string>(),
                                     finding.at("sites")[1].at("api").get<std::string>(),
                                     fix.substr(0, std::min(fix.find(" between"), fix.find(" after line")))));
        }
        return fixes;
    }

    Workspace folder;
};

TEST_F(ReferencePrograms, PassTheirOwnChecks) {
    EXPECT_TRUE(mentions(folder.outputOf(kReference + "check '" BELAY_COMMAND "'"), "8 passed, 0 failed"));
}

TEST_F(ReferencePrograms, CholeskyCopiesOutWhatMulsIsStillWriting) {
    EXPECT_TRUE(racesOf(kReference + "cholesky/main.asc -- 3 6 lower").contains("DataCopyPad after Muls: call EnQue"));
}

TEST_F(ReferencePrograms, FillRacesOnlyWhereItRunsOnMte2) {
    folder.write("input/input_x.bin", std::string(size_t{128} * 128 * 2, '\0'));
    folder.write("input/input_y.bin", std::string(size_t{128} * 64 * 2, '\0'));
    folder.write("output/output.bin", "");
    EXPECT_EQ(racesOf(kReference + "fill/fill.asc"), std::set<std::string>{});
    EXPECT_TRUE(racesOf("--arch dav-3510 " + kReference + "fill/fill.asc")
                    .contains("LoadData after Fill: put SetFlag and WaitFlag<HardEvent::MTE2_MTE1>"));
}

}  // namespace
}  // namespace belay::test
