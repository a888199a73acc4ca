#include "verdict/verdict.h"

namespace belay::test {
namespace {

// Accepts the findings of the first arguments, and runs with the second.
std::string against(const std::string& accepted, const std::string& now) {
    return fmt::format("BELAY_FINDINGS=known.json ./races {} 2>/dev/null; BELAY_BASELINE=known.json ./races {}",
                       accepted, now);
}

TEST(Baseline, AcceptsWhatItHolds) {
    expectCases({
        {against("1 4 16 read", "1 4 16 read 1"), 0, "belay: 4 in the baseline"},
        {against("1 4", "1"), 0, "1 finding of the baseline did not occur\n  race in kernel scale at races.asc:34"},
        {"belay run --findings f.json host -- fault warning; belay run --strict --baseline f.json host -- fault "
         "warning",
         0, "2 in the baseline"},
        {"BELAY_FINDINGS=f.json " + against("1", "1") +
             "; BELAY_FINDINGS=f.json BELAY_BASELINE=known.json ./races 1 2" + "; found",
         0, "found: race."},
    });
}

TEST(Baseline, HidesNoOtherRaceAtTheSameLine) {
    const std::string oneNew = "belay: 1 error, 1 in the baseline";
    expectCases({
        {against("1", "1 2"), 66, oneNew},
        {against("4", "12"), 66, oneNew},
        {against("4", "8"), 66, "belay: 1 error\n"},
        {against("16", "16 32"), 66, oneNew},
        {against("16", "48"), 66, oneNew},
        {against("read", "read sibling"), 66, "race in kernel sibling"},
        {against("write", "read"), 66, "HardEvent::MTE2_V"},
        {against("read", "both"), 66, "HardEvent::V_MTE2"},
    });
}

TEST(Baseline, SurvivesEditsInAnotherCheckout) {
    // Moves the lines unevenly, indents and comments them, and adds a harmless copy of the racy line above it.
    const std::string edit =
        "sed -e '1i // A new head.' -e 's/^    Muls.*/\\n  & \\/\\/ Why./' "
        "-e 's/^    DataCopy(tile, in.192.*/\\n\\n&/' "
        "-e 's/^    if (steps & Known)/    Muls(result, tile, 2.0F, 64);\\n    PipeBarrier<PIPE_ALL>();\\n&/'";
    const std::string run = "cd clone/build; BELAY_BASELINE=../known.json ./races ";
    expectCases({
        {"BELAY_FINDINGS=f.json ./races 1 8 16 read; mkdir -p clone/build; cp f.json clone/known.json; " + edit +
             " races.asc > clone/races.asc; belay cc clone/races.asc -o clone/build/races",
         0},
        {run + "1 8 16 read", 0, "belay: 4 in the baseline"},
        {run + "2 4 32 write", 66, "belay: 4 errors"},
    });
}

TEST(Baseline, TellsFilesOfOneNameApart) {
    expectCases(
        {{"mkdir -p twin; cp races.asc twin; belay cc twin/races.asc -o twin/races; "
          "BELAY_FINDINGS=f.json ./races 1; BELAY_BASELINE=f.json twin/races 1",
          66, "twin/races.asc"}});
}

// Release 0.1.0 wrote released.json for `races 1 4`.
TEST(Baseline, TakesAFileWithoutAnchors) {
    const std::string run = "BELAY_BASELINE=released.json ./races ";
    expectCases({
        {run + "1 4", 0, "belay: 2 in the baseline"},
        {run + "2 8", 66, "belay: 2 errors"},
        {"mkdir -p old; cp released.json old; (echo; cat races.asc) > old/races.asc; cd old; "
         "belay cc races.asc -o races; " +
             run + "1 2 4 8",
         66, "belay: 2 errors, 2 in the baseline"},
    });
}

TEST(Baseline, IsNeverOverwritten) {
    expectCases(
        {{"belay run --findings f.json races -- 1; cp f.json before.json; "
          "belay run --findings f.json --baseline ./f.json races -- 1 2; echo status $?; cmp f.json before.json",
          0, "status 66"}});
}

TEST(Baseline, MustBeAFindingsFile) {
    const std::string run = " > f.json; BELAY_BASELINE=f.json ./races";
    expectCases({
        {"BELAY_BASELINE=absent.json ./races", 2, "absent.json: No such file or directory"},
        {"BELAY_BASELINE=. ./races", 2, "Is a directory"},
        {":" + run, 2, "f.json is not a findings file: parse error"},
        {R"(echo '{"version": 2, "findings": []}')" + run, 2, "its version is 2"},
        {R"(echo '{"version": 1, "findings": [{}]}')" + run, 2, "key 'kind' not found"},
        {R"(echo '{"version": 1, "findings": null}')" + run, 2, "\"findings\" is not a list"},
        {"belay run --baseline absent.json /bin/sh -- -c './races; true'", 66, "cannot read the baseline"},
    });
}

}  // namespace
}  // namespace belay::test
