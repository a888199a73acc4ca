#include <fmt/core.h>

#include "report/findings_log.h"
#include "report/source_text.h"
#include "support/workspace.h"

namespace belay::report {
namespace {

using machine::Kind;
using machine::Severity;
using test::mentions;

[[gnu::noinline]] machine::CallSite here() { return reinterpret_cast<machine::CallSite>(__builtin_return_address(0)); }

constexpr int kInlinedLine = __LINE__ + 1;
[[gnu::always_inline]] inline machine::CallSite inlined() { return here(); }

machine::CallSite throughHeader();

machine::Finding race(machine::CallSite first, machine::CallSite second, Severity severity = Severity::Error) {
    return {Kind::Race,
            severity,
            "scale",
            2,
            "a\x1b[2J \"message\" \xff",
            "between $1 and $0, not $2",
            {{{first}, "Muls", "vector0", "V"}, {{second}, "DataCopy", "vector0", "MTE2"}}};
}

class Log {
public:
    explicit Log(const std::string& suppress = "") : findings(file_, parseSuppressions(suppress)) {}
    ~Log() { std::fclose(file_); }

    std::string text() {
        std::string text(std::ftell(file_), '\0');
        std::rewind(file_);
        text.resize(std::fread(text.data(), 1, text.size(), file_));
        return text;
    }

    std::string json() {
        const test::Workspace folder;
        EXPECT_FALSE(findings.saveTo(FindingsFile(folder.path() + "/f.json", "run")));
        return folder.outputOf("cat f.json");
    }

private:
    std::FILE* file_ = std::tmpfile();

public:
    FindingsLog findings;
};

TEST(Location, FollowsInlinedCallsInsideALambda) {
    const machine::CallSite site = [] { return inlined(); }();
    const int lambdaLine = __LINE__ - 1;
    const auto calls = userCalls({&site, 1});
    ASSERT_EQ(calls.size(), 2U);
    EXPECT_TRUE(calls[0].file.ends_with(__FILE__)) << calls[0].file;
    EXPECT_EQ(calls[0].line, kInlinedLine);
    EXPECT_EQ(calls[0].function, "inlined");
    EXPECT_EQ(calls[1].line, lambdaLine);
}

TEST(Location, SkipsBelayAndTheSystem) {
    const machine::CallSite frames[] = {0, 1, reinterpret_cast<machine::CallSite>(&isUserFile) + 1, throughHeader(),
                                        here()};
    const int line = __LINE__ - 1;
    const auto calls = userCalls(frames);
    ASSERT_EQ(calls.size(), 1U);
    EXPECT_EQ(calls[0].line, line);
    EXPECT_FALSE(isUserFile("/usr/include/c++/12/bits/stl_algo.h"));
    EXPECT_TRUE(isUserFile("/home/belay/include/kernel.h"));
}

TEST(Text, StaysPrintable) {
    EXPECT_EQ(printable("\x1b[0m\t\xe4\xb8\xad\xc0\x80\xed\xa0\x80\xc2\x9b\xe4"),
              "\\x1b[0m\t\xe4\xb8\xad\\xc0\\x80\\xed\\xa0\\x80\\xc2\\x9b\\xe4");
    const test::Workspace workspace;
    workspace.write("k.asc", "one\r\n  two; // \xd6\xd0\r\n");
    workspace.write("mac.asc", "one\r\r  three;\rfour");
    EXPECT_EQ(sourceLine(workspace.path() + "/mac.asc", 3), "three;");
    EXPECT_EQ(sourceLine(workspace.path() + "/mac.asc", 4), "four");
    EXPECT_EQ(sourceLine(workspace.path() + "/k.asc", 2), "two; // \xe4\xb8\xad");
    EXPECT_EQ(sourceLine(workspace.path() + "/k.asc", 3), "");
}

TEST(Log, MergesRepeatsOfTheSameLines) {
    Log log;
    const int line = __LINE__ + 1;
    const machine::CallSite copies[] = {here(), here()};
    const machine::CallSite other = inlined();
    log.findings.add(race(copies[0], other));
    log.findings.add(race(copies[1], other));
    const std::string text = log.text();
    EXPECT_EQ(text.rfind("belay: error: race in kernel scale"), 0U);
    EXPECT_EQ(text.find('\x1b'), std::string::npos);
    EXPECT_TRUE(mentions(text, "Muls on vector0, pipe V"));
    EXPECT_TRUE(mentions(text, "| const machine::CallSite copies[]"));
    EXPECT_TRUE(mentions(text, "called from "));
    EXPECT_TRUE(mentions(text, fmt::format("fix: between {} and {}, not $2\n", kInlinedLine, line)));
    EXPECT_TRUE(mentions(log.json(), "\"count\": 4"));
    EXPECT_TRUE(mentions(log.json(), R"("a\u001b[2J \"message\" \ufffd")"));
    log.findings.add(race(here(), inlined(), Severity::Warning));
    EXPECT_EQ(log.findings.closingLine(), "belay: 1 error (4 times), 1 warning (2 times)\n");
}

TEST(Log, KeepsApartWhatDiffersOnlyInACaller) {
    Log log;
    const machine::CallSite first = here();
    log.findings.add(race(first, inlined()));
    log.findings.add(race(first, inlined()));
    EXPECT_EQ(log.findings.closingLine(), "belay: 2 errors (4 times)\n");
}

TEST(Log, SuppressesByKindAndPlace) {
    const std::pair<std::string, bool> cases[] = {{"race", true},
                                                  {"uninitialized:*, race:*_test.cpp", true},
                                                  {fmt::format("*:report/report_test.cpp:{}", kInlinedLine), true},
                                                  {"race:report_test.cpp:1", false},
                                                  {"race:test.cpp", false},
                                                  {"host-race:*", false}};
    for (const auto& [rule, suppressed] : cases) {
        Log log(rule);
        log.findings.add(race(here(), inlined()));
        EXPECT_EQ(log.findings.faultsAndErrors() == 0, suppressed) << rule;
        EXPECT_EQ(log.text().empty(), suppressed) << rule;
        log.findings.add(race(here(), inlined(), Severity::Fault));
        EXPECT_NE(log.findings.faultsAndErrors(), 0U) << rule;
    }
    for (const char* rule : {"races", "race:a.asc:x", "race:a.asc:0", "race::3", "race:a.asc:1:2"}) {
        EXPECT_THROW(parseSuppressions(rule), std::invalid_argument) << rule;
    }
}

#line 1 "/opt/include/belay/ascendc/wrapper.h"
machine::CallSite throughHeader() { return here(); }

}  // namespace
}  // namespace belay::report
