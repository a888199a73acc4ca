// A full disk or an unwritable output ends every command with the path and the cause.
#include <csignal>

#include "cli/command.h"

namespace belay::test {
namespace {

struct Failure {
    std::string command;
    std::string path;
    std::string cause;
};

class Output : public Command {
protected:
    void expectFailure(const Failure& failure) {
        const Outcome outcome = run("export LC_ALL=C; " + failure.command);
        EXPECT_EQ(outcome.status, 1) << failure.command;
        const size_t path = outcome.output.rfind(failure.path);
        ASSERT_NE(path, std::string::npos) << failure.command << "\n" << outcome.output;
        const std::string line = outcome.output.substr(path, outcome.output.find('\n', path) - path);
        EXPECT_TRUE(mentions(line, failure.cause)) << failure.command << "\n" << outcome.output;
    }

    const std::string kCompile = "belay cc -I include main.cpp ";
};

TEST_F(Output, ToAFullDevice) {
    const std::string full = "No space left on device";
    for (const std::string words : {"env", "chips", "--help", "--version", "run --help", "cc --help", "new a"}) {
        expectFailure({"belay " + words + " > /dev/full", "standard output", full});
    }
    expectFailure({"eval \"$(belay env)\"; msopprof --help > /dev/full", "standard output", full});
    expectFailure({kCompile + "-E > /dev/full", "standard output", full});
    for (const std::string goal : {"", "-c", "-S", "-E", "-lib"}) {
        expectFailure({"ln -sf /dev/full result; " + kCompile + goal + " -o result", "result", full});
    }
}

TEST_F(Output, PastTheLimitOnFileSize) {
    const std::string large = "File too large";
    outputOf(kCompile + "-c && mkdir tmp");
    expectFailure({"ulimit -f 8; belay cc main.o -o program", "program", large});
    expectFailure({"ulimit -f 8; TMPDIR=tmp " + kCompile, "tmp/belay-", large});
    expectFailure({"ulimit -f 8; " + kRunMain, "cache/programs/", large});
    expectFailure({"ulimit -f 0; belay new scaled_add", "scaled_add/", large});
    EXPECT_EQ(outputOf("find tmp cache -name 'belay-*'; find . -name program -o -name scaled_add"), "");
    EXPECT_EQ(runMain(), "1 2201 word\n");

    // The program itself meets the limit as it would without Belay.
    write("writer", "#!/bin/sh\necho text > file\n");
    outputOf("chmod +x writer");
    EXPECT_EQ(run("ulimit -f 0; belay run ./writer; exit $?").status, 128 + SIGXFSZ);
}

TEST_F(Output, IntoAMissingFolder) {
    const std::string missing = "No such file or directory";
    expectFailure({kCompile + "-o absent/program", "absent/program", missing});
    expectFailure({kCompile + "-c -o absent/main.o", "absent/main.o", missing});
    expectFailure({"TMPDIR=absent " + kCompile, "absent", missing});
    expectFailure({"BELAY_CACHE_DIR=main.cpp " + kRunMain, "main.cpp/programs", "Not a directory"});
}

TEST_F(Output, IntoAReadOnlyFolder) {
    // Root obeys permissions once it gives up the capability to override them.
    const std::string obey = "[ $(id -u) != 0 ] || obey='setpriv --bounding-set=-dac_override --inh-caps=-all'; ";
    if (run(obey + "mkdir -m 555 shut && $obey true && ! $obey mkdir shut/a").status != 0) {
        GTEST_SKIP() << "permissions do not bind here";
    }
    const std::string denied = "Permission denied";
    expectFailure({obey + "$obey " + kCompile + "-o shut/program", "shut/program", denied});
    expectFailure({obey + "$obey " + kCompile + "-c -o shut/main.o", "shut/main.o", denied});
    expectFailure({obey + "TMPDIR=shut $obey " + kCompile, "shut", denied});
    expectFailure({obey + "BELAY_CACHE_DIR=shut $obey belay run main.cpp", "shut/programs", denied});
    expectFailure({obey + "cd shut; $obey belay new scaled_add", "scaled_add", denied});
}

}  // namespace
}  // namespace belay::test
