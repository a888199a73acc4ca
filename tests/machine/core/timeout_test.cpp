#include <atomic>

#include "api/ascendc/front_end.h"
#include "belay/ascendc/copy.h"
#include "belay/ascendc/core_info.h"
#include "numeric/thread_pool.h"
#include "support/device.h"

namespace belay::test {
namespace {

using namespace AscendC;

// ThreadSanitizer holds a signal back until the next atomic access.
std::atomic<bool> forever = true;

template <typename Kernel>
std::optional<machine::Finding> faultWithin(double seconds, const Device& device, const Kernel& kernel) {
    const auto run = +[](const void* body) { (*static_cast<const Kernel*>(body))(); };
    return machine::runLaunch({.frontEnd = api::kAscendC,
                               .kernel = {"test", device.type, 2201, true},
                               .body = {{run, run}, &kernel},
                               .blocks = device.blocks,
                               .soc = device.soc,
                               .memory = &device,
                               .timeoutSeconds = seconds})
        .fault;
}

TEST(TimeLimit, StopsLoopsAroundCallsAtAnyThreadCount) {
    const int threads = numeric::threadCount();
    for (const int count : {1, 2, 5}) {
        numeric::setThreadCount(count);
        Device device(Arch::Dav2201, KernelType::Mixed1To2, 3);
        const auto x = device.upload(std::vector<int32_t>(6 * 4096));
        const auto fault = faultWithin(0.01, device, [&] {
            const LocalTensor<int32_t> tile(TPosition::VECIN, 0, 4096);
            while (forever) DataCopy(x[GetBlockIdx() * 4096], tile, 4096);
        });
        ASSERT_TRUE(fault);
        EXPECT_EQ(fault->kind, Kind::Timeout);
        ASSERT_EQ(fault->sites.size(), 9U);
        EXPECT_EQ(fault->sites.front().core, "cube0");
        EXPECT_EQ(fault->sites.back().core, "vector5");
    }
    numeric::setThreadCount(threads);
}

TEST(TimeLimit, LeavesOtherOutcomesAlone) {
    Device device(Arch::Dav2201, KernelType::Vector, 5);
    const auto seen = device.upload(std::vector<int32_t>(5));
    const auto addIndex = [&] { seen.SetValue(GetBlockIdx(), seen.GetValue(GetBlockIdx()) + GetBlockIdx()); };
    for (const double seconds : {600.0, 1e300}) EXPECT_FALSE(faultWithin(seconds, device, addIndex));
    EXPECT_EQ(Device::download(seen), (std::vector<int32_t>{0, 2, 4, 6, 8}));

    // The fault may be why the first block never ends.
    const auto fault = faultWithin(0.01, device, [&] {
        while (forever && GetBlockIdx() == 0) seen.SetValue(0, 1);
        seen.SetValue(5, 1);
    });
    ASSERT_TRUE(fault);
    EXPECT_EQ(fault->kind, Kind::OutOfBounds);
}

}  // namespace
}  // namespace belay::test
