#include "support/workspace.h"

namespace belay::test {
namespace {

TEST(Process, SettingsAndExit) {
    struct Case {
        const char* command;
        int status;
        const char* output;
    };
    const Case cases[] = {
        {"$P 3510 soc", 0, "Ascend950PR_9589"},
        {"BELAY_SOC=ascend910b4 $P 2201 soc", 0, "Ascend910B4"},
        {"BELAY_SOC=Ascend910B4 $P 3510", 2, "built for dav-3510, whose SoCs are: Ascend950"},
        {"$P 2201 3510", 2, "mixes code built for dav-2201 and dav-3510"},
        {"BELAY_SOC=x $P", 2, "must be one of: Ascend910B1, "},
        {"BELAY_CHECK=yes $P", 2, "must be one of: on, off"},
        {"BELAY_ENGINE=gpu $P", 2, "must be one of: host, npu"},
        {"BELAY_THREADS=2x $P", 2, "a number from 1"},
        {"BELAY_THREADS=0 $P", 2, "a number from 1"},
        {"BELAY_SUPPRESS=rase $P", 2, "'rase' is not a kind"},
        {"BELAY_FINDINGS=no/f.json $P", 2, "cannot write the findings to"},
        {"BELAY_FINDINGS=/dev/full $P", 74, "No space left"},
        {"BELAY_FINDINGS=f.json $P && cat f.json", 0, "\"findings\": []"},
        {"BELAY_FINDINGS=f.json $P overrun >log 2>&1 && cat f.json", 0, "\"kind\": \"out-of-bounds\""},
        {"BELAY_STRICT=1 $P", 0, "done"},
        {"BELAY_STRICT=1 $P race", 66, "donebelay: 1 error\n"},
        {"BELAY_STRICT=1 $P race fail", 3, "belay: 1 error\n"},
        {"BELAY_STRICT=1 BELAY_SUPPRESS='race:*' $P race", 0, "belay: 1 suppressed\n"},
        {"BELAY_STRICT=1 BELAY_SUPPRESS='*' $P overrun", 66, "data[4096] = 1;"},
    };
    const Workspace workspace;
    for (const Case& one : cases) {
        const Outcome outcome = workspace.run(std::string("P='" EXITING_PROGRAM "'; ") + one.command);
        EXPECT_EQ(outcome.status, one.status) << one.command;
        EXPECT_TRUE(mentions(outcome.output, one.output)) << one.command;
    }
}

TEST(Headers, AreValidC) {
    const Workspace workspace;
    workspace.write(
        "all.c", "#include <acl/acl.h>\n#include <aclnn/aclnn_base.h>\n#include <log/log.h>\n#include <securec.h>\n");
    workspace.outputOf("'" HOST_COMPILER
                       "' -xc -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only -I'" BELAY_SOURCE_DIR
                       "/include' all.c");
}

}  // namespace
}  // namespace belay::test
