// Data that a kernel keeps where the library of dav-2201 has its scratch area.
#include "belay/ascendc/sync.h"
#include "belay/ascendc/vector_cast.h"
#include "belay/ascendc/vector_fill.h"
#include "belay/ascendc/vector_select.h"
#include "check/checked_device.h"

namespace belay::test {
namespace {

using namespace AscendC;

constexpr uint32_t kScratch = 184 * 1024;
constexpr uint32_t kCount = 200;

template <typename T = float>
LocalTensor<T> at(uint32_t address) {
    return {TPosition::VECCALC, address, kCount};
}

void selectWithScalar() {
    Duplicate(at(0), 0.0F, kCount);
    Select(at(1024), at<uint8_t>(0), at(0), 1.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, kCount);
}

void addAndScale() {
    Duplicate(at<int32_t>(0), 1, kCount);
    Duplicate(at<int32_t>(1024), 2, kCount);
    AddDeqRelu(at<half>(2048), at<int32_t>(0), at<int32_t>(1024), kCount);
}

void keepAcross(uint32_t address, void (*call)()) {
    Duplicate(at(address), 5.0F, kCount);
    call();
    Abs(at(4096), at(address), kCount);
}

TEST(LibraryScratch, DestroysALiveTile) {
    CheckedDevice device;
    EXPECT_TRUE(
        device.needsRepair(Kind::Capacity, Severity::Error, "32 bytes of src were overwritten by Select",
                           [](bool repaired) { keepAcross(kScratch - (repaired ? 800 : 768), selectWithScalar); }));
    EXPECT_TRUE(device.needsRepair(Kind::Capacity, Severity::Error, "288 bytes of src were overwritten by AddDeqRelu",
                                   [](bool repaired) { keepAcross(kScratch + (repaired ? 800 : 512), addAndScale); }));
}

TEST(LibraryScratch, MayHoldATileBetweenCalls) {
    EXPECT_TRUE(CheckedDevice().isSilent([] {
        for (int round = 0; round < 2; ++round) {
            keepAcross(kScratch, [] {});
            PipeBarrier<PIPE_V>();
            selectWithScalar();
        }
    }));
    EXPECT_TRUE(CheckedDevice(Arch::Dav3510).isSilent([] { keepAcross(kScratch, selectWithScalar); }));
}

}  // namespace
}  // namespace belay::test
