#include <atomic>
#include <thread>

#include "aclnn/aclnn_base.h"
#include "fixture.h"
#include "framework/executor.h"
#include "support/workspace.h"

namespace belay::test {
namespace {

TEST(Device, InitAndFinalizeCountTheirRepeats) {
    EXPECT_EQ(aclInit("no-such-file.json"), 100003);
    EXPECT_EQ(aclInit(nullptr), 0);
    EXPECT_EQ(aclInit(nullptr), 100002);
    EXPECT_EQ(aclFinalize(), 0);
    EXPECT_EQ(aclFinalize(), 100037);
    EXPECT_EQ(aclInit(nullptr), 0);
    EXPECT_EQ(aclFinalize(), 0);
}

TEST(Device, TheLastResetReleasesTheContext) {
    aclrtStream stream = nullptr;
    EXPECT_EQ(aclrtSetDevice(8), 107001);
    EXPECT_EQ(aclrtCreateStream(&stream), 107002);
    aclrtSetDevice(0);
    aclrtSetDevice(0);
    aclrtResetDevice(0);
    EXPECT_EQ(aclrtCreateStream(&stream), 0);
    int ran = 0;
    enqueue(stream, [&] { ++ran; });
    aclrtResetDevice(0);
    EXPECT_EQ(ran, 1);
    EXPECT_EQ(aclrtSynchronizeStream(nullptr), 107002);
    EXPECT_EQ(aclrtSynchronizeStream(stream), 107017);
}

TEST_F(Runtime, AContextOwnsItsStreamsAndOptions) {
    int64_t value = 0;
    EXPECT_EQ(aclrtCtxSetSysParamOpt(ACL_OPT_DETERMINISTIC, 3), 0);
    EXPECT_EQ(aclrtCtxSetSysParamOpt(ACL_OPT_ENABLE_DEBUG_KERNEL, 2), 107000);
    EXPECT_EQ(aclrtCtxSetSysParamOpt(ACL_OPT_ENABLE_KERNEL_EARLY_START, 0), 100000);
    aclrtContext other = nullptr;
    ASSERT_EQ(aclrtCreateContext(&other, 0), 0);
    EXPECT_EQ(aclrtCtxGetSysParamOpt(ACL_OPT_DETERMINISTIC, &value), 107021);
    EXPECT_EQ(aclrtLaunchHostFunc(
                  stream, [](void*) {}, nullptr),
              107003);
    EXPECT_EQ(aclrtDestroyContext(other), 0);
    EXPECT_EQ(aclrtSetCurrentContext(other), 107002);
    EXPECT_EQ(aclrtCtxGetSysParamOpt(ACL_OPT_DETERMINISTIC, &value), 0);
    EXPECT_EQ(value, 3);
}

TEST_F(Runtime, ErrorTextsComeNewestFirstAndOnce) {
    aclrtFree(nullptr);
    aclrtDestroyStream(nullptr);
    EXPECT_EQ(recentError(), "aclrtDestroyStream: stream is null\naclrtFree: the pointer is null");
    EXPECT_EQ(aclGetRecentErrMsg(), nullptr);
}

TEST_F(Runtime, WorkRunsWithoutBeingWaitedFor) {
    for (int round = 0; round < 3; ++round) {
        std::promise<void> ran;
        enqueue(stream, [&] { ran.set_value(); });
        EXPECT_EQ(ran.get_future().wait_for(std::chrono::seconds(30)), std::future_status::ready);
        aclrtSynchronizeStream(stream);
        std::this_thread::sleep_for(std::chrono::milliseconds(3));  // lets the stream's thread fall asleep
    }
}

TEST_F(Runtime, EventsOrderStreamsAndTimeoutsExpire) {
    aclrtEvent start = nullptr;
    aclrtEvent end = nullptr;
    aclrtCreateEvent(&start);
    aclrtCreateEvent(&end);
    float ms = 0;
    EXPECT_EQ(aclrtSynchronizeEvent(end), 0);
    EXPECT_EQ(aclrtEventElapsedTime(&ms, start, end), 507000);

    std::string order;
    aclrtRecordEvent(start, stream);
    aclrtSynchronizeEvent(start);
    Gate gate(stream);
    enqueue(stream, [&] { order += "first "; });
    aclrtRecordEvent(end, stream);
    aclrtStreamWaitEvent(nullptr, end);
    enqueue(nullptr, [&] { order += "second"; });

    aclrtStreamStatus status = ACL_STREAM_STATUS_RESERVED;
    aclrtEventRecordedStatus recorded = ACL_EVENT_RECORDED_STATUS_COMPLETE;
    EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(nullptr, 5), 507046);
    EXPECT_EQ(aclrtSynchronizeEventWithTimeout(end, 5), 507047);
    aclrtStreamQuery(stream, &status);
    aclrtQueryEventStatus(end, &recorded);
    EXPECT_EQ(status, ACL_STREAM_STATUS_NOT_READY);
    EXPECT_EQ(recorded, ACL_EVENT_RECORDED_STATUS_NOT_READY);
    gate.open();
    EXPECT_EQ(aclrtSynchronizeStream(nullptr), 0);
    EXPECT_EQ(order, "first second");
    EXPECT_EQ(aclrtEventElapsedTime(&ms, start, end), 0);
    EXPECT_GE(ms, 10);
    EXPECT_EQ(aclrtDestroyEvent(end), 0);
    EXPECT_EQ(aclrtDestroyEvent(end), 107017);
}

TEST_F(Runtime, ManyThreadsKeepEachStreamsOrder) {
    std::vector<std::jthread> threads;
    for (int thread = 0; thread < 6; ++thread) {
        threads.emplace_back([thread] {
            aclrtStream own = nullptr;
            aclrtSetDevice(0);
            aclrtCreateStream(&own);
            int next = 0;
            for (int step = 0; step < 200; ++step) {
                int* cell = deviceArray<int>(1 + step);
                enqueue(own, [=] { cell[step] = step; });
                enqueue(own, [=, &next] { next += cell[step] == next ? 1 : 0; });
                aclrtFree(cell);
                if (step % (7 + thread) == 0) aclrtSynchronizeDevice();
            }
            EXPECT_EQ(aclrtDestroyStream(own), 0);
            EXPECT_EQ(next, 200);
            aclrtResetDevice(0);
        });
    }
}

TEST_F(Runtime, AQueueDoesNotGrowWithoutBound) {
    std::atomic<int> done = 0;
    int longest = 0;
    for (int queued = 1; queued <= 20'000; ++queued) {
        aclrtLaunchHostFunc(
            stream, [](void* count) { ++*static_cast<std::atomic<int>*>(count); }, &done);
        longest = std::max(longest, queued - done);
    }
    aclrtSynchronizeStream(stream);
    EXPECT_LE(longest, 2048);
    EXPECT_EQ(done, 20'000);
}

TEST_F(Runtime, ARefusedLaunchIsTheLastErrorAndReleasesItsArguments) {
    const auto argument = std::make_shared<int>();
    for (const uint64_t blocks : {0UL, 65536UL, (1UL << 32) + 1}) {
        enqueue(
            stream, [argument] { ++*argument; }, blocks);
        EXPECT_EQ(aclrtGetLastError(ACL_RT_THREAD_LEVEL), 107000);
        EXPECT_EQ(aclrtGetLastError(ACL_RT_THREAD_LEVEL), 0);
    }
    EXPECT_EQ(aclrtSynchronizeStream(stream), 0);
    EXPECT_EQ(*argument, 0);
    EXPECT_EQ(argument.use_count(), 1);
}

TEST_F(Runtime, AFaultIsReturnedOnceAndLaterWorkRuns) {
    uint8_t* data = deviceArray(96);
    for (const auto& [type, code] :
         {std::pair{device::KernelType::Vector, 507035}, {device::KernelType::Cube, 507015}}) {
        data[0] = 0;
        enqueue(
            stream, [=] { data[128] = 1; }, 1, type);
        enqueue(stream, [=] { data[0] = 7; });
        EXPECT_EQ(aclrtSynchronizeStream(stream), code);
        EXPECT_TRUE(mentions(recentError(), "out-of-bounds in kernel probe"));
        EXPECT_EQ(aclrtSynchronizeStream(stream), 0);
        EXPECT_EQ(data[0], 7);
    }
}

aclTensor* vectorAt(int32_t* data, int64_t count) {
    return aclCreateTensor(&count, 1, ACL_INT32, nullptr, 0, ACL_FORMAT_ND, &count, 1, data);
}

aclOpExecutor* planIncrement(const aclTensor* tensor) {
    const auto job = [](std::span<const framework::Tensor> tensors, std::span<std::byte>) {
        if (++*static_cast<int32_t*>(tensors[0].data) >= 100) throw runtime::Failure(507035, "too large");
    };
    uint64_t bytes = 1;
    aclOpExecutor* executor = nullptr;
    const framework::Operand cell(framework::Operand::Role::Input, "cell", tensor);
    framework::makeExecutor({"increment", {cell}, job}, &bytes, &executor);
    EXPECT_EQ(bytes, 0U);
    return executor;
}

TEST_F(Runtime, ARepeatableExecutorReadsAddressesAtEveryRun) {
    int32_t* cells = deviceArray<int32_t>(2);
    cells[0] = 10;
    cells[1] = 20;
    aclTensor* tensor = vectorAt(cells, 1);
    aclOpExecutor* executor = planIncrement(tensor);
    aclSetAclOpExecutorRepeatable(executor);
    Gate gate(stream);
    EXPECT_EQ(framework::runExecutor("increment", nullptr, 8, executor, stream), 161001);
    EXPECT_EQ(framework::runExecutor("increment", nullptr, 0, executor, stream), 0);
    EXPECT_EQ(aclSetInputTensorAddr(executor, 0, tensor, cells + 1), 0);
    aclDestroyTensor(tensor);
    EXPECT_EQ(framework::runExecutor("increment", nullptr, 0, executor, stream), 0);
    EXPECT_EQ(aclDestroyAclOpExecutor(executor), 0);
    gate.open();
    EXPECT_EQ(aclrtSynchronizeStream(stream), 0);
    EXPECT_EQ(cells[0], 11);
    EXPECT_EQ(cells[1], 21);
}

TEST_F(Runtime, AJobFailsAtTheSynchronise) {
    int32_t* cells = deviceArray<int32_t>(8);
    cells[0] = 99;
    for (const auto& [count, code, text] : {std::tuple{16, 507035, "too large"}, {17, 507015, "takes 68 bytes"}}) {
        aclTensor* tensor = vectorAt(cells, count);
        aclOpExecutor* executor = planIncrement(tensor);
        EXPECT_EQ(framework::runExecutor("increment", nullptr, 0, executor, stream), 0);
        EXPECT_EQ(framework::runExecutor("increment", nullptr, 0, executor, stream), 161001);
        EXPECT_EQ(aclrtSynchronizeStream(stream), code);
        EXPECT_TRUE(mentions(recentError(), text));
        aclDestroyTensor(tensor);
    }
}

TEST(Tensor, DescribesItsView) {
    const int64_t shape[] = {3, 1, 5};
    EXPECT_EQ(aclCreateTensor(nullptr, 3, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, shape, 3, nullptr), nullptr);
    aclTensor* tensor = aclCreateTensor(shape, 3, ACL_FLOAT16, nullptr, 2, ACL_FORMAT_ND, shape, 3, nullptr);
    int64_t* strides = nullptr;
    uint64_t count = 0;
    EXPECT_EQ(aclGetViewStrides(tensor, &strides, &count), 0);
    EXPECT_EQ(framework::Dims(strides, strides + count), framework::Dims({5, 5, 1}));
    delete[] strides;
    EXPECT_EQ(aclGetViewShape(nullptr, &strides, &count), 161001);
    tensor->strides = {5, 99, 1};
    EXPECT_TRUE(tensor->contiguous());
    EXPECT_EQ(tensor->extentBytes(), 34U);
    tensor->strides = {INT64_MAX, 1, 1};
    EXPECT_FALSE(tensor->extentBytes());
    EXPECT_EQ(aclDestroyTensor(tensor), 0);
    EXPECT_EQ(aclDestroyTensor(nullptr), 0);
}

}  // namespace
}  // namespace belay::test
