// DataCopyPad with gaps below zero, so that its bursts overlap.
#include <numeric>

#include "belay/ascendc/copy.h"
#include "support/device.h"

namespace belay::test {
namespace {

using namespace AscendC;
using Numbers = std::vector<int32_t>;

constexpr uint32_t kElements = 48;

Numbers from(int32_t first) {
    Numbers numbers(kElements);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}

// Three bursts of 16 elements, in order.
Numbers copied(Numbers dst, const Numbers& src, size_t dstStep, size_t srcStep) {
    for (size_t burst = 0; burst < 3; ++burst) std::copy_n(&src[burst * srcStep], 16, &dst[burst * dstStep]);
    return dst;
}

TEST(NegativeGaps, MakeBurstsOverlap) {
    for (const bool inward : {false, true}) {
        Device device(Arch::Dav3510);
        const auto global = device.upload(from(100));
        EXPECT_TRUE(device.runs([&] {
            const LocalTensor<int32_t> tile(TPosition::VECCALC, 0, kElements);
            poke(tile, from(500));
            if (inward) {
                DataCopyPad(tile, global, DataCopyExtParams(3, 64, -20, -1, 0), DataCopyPadExtParams<int32_t>{});
                EXPECT_EQ(peek(tile, kElements), copied(from(500), from(100), 8, 11));
            } else {
                DataCopyPad(global, tile, DataCopyExtParams(3, 64, -1, -20, 0));
                EXPECT_EQ(Device::download(global), copied(from(100), from(500), 11, 8));
            }
        }));
    }
}

TEST(NegativeGaps, CannotGoBackwards) {
    Device device(Arch::Dav3510);
    const auto global = device.upload(from(100));
    EXPECT_TRUE(device.faults(Kind::BadParameter, "dstStride", [&] {
        DataCopyPad(global[32], LocalTensor<int32_t>(TPosition::VECCALC, 0, kElements),
                    DataCopyExtParams(2, 64, 0, -68, 0));
    }));
}

}  // namespace
}  // namespace belay::test
