#include "fixture.h"
#include "support/workspace.h"

namespace belay::test {
namespace {

struct Case {
    const char* command;
    int status;
    const char* output;
};

void expectOutcomes(std::initializer_list<Case> cases) {
    const Workspace workspace;
    for (const Case& one : cases) {
        const Outcome outcome = workspace.run(std::string("P='" EXITING_PROGRAM "'; ") + one.command);
        EXPECT_EQ(outcome.status, one.status) << one.command;
        EXPECT_TRUE(mentions(outcome.output, one.output)) << one.command;
    }
}

TEST(Process, SettingsAndExit) {
    expectOutcomes({
        {"$P 3510 soc", 0, "Ascend950PR_9589"},
        {"BELAY_SOC=ascend910b4 $P 2201 soc", 0, "Ascend910B4"},
        {"BELAY_SOC=Ascend910B4 $P 3510", 2, "built for dav-3510, whose SoCs are: Ascend950"},
        {"$P 2201 3510", 2, "mixes code built for dav-2201 and dav-3510"},
        {"BELAY_SOC=x $P", 2, "must be one of: Ascend910B1, "},
        {"BELAY_CHECK=yes $P", 2, "must be one of: on, off"},
        {"BELAY_ENGINE=gpu $P", 2, "must be one of: host, npu"},
        {"BELAY_THREADS=2x $P", 2, "a number from 1"},
        {"BELAY_SIMD=sse $P", 2, "must be one of: amx, avx512-dot"},
        {"BELAY_THREADS=0 $P", 2, "a number from 1"},
        {"BELAY_SUPPRESS=rase $P", 2, "'rase' is not a kind"},
        {"BELAY_FINDINGS=f.json $P && cat f.json", 0, "\"findings\": []"},
        {"BELAY_FINDINGS=f.json $P overrun >log 2>&1; cat f.json", 0, "\"kind\": \"out-of-bounds\""},
        {"$P", 0, "done"},
        {"$P race", 66, "donebelay: 1 error\n"},
        {"$P race fail", 3, "belay: 1 error\n"},
        {"BELAY_SUPPRESS='race:*' $P race", 0, "belay: 1 suppressed\n"},
        {"BELAY_SUPPRESS='*' $P overrun", 66, "data[4096] = 1;"},
    });
}

// `ulimit -f` counts blocks of 512 bytes.
TEST(Process, UnwritableOutputIsNamedAndNeverCutShort) {
    expectOutcomes({
        {"BELAY_FINDINGS=no/f.json $P", 2, "no/f.json: No such file or directory"},
        {"mkdir folder; BELAY_FINDINGS=folder $P", 2, "folder: Is a directory"},
        {"BELAY_FINDINGS=/dev/full $P", 74, "cannot write the findings to /dev/full: No space left"},
        {"ulimit -f 1; BELAY_FINDINGS=f.json $P overrun race", 66, "f.json: File too large"},
        {"ulimit -f 1; BELAY_ERROR_EXITCODE=0 BELAY_FINDINGS=f.json $P overrun race", 74, "f.json: File too large"},
        {"wc -c f.json", 0, "0 f.json"},
        {"BELAY_PROFILE=f.json/p $P print", 2, "f.json/p: Not a directory"},
        {"ulimit -f 16; BELAY_PROFILE=p $P print", 74, "p/report.html: File too large"},
        {"echo p/*", 0, "p/OpBasicInfo.csv p/PipeUtilization.csv p/summary.json p/trace.json\n"},
        {"touch p/probe; BELAY_PROFILE=p $P print print", 74, "p/probe/0: Not a directory"},
        {"$P print >/dev/full", 74, "cannot write a kernel's output to standard output: No space left"},
        {"$P overrun print 2>/dev/full", 66, "from the kernel\ndone"},
    });
}

TEST(Process, GoesOnAfterTheHostRefusesMemory) {
    if (kSanitized) GTEST_SKIP() << "a sanitizer cannot run under an address-space limit";
    expectOutcomes({
        {"$P limit malloc", 0, "207001 aclrtMalloc: cannot allocate 104857600 bytes; the host is out of memory"},
        {"$P limit mallocHost", 0, "207001 aclrtMallocHost: cannot allocate 104857600 bytes; the host is out of"},
        {"$P limit malloc unlimit malloc", 0, "memory\n0 \ndone"},
        {"$P malloc limit mallocHost", 0, "0 \n0 \ndone"},
        {"$P limit meet", 0, "207001 launch: the host is out of memory"},
        {"$P print limit meet unlimit meet", 0, "207001 launch: the host is out of memory\n0 \ndone"},
        {"BELAY_THREADS=1 $P print limit print", 0, "from the kernel\n[AIV Block 0/1] from the kernel\n"},
        {"BELAY_THREADS=8 $P limit meet unlimit meet", 0, "207001 launch: the host is out of memory\n0 \ndone"},
    });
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
