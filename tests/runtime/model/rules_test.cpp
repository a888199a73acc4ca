// What the vendor's runtime refuses during a capture, with its codes.
#include <thread>

#include "fixture.h"

namespace belay::test {
namespace {

TEST_F(Models, NothingMayWaitForOrAskAboutACapture) {
    aclrtEvent inside = newEvent();
    aclrtEvent outside = newEvent();
    aclrtEvent plain = nullptr;
    aclrtCreateEvent(&plain);
    aclrtRecordEvent(outside, other);
    aclmdlRI earlier = capture([] {});
    aclmdlRI model = capture([&] {
        aclmdlRI open = nullptr;
        aclmdlRI none = nullptr;
        aclrtStreamStatus status{};
        aclrtEventRecordedStatus recorded{};
        aclrtTaskGrp group = nullptr;
        aclmdlRICaptureGetInfo(stream, nullptr, &open);
        aclrtRecordEvent(inside, stream);
        const std::pair<aclError, aclError> results[] = {
            {aclrtSynchronizeStream(stream), 107027},
            {aclrtStreamQuery(stream, &status), 107027},
            {aclrtSynchronizeDevice(), 107027},
            {aclrtDestroyStream(stream), 107027},
            {aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL), 107027},
            {aclmdlRIExecuteAsync(earlier, stream), 107027},
            {aclrtMemcpyAsync(data, 4, "abc", 4, ACL_MEMCPY_HOST_TO_DEVICE, stream), 107027},
            {aclrtMemcpyAsync(data, 4, "abc", 4, ACL_MEMCPY_HOST_TO_DEVICE, other), 107041},
            {aclrtSynchronizeEvent(inside), 107028},
            {aclrtQueryEventStatus(inside, &recorded), 107028},
            {aclrtStreamWaitEvent(nullptr, inside), 107031},
            {aclrtStreamWaitEvent(stream, outside), 107024},
            {aclrtRecordEvent(plain, stream), 207000},
            {aclmdlRIExecuteAsync(open, other), 107026},
            {aclmdlRIDestroy(open), 107026},
            {aclmdlRIExecute(earlier, -1), 107000},
            {aclmdlRICaptureEnd(other, &none), 107029},
            {aclmdlRICaptureTaskGrpBegin(other), 107029},
            {aclmdlRICaptureTaskGrpEnd(stream, &group), 107033},
            {aclmdlRICaptureTaskGrpBegin(stream), 0},
            {aclrtMemsetAsync(data, 4, 0, 4, stream), 507009},
            {aclmdlRICaptureTaskGrpEnd(stream, &group), 0}};
        for (const auto& result : results) EXPECT_EQ(result.first, result.second) << "call " << &result - results;
    });
    EXPECT_GT(newFindings(), 0U);
    EXPECT_EQ(aclrtSynchronizeEvent(inside), 0);
    EXPECT_EQ(replay(model), 0);
    EXPECT_EQ(contents(), rampPlus(0));
    EXPECT_EQ(aclmdlRIDestroy(model) | aclmdlRIDestroy(earlier), 0);
}

TEST_F(Models, TheModesSayWhoMayCopyAtOnce) {
    // By the capture's mode and the thread's: global, thread-local and relaxed.
    constexpr bool kOwnThreadMay[3][3] = {{false, false, true}, {false, false, true}, {true, true, true}};
    constexpr bool kOtherThreadMay[3][3] = {{false, true, true}, {true, true, true}, {true, true, true}};
    aclrtContext context = nullptr;
    aclrtGetCurrentContext(&context);
    const auto fillIn = [&](int threads) {
        auto mode = static_cast<aclmdlRICaptureMode>(threads);
        aclrtSetCurrentContext(context);
        aclmdlRICaptureThreadExchangeMode(&mode);
        const aclError code = aclrtMemset(data, 4, 0, 4);
        aclmdlRICaptureThreadExchangeMode(&mode);
        return code;
    };
    for (int captures = 0; captures < 3; ++captures) {
        aclmdlRI model = nullptr;
        ASSERT_EQ(aclmdlRICaptureBegin(stream, static_cast<aclmdlRICaptureMode>(captures)), 0);
        for (int threads = 0; threads < 3; ++threads) {
            EXPECT_EQ(fillIn(threads), kOwnThreadMay[captures][threads] ? 0 : 107030);
            EXPECT_EQ(std::async(std::launch::async, fillIn, threads).get(),
                      kOtherThreadMay[captures][threads] ? 0 : 107030);
        }
        EXPECT_EQ(aclmdlRICaptureEnd(stream, &model), 0);
        aclmdlRIDestroy(model);
    }
    EXPECT_EQ(newFindings(), 5U);
}

TEST_F(Models, AFlawedCaptureEndsWithoutAModel) {
    const std::pair<std::function<void()>, aclError> flaws[] = {
        {[&] { order(stream, other); }, 107025},
        {[&] {
             order(stream, other);
             order(other, stream);
             enqueueAdd(other, data, 1, 1);
         },
         107025},
        {[&] { aclmdlRICaptureTaskGrpBegin(stream); }, 107033},
        {[&] {
             aclmdlRI second = nullptr;
             aclmdlRICaptureStatus status{};
             aclrtEvent event = newEvent();
             aclmdlRICaptureBegin(other, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
             aclrtRecordEvent(event, other);
             EXPECT_EQ(aclrtStreamWaitEvent(stream, event), 107032);
             aclmdlRICaptureGetInfo(stream, &status, nullptr);
             EXPECT_EQ(status, ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED);
             EXPECT_EQ(aclmdlRICaptureEnd(other, &second), 507903);
         },
         507903}};
    for (const auto& [calls, code] : flaws) {
        aclmdlRI model = this;
        ASSERT_EQ(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL), 0);
        calls();
        EXPECT_EQ(aclmdlRICaptureEnd(stream, &model), code);
        EXPECT_EQ(model, nullptr);
        EXPECT_EQ(aclrtSynchronizeDevice(), 0);
        EXPECT_GT(newFindings(), 0U);
    }
    EXPECT_EQ(contents(), rampPlus(0));
}

}  // namespace
}  // namespace belay::test
