#include "trace/fixture.h"

namespace belay::test {
namespace {

class Values : public Fixtures {
protected:
    static Outcome traced(int choice, const char* options = "") {
        return folder().run(fmt::format("belay run --trace-nan {} values.asc -- {}", options, choice));
    }
    static std::string at(const char* comment) { return lineOf("values.asc", comment) + " in "; }
    static void expectFinding(const Outcome& outcome, int status, const std::string& message,
                              const std::string& place) {
        EXPECT_EQ(outcome.status, status) << outcome.output;
        EXPECT_TRUE(mentions(outcome.output, fmt::format("not-finite in kernel values\n  {}\n  {}", message, place)));
    }
};

TEST_F(Values, ALoadedNanIsNamedByItsParameter) {
    const Outcome outcome = traced(0);
    expectFinding(outcome, 66, "DataCopy loads NaN from x[77]", at("load"));
    EXPECT_TRUE(mentions(outcome.output, "stores it in y[77]"));
}

TEST_F(Values, TheInfinityBehindANanIsToBlame) {
    const Outcome outcome = traced(1);
    expectFinding(outcome, 66, "Reciprocal makes inf in element 2 of dst (float), from src[2] = 0", at("reciprocal"));
    EXPECT_TRUE(mentions(outcome.output, "on vector1"));
}

TEST_F(Values, DroppedLanesAndMasksAreNoFinding) {
    for (const int choice : {2, 3}) {
        const Outcome outcome = traced(choice);
        EXPECT_EQ(outcome.status, 0);
        EXPECT_EQ(outcome.output, "");
    }
}

TEST_F(Values, AWhollyMaskedRowIsBlamedOnItsSubtraction) {
    const Outcome outcome = traced(4);
    expectFinding(outcome, 66, "Adds makes NaN in element 0 of dst (float), from src[0] = -inf and the scalar inf",
                  at("shift"));
    EXPECT_TRUE(mentions(outcome.output, at("mask")));
}

TEST_F(Values, NarrowTypesOverflowOrSaturate) {
    expectFinding(traced(5), 66, "Cast makes inf in element 65 of dst (half), from src[65] = 66000", at("narrow"));
    expectFinding(traced(6), 66, "Cast saturates at 127 in element 56 of dst (int8_t), from src[56] = 129",
                  at("saturate"));
}

TEST_F(Values, AnOverflowThatADivisionHidesIsAWarning) {
    expectFinding(traced(7), 0, "Exp makes inf in element 16 of dst (float), from src[16] = 89", at("overflow"));
}

TEST_F(Values, ScalarCodeRegistersAndThreadsAreTraced) {
    expectFinding(traced(8), 66, "a division makes inf from 1 and 0", at("scalar division"));
    expectFinding(traced(10, "--arch dav-3510"), 66,
                  "Sqrt makes NaN in element 0 of dstReg (float), from srcReg[0] = -8", at("register root"));
    const std::string output = folder().reportOf("belay run --trace-nan --enable-simt threads.asc");
    EXPECT_TRUE(mentions(output, "a division makes inf from 1 and 0\n  " + lineOf("threads.asc", "inverse")));
    EXPECT_TRUE(mentions(output, "stores it in y[4]"));
}

TEST_F(Values, AnElementIsFollowedBackToTheInputs) {
    // The second block sums 73 to 144.
    const std::string output = traced(9, "--explain 'y[80]'").output;
    size_t last = 0;
    for (const std::string& part : {at("store"), std::string("y[80] = 632772, from src[8] = 632772 (#2)"), at("scale"),
                                    std::string("src[8] = 81 (#"), std::string("and the scalar 7812, as read (#3)"),
                                    at("sum"), at("load"), std::string("x[80] = 81 (an input)")}) {
        last = output.find(part, last);
        ASSERT_NE(last, std::string::npos) << part << " in\n" << output;
    }
}

TEST_F(Values, RegistersAreFollowedToo) {
    const std::string output = traced(10, "--arch dav-3510 --explain 'values:y[24]'").output;
    EXPECT_TRUE(mentions(output, "dstReg[24] = 4, from srcReg[24] = 16"));
    EXPECT_TRUE(mentions(output, "x[24] = 25 (an input)"));
}

TEST_F(Values, WhatCannotBeExplainedIsSaid) {
    EXPECT_TRUE(mentions(traced(9, "--explain 'z[0]'").output,
                         "no launch has a tensor called z; there are values:x, values:y"));
    EXPECT_TRUE(mentions(traced(9, "--explain 'y[144]'").output, "does not exist: there are 144 elements"));
    EXPECT_TRUE(mentions(traced(9, "--explain 'x[1]'").output, "is not written"));
    for (const char* bad : {"y", "'y[-1]'", "'[3]'", "'y[3]]'"})
        EXPECT_TRUE(mentions(traced(9, fmt::format("--explain {}", bad).c_str()).output, "such as out[130]"));
}

}  // namespace
}  // namespace belay::test
