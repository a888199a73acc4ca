#include <random>

#include "belay/ascendc/vector_math.h"
#include "checked_device.h"
#include "isa/sync/flags.h"
#include "reachability.h"

namespace belay::test {
namespace {

using namespace isa;

constexpr Operation kTouch{.name = "touch", .cost = CostClass::Simple};
constexpr Pipe kPipes[] = {Pipe::S, Pipe::V, Pipe::MTE2, Pipe::MTE3};

struct Recipe {
    size_t steps;
    uint32_t bytes;       // of UB, and of global memory
    uint32_t syncsInTen;  // how many steps are flags and barriers
    bool waitsMayComeFirst;
    // The vector pipe adds whole blocks, as kernels do, and comes back to the same ones.
    bool adds = false;
};

constexpr uint64_t kBlock = 32;

// Every access is `count` runs, `pitch` apart.
std::vector<Step> generate(std::mt19937& random, const Recipe& recipe) {
    const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
    std::vector<Step> steps;
    std::vector<Step> owed;
    const auto pay = [&](size_t index) {
        steps.push_back(owed[index]);
        owed.erase(owed.begin() + static_cast<ptrdiff_t>(index));
    };
    while (steps.size() < recipe.steps) {
        const Pipe pipe = kPipes[below(4)];
        if (!owed.empty() && below(3) == 0) {
            pay(below(owed.size()));
        } else if (recipe.adds && pipe == Pipe::V && below(4) != 0) {
            steps.push_back({Role::Work, pipe});
            for (const bool writes : {true, false, false}) {
                const uint64_t at = below(recipe.bytes / kBlock) * kBlock;
                steps.back().touches.push_back({Space::UB, writes, {{at, at + kBlock}}});
            }
            if (below(4) != 0) steps.push_back({Role::Barrier, pipe});
        } else if (below(10) >= recipe.syncsInTen) {
            Step::Touch touch{pipe != Pipe::S && below(4) == 0 ? Space::Global : Space::UB, below(2) == 0, {}};
            const uint32_t run = 1 + below(6);
            const uint32_t pitch = 8 + 4 * below(2);
            for (uint32_t at = below(recipe.bytes), count = 1 + below(3); count > 0; --count, at += pitch)
                touch.runs.push_back({at, at + run});
            steps.push_back({Role::Work, pipe, {}, {touch}});
        } else if (const Flag flag{pipe, kPipes[below(4)], static_cast<uint8_t>(below(2))};
                   flag.source == flag.destination) {
            steps.push_back({Role::Barrier, pipe != Pipe::S ? pipe : below(4) == 0 ? Pipe::All : Pipe::V});
        } else if (std::none_of(owed.begin(), owed.end(), [&](const Step& step) { return step.flag == flag; })) {
            steps.push_back({Role::Raise, flag.source, flag});
            owed.push_back({Role::Await, flag.destination, flag});
            if (recipe.waitsMayComeFirst && flag.destination != Pipe::S && below(4) == 0)
                std::swap(steps.back(), owed.back());
        }
    }
    while (!owed.empty()) pay(0);
    return steps;
}

void add(const Step& step) {
    const auto tile = [&](size_t i) {
        return AscendC::LocalTensor<float>(AscendC::TPosition::VECCALC, step.touches[i].runs[0].begin, 8);
    };
    AscendC::Add(tile(0), tile(1), tile(2), 8);
}

void perform(const std::vector<Step>& steps, uint64_t global, uint32_t bytes) {
    Core& core = *Core::running();
    countAsWritten(Space::UB, {0, bytes + 64});

    for (size_t i = 0; i < steps.size(); ++i) {
        const Step& step = steps[i];
        const device::Routine numbered("step", i + 1);
        if (step.role == Role::Raise) setFlag(core, step.flag);
        if (step.role == Role::Await) waitFlag(core, step.flag);
        if (step.role == Role::Barrier) barrier(core, step.pipe);
        if (step.touches.size() == 3) {
            add(step);
            continue;
        }
        for (const Step::Touch& touch : step.touches) {
            const Span first = touch.runs.front();
            Operand operand{};
            operand.space = touch.space;
            operand.address = first.begin + (touch.space == Space::Global ? global : 0);
            Instruction instruction(kTouch, step.pipe);
            Region& region =
                instruction.add("bytes", operand, touch.writes ? Access::Write : Access::Read, first.end - first.begin);
            region.alignedTo(1).times(touch.runs.size(), touch.runs.size() > 1 ? touch.runs[1].begin - first.begin : 0);
            core.issue(instruction);
        }
    }
}

// The steps that the checker says race with one that ran before them, or nothing if the program deadlocks.
std::optional<std::set<size_t>> reportedSteps(const std::vector<Step>& steps, uint32_t bytes) {
    CheckedDevice device;
    device.autoSync = false;
    const auto global = device.upload(std::vector<uint8_t>(bytes + 64));
    check::Checker checker = device.makeChecker();
    device.observers = {&checker};
    if (device.launch([&] { perform(steps, global.operand().address, bytes); }).fault) return std::nullopt;
    std::set<size_t> reported;
    for (const Finding& finding : checker.takeFindings("test")) {
        if (finding.kind == Kind::Race) reported.insert(finding.sites[0].frames[0] - 1);
    }
    return reported;
}

// One missing flag gives one report: a step may go unreported only if an earlier one on its pipe races with the same.
testing::AssertionResult reportsEveryCause(const std::vector<Step>& steps, uint32_t bytes) {
    const auto racing = racingSteps(steps);
    const std::set<size_t> reported = reportedSteps(steps, bytes).value_or(std::set{steps.size()});
    for (const size_t step : reported) {
        if (!racing.contains(step)) return testing::AssertionFailure() << "step " << step << " has no race";
    }
    std::set<std::pair<Pipe, size_t>> causes;
    for (const auto& [step, earlier] : racing) {
        bool follows = false;
        for (const size_t other : earlier) follows |= !causes.emplace(steps[step].pipe, other).second;
        if (!follows && !reported.contains(step)) return testing::AssertionFailure() << "step " << step << " is missed";
    }
    return testing::AssertionSuccess();
}

TEST(RandomPrograms, RaceExactlyWhereNoPathOrdersThem) {
    std::mt19937 random(1);
    size_t clean = 0;
    for (int i = 0; i < 1500; ++i) {
        const std::vector<Step> steps = generate(random, {30, 48, 7, false});
        ASSERT_TRUE(reportsEveryCause(steps, 48)) << "program " << i;
        clean += racingSteps(steps).empty() ? 1 : 0;
    }
    EXPECT_GT(clean, 100U);
    EXPECT_LT(clean, 1400U);
}

TEST(RandomPrograms, RaceExactlyWhenVectorWorkRepeats) {
    std::mt19937 random(4);
    size_t racing = 0;
    size_t sound = 0;
    for (int i = 0; i < 150; ++i) {
        const std::vector<Step> steps = generate(random, {120, 128, 8, false, true});
        const auto expected = racingSteps(steps);
        ASSERT_TRUE(reportsEveryCause(steps, 128)) << "program " << i;
        for (size_t step = 0; step < steps.size(); ++step) {
            if (steps[step].touches.size() == 3) ++(expected.contains(step) ? racing : sound);
        }
    }
    EXPECT_GT(racing, 300U);
    EXPECT_GT(sound, 300U);
}

// Long stretches without ordering move accesses from the lists to the interval shadows.
TEST(RandomPrograms, StayExactOverLongHistories) {
    std::mt19937 random(2);
    for (int i = 0; i < 4; ++i) {
        const std::vector<Step> steps = generate(random, {450, 1500, 0, false});
        ASSERT_TRUE(reportsEveryCause(steps, 1500)) << "program " << i;
    }
}

// A blocked pipe runs its work late, so either step of a pair may be the one reported.
TEST(RandomPrograms, GetTheSameVerdictWhenWaitsAreIssuedFirst) {
    std::mt19937 random(3);
    size_t compared = 0;
    for (int i = 0; i < 1500; ++i) {
        const std::vector<Step> steps = generate(random, {22, 32, 7, true});
        const auto reported = reportedSteps(steps, 32);
        if (!reported) continue;
        ++compared;
        ASSERT_EQ(reported->empty(), racingSteps(steps).empty()) << "program " << i;
    }
    EXPECT_GT(compared, 500U);
}

}  // namespace
}  // namespace belay::test
