#include "runtime/memory.h"

#include <fstream>
#include <thread>

#include "fixture.h"
#include "runtime/session.h"
#include "securec.h"
#include "tiling/platform/platform_ascendc.h"

namespace belay::test {
namespace {

TEST_F(Runtime, BlocksAreAlignedPaddedAndPoisonedEachTime) {
    using chip::Arch;
    for (const auto& [arch, policy, size, padded] : {std::tuple{Arch::Dav3510, 0, 33U, 64U},
                                                     {Arch::Dav2201, 6, 33U, 64U},
                                                     {Arch::Dav2201, 0, 33U, 96U},
                                                     {Arch::Dav2201, 0, 4096U, 4128U}}) {
        runtime::session().choose(chip::defaultSoc(arch));
        uint8_t* data = nullptr;
        ASSERT_EQ(aclrtMalloc(&data, size, static_cast<aclrtMemMallocPolicy>(policy)), 0);
        EXPECT_EQ(reinterpret_cast<uintptr_t>(data) % 64, 0U);
        EXPECT_EQ(runtime::findAllocation(data)->size, padded);
        for (size_t i = 0; i < padded; ++i) ASSERT_EQ(*device::withoutTag(data + i), 0xFF);
        EXPECT_EQ(aclrtMemset(data, SIZE_MAX, 0, padded), 0);
        EXPECT_EQ(aclrtMemset(data, SIZE_MAX, 0, padded + 1), 107000);
        EXPECT_EQ(aclrtFree(data + 1), 107000);
        EXPECT_EQ(aclrtFreeHost(data), 107000);
        EXPECT_EQ(aclrtFree(data), 0);
        EXPECT_EQ(aclrtFree(data), 107000);
        EXPECT_EQ(aclrtMemset(data, 1, 0, 1), 107000);
    }
}

TEST_F(Runtime, MoreBlocksThanMappingsStillWork) {
    std::vector<uint8_t*> blocks(34'000);
    for (uint8_t*& block : blocks) ASSERT_EQ(aclrtMalloc(&block, 8), 0);
    EXPECT_EQ(*device::withoutTag(blocks.back()), 0xFF);
    std::thread([] {}).join();  // needs a mapping for its stack
    for (uint8_t* block : blocks) ASSERT_EQ(aclrtFree(block), 0);
}

TEST_F(Runtime, CopiesCheckInTheDocumentedOrder) {
    char text[8] = "abcdefg";
    const auto kind = ACL_MEMCPY_HOST_TO_DEVICE;
    EXPECT_EQ(aclrtMemcpy(nullptr, 0, nullptr, 0, kind), 0);
    EXPECT_EQ(aclrtMemcpy(nullptr, 0, text, 1, kind), 100000);
    EXPECT_EQ(aclrtMemcpy(text, 0, text, 1, ACL_MEMCPY_INNER_DEVICE_TO_DEVICE), 100000);
    EXPECT_EQ(aclrtMemcpy(text, 0, text, 1, kind), 107000);
    EXPECT_EQ(aclrtMemcpy(text, 1, text, 1, kind), 0);

    char* data = deviceArray<char>(16);
    aclrtMemset(data, 16, '.', 16);
    EXPECT_EQ(aclrtMemcpy2dAsync(data, 5, text, 3, 2, 3, kind, stream), 0);
    EXPECT_EQ(std::string(data, 11), "ab...de...g");  // pageable memory: done on return
    EXPECT_EQ(aclrtMemcpy2d(data, 1, text, 3, 2, 2, kind), 100000);
    EXPECT_EQ(aclrtMemcpy2d(data, 63, text, 3, 2, 2, kind), 107000);
    EXPECT_EQ(aclrtMemcpy2d(data, SIZE_MAX / 2 + 1, text, 2, 2, 3, kind), 107000);
}

TEST_F(Runtime, AFreeOutlivesEarlierWorkOnly) {
    int* data = deviceArray<int>(4);
    int* pinned = nullptr;
    aclrtMallocHost(&pinned, sizeof(int));
    *data = 42;
    Gate gate(stream);
    EXPECT_EQ(aclrtMemcpyAsync(pinned, 4, data, 4, ACL_MEMCPY_DEVICE_TO_HOST, stream), 0);
    const runtime::MemorySnapshot before(runtime::nextMoment(), runtime::kNever);
    EXPECT_EQ(aclrtFree(data), 0);
    const runtime::MemorySnapshot after(runtime::nextMoment(), runtime::kNever);
    EXPECT_TRUE(before.findNear(reinterpret_cast<uint64_t>(data)));
    EXPECT_FALSE(after.findNear(reinterpret_cast<uint64_t>(data)));
    // Queued work cannot know a new block, so filling one does not wait.
    EXPECT_EQ(aclrtMemset(deviceArray<int>(4), 16, 0, 16), 0);
    gate.open();
    aclrtSynchronizeStream(stream);
    EXPECT_EQ(*pinned, 42);
    EXPECT_EQ(aclrtFreeHost(pinned), 0);
}

TEST_F(Runtime, ACopyWaitsForWorkThatWasNotSynchronised) {
    int* data = deviceArray<int>(1);
    enqueue(stream, [=] { *data = 42; });
    int result = 0;
    EXPECT_EQ(aclrtMemcpy(&result, 4, data, 4, ACL_MEMCPY_DEVICE_TO_HOST), 0);
    EXPECT_EQ(result, 42);
}

// The figures are those of the vendor's platform files.
TEST(Platform, AnswersForTheNamedSoc) {
    using namespace platform_ascendc;
    EXPECT_EQ(PlatformAscendCManager::GetInstance("Ascend0"), nullptr);
    EXPECT_EQ(PlatformAscendCManager::GetInstance()->GetCoreNumAic(), 24U);
    uint64_t bytes = 0;
    PlatformAscendC older = *PlatformAscendCManager::GetInstance("Ascend910B3");
    older.GetCoreMemSize(CoreMemType::UB, bytes);
    EXPECT_EQ(bytes, 196608U - 256);
    EXPECT_EQ(older.GetCoreNumAiv(), 40U);
    EXPECT_EQ(older.CalcTschNumBlocks(39, 20, 40), 20U);
    EXPECT_EQ(older.CalcTschNumBlocks(41, 20, 40), 0U);
    PlatformAscendC newer = *PlatformAscendCManager::GetInstance("Ascend950PR_9589");
    newer.ReserveLocalMemory(ReservedSize::RESERVED_SIZE_32K);
    newer.GetCoreMemSize(CoreMemType::UB, bytes);
    EXPECT_EQ(bytes, 253952U - 32768);
    EXPECT_EQ(newer.GetCurNpuArch(), NpuArch::DAV_3510);
}

TEST(SecureC, RefusesWhatDoesNotFit) {
    char text[4] = "xyz";
    EXPECT_EQ(strcpy_s(text, 4, "abcd"), ERANGE_AND_RESET);
    EXPECT_STREQ(text, "");
    EXPECT_EQ(memcpy_s(text, 4, "abc", 4), EOK);
    EXPECT_STREQ(text, "abc");
    EXPECT_EQ(memcpy_s(text, 4, text + 1, 2), EOVERLAP_AND_RESET);
    EXPECT_EQ(memcpy_s(text, 4, "abcd", 5), ERANGE_AND_RESET);
    EXPECT_EQ(snprintf_s(text, 4, 3, "%d", 12345), -1);
    EXPECT_STREQ(text, "123");
}

}  // namespace
}  // namespace belay::test
