// What a captured model does when it runs.
#include <fstream>

#include "aclnnop/aclnn_cast.h"
#include "fixture.h"

namespace belay::test {
namespace {

TEST_F(Models, WorkRunsOnlyWhenReplayedAndReadsMemoryThen) {
    int32_t* pinned = nullptr;
    ASSERT_EQ(aclrtMallocHost(&pinned, kBytes), 0);
    int calls = 0;
    aclmdlRI model = capture([&] {
        aclrtMemcpyAsync(data, kBytes, pinned, kBytes, ACL_MEMCPY_HOST_TO_DEVICE, stream);
        enqueueAdd(stream, data, 1, 7);
        aclrtMemcpyAsync(pinned, kBytes, data, kBytes, ACL_MEMCPY_DEVICE_TO_HOST, stream);
        aclrtLaunchHostFunc(
            stream, [](void* count) { ++*static_cast<int*>(count); }, &calls);
    });
    EXPECT_EQ(aclrtSynchronizeStream(stream), 0);
    EXPECT_EQ(contents(), rampPlus(0));
    std::ranges::copy(rampPlus(1000), pinned);
    for (int i = 0; i < 3; ++i) EXPECT_EQ(aclmdlRIExecuteAsync(model, other), 0);
    EXPECT_EQ(aclrtSynchronizeStream(other), 0);
    EXPECT_EQ(Values(pinned, pinned + kPerBlock), rampPlus(1021));
    EXPECT_EQ(calls, 3);
    EXPECT_EQ(aclmdlRIDestroy(model) | aclrtFreeHost(pinned), 0);
}

TEST_F(Models, AnOperatorIsReplayed) {
    float* reals = deviceArray<float>(kPerBlock);
    const int64_t count = kPerBlock;
    const int64_t stride = 1;
    aclTensor* in = aclCreateTensor(&count, 1, ACL_INT32, &stride, 0, ACL_FORMAT_ND, &count, 1, data);
    aclTensor* out = aclCreateTensor(&count, 1, ACL_FLOAT, &stride, 0, ACL_FORMAT_ND, &count, 1, reals);
    uint64_t workspace = 0;
    aclOpExecutor* executor = nullptr;
    ASSERT_EQ(aclnnCastGetWorkspaceSize(in, ACL_FLOAT, out, &workspace, &executor), 0);
    aclmdlRI model = capture([&] {
        enqueueAdd(stream, data, 1, 5);
        EXPECT_EQ(aclnnCast(nullptr, 0, executor, stream), 0);
    });
    aclDestroyTensor(in);
    aclDestroyTensor(out);
    for (const int32_t added : {5, 10}) {
        EXPECT_EQ(replay(model), 0);
        EXPECT_TRUE(std::ranges::equal(std::span(reals, kPerBlock), rampPlus(added)));
    }
    aclrtFree(reals);
    EXPECT_EQ(replay(model), 507011);
    EXPECT_TRUE(mentions(recentError(), "not in a live device allocation"));
    EXPECT_EQ(newFindings(), 1U);
    aclmdlRIDestroy(model);
}

TEST_F(Models, LanesRaceUnlessAnEventOrdersThem) {
    for (const bool isOrdered : {true, false}) {
        if (kSanitized && !isOrdered) break;
        aclmdlRI model = capture([&] {
            if (!isOrdered) order(stream, other);
            enqueueAdd(stream, data, 1, 1);
            if (isOrdered) order(stream, other);
            enqueueAdd(other, data, 1, 20);
            order(other, stream);
            enqueueAdd(stream, data, 1, 300);
        });
        EXPECT_EQ(replay(model) | replay(model), 0);
        EXPECT_EQ(newFindings() == 0, isOrdered);
        EXPECT_TRUE(!isOrdered || contents() == rampPlus(642));
        aclmdlRIDestroy(model);
    }
}

TEST_F(Models, AReplayRacesWithWhatDoesNotWaitForIt) {
    if (kSanitized) GTEST_SKIP() << "the programs race on purpose";
    int32_t* pinned = nullptr;
    ASSERT_EQ(aclrtMallocHost(&pinned, kBytes), 0);
    aclmdlRI model = capture([&] {
        enqueueAdd(stream, data, 1, 1);
        aclrtMemcpyAsync(pinned, kBytes, data, kBytes, ACL_MEMCPY_DEVICE_TO_HOST, stream);
    });
    const std::function<void()> rivals[] = {[&] { contents(); }, [&] { enqueueAdd(other, data, 1, 2); },
                                            [&] { *static_cast<volatile int32_t*>(pinned) = 1; }};
    for (const auto& rival : rivals) {
        for (const bool waits : {true, false}) {
            aclmdlRIExecuteAsync(model, stream);
            if (waits) aclrtSynchronizeStream(stream);
            rival();
            EXPECT_EQ(aclrtSynchronizeDevice(), 0);
            EXPECT_EQ(newFindings() == 0, waits) << "rival " << &rival - rivals;
        }
    }
    EXPECT_EQ(aclmdlRIDestroy(model) | aclrtFreeHost(pinned), 0);
}

TEST_F(Models, MemoryFreedBeforeAReplayIsAFault) {
    // Large enough to be unmapped when it is freed.
    constexpr size_t kLarge = 200 << 20;
    for (const size_t bytes : {kBytes, kLarge}) {
        int32_t* gone = nullptr;
        ASSERT_EQ(aclrtMalloc(&gone, bytes, ACL_MEM_MALLOC_HUGE_FIRST), 0);
        const aclmdlRI models[] = {capture([&] { enqueueAdd(stream, gone, 1, 1); }),
                                   capture([&] { aclrtMemsetAsync(gone, kBytes, 1, kBytes, stream); })};
        aclrtFree(gone);
        int32_t* successor = deviceArray<int32_t>(kPerBlock);
        for (aclmdlRI model : models) {
            EXPECT_EQ(replay(model), 507011);
            EXPECT_EQ(newFindings(), 1U);
            aclmdlRIDestroy(model);
        }
        EXPECT_EQ(successor[0], -1);
        aclrtFree(successor);
    }
}

TEST_F(Models, AnUpdateReachesAReplayThatWaitsForIt) {
    aclrtEvent updated = nullptr;
    ASSERT_EQ(aclrtCreateEventWithFlag(&updated, ACL_EVENT_EXTERNAL), 0);
    aclrtTaskGrp group = nullptr;
    aclmdlRI model = capture([&] {
        enqueueAdd(stream, data, 1, 1);
        EXPECT_EQ(aclrtStreamWaitEvent(stream, updated) | aclrtResetEvent(updated, stream), 0);
        EXPECT_EQ(aclmdlRICaptureTaskGrpBegin(stream), 0);
        enqueueAdd(stream, data, 1, 9000);
        EXPECT_EQ(aclmdlRICaptureTaskGrpEnd(stream, &group), 0);
    });
    for (const int32_t amount : {20, 300}) {
        EXPECT_EQ(aclmdlRIExecuteAsync(model, stream), 0);
        EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(stream, 5), 507046);
        EXPECT_EQ(aclmdlRICaptureTaskUpdateBegin(other, group), 0);
        enqueueAdd(other, data, 1, amount);
        EXPECT_EQ(aclmdlRICaptureTaskUpdateEnd(other), 0);
        EXPECT_EQ(aclrtRecordEvent(updated, other), 0);
        EXPECT_EQ(aclrtSynchronizeStream(stream), 0);
    }
    EXPECT_EQ(contents(), rampPlus(322));
    EXPECT_EQ(aclmdlRICaptureTaskUpdateBegin(other, group), 0);
    EXPECT_EQ(aclmdlRICaptureTaskUpdateEnd(other), 507000);
    aclmdlRIDestroy(model);
}

TEST_F(Models, ExternalRecordsAndWaitsOrderAReplayWithOtherStreams) {
    aclrtEvent before = newEvent();
    aclrtEvent after = newEvent();
    aclmdlRI model = capture([&] {
        EXPECT_EQ(aclrtStreamWaitEventWithFlag(stream, before, 0, ACL_EVENT_WAIT_EXTERNAL), 0);
        enqueueAdd(stream, data, 1, 20);
        EXPECT_EQ(aclrtRecordEventWithFlag(after, stream, ACL_EVENT_RECORD_EXTERNAL), 0);
    });
    for (int i = 0; i < 2; ++i) {
        enqueueAdd(other, data, 1, 1);
        aclrtRecordEvent(before, other);
        aclmdlRIExecuteAsync(model, stream);
        aclrtStreamWaitEvent(other, after);
    }
    EXPECT_EQ(aclrtSynchronizeStream(other), 0);
    EXPECT_EQ(contents(), rampPlus(42));
    aclmdlRIDestroy(model);
}

TEST_F(Models, AConditionChoosesABranchOrRepeatsIt) {
    struct Case {
        aclmdlRICondTaskType type;
        uint32_t branches;
        uint64_t value;
        int32_t added;  // branch n adds 10^n
    };
    const Case cases[] = {{ACL_MODEL_RI_COND_TYPE_IF, 2, 5, 1},       {ACL_MODEL_RI_COND_TYPE_IF, 2, 0, 10},
                          {ACL_MODEL_RI_COND_TYPE_IF, 1, 0, 0},       {ACL_MODEL_RI_COND_TYPE_SWITCH, 3, 2, 100},
                          {ACL_MODEL_RI_COND_TYPE_SWITCH, 3, 3, 0},   {ACL_MODEL_RI_COND_TYPE_WHILE, 1, 0, 0},
                          {ACL_MODEL_RI_COND_TYPE_WHILE, 1, 0x101, 2}};
    int32_t total = 0;
    for (const Case& each : cases) {
        aclmdlRI model = capture([&] {
            aclmdlRI open = nullptr;
            aclmdlRI branches[3] = {};
            aclmdlRICondHandle condition = nullptr;
            uint64_t* value = nullptr;
            aclmdlRICaptureGetInfo(stream, nullptr, &open);
            ASSERT_EQ(aclmdlRICondHandleCreate(open, each.value, ACL_MODEL_RI_COND_HANDLE_ASSIGN_DEFAULT, &condition),
                      0);
            ASSERT_EQ(aclmdlRICondHandleGetCondPtr(condition, &value), 0);
            ASSERT_EQ(aclmdlRIAddCondTask({condition, each.type, each.branches, branches}, stream, 0), 0);
            for (int32_t index = 0, amount = 1; index < static_cast<int>(each.branches); ++index, amount *= 10) {
                ASSERT_EQ(aclmdlRICaptureToModelRIBegin(other, branches[index], ACL_MODEL_RI_CAPTURE_MODE_GLOBAL), 0);
                enqueueAdd(other, data, 1, amount);
                // Shifts the value down by a byte.
                auto* bytes = reinterpret_cast<uint8_t*>(value);
                aclrtMemcpyAsync(bytes, 1, bytes + 1, 1, ACL_MEMCPY_DEVICE_TO_DEVICE, other);
                aclrtMemsetAsync(bytes + 1, 1, 0, 1, other);
                ASSERT_EQ(aclmdlRICaptureEnd(other, nullptr), 0);
            }
        });
        EXPECT_EQ(replay(model) | replay(model), 0) << recentError();
        EXPECT_EQ(contents(), rampPlus(total += 2 * each.added)) << "case " << &each - cases;
        EXPECT_EQ(aclmdlRIDestroy(model), 0);
    }
}

TEST_F(Models, BoundStreamsLoopBySwitching) {
    aclrtStream head = newStream(ACL_STREAM_PERSISTENT);
    aclrtStream loop = newStream(ACL_STREAM_PERSISTENT);
    int32_t* limit = deviceArray<int32_t>(1);
    const int32_t lastFirstValue = 120;
    aclmdlRI model = nullptr;
    ASSERT_EQ(aclmdlRIBuildBegin(&model, 0), 0);
    EXPECT_EQ(aclmdlRIBindStream(model, head, ACL_MODEL_STREAM_FLAG_HEAD), 0);
    EXPECT_EQ(aclmdlRIBindStream(model, loop, ACL_MODEL_STREAM_FLAG_DEFAULT), 0);
    EXPECT_EQ(aclrtMemcpyAsync(limit, 4, &lastFirstValue, 4, ACL_MEMCPY_HOST_TO_DEVICE, head), 0);
    EXPECT_EQ(*limit, lastFirstValue);
    enqueueAdd(head, data, 1, 1);
    EXPECT_EQ(aclrtActiveStream(loop, head), 0);
    enqueueAdd(loop, data, 1, 7);
    EXPECT_EQ(aclrtSwitchStream(data, ACL_RT_LESS, limit, ACL_RT_SWITCH_INT32, loop, nullptr, loop), 0);
    enqueueAdd(loop, data, 1, 1000);
    EXPECT_EQ(aclmdlRIEndTask(model, loop), 0);
    EXPECT_EQ(aclmdlRIBuildEnd(model, nullptr), 0);
    EXPECT_EQ(contents(), rampPlus(0));

    EXPECT_EQ(aclmdlRIExecute(model, -1), 0) << recentError();
    EXPECT_EQ(contents(), rampPlus(1 + 3 * 7 + 1000));
    EXPECT_EQ(replay(model), 0);
    EXPECT_EQ(contents(), rampPlus(1022 + 1 + 7 + 1000));

    EXPECT_EQ(aclrtDestroyStream(loop), 107005);
    EXPECT_EQ(aclmdlRIUnbindStream(model, loop), 0);
    EXPECT_EQ(aclrtMemsetAsync(data, 4, 0, 4, loop), 107005);
    EXPECT_EQ(replay(model), 507011);
    EXPECT_TRUE(mentions(recentError(), "none has reached aclmdlRIEndTask"));
    EXPECT_EQ(newFindings(), 3U);
    EXPECT_EQ(aclmdlRIDestroy(model) | aclrtDestroyStream(loop) | aclrtDestroyStream(head) | aclrtFree(limit), 0);
}

TEST_F(Models, TasksCanBeListedDisabledAndPrinted) {
    aclmdlRI model = capture([&] {
        enqueueAdd(stream, data, 1, 1);
        order(stream, other);
        enqueueAdd(other, data, 1, 20);
        order(other, stream);
    });
    aclrtStream lanes[2] = {};
    aclmdlRITask tasks[3] = {};
    uint32_t count = 2;
    ASSERT_EQ(aclmdlRIGetStreams(model, lanes, &count), 0);
    ASSERT_EQ(aclmdlRIGetTasksByStream(lanes[1], nullptr, &count), 0);
    ASSERT_EQ(count, 3U);
    ASSERT_EQ(aclmdlRIGetTasksByStream(lanes[1], tasks, &count), 0);
    const aclmdlRITaskType types[] = {ACL_MODEL_RI_TASK_EVENT_WAIT, ACL_MODEL_RI_TASK_KERNEL,
                                      ACL_MODEL_RI_TASK_EVENT_RECORD};
    for (uint32_t index = 0; index < count; ++index) {
        aclmdlRITaskType type{};
        uint32_t number = 0;
        EXPECT_EQ(aclmdlRITaskGetType(tasks[index], &type) | aclmdlRITaskGetSeqId(tasks[index], &number), 0);
        EXPECT_EQ(type, types[index]);
        EXPECT_EQ(number, 2 + index);
    }
    EXPECT_EQ(aclmdlRITaskDisable(tasks[1]), 0);
    EXPECT_EQ(replay(model), 0);
    EXPECT_EQ(aclmdlRIUpdate(model), 0);
    EXPECT_EQ(replay(model), 0);
    EXPECT_EQ(contents(), rampPlus(22));

    const Workspace folder;
    EXPECT_EQ(aclmdlRIDebugJsonPrint(model, (folder.path() + "/model.json").c_str(), 0), 0);
    EXPECT_EQ(folder.outputOf("grep -c '\"name\": \"probe\".*\"KERNEL\"' model.json"), "2\n");
    char name[5] = {};
    EXPECT_EQ(aclmdlRISetName(model, "step"), 0);
    EXPECT_EQ(aclmdlRIGetName(model, 4, name), 107000);
    EXPECT_EQ(aclmdlRIGetName(model, 5, name), 0);
    EXPECT_STREQ(name, "step");
    int calls = 0;
    EXPECT_EQ(aclmdlRIDestroyRegisterCallback(
                  model, [](void* total) { ++*static_cast<int*>(total); }, &calls),
              0);
    EXPECT_EQ(aclmdlRIDestroy(model), 0);
    EXPECT_EQ(calls, 1);
    EXPECT_EQ(aclmdlRIExecuteAsync(model, stream), 107017);
    EXPECT_EQ(aclmdlRITaskDisable(tasks[1]), 107017);
    EXPECT_EQ(newFindings(), 2U);
}

}  // namespace
}  // namespace belay::test
