// The saving that the advice states comes from an edited recording. Here the edit is made in the source.
#include "timing/summary.h"

namespace belay::test {
namespace {

TEST(Advice, FollowingTheFirstSavesWhatItSays) {
    const Workspace workspace;
    workspace.copyFrom("tests/timing/fixtures");
    workspace.outputOf("belay cc tuning.asc -o tuning");
    const std::pair<const char*, const char*> kernels[] = {{"buffers", "two buffers"},
                                                           {"blocks", "among 48 blocks"},
                                                           {"shares", "share the work evenly"},
                                                           {"tiles", "8 times as large"},
                                                           {"vectors", "rows in one call"},
                                                           {"bursts", "bursts of 32 bytes"},
                                                           {"alignment", "pad the rows"},
                                                           {"banks", "bank conflicts"},
                                                           {"barriers", "stops every pipe"},
                                                           {"prefetch", "prefetch the next tile"},
                                                           {"turns", "take turns"}};
    for (const auto& [kernel, advice] : kernels) {
        const nlohmann::json summary =
            summaryOf(workspace, std::string("--timing-only --l2 cold --trace-limit 1 ./tuning -- ") + kernel);
        const nlohmann::json& first = summary.at("launches").at(0);
        EXPECT_TRUE(mentions(first.at("advice").at(0), advice)) << first.at("text").get<std::string>();
        const double said = first.at("savings").at(0);
        EXPECT_NEAR(timeOf(summary, 0) - timeOf(summary, 1), said, 0.25 * said) << kernel;
    }
}

}  // namespace
}  // namespace belay::test
