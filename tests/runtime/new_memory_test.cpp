// What new device memory holds, and how copies carry its undefined bytes to the host.
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "fixture.h"
#include "kernel.h"
#include "runtime/process.h"
#include "runtime/session.h"

namespace belay::test {
namespace {

constexpr size_t kMiB = 1 << 20;
constexpr uint8_t kPoison = 0xFF;
constexpr auto kUp = ACL_MEMCPY_HOST_TO_DEVICE;
constexpr auto kAcross = ACL_MEMCPY_DEVICE_TO_DEVICE;
constexpr auto kDown = ACL_MEMCPY_DEVICE_TO_HOST;

size_t residentBytes() {
    size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * getpagesize();
}

class NewMemory : public Runtime {
protected:
    static uint64_t findingsOfDownload(const void* from, size_t bytes) {
        std::vector<uint8_t> host(bytes);
        const uint64_t before = runtime::session().verdict.reported();
        EXPECT_EQ(aclrtMemcpy(host.data(), bytes, from, bytes, kDown), 0);
        return runtime::session().verdict.reported() - before;
    }

    // '+' for each byte that is defined.
    static std::string mapOf(const uint8_t* data, size_t bytes) {
        std::string map;
        for (size_t i = 0; i < bytes; ++i) map += findingsOfDownload(data + i, 1) == 0 ? '+' : '?';
        return map;
    }
};

TEST_F(NewMemory, AHugeBlockIsPoisonWithoutBeingResident) {
    const size_t before = residentBytes();
    const size_t size = 6000 * kMiB + 5;
    uint8_t* data = deviceArray(size);
    for (size_t at = 0; at < size; at += 97 * kMiB + 1) ASSERT_EQ(data[at], kPoison);
    EXPECT_EQ(data[size - 1], kPoison);
    EXPECT_LT(residentBytes(), before + 32 * kMiB);
    // The second fill covers pages that the first has replaced, and must not lose their neighbours.
    EXPECT_EQ(aclrtMemset(data + 3, size, 7, 53 * kMiB), 0);
    EXPECT_EQ(aclrtMemset(data + 9, size, 8, 35 * kMiB), 0);
    EXPECT_EQ(data[2], kPoison);
    EXPECT_EQ(std::count(data + 3, data + 3 + 53 * kMiB, 7), 18 * kMiB);
    EXPECT_EQ(std::count(data + 9, data + 9 + 35 * kMiB, 8), 35 * kMiB);
    EXPECT_EQ(data[3 + 53 * kMiB], kPoison);
    EXPECT_EQ(data[3 + 64 * kMiB], kPoison);
    aclrtFree(data);
    EXPECT_EQ(aclrtMemset(data, size, 0, 1), 107000);
}

TEST_F(NewMemory, ManyLargeBlocksTakeBoundedMemoryAndKeepApart) {
    const size_t before = residentBytes();
    std::vector<uint8_t*> blocks(90);
    for (uint8_t*& block : blocks) block = deviceArray(100 * kMiB + 1);
    if (!kSanitized) {
        EXPECT_LT(residentBytes(), before + 600 * kMiB);
    }
    for (uint8_t* block : blocks) {
        EXPECT_EQ(block[kMiB], kPoison);
        block[kMiB] = 1;
        EXPECT_EQ(aclrtFree(block), 0);
    }
}

TEST_F(NewMemory, AReusedBlockIsNewAgain) {
    for (const size_t size : {size_t{77}, 3 * kMiB + 1}) {
        for (int round = 0; round < 2; ++round) {
            uint8_t* data = deviceArray(size);
            EXPECT_EQ(std::count(data, data + size, kPoison), size);
            EXPECT_EQ(findingsOfDownload(data, size), 1U);
            aclrtMemset(data, size, 0, size);
            EXPECT_EQ(findingsOfDownload(data, size), 0U);
            aclrtFree(data);
        }
    }
}

TEST_F(NewMemory, WritesCountByteForByteWhateverTheirValue) {
    uint8_t* data = deviceArray(200);
    aclrtMemset(data + 2, 3, kPoison, 3);
    aclrtMemset(data + 61, 70, 0, 70);
    aclrtMemcpy2d(data + 190, 4, "abcdef", 2, 2, 3, kUp);
    EXPECT_EQ(mapOf(data, 202),
              "??+++" + std::string(56, '?') + std::string(70, '+') + std::string(59, '?') + "++??++??++??");
}

TEST_F(NewMemory, CopiesOnTheDeviceCarryUndefinedBytes) {
    uint8_t* first = deviceArray(12);
    uint8_t* second = deviceArray(16);
    uint8_t* third = deviceArray(16);
    aclrtMemcpy(first + 1, 6, "abcdef", 6, kUp);
    aclrtMemset(second, 16, 1, 16);
    aclrtMemset(third, 16, 2, 16);
    const uint64_t before = runtime::session().verdict.reported();
    aclrtMemcpyAsync(second + 3, 9, first, 9, kAcross, stream);
    aclrtMemcpy2dAsync(third, 5, second + 2, 4, 3, 3, kAcross, stream);
    aclrtSynchronizeStream(stream);
    EXPECT_EQ(runtime::session().verdict.reported(), before);
    EXPECT_EQ(mapOf(second, 16), "+++?++++++??++++");
    EXPECT_EQ(mapOf(third, 16), "+?++++++++??++++");
    aclrtMemcpy(second + 1, 11, second + 3, 11, kAcross);
    aclrtMemset(second + 9, 1, kPoison, 1);
    EXPECT_EQ(mapOf(second, 16), "+?++++++?+++++++");
}

TEST_F(NewMemory, ValuesComputedFromItStayUndefinedFromKernelToKernel) {
    int32_t* data = deviceArray<int32_t>(kPerBlock);
    aclrtMemset(data, SIZE_MAX, 0, (kPerBlock - 3) * sizeof(int32_t));
    const uint64_t before = runtime::session().verdict.reported();
    enqueueAdd(stream, data, 1, 5);
    enqueueAdd(stream, data, 1, 6);
    aclrtSynchronizeStream(stream);
    EXPECT_EQ(runtime::session().verdict.reported() - before, 2U);

    EXPECT_EQ(data[0], 11);
    EXPECT_EQ(data[kPerBlock - 1], 10);
    // The kernels have had the findings.
    EXPECT_EQ(findingsOfDownload(data, kPerBlock * sizeof(int32_t)), 0U);
}

TEST_F(NewMemory, AFaultExplainsAnUnwrittenOutput) {
    int32_t* data = deviceArray<int32_t>(8);
    enqueueAdd(stream, data, 1, 1);
    EXPECT_NE(aclrtSynchronizeStream(stream), 0);
    EXPECT_EQ(findingsOfDownload(data, 32), 0U);
    EXPECT_EQ(findingsOfDownload(deviceArray(32), 32), 1U);
}

}  // namespace
}  // namespace belay::test
