// What the checker, the timing model and the compiler make of the C API.
#include "api/ascendc/front_end.h"
#include "belay/ascendc/copy.h"
#include "belay/ascendc/vector_math.h"
#include "belay/c/atomic.h"
#include "belay/c/cache.h"
#include "belay/c/copy.h"
#include "belay/c/scalar.h"
#include "belay/c/sync.h"
#include "belay/c/system.h"
#include "belay/c/vector_math.h"
#include "check/checked_device.h"
#include "machine/builtin/pointers.h"
#include "support/workspace.h"
#include "timing/profiler.h"

namespace belay::test {
namespace {

float* const kTile = at<float>(0);
float* const kOther = at<float>(4096);

void handOver(pipe_t source, pipe_t destination) {
    asc_sync_notify(source, destination, EVENT_ID1);
    asc_sync_wait(source, destination, EVENT_ID1);
}

// Auto-sync is on, and adds nothing between calls on pointers.
TEST(CChecks, FindEachMissingWait) {
    const std::pair<const char*, void (*)(float*, bool)> rows[] = {
        {"asc_exp reads 200 bytes of UB that asc_copy_gm2ub",
         [](float* x, bool repaired) {
             asc_copy_gm2ub(kTile, x, 256);
             if (repaired) handOver(PIPE_MTE2, PIPE_V);
             asc_exp(kOther, kTile, 50);
         }},
        {"asc_exp reads 200 bytes of UB that asc_duplicate",
         [](float*, bool repaired) {
             asc_duplicate(kTile, 1, 50);
             if (repaired) asc_sync_pipe(PIPE_V);
             asc_exp(kOther, kTile, 50);
         }},
        {"asc_copy_ub2gm reads 64 bytes of UB that asc_duplicate",
         [](float* x, bool repaired) {
             repaired ? asc_duplicate_sync(kTile, 1, 50) : asc_duplicate(kTile, 1, 50);
             asc_copy_ub2gm(x, kTile, 64);
         }},
        {"that asc_rsqrt_sync may still be writing",
         [](float* x, bool repaired) {
             asc_copy_gm2ub_sync(kTile, x, 256);
             asc_rsqrt_sync(kOther, kTile, 50);
             if (repaired) asc_sync_vec();
             asc_copy_ub2gm(x, kOther, 64);
         }},
        {"asc_duplicate writes 64 bytes of UB that asc_copy_ub2gm", [](float* x, bool repaired) {
             asc_copy_gm2ub(kTile, x, 256);
             asc_sync_mte2(0);
             asc_copy_ub2gm(x, kTile, 64);
             if (repaired) asc_sync_mte3(0);
             asc_duplicate(kTile, 1, 50);
         }}};
    for (const auto& row : rows) {
        CheckedDevice device;
        const auto x = device.upload(shuffled(64, 577, 1, 1));
        EXPECT_TRUE(device.needsRepair(Kind::Race, Severity::Error, row.first, [&](bool repaired) {
            row.second(x.GetPhyAddr(0), repaired);
        })) << row.first;
    }
}

TEST(CChecks, FollowMutexes) {
    CheckedDevice device(Arch::Dav3510);
    const auto x = device.upload(shuffled(64, 577)), y = device.allocate(64);
    EXPECT_TRUE(device.needsRepair(Kind::Race, Severity::Error, "asc_copy_ub2gm_align reads", [&](bool repaired) {
        asc_lock(PIPE_MTE2, 3);
        asc_copy_gm2ub_align(kTile, x.GetPhyAddr(0), 256);
        asc_unlock(PIPE_MTE2, 3);
        const ascMutexExecuteMode mode = repaired ? ASC_LOCK_BLOCK : ASC_LOCK_NON_BLOCK;
        asc_lock(PIPE_MTE3, 3, mode);
        asc_copy_ub2gm_align(y.GetPhyAddr(0), kTile, 256);
        asc_unlock(PIPE_MTE3, 3, mode);
    }));
}

// The second of two vector cores reads what the first has written.
TEST(CChecks, FollowFlagsBetweenCores) {
    using Signal = void (*)(pipe_t, int64_t);
    const struct {
        KernelType type;
        uint32_t blocks;
        Signal arrive, wait;
    } rows[] = {{KernelType::Vector, 2, asc_sync_inter_arrive, asc_sync_inter_wait},
                {KernelType::Mixed1To2, 1, asc_sync_subblock_arrive, asc_sync_subblock_wait},
                {KernelType::Mixed1To2, 1, asc_sync_block_arrive, asc_sync_block_wait}};
    for (const Arch arch : kArchs) {
        for (const auto& row : rows) {
            CheckedDevice device(arch, row.type, row.blocks);
            const auto x = device.upload(shuffled(64, 577)), y = device.upload(shuffled(64, 911));
            EXPECT_TRUE(device.needsRepair(Kind::Race, Severity::Error, "asc_copy_gm2ub", [&](bool repaired) {
                if ASC_IS_AIC {
                    if (repaired && row.arrive == asc_sync_block_arrive) row.wait(PIPE_S, 5), row.arrive(PIPE_MTE2, 5);
                    return;
                }
                if (asc_get_core_id() == 0)
                    asc_copy_gm2ub_sync(kTile, x.GetPhyAddr(0), 64), asc_copy_ub2gm(y.GetPhyAddr(0), kTile, 64);
                if (repaired) row.arrive(PIPE_MTE3, 5), row.wait(PIPE_MTE2, 5);
                if (asc_get_core_id() == 1) asc_copy_gm2ub(kTile, y.GetPhyAddr(0), 64);
            })) << &row - rows;
        }
    }
}

TEST(CChecks, FollowACopyToTheCubeCore) {
    CheckedDevice device(Arch::Dav3510, KernelType::Mixed1To2);
    const std::vector<float> values = shuffled(24, 577);
    const auto x = device.upload(values);
    EXPECT_TRUE(device.isSilent([&] {
        if ASC_IS_AIV {
            if (asc_get_sub_block_id() != 0) return;
            asc_copy_gm2ub_sync(kTile, x.GetPhyAddr(0), 96);
            asc_copy_ub2l1(at<float>(512), kTile, 96);
            asc_sync_intra_arrive(PIPE_MTE3, 2);
        } else {
            asc_sync_intra_wait(PIPE_S, 2);
            EXPECT_TRUE(sameBits(get<float>(512, 24, Space::L1), values));
        }
    }));
}

TEST(CChecks, KnowWhatAFlushWritesBack) {
    for (void (*flush)(float*) : {+[](float* x) { asc_dcci_single(x); }, +[](float*) { asc_dcci_entire_out(); }}) {
        CheckedDevice device;
        auto x = device.upload(shuffled(64, 577));
        EXPECT_TRUE(device.needsRepair(Kind::StaleCache, Severity::Error, "asc_copy_gm2ub", [&](bool repaired) {
            x.SetValue(3, 1);
            if (repaired) flush(x.GetPhyAddr(3));
            asc_sync_data_barrier(DSB_ALL), handOver(PIPE_S, PIPE_MTE2);
            asc_copy_gm2ub(kTile, x.GetPhyAddr(0), 64);
        }));
    }
}

TEST(CChecks, FindUndefinedDataLostBytesAndModesLeftOn) {
    CheckedDevice device, newer(Arch::Dav3510);
    const auto x = device.upload(shuffled(64, 577)), large = newer.upload(std::vector<float>(20000));
    EXPECT_TRUE(device.needsRepair(Kind::Uninitialized, Severity::Warning, "asc_copy_ub2gm_align", [&](bool repaired) {
        asc_duplicate_sync(kTile, 1, repaired ? 50 : 49);
        asc_copy_ub2gm_align(x.GetPhyAddr(0), kTile, 200);
    }));
    EXPECT_TRUE(device.needsRepair(Kind::BadParameter, Severity::Warning,
                                   "asc_copy_gm2ub moves only 64 of its 72 bytes",
                                   [&](bool repaired) { asc_copy_gm2ub(kTile, x.GetPhyAddr(0), repaired ? 64 : 72); }));
    EXPECT_TRUE(
        newer.needsRepair(Kind::BadParameter, Severity::Error, "moves only 64 of its 65600 bytes", [&](bool repaired) {
            repaired ? asc_copy_gm2ub_align(kTile, large.GetPhyAddr(0), 65600)
                     : asc_copy_gm2ub(kTile, large.GetPhyAddr(0), 65600);
        }));
    EXPECT_TRUE(device.needsRepair(Kind::StateLeftOn, Severity::Warning, "call asc_set_atomic_none", [](bool repaired) {
        asc_set_atomic_max_int();
        if (repaired) asc_set_atomic_none();
    }));
}

TEST(CChecks, RefuseByName) {
    using enum Arch;
    const std::tuple<Arch, Kind, const char*, void (*)(float*)> rows[] = {
        {Dav2201, Kind::OutOfBounds, "asc_copy_ub2gm_align", [](float* x) { asc_copy_ub2gm_align(x + 1, kTile, 256); }},
        {Dav2201, Kind::OutOfBounds, "asc_add_sync", [](float*) { asc_add_sync(kTile, kTile, kTile, 50000); }},
        {Dav2201, Kind::Misaligned, "asc_exp", [](float*) { asc_exp(kTile + 1, kOther, 8); }},
        {Dav2201, Kind::Unsupported, "asc_atomic_add does not exist", [](float* x) { asc_atomic_add(x, 1); }},
        {Dav2201, Kind::Unsupported, "asc_lock does not support", [](float*) { asc_lock(PIPE_V, 0); }},
        {Dav2201, Kind::Unsupported, "asc_set_gm2ub_loop_size does not", [](float*) { asc_set_gm2ub_loop_size(1, 1); }},
        {Dav2201, Kind::Unsupported, "asc_get_status is not implemented", [](float*) { asc_get_status(); }},
        {Dav2201, Kind::Unsupported, "dci", [](float*) { asc_dci(); }},
        {Dav3510, Kind::Unsupported, "asc_dcci_entire_ub does not exist", [](float*) { asc_dcci_entire_ub(); }},
        {Dav3510, Kind::Unsupported, "asc_exp does not exist", [](float*) { asc_exp(kTile, kTile, 8); }},
        {Dav3510, Kind::Unsupported, "asc_atomic_or does not support float", [](float* x) { asc_atomic_or(x, 1); }},
        {Dav3510, Kind::OutOfBounds, "asc_atomic_add", [](float* x) { asc_atomic_add(x + 64, 1); }},
        {Dav3510, Kind::Misaligned, "the stride in UB is 40",
         [](float* x) { asc_copy_gm2ub(kTile, x, 2, 32, 32, 40); }},
        {Dav3510, Kind::Unsupported, "L2 cache mode 5",
         [](float* x) { asc_copy_ub2gm_align(x, kTile, 1, 32, 5, 0, 0); }}};
    for (const auto& row : rows) {
        Device device(std::get<Arch>(row));
        const auto x = device.upload(shuffled(64, 577));
        EXPECT_TRUE(device.faults(std::get<Kind>(row), std::get<2>(row), [&] { std::get<3>(row)(x.GetPhyAddr(0)); }));
    }
}

// The cycles for which each of these pipes works.
std::vector<double> busyCycles(Device& device, const std::function<void()>& kernel) {
    const machine::LaunchRequest request{
        .frontEnd = api::kAscendC, .kernel = {"test", device.type, 0, false}, .blocks = 1, .soc = device.soc};
    timing::Profiler profiler(request);
    device.audit = device.autoSync = false;
    device.observers = {&profiler};
    EXPECT_TRUE(device.runs(kernel));
    const timing::Profile profile = profiler.predict({1}).value();
    std::vector<double> cycles;
    for (const auto pipe : {timing::Pipe::MTE2, timing::Pipe::V, timing::Pipe::MTE3})
        cycles.push_back(profile.cores[0].pipes[indexOf(pipe)].busy);
    return cycles;
}

TEST(CTiming, IsThatOfTheSameInstructionsInAscendC) {
    using namespace AscendC;
    for (const Arch arch : kArchs) {
        Device device(arch);
        auto x = device.upload(shuffled(1000, 577));
        const bool older = arch == Arch::Dav2201;
        const std::vector<double> cycles = busyCycles(device, [&] {
            asc_copy_gm2ub_align_sync(kTile, x.GetPhyAddr(0), 3996);
            older ? asc_div_sync(kOther, kTile, kTile, 999) : asc_copy_ub2ub_sync(kOther, kTile, 4000);
            older
                ? asc_copy_ub2gm_align(x.GetPhyAddr(0), kOther, 3996)
                : asc_copy_ub2gm_align(x.GetPhyAddr(0), kOther, 1, 3996, asc_store_l2_cache_mode::NOTALLOC_CLEAN, 0, 0);
        });
        EXPECT_GT(std::ranges::min(cycles), 0);
        EXPECT_EQ(cycles, busyCycles(device, [&] {
                      const LocalTensor<float> tile(TPosition::VECCALC, 0, 1000), other(TPosition::VECCALC, 4096, 1000);
                      DataCopyPad(tile, x, DataCopyExtParams(1, 3996, 0, 0, 0), {});
                      PipeBarrier<PIPE_ALL>();
                      older ? Div(other, tile, tile, 999) : DataCopy(other, tile, 1000);
                      PipeBarrier<PIPE_ALL>();
                      if (!older) x.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
                      DataCopyPad(x, other, DataCopyExtParams(1, 3996, 0, 0, 0));
                  }));
    }
}

TEST(CPrograms, GetTheirCoresAndHaveFaultsAtTheirOwnLines) {
    const Workspace workspace;
    workspace.write("k.asc", R"(#include "acl/acl.h"
#include "c_api/asc_simd.h"
__global__ void k(uint32_t count) {
    __ubuf__ TYPE x[64];
    asc_add_sync(x, x, x, count);
}
int main() {
    aclrtSetDevice(0);
    k<<<1>>>(1 << 20);
    aclrtSynchronizeDevice();
})");
    const std::string output = workspace.run("belay run -DTYPE=half k.asc").output;
    EXPECT_TRUE(mentions(output, "k.asc:5 in k: asc_add_sync"));
    EXPECT_FALSE(mentions(output, "core-type"));
    const std::string errors = workspace.run("belay cc --npu-arch=dav-3510 -DTYPE=int8_t -fsyntax-only k.asc").output;
    EXPECT_TRUE(mentions(errors, "asc_add has no form for this type, only for (half, float, int16_t, int32_t)"));
    EXPECT_TRUE(mentions(errors, "asc_add takes pointers only on dav-2201"));
}

}  // namespace
}  // namespace belay::test
