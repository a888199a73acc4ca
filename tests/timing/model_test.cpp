// Expected times are the vendor's published figures, or follow from them.
#include "api/ascendc/front_end.h"
#include "belay/ascendc/copy.h"
#include "belay/ascendc/core_info.h"
#include "belay/ascendc/cross_core.h"
#include "belay/ascendc/fixpipe.h"
#include "belay/ascendc/mmad.h"
#include "belay/ascendc/system.h"
#include "belay/ascendc/vector_math.h"
#include "belay/reg/all.h"
#include "chip/timing.h"
#include "numeric/thread_pool.h"
#include "report/profile/formats.h"
#include "support/device.h"
#include "timing/profiler.h"

namespace belay::test {
namespace {

using namespace AscendC;
using timing::Pipe;
using timing::Profile;

class TimedDevice : public Device {
public:
    using Device::Device;

    Profile predict(const std::function<void()>& kernel, size_t slices = 10000) {
        const machine::LaunchRequest request{
            .frontEnd = api::kAscendC, .kernel = {"test", type, 0, autoSync}, .blocks = blocks, .soc = soc};
        timing::Profiler profiler(request, clockMhz);
        audit = false;
        observers = {&profiler};
        EXPECT_TRUE(runs(kernel));
        Profile profile = profiler.predict({slices, true}, cache).value();
        profile.remedies = profiler.remediesFor(profile);
        return profile;
    }

    timing::L2Cache* cache = nullptr;
    uint32_t clockMhz = 0;

    GlobalTensor<float> memory(size_t bytes) { return upload(std::vector<float>(bytes / sizeof(float))); }
};

template <typename T = float>
LocalTensor<T> ub(uint32_t address) {
    return {TPosition::VECCALC, address, 16384};
}

double busy(const Profile& profile, Pipe pipe, size_t core = 0) {
    return profile.cores[core].pipes[indexOf(pipe)].busy;
}

template <HardEvent event>
void order() {
    SetFlag<event>(0);
    WaitFlag<event>(0);
}

#define EXPECT_WITHIN(actual, expected, share) EXPECT_NEAR(actual, expected, (share) * (expected))

TEST(Timing, BankConflictsCostWhatWasMeasured) {
    // 1000 Adds of 4096 floats, in ticks of 50 MHz on a core of 1800 MHz.
    const struct {
        uint32_t src1, dst;
        double ticks;
    } cases[] = {{0x10100, 0x20000, 2390}, {0x4000, 0x10000, 4167}, {0x10000, 0x14100, 4167},
                 {0x10100, 0x4000, 2389},  {0x10100, 0x4020, 3751}, {0x10100, 0x10100, 2390}};
    for (const auto& row : cases) {
        TimedDevice device;
        int64_t ticks = 0;
        device.predict([&] {
            const int64_t before = GetSystemCycle();
            for (int i = 0; i < 1000; ++i) Add(ub(row.dst), ub(0), ub(row.src1), 4096);
            PipeBarrier<PIPE_ALL>();
            ticks = GetSystemCycle() - before;
        });
        EXPECT_WITHIN(static_cast<double>(ticks) * device.soc->clockMhz / 1800, row.ticks, 0.02)
            << row.src1 << " " << row.dst;
    }
}

TEST(Timing, LatenciesOverlapUnlessABarrierIsBetween) {
    for (const bool barrier : {false, true}) {
        TimedDevice device;
        device.autoSync = false;
        const Profile profile = device.predict([&] {
            for (int i = 0; i < 100; ++i) {
                Exp(ub(0x10000), ub(0), 1024);
                if (barrier) PipeBarrier<PIPE_V>();
            }
        });
        // 32 elements a cycle, and at least 22 cycles to start and finish.
        const double each = busy(profile, Pipe::V) / 100;
        EXPECT_GE(each, barrier ? 32 + 22 : 32);
        EXPECT_LE(each, barrier ? 32 + 37 : 32 + 4);
    }
}

TEST(Timing, AVectorFunctionIsBoundByItsPortsOrItsChain) {
    const auto cyclesOf = [](int chain) {
        return busy(TimedDevice(Arch::Dav3510).predict([&] {
            auto* const data = reinterpret_cast<float*>(ub(0).GetPhyAddr());
            __VEC_SCOPE__ {
                Reg::RegTensor<float> x;
                Reg::RegTensor<float> y;
                Reg::MaskReg all = Reg::CreateMask<float>();
                for (ptrdiff_t i = 0; i < 32; ++i) {
                    Reg::LoadAlign(x, data + 64 * i);
                    Reg::LoadAlign(y, data + 4096 + 64 * i);
                    for (int j = 0; j < chain; ++j) Reg::Add(x, x, y, all);
                    Reg::StoreAlign(data + 8192 + 64 * i, x, all);
                }
            }
        }),
                    Pipe::V);
    };
    EXPECT_WITHIN(cyclesOf(1), 95.0, 0.1) << "as measured for an Add of 32 repeats";
    EXPECT_GT(cyclesOf(200), 32 * 200) << "dependent instructions cannot pair";
}

TEST(Timing, MmadRunsAtTheDocumentedRate) {
    const auto macsPerCycle = []<typename T>(Arch arch, T, bool hf32) {
        const Profile profile = TimedDevice(arch, KernelType::Cube).predict([&] {
            SetHF32Mode(hf32);
            for (int i = 0; i < 20; ++i) {
                Mmad(LocalTensor<float>(TPosition::CO1, 0, 128 * 128), LocalTensor<T>(TPosition::A2, 0, 128 * 128),
                     LocalTensor<T>(TPosition::B2, 0, 128 * 128), MmadParams{128, 128, 128, 0, false, true});
            }
        });
        return 20.0 * 128 * 128 * 128 / busy(profile, Pipe::M);
    };
    EXPECT_WITHIN(macsPerCycle(Arch::Dav2201, half{}, false), 4096, 0.03);
    EXPECT_WITHIN(macsPerCycle(Arch::Dav2201, float{}, false), 1024, 0.03);
    EXPECT_WITHIN(macsPerCycle(Arch::Dav2201, float{}, true), 2048, 0.03);
    EXPECT_WITHIN(macsPerCycle(Arch::Dav3510, float{}, false), 256, 0.03);
}

TEST(Timing, UnitFlagsLetFixpipeFollowMmadClosely) {
    const auto cyclesWith = [](uint8_t unitFlag) {
        TimedDevice device(Arch::Dav2201, KernelType::Cube);
        const GlobalTensor<float> out = device.memory(size_t{128} * 128 * 4);
        return device
            .predict([&] {
                const LocalTensor<float> sums(TPosition::CO1, 0, 128 * 128);
                Mmad(sums, LocalTensor<half>(TPosition::A2, 0, 128 * 128),
                     LocalTensor<half>(TPosition::B2, 0, 128 * 128), MmadParams{128, 128, 128, unitFlag, false, true});
                if (unitFlag == 0) order<HardEvent::M_FIX>();
                FixpipeParamsV220 params{128, 128, 128, 128, false};
                params.unitFlag = unitFlag;
                Fixpipe(out, sums, params);
            })
            .cycles;
    };
    const double fetch = chip::timingOf(Arch::Dav2201).scalar.fetch;
    EXPECT_WITHIN(cyclesWith(0) - cyclesWith(3) + fetch, 512.0, 0.15) << "the Mmad's 512 cycles are hidden";
}

// Each core reads its own 256 KiB, `passes` times, in rows of `burst` bytes.
Profile stream(Arch arch, uint32_t cores, int passes, uint32_t burst, bool bypass = false) {
    constexpr uint32_t kShare = 256 << 10;
    TimedDevice device(arch, KernelType::Vector, cores);
    GlobalTensor<float> source = device.memory(size_t{cores} * kShare);
    if (bypass) source.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    return device.predict([&] {
        for (int pass = 0; pass < passes; ++pass) {
            for (uint32_t at = 0; at < kShare; at += burst)
                DataCopy(ub(0), source[(GetBlockIdx() * kShare + at) / 4], burst / 4);
        }
    });
}

double terabytesPerSecond(const Profile& longer, const Profile& shorter) {
    return static_cast<double>(longer.traffic.read - shorter.traffic.read) /
           longer.microseconds(longer.cycles - shorter.cycles) / 1e6;
}

TEST(Timing, CoresShareHbmAndL2) {
    const struct {
        Arch arch;
        uint32_t cores;
        double hbm, l2, shortCopy;
    } chips[] = {{Arch::Dav2201, 48, 1.49, 6.02, 20.6}, {Arch::Dav3510, 64, 1.63, 5.36, 39.4}};
    for (const auto& [arch, cores, hbm, l2, shortCopy] : chips) {
        const Profile once = stream(arch, cores, 1, 32768);
        EXPECT_WITHIN(terabytesPerSecond(stream(arch, cores, 3, 32768, true), once), hbm, 0.06);
        const Profile reused = stream(arch, cores, 9, 32768);
        EXPECT_WITHIN(terabytesPerSecond(reused, once), l2, 0.06);
        EXPECT_EQ(reused.traffic.fromHbm, uint64_t{cores} << 18);
        EXPECT_WITHIN(busy(stream(arch, 1, 4, 128), Pipe::MTE2) / (4 * 2048), shortCopy, 0.05);
    }
}

TEST(Timing, BlocksRunInWaves) {
    for (const auto& [blocks, measured] : {std::pair(1, 1.455), {64, 2.16}, {128, 3.373}, {1024, 15.996}}) {
        const Profile profile = TimedDevice(Arch::Dav3510, KernelType::Vector, blocks).predict([] {});
        EXPECT_WITHIN(profile.microseconds(profile.cycles), measured, 0.1) << blocks;
    }
    const auto work = [] {
        for (int i = 0; i < 1000; ++i) Abs(ub(0x10000), ub(0), 8192);
    };
    EXPECT_WITHIN(TimedDevice(Arch::Dav2201, KernelType::Vector, 49).predict(work).cycles,
                  2 * TimedDevice(Arch::Dav2201, KernelType::Vector, 48).predict(work).cycles, 0.03);
}

TEST(Timing, CoresWaitForTheSlowestAtAnyThreadCount) {
    std::vector<std::string> results;
    const int threads = numeric::threadCount();
    for (const int count : {1, 2, 5}) {
        numeric::setThreadCount(count);
        TimedDevice device(Arch::Dav2201, KernelType::Vector, 7);
        const GlobalTensor<float> shared = device.memory(1 << 20);
        const Profile profile = device.predict([&] {
            for (int64_t round = 0; round < 7; ++round) {
                DataCopy(ub(0), shared[round * 8192], 8192);
                order<HardEvent::MTE2_V>();
                for (int i = 0; i < (GetBlockIdx() == round ? 1000 : 1); ++i) Abs(ub(0x10000), ub(0), 8192);
                SyncAll();
            }
        });
        EXPECT_WITHIN(profile.cycles, 7 * busy(profile, Pipe::V), 0.03);
        const double waited = profile.cores[3].pipes[0].waits[static_cast<size_t>(timing::Cause::OtherCore)];
        EXPECT_WITHIN(waited, 6 * busy(profile, Pipe::V), 0.03);
        const report::Summary summary(profile);
        results.push_back(report::pipeUtilizationCsv(summary) + report::traceJson(summary));
    }
    numeric::setThreadCount(threads);
    EXPECT_TRUE(results[0] == results[1] && results[0] == results[2]);
}

TEST(Timing, AWaitFarAheadOfItsSetStillEnds) {
    const Profile profile = TimedDevice().predict([] {
        WaitFlag<HardEvent::MTE2_V>(0);
        for (int i = 0; i < 500; ++i) Abs(ub(0x10000), ub(0), 64);
        SetFlag<HardEvent::MTE2_V>(0);
    });
    EXPECT_EQ(profile.cores[0].pipes[indexOf(Pipe::V)].instructions, 500U);
}

TEST(Timing, ACutTimelineKeepsTheFigures) {
    const auto work = [] {
        for (int i = 0; i < 1000; ++i) Abs(ub(0x10000), ub(0), 64);
    };
    const Profile whole = TimedDevice(Arch::Dav2201, KernelType::Vector, 3).predict(work);
    const Profile cut = TimedDevice(Arch::Dav2201, KernelType::Vector, 3).predict(work, 300);
    EXPECT_EQ(whole.slices.size(), 3000U);
    EXPECT_EQ(cut.slices.size(), 300U);
    EXPECT_EQ(cut.slicesLeftOut, 2700U);
    EXPECT_EQ(cut.slices.back().core, 2U);
    EXPECT_EQ(cut.cycles, whole.cycles);
}

TEST(Timing, ALaunchPastTheLimitRunsOnWithoutAPrediction) {
    TimedDevice device(Arch::Dav2201, KernelType::Vector, 3);
    const machine::LaunchRequest request{
        .frontEnd = api::kAscendC, .kernel = {"test", device.type, 0, true}, .blocks = 3, .soc = device.soc};
    timing::Profiler profiler(request, 0, 5000);
    device.audit = false;
    device.observers = {&profiler};
    EXPECT_TRUE(device.runs([] {
        for (int i = 0; i < 9000; ++i) order<HardEvent::MTE2_V>();
        SyncAll();
        GetSystemCycle();
    }));
    EXPECT_FALSE(profiler.predict({}).has_value());
    EXPECT_LT(profiler.progress().instructions, 3 * 9000U);
}

TEST(Timing, AdviceFollowsTheNumbers) {
    const auto advises = [](const Profile& profile, const std::string& text) {
        const report::Summary summary(profile);
        return report::textOf(summary).find(text) != std::string::npos;
    };
    const auto adds = [](uint32_t src1, int32_t count) {
        return TimedDevice(Arch::Dav2201, KernelType::Vector, 48).predict([&] {
            for (int i = 0; i < 300; ++i) Add(ub(0x20000), ub(0), ub(src1), count);
        });
    };
    EXPECT_TRUE(advises(adds(0x10000, 8192), "bank conflicts"));
    EXPECT_TRUE(advises(adds(0x10100, 64), "starting it costs more"));
    EXPECT_FALSE(advises(adds(0x10100, 8192), "advice"));
    EXPECT_TRUE(advises(stream(Arch::Dav2201, 1, 1, 128), "moves 128 B at a time"));
    EXPECT_TRUE(advises(stream(Arch::Dav2201, 1, 1, 128), "uses 1 of the 48 vector cores"));
    EXPECT_TRUE(advises(stream(Arch::Dav2201, 48, 4, 32768, true), "HBM is the limit"));
    const auto scalar = [] {
        for (uint32_t i = 0; i < 9000; ++i) ub(0).SetValue(i, 1);
    };
    EXPECT_TRUE(advises(TimedDevice().predict(scalar), "scalar-bound"));
}

}  // namespace
}  // namespace belay::test
