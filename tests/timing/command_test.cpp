#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "support/workspace.h"

namespace belay::test {
namespace {

// One build serves all tests.
const Workspace& workspace() {
    static const Workspace built;
    if (!std::filesystem::exists(built.path() + "/scale")) {
        built.copyFrom("tests/timing/fixtures");
        built.outputOf("belay cc -O0 scale.asc -o scale");
    }
    return built;
}

std::string outputOf(const std::string& command) { return workspace().outputOf(command); }

// From the first row of a CSV file.
std::string cell(const std::string& file, const std::string& column) {
    std::istringstream text(outputOf("cat " + file));
    std::string lines[2];
    for (std::string& line : lines) std::getline(text, line);
    std::istringstream names(lines[0]);
    std::istringstream values(lines[1]);
    for (std::string name, value; std::getline(names, name, ',') && std::getline(values, value, ',');) {
        if (name == column) return value;
    }
    return "no such column";
}

double taskTime(const std::string& folder) { return std::stod(cell(folder + "/OpBasicInfo.csv", "Task Duration(us)")); }

TEST(ProfileCommand, ItsAdviceSavesWhatItPromises) {
    const std::string single = outputOf("belay profile --out one ./scale -- 1 1");
    EXPECT_TRUE(mentions(single, "MTE2 and V never overlap: give the queue at scale.asc:19 two buffers"));
    EXPECT_TRUE(mentions(single, "V    scale.asc:27"));
    EXPECT_FALSE(mentions(outputOf("belay profile --out two ./scale -- 2 1"), "never overlap"));
    const std::string promise = "to save ";
    const double promised = std::stod(single.substr(single.find(promise, single.find("two buffers")) + promise.size()));
    EXPECT_NEAR(taskTime("one") - taskTime("two"), promised, 0.15 * promised);
}

TEST(ProfileCommand, EventsAndTimingOnlyFollowTheModel) {
    const std::string full = outputOf("belay profile --out full ./scale -- 2 1 2>/dev/null");
    EXPECT_NEAR(std::stod(full), taskTime("full"), 0.002);
    EXPECT_TRUE(full.ends_with(" 1\n")) << full;
    const std::string quick =
        outputOf("belay profile --timing-only --threads 1 --out quick ./scale -- 2 1 2>/dev/null");
    EXPECT_TRUE(quick.ends_with(" 0\n")) << quick;
    outputOf("cmp full/PipeUtilization.csv quick/PipeUtilization.csv && cmp full/trace.json quick/trace.json");
}

TEST(ProfileCommand, EachLaunchGetsAFolderAndOnlyOldProfilesGo) {
    outputOf("mkdir -p many/scale/7 && touch many/notes many/scale/7/trace.json");
    EXPECT_TRUE(mentions(outputOf("belay profile --out many --launches 3 ./scale -- 2 5"), "5 launches"));
    const std::string list =
        "cd many && find . -name OpBasicInfo.csv -o -name notes -o -path '*/7/*' | LC_ALL=C sort | xargs";
    EXPECT_EQ(
        outputOf(list),
        "./notes ./scale/0/OpBasicInfo.csv ./scale/1/OpBasicInfo.csv ./scale/2/OpBasicInfo.csv ./scale/7/trace.json\n");
    outputOf("belay profile --out many ./scale -- 2 1");
    EXPECT_EQ(outputOf(list), "./OpBasicInfo.csv ./notes ./scale/7/trace.json\n");
    EXPECT_TRUE(mentions(outputOf("belay profile --out many ./scale -- 2 0"), "there is no profile"));
}

TEST(ProfileCommand, RefusesWhatItCannotDo) {
    EXPECT_TRUE(
        mentions(workspace().errorOf("belay profile --out scale.asc/x ./scale -- 2 1"), "cannot write the profile"));
    EXPECT_TRUE(mentions(workspace().errorOf("belay profile --trace-limit many ./scale -- 2 1"), "must be a number"));
    EXPECT_TRUE(mentions(workspace().errorOf("BELAY_TIMING_ONLY=1 ./scale 2 1"), "needs BELAY_PROFILE"));
    outputOf("mkdir full-disk && ln -s /dev/full full-disk/trace.json");
    EXPECT_TRUE(mentions(workspace().errorOf("belay profile --out full-disk ./scale -- 2 1"), "No space left"));
}

TEST(ProfileCommand, TheTraceHasTracksWithoutOverlapAndArrowsThatBind) {
    outputOf("belay profile --out traced ./scale -- 1 1");
    const auto trace = nlohmann::json::parse(outputOf("cat traced/trace.json"));
    std::map<int, std::vector<std::pair<double, double>>> tracks;
    size_t arrows = 0;
    for (const auto& event : trace["traceEvents"]) {
        if (event["ph"] == "X") {
            auto& track = tracks[event["tid"]];
            const double start = event["ts"];
            EXPECT_GE(start + 1e-9, track.empty() ? 0 : track.back().second);
            track.emplace_back(start, start + event["dur"].get<double>());
        } else if (event["ph"] == "s" || event["ph"] == "f") {
            const double time = event["ts"];
            EXPECT_TRUE(std::ranges::any_of(tracks[event["tid"]], [&](auto slice) {
                return slice.first <= time + 1e-9 && time <= slice.second;
            })) << event;
            ++arrows;
        }
    }
    EXPECT_GE(arrows, 2 * 2 * 40U) << "V waits for each tile on each core";
    EXPECT_TRUE(mentions(outputOf("belay profile --out traced --trace-limit 200 ./scale -- 1 1"), "timeline is cut"));
    EXPECT_TRUE(mentions(outputOf("tail -1 traced/trace.json"), "slices were cut"));
}

TEST(ProfileCommand, TheVendorsCommandsWork) {
    const std::string prefix = "eval \"$(belay env)\"; rm -rf OPPROF_*; ";
    for (const char* command : {"msopprof --warm-up=5 ./scale 2 3", "msprof op --application=\"./scale 2 3\"",
                                "msprof op simulator ./scale 2 3"}) {
        outputOf(prefix + command);
        EXPECT_EQ(cell("OPPROF_*/OpBasicInfo.csv", "Op Name"), "scale") << command;
        EXPECT_EQ(cell("OPPROF_*/PipeUtilization.csv", "sub_block_id"), "vector0");
        EXPECT_EQ(cell("OPPROF_*/PipeUtilization.csv", "aic_time(us)"), "NA");
        // 160 times 128 cycles and a start of 22 to 37, at 1850 MHz.
        EXPECT_NEAR(std::stod(cell("OPPROF_*/PipeUtilization.csv", "aiv_vec_time(us)")), 13.6, 0.7);
    }
    EXPECT_TRUE(mentions(workspace().errorOf(prefix + "msopprof --colour=red ./scale"), "no option --colour"));
}

TEST(ProfileCommand, TheReportWorksInABrowser) {
    if (workspace().run("command -v chromium").status != 0) GTEST_SKIP() << "chromium is not installed";
    outputOf("belay profile --out page ./scale -- 1 1 && cat page/report.html probe.html > probed.html");
    const std::string page = outputOf(fmt::format(
        "timeout 120 chromium --headless {} --disable-gpu --disable-quic --no-first-run "
        "--disable-background-networking "
        "--disable-component-update --disable-sync --user-data-dir=browser --window-size=1200,900 --dump-dom "
        "\"file://$PWD/probed.html\" 2>/dev/null | tail -c 400",
        geteuid() == 0 ? "--no-sandbox" : ""));
    EXPECT_TRUE(mentions(page, "zoom 2.0 drawn true points 2 images 0 line 27"));
}

// The vendor's table gives a bandwidth in bytes a cycle and a latency for each scenario.
TEST(ProfileCommand, LoadsTakeThePublishedTime) {
    const std::string source = BELAY_SOURCE_DIR "/../shared/programs/load_data_perf/load_data_perf.asc";
    if (!std::filesystem::exists(source)) GTEST_SKIP() << source << " is not here";
    constexpr double kA = 128 * 64 * 2;
    constexpr double kB = 64 * 256 * 2;
    const std::map<int, double> cycles = {{1, kA / 256 + 28},
                                          {2, kB / 128 + 28},
                                          {3, kA / 256 + 28},
                                          {4, kB / 128 + 28},
                                          {5, kA / 256 + 50},
                                          {6, kB / 128 + 50},
                                          {7, kB / 2 / 128 + 30},
                                          {8, 1024.0 / 32 + 20},
                                          {9, 2048.0 / 32 + 20},
                                          {11, kA / 256 + 30},
                                          {12, kB / 256 + 30},
                                          {13, kA / 2 / 256 + 256.0 / 32 + 30},
                                          {14, kB / 2 / 256 + 512.0 / 32 + 30},
                                          {15, kA / 256 + 50},
                                          {16, kB / 256 + 50},
                                          {17, kB / 256 + 28},
                                          {18, 1024.0 / 32 + 20},
                                          {19, 2048.0 / 32 + 26}};
    for (const char* arch : {"2201", "3510"})
        outputOf(fmt::format("belay cc -O0 -w --npu-arch=dav-{0} '{1}' -o loads{0}", arch, source));
    for (const auto& [scenario, published] : cycles) {
        outputOf(fmt::format("belay profile --check off --out loads ./loads{} -- {} 128 64 256",
                             scenario < 10 ? 2201 : 3510, scenario));
        const double time = std::stod(
            cell("loads/PipeUtilization.csv", scenario % 10 == 9 ? "aic_fixpipe_time(us)" : "aic_mte1_time(us)"));
        EXPECT_NEAR(time * std::stod(cell("loads/OpBasicInfo.csv", "Rated Freq")), published, 0.05 * published)
            << scenario;
    }
}

}  // namespace
}  // namespace belay::test
