// Calls that the vendor's runtime refuses, with its codes.
#include "fixture.h"

namespace belay::test {
namespace {

TEST_F(Runtime, AnEventServesOnlyWhatItWasMadeFor) {
    aclrtEvent plain = nullptr;
    aclrtEvent timer = nullptr;
    aclrtEvent reusable = nullptr;
    EXPECT_EQ(aclrtCreateEventWithFlag(&timer, 0), 107000);
    ASSERT_EQ(aclrtCreateEvent(&plain) | aclrtCreateEventWithFlag(&timer, ACL_EVENT_TIME_LINE) |
                  aclrtCreateEventExWithFlag(&reusable, ACL_EVENT_SYNC),
              0);
    EXPECT_EQ(aclrtStreamWaitEvent(stream, plain), 107000);
    EXPECT_EQ(aclrtStreamWaitEvent(stream, reusable), 0);
    EXPECT_EQ(aclrtRecordEvent(timer, stream) | aclrtRecordEvent(reusable, stream), 0);
    EXPECT_EQ(aclrtStreamWaitEvent(nullptr, timer), 207000);
    EXPECT_EQ(aclrtResetEvent(reusable, stream), 207000);
    EXPECT_EQ(aclrtDestroyEvent(plain) | aclrtDestroyEvent(timer) | aclrtDestroyEvent(reusable), 0);
}

TEST_F(Runtime, SettingsThatWouldHaveNoEffectAreRefused) {
    aclrtFloatOverflowMode mode = ACL_RT_OVERFLOW_MODE_UNDEF;
    EXPECT_EQ(aclrtSetDeviceSatMode(ACL_RT_OVERFLOW_MODE_SATURATION), 207000);
    EXPECT_EQ(aclrtSetDeviceSatMode(ACL_RT_OVERFLOW_MODE_INFNAN) | aclrtGetDeviceSatMode(&mode), 0);
    EXPECT_EQ(mode, ACL_RT_OVERFLOW_MODE_INFNAN);
    uint32_t milliseconds = 0;
    EXPECT_EQ(aclrtSetOpExecuteTimeOutWithMs(999), 207000);
    EXPECT_EQ(aclrtSetOpExecuteTimeOut(7) | aclrtGetOpExecuteTimeout(&milliseconds), 0);
    EXPECT_EQ(milliseconds, 7000U);
}

TEST_F(Runtime, ACopyGoesTheWayThatItsKindSays) {
    uint8_t* data = deviceArray(64);
    uint8_t* pinned = nullptr;
    ASSERT_EQ(aclrtMallocHost(&pinned, 64), 0);
    EXPECT_EQ(aclrtMemcpyAsync(pinned, 8, pinned + 8, 8, ACL_MEMCPY_HOST_TO_HOST, stream), 207000);
    EXPECT_EQ(aclrtMemcpyAsync(data, 8, "pageable", 8, ACL_MEMCPY_DEVICE_TO_HOST, stream), 107000);
    EXPECT_EQ(aclrtMemcpy2d(data, 8, data + 32, 8, 4, 2, ACL_MEMCPY_DEVICE_TO_DEVICE), 207000);
    EXPECT_EQ(aclrtFree(data) | aclrtFreeHost(pinned), 0);
}

}  // namespace
}  // namespace belay::test
