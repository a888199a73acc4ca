#pragma once

#include <gtest/gtest.h>

#include <future>
#include <string>

#include "acl/acl.h"
#include "belay/device_pointer.h"
#include "launch.h"

namespace belay::test {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

// Holds a stream up until it is opened.
class Gate {
public:
    explicit Gate(aclrtStream stream) {
        const auto wait = [](void* future) {
            const std::unique_ptr<std::future<void>> opened(static_cast<std::future<void>*>(future));
            opened->wait();
        };
        EXPECT_EQ(aclrtLaunchHostFunc(stream, wait, new std::future<void>(opened_.get_future())), 0);
    }
    void open() { opened_.set_value(); }

private:
    std::promise<void> opened_;
};

class Runtime : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_EQ(aclrtSetDevice(0), 0);
        ASSERT_EQ(aclrtCreateStream(&stream), 0);
        aclGetRecentErrMsg();
        aclrtGetLastError(ACL_RT_THREAD_LEVEL);
    }
    void TearDown() override { EXPECT_EQ(aclrtResetDevice(0), 0); }

    template <typename T = uint8_t>
    static T* deviceArray(size_t count) {
        T* data = nullptr;
        EXPECT_EQ(aclrtMalloc(&data, count * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST), 0);
        // The tests look at the bytes directly.
        return device::withoutTag(data);
    }

    static std::string recentError() {
        const char* text = aclGetRecentErrMsg();
        return text != nullptr ? text : "";
    }

    aclrtStream stream = nullptr;
};

}  // namespace belay::test
