// Each mistake of the fixture gives one finding, at its line, and its repaired twin gives none.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "support/workspace.h"

namespace belay::test {
namespace {

struct Hazard {
    const char* name;
    const char* kind;
    const char* severity;
    const char* text;
};

constexpr Hazard kHazards[] = {
    {"ub-overrun", "out-of-bounds", "error", "384"},
    {"ub-race", "race", "error", "DataCopy may still be writing"},
    {"ub-undefined", "uninitialized", "warning", "36 bytes"},
    {"gm-line", "stale-cache", "error", "line"},
    {"gm-overrun", "out-of-bounds", "fault", "bytes 1152 to 1155"},
    {"host-pointer", "out-of-bounds", "fault", "which is not device memory"},
    {"lost-count", "lost-bits", "warning", "300, which wraps to 44 in 8 bits"},
    {"lost-offset", "lost-bits", "warning", "the product 4294967296"},
    {"starvation", "deadlock", "warning", "on another stream"},
    {"early-read", "host-race", "error", "reads page-locked memory that aclrtMemcpyAsync writes"},
    {"early-write", "host-race", "error", "writes page-locked memory that aclrtMemcpyAsync reads"},
    {"early-fwrite", "host-race", "error", "reads page-locked memory"},
    {"free-of-tiling", "host-race", "warning", "aclrtFree"},
    {"reuse-of-tiling", "host-race", "error", "aclrtFree"},
    {"host-read", "out-of-bounds", "fault", "only the device can reach"},
    {"double-free", "dead-handle", "error", "freed already"},
    {"dead-event", "dead-handle", "error", "has been destroyed"},
    {"dead-tensor", "dead-handle", "error", "has been destroyed"},
    {"leak", "leak", "warning", "40 blocks"},
};

TEST(Hazards, AreEachOneFindingAtTheirLine) {
    const Workspace folder;
    folder.copyFrom("tests/verdict/fixtures");
    folder.outputOf("belay cc hazards.asc -o hazards");
    const auto findingsOf = [&](const std::string& arguments) {
        folder.run("rm -f f.json; BELAY_FINDINGS=f.json ./hazards " + arguments);
        return nlohmann::json::parse(folder.outputOf("cat f.json")).at("findings");
    };
    for (const auto& [name, kind, severity, text] : kHazards) {
        SCOPED_TRACE(name);
        EXPECT_EQ(findingsOf(fmt::format("{} repaired", name)).dump(), "[]");
        const nlohmann::json found = findingsOf(name);
        ASSERT_EQ(found.size(), 1U) << found.dump(1);
        EXPECT_EQ(found[0].at("kind"), kind);
        EXPECT_EQ(found[0].at("severity"), severity);
        EXPECT_TRUE(mentions(found[0].at("message"), text));
        const int line = std::stoi(folder.outputOf(fmt::format("grep -n ';.*// .*{}' hazards.asc", name)));
        EXPECT_TRUE(mentions(found[0].at("sites")[0].dump(), fmt::format("\"line\":{}", line)));
    }
}

}  // namespace
}  // namespace belay::test
