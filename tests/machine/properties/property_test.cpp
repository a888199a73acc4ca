// Whatever its values, a call of the kernel API ends in a result or a fault, and in the same one whoever watches. For
// a longer search:
//
//     RC_PARAMS='seed=7 max_success=5000' build/tests/test_machine_properties
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "trial.h"

namespace belay::test {
namespace {

// A mutation is one word, which RapidCheck can shrink. Most replace one value, and the others neighbours alike.
Mutation mutationOf(uint64_t word, uint32_t draws) {
    const uint8_t spans[] = {1, 1, 1, 1, 1, 2, 2, 3};
    return {static_cast<uint32_t>(word >> 48) % draws, spans[(word >> 45) % 8], static_cast<uint8_t>(word >> 37),
            word * 0x100000001};
}

class AnyValues : public testing::TestWithParam<Entry> {
public:
    static void SetUpTestSuite() { wildCases = executed = 0; }
    // A good share of each family's wild calls must run to their end. One entry alone is too few to tell.
    static void TearDownTestSuite() {
        RecordProperty("executed", fmt::format("{} of {}", executed, wildCases));
        if (testing::UnitTest::GetInstance()->current_test_suite()->test_to_run_count() > 3) {
            EXPECT_GT(executed * 5, wildCases);
        }
    }

protected:
    static inline uint32_t wildCases = 0;
    static inline uint32_t executed = 0;

    // Runs the entry as it is written. Most of those calls must be valid on some chip, or the search would never get
    // past the first check.
    static uint32_t countDraws() {
        constexpr uint32_t kChoices = 12;
        uint32_t draws = 1;
        uint32_t valid = 0;
        std::string refusals;
        for (uint32_t choices = 0; choices < kChoices; ++choices) {
            bool ran = false;
            for (const Arch arch : kArchs) {
                const Verdict verdict = run({GetParam(), arch, Watch::Nothing, choices});
                EXPECT_EQ(verdict.defect, "");
                draws = std::max(draws, verdict.draws);
                ran = ran || !verdict.fault;
                if (verdict.fault) refusals += verdict.fault->message + "\n";
            }
            valid += ran ? 1 : 0;
        }
        EXPECT_GE(valid, kChoices / 3) << refusals;
        return draws;
    }
};

TEST_P(AnyValues, GiveAResultOrAFault) {
    const uint32_t draws = countDraws();
    rc::detail::checkGTest([&] {
        const auto anyWord = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint64_t>());
        const uint64_t setting = *anyWord;
        Trial trial{GetParam(), Arch::Dav2201, Watch::Nothing, static_cast<uint32_t>(setting)};
        for (uint64_t count = 1 + (setting >> 32) % 3; count > 0; --count)
            trial.mutations.push_back(mutationOf(*anyWord, draws));
        const auto watch = static_cast<Watch>(1 + (setting >> 40) % (static_cast<int>(Watch::Count) - 1));
        bool mutated = false;
        bool ran = false;
        for (const Arch arch : kArchs) {
            std::string unwatched;
            for (const Watch one : std::set{Watch::Nothing, Watch::Checker, watch}) {
                trial.arch = arch;
                trial.watch = one;
                const Verdict verdict = run(trial);
                if (!verdict.defect.empty()) RC_FAIL(verdict.defect);
                if (one == Watch::Nothing) unwatched = verdict.outcome;
                // Timing alone computes no values, so it has none to compare and none to fault on.
                if (one != Watch::TimingOnly && verdict.outcome != unwatched)
                    RC_FAIL(fmt::format("{}\n  but unwatched {}\n  in {}", verdict.outcome, unwatched, verdict.story));
                mutated = mutated || verdict.mutated;
                ran = ran || (verdict.mutated && !verdict.fault);
            }
        }
        wildCases += mutated ? 1 : 0;
        executed += ran ? 1 : 0;
    });
}

std::string nameOf(const testing::TestParamInfo<Entry>& info) { return info.param.name; }

INSTANTIATE_TEST_SUITE_P(Copy, AnyValues, testing::ValuesIn(copyEntries()), nameOf);
INSTANTIATE_TEST_SUITE_P(Cube, AnyValues, testing::ValuesIn(cubeEntries()), nameOf);
INSTANTIATE_TEST_SUITE_P(Vector, AnyValues, testing::ValuesIn(vectorEntries()), nameOf);
INSTANTIATE_TEST_SUITE_P(Register, AnyValues, testing::ValuesIn(registerEntries()), nameOf);
INSTANTIATE_TEST_SUITE_P(Control, AnyValues, testing::ValuesIn(controlEntries()), nameOf);
INSTANTIATE_TEST_SUITE_P(Builtin, AnyValues, testing::ValuesIn(builtinEntries()), nameOf);
INSTANTIATE_TEST_SUITE_P(Library, AnyValues, testing::ValuesIn(libraryEntries()), nameOf);
INSTANTIATE_TEST_SUITE_P(Matmul, AnyValues, testing::ValuesIn(matmulEntries()), nameOf);

}  // namespace
}  // namespace belay::test
