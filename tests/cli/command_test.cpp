#include "cli/command.h"

namespace belay::test {
namespace {

TEST_F(Command, AnInterruptedBuildLeavesNoTemporaryFiles) {
    EXPECT_EQ(
        run("mkdir tmp; TMPDIR=tmp AT_LINK='kill $PPID' BELAY_CXX=./cxx belay cc -I include main.cpp; exit $?").status,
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
    EXPECT_EQ(outcome.output, "Ascend910B4 off 1 " + path() + "/f.json npu 3 2.5 --help -x --\n");
    EXPECT_EQ(outcome.status, 7);
}

TEST_F(Command, MistakesAreRefusedWithTheChoices) {
    const std::pair<const char*, const char*> cases[] = {
        {"make", "the commands are run, profile, compare, gdb, cc, build, test, new, env"},
        {"build", "the usage is `belay build FOLDER... --out OUT`"},
        {"run", "needs source files"},
        {"run --arch dav-2002 main.cpp", "the choices are dav-2201, dav-3510"},
        {"run --soc Ascend310 main.cpp", "Ascend910B1, Ascend910B2"},
        {"run --arch dav-3510 --soc Ascend910B1 main.cpp", "the choices for dav-3510 are Ascend950"},
        {"run --check maybe main.cpp", "the choices are on, off"},
        {"run --check '' main.cpp", "the choices are on, off"},
        {"run --engine gpu main.cpp", "the choices are host, npu"},
        {"run --threads 0 main.cpp", "above 0"},
        {"run --timeout 0 main.cpp", "seconds above 0"},
        {"run --timeout=-1 main.cpp", "seconds above 0"},
        {"run --timeout inf main.cpp", "seconds above 0"},
        {"profile --timeout 5s main.cpp", "seconds above 0"},
        {"run --fast main.cpp", "--fast"},
        {"run --arch dav-3510 ./cxx", "fixed when a program is built"},
        {"run ./cxx 12", "arguments after --"},
        {"run include/value.h", "not executable, nor named like a source"},
        {"run ABSENT.ASC", "cannot read ABSENT.ASC"},
        {"run -c main.cpp", "use `belay cc`"},
        {"cc", "no input files"},
        {"cc --npu-arch= main.cpp", "--npu-arch needs a value"},
        {"cc --cce-auto-sync=some main.cpp", "the choices are on, off"},
        {"cc --kernel-type=both main.cpp", "the choices are vector, cube, mix-1-1, mix-1-2"},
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
