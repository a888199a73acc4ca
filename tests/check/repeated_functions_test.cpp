// Observers are spared the steps of a vector function that repeats. That may change neither findings nor times.
#include <random>

#include "api/ascendc/front_end.h"
#include "belay/ascendc/all.h"
#include "belay/reg/all.h"
#include "checked_device.h"
#include "timing/profiler.h"

namespace belay::test {
namespace {

struct RepeatCounter : machine::Observer {
    struct OfCore : machine::CoreObserver {
        explicit OfCore(RepeatCounter& of) : counter(of) {}
        void observe(const machine::Instruction&, bool) override {}
        bool canRepeat(uint32_t) override { return counter.allows; }
        void leaveVectorFunction(machine::FunctionRun run) override { counter.repeats += run.isRepeat ? 1 : 0; }
        RepeatCounter& counter;
    };
    std::unique_ptr<machine::CoreObserver> attach(machine::Core&) override { return std::make_unique<OfCore>(*this); }

    bool allows = false;
    int repeats = 0;
};

[[gnu::noinline]] void scaleTile(float* to, float* from, uint32_t count, bool readsBack) {
    using namespace AscendC::Reg;
    __VEC_SCOPE__ {
        RegTensor<float> loaded, scaled;
        for (size_t at = 0; count != 0; at += 64) {
            MaskReg mask = UpdateMask<float>(count);
            LoadAlign(loaded, from + at);
            Muls(scaled, loaded, 2.0F, mask);
            StoreAlign(to + at, scaled, mask);
        }
        if (readsBack) LoadAlign(loaded, to);
    }
}

void runRandomTiles(uint32_t seed, const AscendC::GlobalTensor<float>& global) {
    using namespace AscendC;
    std::mt19937 random(seed);
    const auto tile = [&] { return LocalTensor<float>(TPosition::VECCALC, random() % 3 * 1024, 192); };
    for (uint32_t i = 0; i < 3 - seed % 2; ++i)
        Duplicate(LocalTensor<float>(TPosition::VECCALC, i * 1024, 192), 1.0F, 192);
    for (int step = 0; step < 80; ++step) {
        const uint32_t choice = random() % 16;
        if (choice == 0) DataCopy(tile()[random() % 24 * 8], global, 8);
        if (choice == 1) DataCopy(global[8 + step * 8], tile()[random() % 24 * 8], 8);
        if (choice > 1 && choice < 8) PipeBarrier<PIPE_ALL>();
        if (choice < 8) continue;
        constexpr uint32_t kCounts[] = {128, 128, 72, 192};
        auto* to = reinterpret_cast<float*>(tile().GetPhyAddr());
        auto* from = reinterpret_cast<float*>(tile().GetPhyAddr());
        scaleTile(to, from, kCounts[choice % 4], choice == 15);
    }
}

TEST(RepeatedFunctions, GiveTheSameFindingsAndTimes) {
    using Seen = std::set<std::tuple<Kind, Severity, machine::CallSite>>;
    RepeatCounter counter;
    size_t kindsSeen = 0;
    for (uint32_t seed = 0; seed < 150; ++seed) {
        std::pair<Seen, double> results[2];
        for (const bool allows : {false, true}) {
            CheckedDevice device(Arch::Dav3510);
            const auto global = device.upload(std::vector<float>(1024, 1));
            check::Checker checker = device.makeChecker();
            const machine::LaunchRequest request{
                .frontEnd = api::kAscendC, .kernel = {"test", device.type, 0, true}, .soc = device.soc};
            timing::Profiler profiler(request);
            counter.allows = allows;
            device.observers = {&checker, &profiler, &counter};
            ASSERT_TRUE(device.runs([&] { runRandomTiles(seed, global); }));
            for (const Finding& found : checker.takeFindings("test")) {
                for (const machine::Site& site : found.sites)
                    results[allows].first.emplace(found.kind, found.severity, site.frames.at(0));
            }
            results[allows].second = profiler.predict({}).value().cycles;
        }
        EXPECT_EQ(results[0].first, results[1].first) << "seed " << seed;
        EXPECT_NEAR(results[0].second, results[1].second, 0.01) << "seed " << seed;
        kindsSeen += results[0].first.size();
    }
    EXPECT_GT(counter.repeats, 500);
    EXPECT_GT(kindsSeen, 150U);
}

}  // namespace
}  // namespace belay::test
