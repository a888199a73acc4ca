// What one launch costs after another and beside it, and the commands that compare launches.
#include "timing/summary.h"

namespace belay::test {
namespace {

// One build serves all tests.
const Workspace& launchesFolder() {
    static const Workspace built;
    if (!std::filesystem::exists(built.path() + "/launches")) {
        built.copyFrom("tests/timing/fixtures");
        built.outputOf("belay cc launches.asc -o launches");
    }
    return built;
}

nlohmann::json profile(const std::string& arguments) { return summaryOf(launchesFolder(), arguments); }

TEST(Launches, ScalarCodeTakesTimeWhateverTheOptimisation) {
    const double loop = timeOf(profile("./launches -- products 100000"));
    const double start = timeOf(profile("./launches -- products 0"));
    EXPECT_GT(loop - start, 100000 / 1850.0) << "a cycle for each product at the least";
    EXPECT_NEAR(timeOf(profile("./launches -- products 300000")) - start, 3 * (loop - start), 0.02 * loop);
    for (const std::string level : {"-O0", "-O3"})
        EXPECT_NEAR(timeOf(profile(level + " launches.asc -- products 100000")), loop, 0.01 * loop) << level;
}

TEST(Launches, TheClockScalesWorkOnTheCores) {
    const nlohmann::json slow = profile("--clock 925 ./launches -- products 100000");
    EXPECT_EQ(slow["launches"][0]["clock_mhz"], 925);
    EXPECT_NEAR(timeOf(slow) / timeOf(profile("./launches -- products 100000")), 2, 0.02);
    EXPECT_TRUE(mentions(launchesFolder().errorOf("belay profile --clock 0 ./launches -- reads"), "100"));
}

TEST(Launches, L2StaysWarmUnlessItIsBypassedOrMadeCold) {
    const nlohmann::json warm = profile("./launches -- reads");
    EXPECT_LT(timeOf(warm, 1), 0.7 * timeOf(warm, 0));
    for (const char* arguments : {"--l2 cold ./launches -- reads", "./launches -- reads 1"}) {
        const nlohmann::json cold = profile(arguments);
        EXPECT_DOUBLE_EQ(timeOf(cold, 1), timeOf(cold, 0)) << arguments;
    }
}

TEST(Launches, StreamsOverlapWhileCoresAreFree) {
    const auto overlaps = [](const std::string& blocks) {
        return mentions(launchesFolder().outputOf("belay profile ./launches -- streams " + blocks), "streams overlap");
    };
    EXPECT_TRUE(overlaps("24"));
    EXPECT_FALSE(overlaps("48"));
}

TEST(Launches, APollLastsUntilTheFlagIsWritten) {
    const double work = timeOf(profile("./launches -- streams 1"));
    EXPECT_NEAR(timeOf(profile("./launches -- polls 1000")), 2 * work, 0.05 * work);
}

TEST(Launches, TheSummaryListsEveryLaunchWithARange) {
    const nlohmann::json summary = profile("--launches 1 ./launches -- reads");
    EXPECT_EQ(summary["version"], 1);
    ASSERT_EQ(summary["launches"].size(), 2U);
    EXPECT_EQ(summary["launches"][1]["kernel"], "reads");
    EXPECT_LE(summary["launches"][0]["range"][0], timeOf(summary));
    EXPECT_GT(summary["launches"][0]["range"][1], timeOf(summary));
    EXPECT_EQ(summary["launches"][0]["lines"][0]["api"], "DataCopy");
}

TEST(Launches, ASweepGoesOnPastPointsThatFail) {
    const std::string table =
        launchesFolder().outputOf("belay profile --out swept --sweep TILE=131072,7,512,16384 launches.asc -- reads");
    const auto points = nlohmann::json::parse(launchesFolder().outputOf("cat swept/summary.json")).at("points");
    ASSERT_EQ(points.size(), 4U);
    EXPECT_TRUE(mentions(points[0].at("failure"), "UB"));
    EXPECT_EQ(points[1].at("failure"), "does not compile");
    EXPECT_GT(points[2].at("microseconds"), points[3].at("microseconds"));
    EXPECT_TRUE(mentions(table.substr(table.rfind("\n16384")), "best"));
    EXPECT_EQ(launchesFolder().outputOf("find swept -name trace.json -o -name report.html"), "");
    EXPECT_TRUE(mentions(launchesFolder().errorOf("belay profile --sweep TILE launches.asc"), "TILE=1024,4096"));
}

TEST(Launches, TwoProfilesCompare) {
    launchesFolder().outputOf("belay profile --out fast ./launches -- products 900000");
    launchesFolder().outputOf("belay profile --out slow --clock 925 ./launches -- products 900000");
    const std::string table = launchesFolder().outputOf("belay compare slow fast/summary.json");
    EXPECT_TRUE(mentions(table, "products"));
    EXPECT_TRUE(mentions(table, "-50.0%"));
    EXPECT_TRUE(mentions(launchesFolder().errorOf("belay compare fast launches.asc"), "not the summary of a profile"));
}

}  // namespace
}  // namespace belay::test
