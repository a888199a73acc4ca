// Builds and runs whole programs. Each expected value follows from the fixture.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "support/workspace.h"

namespace belay::test {
namespace {

class Programs : public testing::Test, public Workspace {
protected:
    Programs() { copyFrom("tests/compiler/fixtures"); }
};

TEST_F(Programs, LaunchesTakeEveryForm) {
    outputOf("belay cc --npu-arch=dav-3510 launches.asc -o program");
    EXPECT_EQ(outputOf("./program"),
              "copies: 615\noverloads: 2 1\ntemplates: 44 7 321\nmacros: 2\nlibc: 1032 8\ndialect: 7 254 11 4\n"
              "nested: 2 30\npointers: 8 15 9\nbuilt in: 60 62 64 0\nselect: 12\n");
}

TEST_F(Programs, DeviceCodeIsPrivateToItsFile) {
    // At -O0 nothing is inlined, so every definition meets its twin in the linker.
    outputOf("belay cc -O0 -fPIC -dc twin_library.asc twin_main.cpp && belay cc -shared twin_library.o -o libtwin.so");
    for (const char* inputs :
         {"twin_main.o twin_library.o", "twin_library.o twin_main.o", "twin_main.o ./libtwin.so"}) {
        EXPECT_EQ(outputOf(fmt::format("belay cc {} -o program && ./program", inputs)),
                  "main: 206 -2 21\nlibrary: 721 -7 71\nlinked: 57 3707\nlaunches: 2\n")
            << inputs;
    }
}

TEST_F(Programs, EachKindOfCoreRunsItsOwnBuild) {
    for (const char* level : {"-O0", "-O2"}) {
        outputOf(
            fmt::format("belay cc {} -Wall -Werror -MD -c two_builds.asc && belay cc two_builds.o -o program", level));
        EXPECT_EQ(outputOf("./program"), "initialised once\nhost code\nsplit: 12909 126\nmacro: 10 12\ncube: 9 0\n");
        EXPECT_EQ(outputOf("nm two_builds.o | grep -c ' main$'"), "1\n");
    }
    EXPECT_TRUE(mentions(outputOf("cat two_builds.d"), "cube_only.h"));
}

TEST_F(Programs, CallSitesAndBreakpointsAreOnTheUsersLines) {
    if (run("gdb -nx -batch -ex run --args true | grep 'exited normally'").status != 0)
        GTEST_SKIP() << "gdb cannot run here";
    for (const char* flags : {"-O2", "-g"}) {
        outputOf(fmt::format("belay cc {} lines.asc -o program", flags));
        const std::string session = outputOf(
            "gdb -nx -batch -ex 'break probe' -ex 'break lines.asc:13' -ex run -ex 'bt 3' -ex continue -ex 'print "
            "choice' "
            "-ex continue -ex 'bt 3' -ex continue ./program");
        const size_t breakpoint = session.find("\n13\t");
        ASSERT_NE(breakpoint, std::string::npos) << session;
        EXPECT_TRUE(mentions(session.substr(0, breakpoint), "at lines.asc:11\n"));
        EXPECT_TRUE(mentions(session.substr(breakpoint), "at lines.asc:14\n"));
        if (flags == std::string("-g")) {
            EXPECT_TRUE(mentions(session, "$1 = 2"));
        }
    }
}

TEST_F(Programs, FaultsTellIdenticalCallsApart) {
    for (const char* flags : {"-O0", "-O2 -g0"}) {
        outputOf(fmt::format("belay cc {} faults.asc -o program", flags));
        EXPECT_TRUE(mentions(errorOf("belay run --strict program"), "faults.asc:9")) << flags;
        EXPECT_TRUE(mentions(errorOf("belay run --strict program -- other"), "faults.asc:11")) << flags;
    }
}

TEST_F(Programs, ErrorsAreOnTheUsersLines) {
    // With a byte order mark, CRLF line ends and a comment in GBK.
    write("odd \"name\".asc",
          "\xEF\xBB\xBF// \xBA\xCB\xBA\xAF\xCA\xFD\r\n"
          "__global__ __vector__ void k(GM_ADDR x) { first;\r\n"
          "    second;\r\n"
          "}\r\n"
          "void f() {\r\n"
          "    k<<<1,\r\n"
          "        third>>>(nullptr);\r\n"
          "    k<<<1>>>(fourth);\r\n"
          "    k(nullptr);\r\n"
          "    k<<<1, 2, nullptr, 4>>>(nullptr);\r\n"
          "}\r\n"
          "__global__ __mix__(2, 1) void m() {}\r\n"
          "void plain() {} void g() { plain<<<1>>>(); }\r\n");
    const std::string errors = errorOf("belay cc -c 'odd \"name\".asc'");
    for (const char* expected : {":2:43: error: use of undeclared identifier 'first'", ":3:5: error", ":7:9: error",
                                 ":8:14: error", ":9:6: error", ":10:", ":12:", ":13:"}) {
        EXPECT_TRUE(mentions(errors, std::string("odd \"name\".asc") + expected));
    }
    EXPECT_TRUE(mentions(errors, "launch it as NAME<<<"));
    EXPECT_TRUE(mentions(errors, "compile with --enable-simt"));
    EXPECT_TRUE(mentions(errors, "__mix__ takes"));

    write("wide.cpp", std::string("\xFF\xFEi\0n\0t\0", 8));
    EXPECT_EQ(errorOf("belay cc -c wide.cpp"), "belay: error: wide.cpp is saved as UTF-16; save it as UTF-8\n");
}

TEST_F(Programs, GmAddrIsTheVendorsMacroOnlyWithTheKernelHeaders) {
    write("alias.cpp", "using GM_ADDR = unsigned char*;\n#define GM_ADDR uint8_t *\nGM_ADDR address;\n");
    write("kernel.asc",
          "#include \"kernel_operator.h\"\nstatic_assert(std::is_same_v<const GM_ADDR, const uint8_t*>);\n");
    EXPECT_EQ(outputOf("belay cc -fsyntax-only alias.cpp kernel.asc"), "");
}

TEST_F(Programs, TheDriverTakesTheUsualFlags) {
    write("kernel.txt",
          "#include \"value.h\"\n__global__ __vector__ void k() {}\nint value() { return VALUE + EXTRA; }\n");
    write("in c/value.h", "#define VALUE 40\n");
    write("helper.c", "int class = 1;\n");
    write("main.cc",
          "extern \"C\" int variable __asm__(\"class\");\nint value();\nint main() { return value() + variable; }\n");
    write("flags", "-I 'in c' -DEXTRA=2 --cce-auto-sync=off --cce-simd-vf-fusion=false\n-x asc kernel.txt");
    EXPECT_TRUE(mentions(outputOf("belay cc -E @flags | tail -n 3"), "return 40 + 2;"));
    EXPECT_TRUE(mentions(outputOf("belay cc -S @flags && cat kernel.s"), "_Z5valuev:"));
    EXPECT_TRUE(outputOf("belay cc -lib -MMD @flags -o libk.a && cat libk.d").starts_with("libk.a: kernel.txt"));
    EXPECT_EQ(run("belay cc main.cc helper.c -L. -lk -lascendcl -o program && ./program").status, 43);

    EXPECT_TRUE(mentions(errorOf("belay cc main.cc -o main.cc"), "would overwrite the input"));
    EXPECT_TRUE(mentions(errorOf("belay cc -c main.cc -o /dev/full"), "No space left"));
    EXPECT_TRUE(mentions(errorOf("belay cc absent.asc"), "cannot read absent.asc"));
}

}  // namespace
}  // namespace belay::test
