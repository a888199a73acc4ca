// Many host threads on many streams. Every program here is correct, so the checker must stay silent.
#include <atomic>
#include <latch>
#include <numeric>
#include <thread>

#include "aclnnop/aclnn_cast.h"
#include "fixture.h"
#include "kernel.h"
#include "runtime/memory.h"
#include "runtime/process.h"
#include "runtime/session.h"

namespace belay::test {
namespace {

constexpr int kThreads = 8;

class ManyThreads : public Runtime {
protected:
    void TearDown() override {
        EXPECT_EQ(runtime::session().verdict.reported(), findingsBefore_);
        EXPECT_EQ(runtime::currentDevice().bytesInUse.load(), bytesBefore_);
        Runtime::TearDown();
    }

    // Each thread starts in the default context.
    static void runTogether(const std::function<void(int thread)>& work) {
        std::latch start(kThreads);
        std::vector<std::jthread> threads;
        threads.reserve(kThreads);
        for (int thread = 0; thread < kThreads; ++thread) {
            threads.emplace_back([&, thread] {
                EXPECT_EQ(aclrtSetDevice(0), 0);
                start.arrive_and_wait();
                work(thread);
                EXPECT_EQ(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL), 0) << recentError();
                EXPECT_EQ(aclrtResetDevice(0), 0);
            });
        }
    }

    static std::vector<int32_t> countingFrom(int32_t first, size_t count) {
        std::vector<int32_t> values(count);
        std::iota(values.begin(), values.end(), first);
        return values;
    }

    static int32_t* uploadCounting(int32_t first, size_t count) {
        auto* data = deviceArray<int32_t>(count);
        aclrtMemcpy(data, count * 4, countingFrom(first, count).data(), count * 4, ACL_MEMCPY_HOST_TO_DEVICE);
        return data;
    }

    static void expectCountingAndFree(int32_t* data, int32_t first, size_t count) {
        std::vector<int32_t> values(count);
        aclrtMemcpy(values.data(), count * 4, data, count * 4, ACL_MEMCPY_DEVICE_TO_HOST);
        EXPECT_EQ(values, countingFrom(first, count));
        aclrtFree(data);
    }

    static void castToFloat(int32_t* from, float* to, int64_t count, aclrtStream queue) {
        aclTensor* self = aclCreateTensor(&count, 1, ACL_INT32, nullptr, 0, ACL_FORMAT_ND, &count, 1, from);
        aclTensor* out = aclCreateTensor(&count, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &count, 1, to);
        uint64_t workspaceBytes = 0;
        aclOpExecutor* executor = nullptr;
        aclnnCastGetWorkspaceSize(self, ACL_FLOAT, out, &workspaceBytes, &executor);
        aclnnCast(nullptr, workspaceBytes, executor, queue);
        aclDestroyTensor(self);
        aclDestroyTensor(out);
    }

    // Copy in and add on one stream; after an event, add again, convert and copy out on another.
    static void runPipeline(int32_t first, uint32_t blocks, int round) {
        const size_t count = size_t{blocks} * kPerBlock;
        const size_t bytes = count * 4;
        aclrtStream producer = nullptr;
        aclrtStream consumer = nullptr;
        aclrtEvent produced = nullptr;
        aclrtEvent consumed = nullptr;
        int32_t* input = nullptr;
        float* output = nullptr;
        aclrtCreateStream(&producer);
        aclrtCreateStream(&consumer);
        aclrtCreateEvent(&produced);
        aclrtCreateEvent(&consumed);
        ASSERT_EQ(aclrtMallocHost(&input, bytes), 0);
        ASSERT_EQ(aclrtMallocHost(&output, bytes), 0);
        auto* integers = deviceArray<int32_t>(count);
        auto* floats = deviceArray<float>(count);
        std::iota(input, input + count, first);

        aclrtMemcpyAsync(integers, bytes, input, bytes, ACL_MEMCPY_HOST_TO_DEVICE, producer);
        enqueueAdd(producer, integers, blocks, 3, round % 2 == 0);
        aclrtRecordEvent(produced, producer);
        aclrtStreamWaitEvent(consumer, produced);
        enqueueAdd(consumer, integers, blocks, 40);
        castToFloat(integers, floats, static_cast<int64_t>(count), consumer);
        aclrtMemcpyAsync(output, bytes, floats, bytes, ACL_MEMCPY_DEVICE_TO_HOST, consumer);
        aclrtRecordEvent(consumed, consumer);
        waitInOneOfFourWays(round, consumer, consumed);

        const std::vector<int32_t> expected = countingFrom(first + 43, count);
        EXPECT_EQ(std::vector(output, output + count), std::vector<float>(expected.begin(), expected.end()));
        aclrtFree(integers);
        aclrtFree(floats);
        aclrtFreeHost(input);
        aclrtFreeHost(output);
        aclrtDestroyEvent(produced);
        aclrtDestroyEvent(consumed);
        aclrtDestroyStream(producer);
        aclrtDestroyStream(consumer);
    }

private:
    static void waitInOneOfFourWays(int round, aclrtStream queue, aclrtEvent last) {
        if (round % 4 == 0) aclrtSynchronizeStream(queue);
        if (round % 4 == 1) aclrtSynchronizeEvent(last);
        if (round % 4 == 2) aclrtSynchronizeDevice();
        if (round % 4 != 3) return;
        aclrtStreamStatus status = ACL_STREAM_STATUS_NOT_READY;
        while (aclrtStreamQuery(queue, &status) == 0 && status != ACL_STREAM_STATUS_COMPLETE) std::this_thread::yield();
    }

    uint64_t findingsBefore_ = runtime::session().verdict.reported();
    uint64_t bytesBefore_ = runtime::currentDevice().bytesInUse.load();
};

TEST_F(ManyThreads, RunPipelinesWhileStreamsAndContextsComeAndGo) {
    runTogether([](int thread) {
        for (int round = 0; round < 16; ++round) {
            aclrtContext own = nullptr;
            if ((thread + round) % 3 == 0) aclrtCreateContext(&own, 0);
            runPipeline(thread * 100'000 + round * 1000, 1 + (thread + round) % 7, round);
            if (own != nullptr) aclrtDestroyContext(own);
        }
    });
}

TEST_F(ManyThreads, ShareOneStreamAndOneBlock) {
    constexpr uint32_t kBlocks = 3;
    constexpr int kRounds = 30;
    int32_t* shared = uploadCounting(5, kBlocks * kPerBlock);
    runTogether([&](int thread) {
        for (int round = 0; round < kRounds; ++round) {
            int32_t* own = uploadCounting(round, kPerBlock);
            enqueueAdd(stream, shared, kBlocks, 1 << thread);
            enqueueAdd(stream, own, 1, thread);
            aclrtSynchronizeStream(stream);
            expectCountingAndFree(own, round + thread, kPerBlock);
        }
    });
    expectCountingAndFree(shared, 5 + kRounds * ((1 << kThreads) - 1), kBlocks * kPerBlock);
}

// No thread waits for the device: only events keep the launches in order.
TEST_F(ManyThreads, PassOneBlockAroundARingOfStreams) {
    constexpr uint32_t kBlocks = 2;
    constexpr int kLaps = 12;
    int32_t* data = uploadCounting(0, kBlocks * kPerBlock);
    aclrtEvent baton = nullptr;
    aclrtCreateEvent(&baton);
    std::atomic<int> turn = 0;
    runTogether([&](int thread) {
        aclrtStream own = nullptr;
        aclrtCreateStream(&own);
        for (int mine = thread; mine < kLaps * kThreads; mine += kThreads) {
            for (int seen = turn; seen != mine; seen = turn) turn.wait(seen);
            if (mine != 0) aclrtStreamWaitEvent(own, baton);
            enqueueAdd(own, data, kBlocks, mine);
            aclrtRecordEvent(baton, own);
            ++turn;
            turn.notify_all();
        }
        aclrtDestroyStream(own);
    });
    aclrtDestroyEvent(baton);
    expectCountingAndFree(data, kLaps * kThreads * (kLaps * kThreads - 1) / 2, kBlocks * kPerBlock);
}

TEST_F(ManyThreads, KeepTheirErrorsToThemselves) {
    runTogether([](int thread) {
        for (size_t round = 0; round < 100; ++round) {
            const size_t size = SIZE_MAX - round * kThreads - thread;
            void* data = nullptr;
            EXPECT_EQ(aclrtMalloc(&data, size), 207001);
            EXPECT_EQ(aclrtGetLastError(ACL_RT_THREAD_LEVEL), 207001);
            EXPECT_TRUE(recentError().starts_with("aclrtMalloc: cannot allocate " + std::to_string(size)));
            EXPECT_EQ(recentError(), "");
        }
    });
}

}  // namespace
}  // namespace belay::test
