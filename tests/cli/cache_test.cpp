#include <fmt/core.h>
#include <unistd.h>

#include "cli/command.h"

namespace belay::test {
namespace {

using Cache = Command;

TEST_F(Cache, RebuildsExactlyWhenSomethingChanged) {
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

    compiled();
    outputOf("echo >> cxx");
    runMain();
    EXPECT_EQ(compiled(), "main\n") << "another compiler";
}

// The program prints 1 after `before`, and 2 after `change`.
struct Change {
    const char* name;
    const char* variables;
    const char* flags;
    const char* before;
    const char* change;
    bool isKept = true;

    friend std::ostream& operator<<(std::ostream& out, const Change& each) { return out << each.name; }
};

const Change kChanges[] = {
    {"BesideAnIncluderThatComesSecond", "", "",
     R"(value 1 include/v.h; lines '#include "v.h"' >a/k.h; header '#include "v.h"' '#include "../a/k.h"')",
     "value 2 a/v.h"},
    {"InAFolderOfCpathThatWasMissing", "CPATH=new:a", "", "value 1 a/v.h; header '#include <v.h>'",
     "mkdir new; value 2 new/v.h"},
    {"BeforeAFolderThatIsSearchedLast", "", "-Wp,-Ia -idirafter b", "value 1 b/v.h; header '#include <v.h>'",
     "value 2 a/v.h"},
    {"BehindIncludeNext", "", "-Ia -Ib", "value 1 b/value.h; header '#include_next <value.h>'", "value 2 a/value.h"},
    {"ForcedInclude", "", "-Ia -include v.h", "value 1 a/v.h; header", "value 2 v.h"},
    {"ATestedHeaderGoes", "", "", "touch include/flag; choose '!__has_include( <flag> )'", "rm include/flag"},
    {"ATestThroughMacros", "", "'-DTEXT(x)=#x'", "choose '__has_include(TEXT(flag))'", "touch include/flag"},
    {"AnIncludeThroughAMacro", "", "-Ia -Ib '-DNAME=<v.h>'", "value 1 b/v.h; header '#include NAME'", "value 2 a/v.h"},
    {"AnEmbeddedFile", "", "",
     R"-(printf 1 >byte; header 'asm(".data; byte_: .incbin \"byte\"; .text");' 'extern "C" char byte_;' \
        "#define VALUE (byte_ - '0')")-",
     "printf 2 >byte", false},
    {"AnArchiveInALinkerFlag", "", "-Wl,--start-group,a/liby.a,--end-group", "library 1 a", "library 2 a"},
    {"AnArchiveEarlierOnLibraryPath", "LIBRARY_PATH=new:b", "-ly", "library 1 b", "mkdir new; library 2 new"},
    {"ASharedLibraryBesideAnArchive", "LD_LIBRARY_PATH=a", "-Wl,-L,a,-ly", "library 1 a",
     "library 2 b; gcc -shared y.o -o a/liby.so"},
    {"AnArchiveBehindAScript", "", "script.ld", "library 1 a; lines 'INPUT(a/liby.a)' >script.ld", "library 2 a"},
    {"AMemberOfAThinArchive", "", "thin.a", "library 1 a; ar rcsT thin.a y.o", "library 2 a", false},
    {"TheLinkersResponseFile", "", "-Wl,@words", "library 1 a; library 2 b; lines a/liby.a >words",
     "lines b/liby.a >words"},
    {"TheCompilerBehindAWrapper", "PATH=$PWD/a:$PATH", "", "choose 'defined(OTHER)'",
     R"(lines '#!/bin/sh' "exec $(command -v g++) -DOTHER"' "$@"' >a/g++; chmod +x a/g++)"},
};

class CacheChange : public Command, public testing::WithParamInterface<Change> {};
INSTANTIATE_TEST_SUITE_P(, CacheChange, testing::ValuesIn(kChanges), testing::PrintToStringParamName());

TEST_P(CacheChange, IsSeen) {
    write("steps", R"-(mkdir -p a b
lines() { printf '%s\n' "$@"; }
header() { lines "$@" >include/value.h; }
value() { lines '#pragma once' '#undef VALUE' "#define VALUE $1" >$2; }
choose() { header "#if $1" '#define VALUE 2' '#else' '#define VALUE 1' '#endif'; }
library() {
    lines "int y(void) { return $1; }" | gcc -x c -c - -o y.o; ar rcs $2/liby.a y.o
    grep -q extern include/value.h || header 'extern "C" int y();' '#define VALUE y()'
}
)-");
    const Change& each = GetParam();
    const std::string command = fmt::format("{} {}{} -- word", each.variables, kRunMain, each.flags);
    outputOf(fmt::format(". ./steps; {}", each.before));
    EXPECT_EQ(outputOf(command), "1 2201 word\n");
    EXPECT_EQ(outputOf(command), "1 2201 word\n");
    EXPECT_EQ(builds(), each.isKept ? 1U : 2U);
    outputOf(fmt::format(". ./steps; {}", each.change));
    EXPECT_EQ(outputOf(command), "2 2201 word\n");
}

TEST_F(Cache, SeesTheHeadersOfEachKindOfCore) {
    write("kernel.asc", R"(#include "acl/acl.h"
#include "kernel_operator.h"
#ifdef __DAV_CUBE__
#include "value.h"
#else
#define VALUE 0
#endif
__global__ __cube__ void show() { AscendC::printf("%d\n", VALUE); }
int main() { aclrtSetDevice(0); show<<<1>>>(); return aclrtSynchronizeDevice(); }
)");
    const std::string command = "belay run -I new -I include kernel.asc | tail -c 2";
    EXPECT_EQ(outputOf(command), "1\n");
    write("include/value.h", "#define VALUE 2\n");
    EXPECT_EQ(outputOf(command), "2\n");
    write("new/value.h", "#define VALUE 3\n");
    EXPECT_EQ(outputOf(command), "3\n");
    const std::string built = outputOf("stat -c %i cache/programs/*/bin/kernel");
    EXPECT_EQ(outputOf(command + " && stat -c %i cache/programs/*/bin/kernel"), "3\n" + built);
}

TEST_F(Cache, AnEditCompilesOnlyTheSourcesThatItTouches) {
    write("include/value.h", "int part();\nint rest();\n#define VALUE (part() + rest() + 100)\n");
    write("include/shared.h", "#define SHARED 10\n");
    write("part.cpp", "#include \"shared.h\"\nint part() { return SHARED + 1; }\n");
    write("rest.cpp", "#include \"shared.h\"\nint rest() { return SHARED + 2; }\n");
    const std::string others = "part.cpp rest.cpp";
    EXPECT_EQ(runMain(others), "123 2201 word\n");
    EXPECT_EQ(compiled(), "main part rest\n");

    outputOf("sed -i 's/+ 1/+ 4/' part.cpp");
    EXPECT_EQ(runMain(others), "126 2201 word\n");
    EXPECT_EQ(compiled(), "part\n");

    outputOf("sed -i s/100/200/ include/value.h; sed -i 's/+ 2/+ mistake/' rest.cpp");
    EXPECT_TRUE(mentions(errorOf(kRunMain + others), "rest.cpp:2:"));
    EXPECT_EQ(compiled(), "main rest\n");
    outputOf("sed -i s/mistake/3/ rest.cpp");
    EXPECT_EQ(runMain(others), "227 2201 word\n");
    EXPECT_EQ(compiled(), "rest\n") << "a failed build keeps the objects that it finished";

    write("include/shared.h", "#define SHARED 20\n");
    EXPECT_EQ(runMain(others), "247 2201 word\n");
    EXPECT_EQ(compiled(), "part rest\n") << "a header that only reused objects had read";
}

TEST_F(Cache, SourcesOfOneNameAreKeptApart) {
    write("include/value.h", "int part();\n#define VALUE part()\n");
    write("kernel/main.cpp", "int part() { return 5; }\n");
    EXPECT_EQ(runMain("kernel/main.cpp"), "5 2201 word\n");
    EXPECT_EQ(compiled(), "main main\n");
    write("kernel/main.cpp", "int part() { return 6; }\n");
    EXPECT_EQ(runMain("kernel/main.cpp"), "6 2201 word\n");
    EXPECT_EQ(compiled(), "main\n");
}

TEST_F(Cache, AnEditDuringTheBuildIsSeenByTheNextRun) {
    EXPECT_EQ(outputOf("AT_COMPILE='g++ \"$@\"; exec sed -i s/1/2/ include/value.h' " + kRunMain + "-- word"),
              "1 2201 word\n");
    EXPECT_EQ(outputOf("AT_LINK='sed -i s/2/3/ include/value.h' " + kRunMain + "-- word"), "2 2201 word\n");
    EXPECT_EQ(runMain(), "3 2201 word\n");
}

TEST_F(Cache, KilledBuildsAndDamagedFilesAreNeverUsed) {
    runMain();
    write("include/value.h", "#define VALUE 2\n");
    // The tool leaves half of its output, and dies with the command.
    for (const char* step : {"AT_COMPILE", "AT_LINK"}) {
        errorOf(fmt::format("{}='for last; do :; done; echo half > \"$last\"; kill -9 $PPID $$' {}", step, kRunMain));
    }
    EXPECT_EQ(runMain(), "2 2201 word\n");
    EXPECT_EQ(outputOf("find cache -name 'belay-*'"), "");

    for (const char* files : {"-name '*.manifest'", "! -name '*.manifest'"}) {
        const size_t before = builds();
        outputOf(fmt::format("find cache -type f {} -exec truncate -s -1 {{}} +", files));
        EXPECT_EQ(runMain(), "2 2201 word\n");
        EXPECT_EQ(builds(), before + 1) << files;
    }
}

TEST_F(Cache, ConcurrentRunsBuildOnce) {
    EXPECT_EQ(outputOf("for i in 1 2 3 4; do " + kRunMain + "-- $i & done | sort"),
              "1 2201 1\n1 2201 2\n1 2201 3\n1 2201 4\n");
    EXPECT_EQ(builds(), 1u);
}

TEST_F(Cache, ConcurrentRunsSurviveEachOthersEvictions) {
    write("include/value.h", "");
    EXPECT_EQ(outputOf("for value in 1 2 3; do for word in a b; do BELAY_CACHE_MB=0 " + kRunMain +
                       "-DVALUE=$value -- $word; done & done | sort"),
              "1 2201 a\n1 2201 b\n2 2201 a\n2 2201 b\n3 2201 a\n3 2201 b\n");
}

TEST_F(Cache, ARunningProgramKeepsItsLinesWhenItsEntryGoes) {
    copyFrom("examples");
    outputOf("sed -i 's|^int main() {|#include <cstdlib>\\n& system(\"rm -r cache\");|' missing_flag.asc");
    EXPECT_TRUE(mentions(reportOf("belay run missing_flag.asc"), "missing_flag.asc:21 in scale: Muls"));
}

TEST_F(Cache, DropsWhatWasUsedLongestAgoAndNothingElse) {
    write("include/value.h", "char ballast[400000] = {VALUE};\n");
    write("cache/programs/sixteen-letters!/notes", "");
    // The object and the program both hold the ballast, so two entries fit and three do not.
    const auto runWith = [&](int value) {
        outputOf(fmt::format("BELAY_CACHE_MB=2 {} -DVALUE={}", kRunMain, value));
        EXPECT_LE(std::stoi(outputOf("du -sk --apparent-size cache")), 2048);
    };
    for (const int value : {1, 2, 1, 3, 1}) runWith(value);
    EXPECT_EQ(builds(), 3u);
    runWith(2);
    EXPECT_EQ(builds(), 4u);
    EXPECT_EQ(outputOf("ls cache/programs/sixteen*"), "notes\n");
    EXPECT_TRUE(mentions(errorOf("BELAY_CACHE_MB=1G " + kRunMain), "must be a number of megabytes"));
}

TEST_F(Cache, IsPrivateWhateverTheUmask) {
    outputOf("umask 0; unset BELAY_CACHE_DIR XDG_CACHE_HOME; HOME=$PWD " + kRunMain);
    EXPECT_EQ(outputOf("stat -c %a .cache .cache/belay .cache/belay/programs"), "700\n700\n700\n");
}

TEST_F(Cache, TrustsNothingThatOthersCouldWrite) {
    runMain();
    outputOf("chmod -R a+rwX cache/programs");
    runMain();
    EXPECT_EQ(compiled(), "main main\n");
    EXPECT_EQ(outputOf("stat -c %a cache/programs cache/programs/*"), "700\n700\n");

    outputOf("mkdir -p open/.cache tmp && chmod 777 open/.cache");
    outputOf("unset BELAY_CACHE_DIR XDG_CACHE_HOME; HOME=$PWD/open TMPDIR=$PWD/tmp " + kRunMain);
    EXPECT_EQ(outputOf("ls open/.cache tmp/ | grep belay"), fmt::format("belay-programs-{}\n", geteuid()));

    outputOf("mv cache/programs elsewhere && ln -s ../elsewhere cache/programs");
    EXPECT_TRUE(mentions(errorOf(kRunMain), "cache/programs: it is not a folder that belongs to you"));
}

TEST_F(Cache, TrustsNothingThatOthersOwn) {
    if (run("mkdir theirs && chown 65534 theirs").status != 0) GTEST_SKIP() << "only root can make another's folder";
    runMain();
    outputOf("chown 65534 cache/programs/*");
    runMain();
    EXPECT_EQ(compiled(), "main main\n");

    outputOf("chown 65534 cache/programs");
    EXPECT_TRUE(mentions(errorOf(kRunMain), "cache/programs: it is not a folder that belongs to you"));
    outputOf("unset BELAY_CACHE_DIR XDG_CACHE_HOME; HOME=$PWD/theirs TMPDIR=$PWD " + kRunMain);
    EXPECT_EQ(outputOf("ls -A theirs"), "");
}

}  // namespace
}  // namespace belay::test
