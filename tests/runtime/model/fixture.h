#pragma once

#include <numeric>

#include "../fixture.h"
#include "../kernel.h"
#include "runtime/session.h"
#include "support/workspace.h"

namespace belay::test {

class Models : public Runtime {
protected:
    static constexpr size_t kBytes = kPerBlock * sizeof(int32_t);
    using Values = std::vector<int32_t>;

    void SetUp() override {
        Runtime::SetUp();
        other = newStream();
        data = deviceArray<int32_t>(kPerBlock);
        ASSERT_EQ(aclrtMemcpy(data, kBytes, rampPlus(0).data(), kBytes, ACL_MEMCPY_HOST_TO_DEVICE), 0);
        reportedBefore_ = runtime::session().verdict.reported();
    }
    void TearDown() override {
        EXPECT_EQ(newFindings(), 0U);
        if (data != nullptr) aclrtFree(data);
        Runtime::TearDown();
    }

    static Values rampPlus(int32_t amount) {
        Values values(kPerBlock);
        std::iota(values.begin(), values.end(), 100 + amount);
        return values;
    }
    static aclrtStream newStream(uint32_t flag = 0) {
        aclrtStream created = nullptr;
        EXPECT_EQ(aclrtCreateStreamWithConfig(&created, 0, flag), 0);
        return created;
    }
    static aclrtEvent newEvent() {
        aclrtEvent event = nullptr;
        EXPECT_EQ(aclrtCreateEventExWithFlag(&event, ACL_EVENT_SYNC), 0);
        return event;
    }
    static void order(aclrtStream first, aclrtStream second) {
        aclrtEvent event = newEvent();
        EXPECT_EQ(aclrtRecordEvent(event, first), 0);
        EXPECT_EQ(aclrtStreamWaitEvent(second, event), 0);
        EXPECT_EQ(aclrtDestroyEvent(event), 0);
    }

    aclmdlRI capture(const std::function<void()>& calls) {
        aclmdlRI model = nullptr;
        EXPECT_EQ(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL), 0) << recentError();
        calls();
        EXPECT_EQ(aclmdlRICaptureEnd(stream, &model), 0) << recentError();
        return model;
    }
    aclError replay(aclmdlRI model) {
        EXPECT_EQ(aclmdlRIExecuteAsync(model, stream), 0) << recentError();
        return aclrtSynchronizeStream(stream);
    }
    Values contents() const {
        Values values(kPerBlock);
        EXPECT_EQ(aclrtMemcpy(values.data(), kBytes, data, kBytes, ACL_MEMCPY_DEVICE_TO_HOST), 0);
        return values;
    }

    // Since the last call.
    uint64_t newFindings() {
        const uint64_t before = std::exchange(reportedBefore_, runtime::session().verdict.reported());
        return reportedBefore_ - before;
    }

    aclrtStream other = nullptr;
    int32_t* data = nullptr;

private:
    uint64_t reportedBefore_ = 0;
};

}  // namespace belay::test
