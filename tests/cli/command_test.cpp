#include <gtest/gtest.h>

#include "support/workspace.h"

namespace belay::test {
namespace {

class Command : public testing::Test, public Workspace {
protected:
    Command() {
        write(
            "main.asc",
            "#include \"value.h\"\nextern \"C\" int printf(const char*, ...);\n"
            "int main(int count, char** words) { printf(\"%d %d %s\\n\", VALUE, __NPU_ARCH__, words[count - 1]); }\n");
        write("include/value.h", "#define VALUE 1\n");
        // A host compiler that notes each link, and can be told to kill the command in the middle of one.
        write("cxx",
              "#!/bin/sh\ncase \"$*\" in *-lbelay*) echo >> links; [ -z \"$KILL\" ] || kill -$KILL $PPID;; esac\nexec "
              "g++ \"$@\"\n");
        outputOf("chmod +x cxx; : > links");
    }

    std::string runMain(const std::string& flags = "") { return outputOf(kRunMain + flags + " -- word"); }
    size_t builds() { return outputOf("cat links").size(); }

    const std::string kRunMain = "BELAY_CXX=./cxx belay run -I include main.asc ";
};

TEST_F(Command, RunRebuildsExactlyWhenSomethingChanged) {
    EXPECT_EQ(runMain(), "1 2201 word\n");
    EXPECT_EQ(runMain("--check off --threads=1"), "1 2201 word\n");
    EXPECT_EQ(builds(), 1u);

    outputOf("cp -p include/value.h old; echo '#define VALUE 2' > include/value.h; touch -r old include/value.h");
    EXPECT_EQ(runMain(), "2 2201 word\n") << "same size and time, other text";
    write("value.h", "#define VALUE 3\n");
    EXPECT_EQ(runMain(), "3 2201 word\n") << "a new header hides the old one";
    EXPECT_EQ(runMain("--soc ascend950pr_9579"), "3 3510 word\n");
    EXPECT_EQ(runMain(), "3 2201 word\n");
    EXPECT_EQ(builds(), 4u);

    outputOf("echo >> cxx");
    runMain();
    EXPECT_EQ(builds(), 5u) << "another compiler";
}

TEST_F(Command, TheCacheIsPrivateBoundedAndSurvivesRacesAndKills) {
    errorOf("KILL=9 " + kRunMain);
    EXPECT_EQ(outputOf("for i in 1 2 3; do " + kRunMain + "-- word & done; wait"),
              "1 2201 word\n1 2201 word\n1 2201 word\n");
    EXPECT_EQ(builds(), 2u);
    EXPECT_EQ(outputOf("stat -c %a cache/programs"), "700\n");

    outputOf("BELAY_CACHE_MB=0 " + kRunMain + "-O0");
    EXPECT_EQ(outputOf("ls cache/programs | wc -l"), "1\n");
}

TEST_F(Command, AnInterruptedBuildLeavesNoTemporaryFiles) {
    EXPECT_EQ(run("mkdir tmp; TMPDIR=tmp KILL=15 BELAY_CXX=./cxx belay cc -I include main.asc; exit $?").status,
              128 + 15);
    EXPECT_EQ(outputOf("ls tmp"), "");
}

TEST_F(Command, RunGivesABuiltProgramItsSettingsAndPassesOnItsStatus) {
    write("program",
          "#!/bin/sh\necho $BELAY_SOC $BELAY_CHECK $BELAY_STRICT $BELAY_FINDINGS $BELAY_ENGINE $BELAY_THREADS "
          "$BELAY_TIMEOUT "
          "\"$@\"\nexit 7\n");
    const Outcome outcome =
        run("chmod +x program; belay run --soc Ascend910B4 --check=off --strict program --findings f.json "
            "--engine npu --threads 3 --timeout 2.5 -- --help -x --");
    EXPECT_EQ(outcome.output, "Ascend910B4 off 1 f.json npu 3 2.5 --help -x --\n");
    EXPECT_EQ(outcome.status, 7);
}

TEST_F(Command, MistakesAreRefusedWithTheChoices) {
    const std::pair<const char*, const char*> cases[] = {
        {"build", "the commands are run, profile, cc, new, env, chips"},
        {"run", "needs source files"},
        {"run --arch dav-2002 main.asc", "the choices are dav-2201, dav-3510"},
        {"run --soc Ascend310 main.asc", "Ascend910B1, Ascend910B2"},
        {"run --arch dav-3510 --soc Ascend910B1 main.asc", "the choices for dav-3510 are Ascend950"},
        {"run --check maybe main.asc", "the choices are on, off"},
        {"run --check '' main.asc", "the choices are on, off"},
        {"run --engine gpu main.asc", "the choices are host, npu"},
        {"run --threads 0 main.asc", "above 0"},
        {"run --timeout 0 main.asc", "seconds above 0"},
        {"run --timeout=-1 main.asc", "seconds above 0"},
        {"run --timeout inf main.asc", "seconds above 0"},
        {"profile --timeout 5s main.asc", "seconds above 0"},
        {"run --fast main.asc", "--fast"},
        {"run --arch dav-3510 ./cxx", "fixed when a program is built"},
        {"run ./cxx 12", "arguments after --"},
        {"run -c main.asc", "use `belay cc`"},
        {"cc", "no input files"},
        {"cc --npu-arch= main.asc", "--npu-arch needs a value"},
        {"cc --cce-auto-sync=some main.asc", "the choices are on, off"},
        {"cc --kernel-type=both main.asc", "the choices are vector, cube, mix-1-1, mix-1-2"},
        {"cc --enable-simt main.asc", "does not support SIMT"},
    };
    for (const auto& [words, expected] : cases) EXPECT_TRUE(mentions(errorOf(std::string("belay ") + words), expected));
}

TEST_F(Command, DescribesItself) {
    for (const std::string command : {"", "run", "profile", "cc", "new", "env", "chips"}) {
        const std::string help = outputOf("belay " + command + " --help");
        EXPECT_TRUE(mentions(help.substr(std::min(help.find("Examples:\n  "), help.size())), "belay " + command));
        EXPECT_EQ(outputOf("belay help " + command), help);
    }
    // The vendor's platform file for the 910B3: 20 cube and 40 vector cores at 1800 MHz, 192 KiB of UB and 512 of L1.
    EXPECT_TRUE(mentions(outputOf("belay chips | tr -s ' '"), "Ascend910B3 dav-2201 20 40 1800 192 512 "));
    EXPECT_EQ(outputOf("eval \"$(belay env)\"; once=$PATH; eval \"$(belay env)\"; [ \"$once\" = \"$PATH\" ] && bisheng "
                       "-dumpmachine"),
              outputOf("g++ -dumpmachine"));
}

}  // namespace
}  // namespace belay::test
