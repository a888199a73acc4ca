// A host or device that has no more memory, and a program that does not need more as it goes on.
#include <malloc.h>

#include <numeric>

#include "aclnnop/aclnn_cast.h"
#include "failing_new.h"
#include "fixture.h"
#include "kernel.h"
#include "runtime/memory.h"
#include "runtime/session.h"
#include "runtime/stream.h"
#include "support/workspace.h"

namespace belay::test {
namespace {

constexpr size_t kGiB = size_t{1} << 30;

// Makes the call with 0, 1, 2 ... allocations left, until it succeeds. Returns how often it failed.
int repeatUntilMemorySuffices(aclError noMemory, const std::function<aclError()>& call) {
    for (int allocations = 0;; ++allocations) {
        aclError code = ACL_SUCCESS;
        {
            const MemoryRunsOut limit(allocations);
            code = call();
        }
        if (code == ACL_SUCCESS) return allocations;
        const char* text = aclGetRecentErrMsg();
        EXPECT_TRUE(mentions(text != nullptr ? text : "", "the host is out of memory"));
        EXPECT_EQ(code, noMemory) << "after " << allocations << " allocations";
        if (code != noMemory) return allocations;
    }
}

TEST_F(Runtime, EveryCallSurvivesEachOfItsAllocationsFailing) {
    constexpr int64_t kCount = 5;
    constexpr size_t kBytes = kCount * sizeof(float);
    const uint64_t bytesBefore = runtime::currentDevice().bytesInUse.load();
    aclrtContext context = nullptr;
    aclrtStream other = nullptr;
    aclrtEvent event = nullptr;
    int32_t* integers = nullptr;
    float* floats = nullptr;
    float* pinned = nullptr;
    aclTensor* self = nullptr;
    aclTensor* out = nullptr;
    aclOpExecutor* executor = nullptr;
    uint64_t workspace = 0;
    const int32_t values[kCount] = {3, -1, 4, -15, 9};
    const auto describe = [&](aclTensor*& tensor, aclDataType type, void* data) {
        tensor = aclCreateTensor(&kCount, 1, type, nullptr, 0, ACL_FORMAT_ND, &kCount, 1, data);
        return tensor != nullptr ? ACL_SUCCESS : aclrtGetLastError(ACL_RT_THREAD_LEVEL);
    };
    const std::pair<aclError, std::function<aclError()>> program[] = {
        {207001, [&] { return aclrtCreateContext(&context, 0); }},
        {207001, [&] { return aclrtCreateStream(&other); }},
        {207001, [&] { return aclrtCreateEvent(&event); }},
        {207001, [&] { return aclrtMalloc(&integers, kBytes); }},
        {207001, [&] { return aclrtMalloc(&floats, kBytes); }},
        {207001, [&] { return aclrtMallocHost(&pinned, kBytes); }},
        {207001, [&] { return aclrtMemcpy(integers, kBytes, values, kBytes, ACL_MEMCPY_HOST_TO_DEVICE); }},
        {200000, [&] { return describe(self, ACL_INT32, integers); }},
        {200000, [&] { return describe(out, ACL_FLOAT, floats); }},
        {200000, [&] { return aclnnCastGetWorkspaceSize(self, ACL_FLOAT, out, &workspace, &executor); }},
        {200000, [&] { return aclSetAclOpExecutorRepeatable(executor); }},
        {200000, [&] { return aclnnCast(nullptr, 0, executor, other); }},
        {207001, [&] { return aclrtRecordEvent(event, other); }},
        {207001, [&] { return aclrtStreamWaitEvent(nullptr, event); }},
        {207001, [&] { return aclrtMemcpyAsync(pinned, kBytes, floats, kBytes, ACL_MEMCPY_DEFAULT, nullptr); }},

    };
    int failures = 0;
    for (const auto& [noMemory, call] : program) {
        failures += repeatUntilMemorySuffices(noMemory, call);
        // Starts the streams' threads, or the next call would run its work itself, with no memory.
        for (aclrtStream queue : {other, aclrtStream()})
            aclrtLaunchHostFunc(
                queue, [](void*) {}, nullptr);
    }
    EXPECT_GT(failures, 30);
    EXPECT_EQ(aclrtSynchronizeDevice(), 0);
    EXPECT_EQ(std::vector(pinned, pinned + kCount), (std::vector<float>{3, -1, 4, -15, 9}));
    for (void* block : std::initializer_list<void*>{integers, floats})
        repeatUntilMemorySuffices(207001, [&] { return aclrtFree(block); });

    const MemoryRunsOut none(0);
    EXPECT_EQ(aclrtFree(nullptr), 100000);
    EXPECT_EQ(aclDestroyAclOpExecutor(executor) | aclDestroyTensor(self) | aclDestroyTensor(out), 0);
    EXPECT_EQ(aclrtFreeHost(pinned) | aclrtDestroyEvent(event) | aclrtDestroyStream(other), 0);
    EXPECT_EQ(aclrtDestroyContext(context), 0);
    EXPECT_EQ(runtime::currentDevice().bytesInUse.load(), bytesBefore);
}

// The thread that synchronises runs the launch, so the machine and the checker run out of memory too.
TEST_F(Runtime, ALaunchSurvivesEachOfItsAllocationsFailing) {
    constexpr uint32_t kBlocks = 3;
    auto* data = deviceArray<int32_t>(kBlocks * kPerBlock);
    // Starts the thread pool.
    enqueueAdd(stream, data, kBlocks, 0);
    aclrtSynchronizeStream(stream);
    for (const bool meet : {false, true}) {
        // The stream's own thread may take a launch first, which then has all the memory it wants.
        for (int allocations = 0; allocations < 250; ++allocations) {
            std::iota(data, data + kBlocks * kPerBlock, 1);
            enqueueAdd(stream, data, kBlocks, 1000, meet);
            aclError code = ACL_SUCCESS;
            {
                const MemoryRunsOut limit(allocations);
                code = aclrtSynchronizeStream(stream);
            }
            if (code != ACL_SUCCESS) {
                ASSERT_EQ(code, 207001) << recentError();
                continue;
            }
            for (uint32_t i = 0; i < kBlocks * kPerBlock; ++i) ASSERT_EQ(*(data + i), 1001 + i);
        }
    }
    EXPECT_TRUE(mentions(recentError(), "the host is out of memory"));
    aclrtFree(data);
}

TEST_F(Runtime, ALaunchThatCannotBeQueuedIsTheLastError) {
    bool ran = false;
    {
        const MemoryRunsOut afterTheArguments(1);
        enqueue(stream, [&] { ran = true; });
    }
    EXPECT_EQ(aclrtGetLastError(ACL_RT_THREAD_LEVEL), 207001);
    EXPECT_EQ(aclrtSynchronizeStream(stream), 0);
    EXPECT_FALSE(ran);
}

TEST_F(Runtime, ImpossibleSizesAreRefused) {
    void* data = nullptr;
    EXPECT_EQ(aclrtMalloc(&data, 0), 100000);
    for (const size_t size :
         {size_t{1} << 47, SIZE_MAX / 2, SIZE_MAX / 2 + 1, SIZE_MAX - 4095, SIZE_MAX - 31, SIZE_MAX}) {
        EXPECT_EQ(aclrtMalloc(&data, size), 207001);
        EXPECT_EQ(aclrtMallocAlign32(&data, size, ACL_MEM_MALLOC_HUGE_FIRST), 207001);
        EXPECT_EQ(aclrtMallocHost(&data, size), 207001);
        EXPECT_EQ(data, nullptr);
    }
    const int64_t one = 1;
    for (const uint64_t count : {uint64_t{1} << 61, UINT64_MAX}) {
        EXPECT_EQ(aclCreateIntArray(&one, count), nullptr);
        EXPECT_EQ(aclCreateTensor(&one, count, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &one, 1, nullptr), nullptr);
        EXPECT_EQ(aclrtGetLastError(ACL_RT_THREAD_LEVEL), 200000);
    }
}

TEST_F(Runtime, AFullDeviceRefusesUntilSomethingIsFreed) {
    size_t free = 0;
    size_t total = 0;
    aclrtGetMemInfo(ACL_HBM_MEM, &free, &total);
    ASSERT_EQ(total, 64 * kGiB);
    void* most = deviceArray(free - kGiB);
    void* more = nullptr;
    EXPECT_EQ(aclrtMalloc(&more, kGiB), 207001);
    EXPECT_TRUE(mentions(recentError(), "of the device's 68719476736 are in use"));
    aclrtFree(most);
    EXPECT_EQ(aclrtMalloc(&more, kGiB), 0);
    aclrtFree(more);
}

TEST_F(Runtime, MemoryIsFlatOverManyLaunches) {
    const auto heapBytes = [] { return static_cast<int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd); };
    if (kSanitized) GTEST_SKIP() << "a sanitizer has a heap of its own";
    constexpr int kLaunches = 4000;
    auto* data = deviceArray<int32_t>(2 * kPerBlock);
    aclrtEvent event = nullptr;
    aclrtCreateEvent(&event);
    for (const bool synchronises : {true, false}) {
        aclrtMemset(data, 8 * kPerBlock, 0, 8 * kPerBlock);
        // An event that is never waited for tells the runtime nothing, so it must still watch every launch.
        const auto heapAfterLaunches = [&] {
            for (int launch = 0; launch < kLaunches; ++launch) {
                enqueueAdd(stream, data, 2, 1);
                aclrtRecordEvent(event, stream);
                if (synchronises) aclrtSynchronizeStream(stream);
            }
            runtime::drainStreams();
            return heapBytes();
        };
        const int64_t warm = heapAfterLaunches();
        // The smallest leak that malloc can have is 32 bytes a launch.
        EXPECT_LT(heapAfterLaunches() - warm, kLaunches * 24) << synchronises;
        aclrtSynchronizeStream(stream);
        EXPECT_EQ(*(data + kPerBlock), 2 * kLaunches);
    }
    aclrtDestroyEvent(event);
    aclrtFree(data);
}

}  // namespace
}  // namespace belay::test
