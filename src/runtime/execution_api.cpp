// How the chip treats overflow, and how long it lets a kernel run.
#include <atomic>

#include "belay/acl/device.h"
#include "runtime/context.h"

using namespace belay::runtime;

namespace {

constexpr uint64_t kThousand = 1000;
constexpr uint64_t kSecond = kThousand * kThousand;
constexpr uint64_t kUsualLimit = 1091 * kSecond;

std::atomic<uint64_t> limitInMicroseconds = kUsualLimit;

// A kernel that takes a second on the chip takes far longer here than anyone waits, so such a limit is never met.
uint64_t setLimit(uint64_t microseconds) {
    if (microseconds != 0 && microseconds < kSecond) {
        refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
               "Belay cannot stop a kernel after {} us of the chip's time; BELAY_TIMEOUT limits the host's",
               microseconds);
    }
    return limitInMicroseconds = microseconds != 0 ? microseconds : kUsualLimit;
}

}  // namespace

aclError aclrtSetDeviceSatMode(aclrtFloatOverflowMode mode) {
    return guarded([&] {
        requireContext();
        if (mode == ACL_RT_OVERFLOW_MODE_SATURATION)
            refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "Belay has only ACL_RT_OVERFLOW_MODE_INFNAN");
        if (mode != ACL_RT_OVERFLOW_MODE_INFNAN)
            refuse(ACL_ERROR_RT_PARAM_INVALID, "{} is no overflow mode", static_cast<int>(mode));
    });
}

aclError aclrtGetDeviceSatMode(aclrtFloatOverflowMode* mode) {
    return guarded([&] {
        requireContext();
        *required(mode, "mode") = ACL_RT_OVERFLOW_MODE_INFNAN;
    });
}

aclError aclrtSetOpExecuteTimeOut(uint32_t timeout) {
    return guarded([&] { setLimit(timeout * kSecond); });
}

aclError aclrtSetOpExecuteTimeOutWithMs(uint32_t timeout) {
    return guarded([&] { setLimit(timeout * kThousand); });
}

aclError aclrtSetOpExecuteTimeOutV2(uint64_t timeout, uint64_t* actualTimeout) {
    return guarded([&] {
        required(actualTimeout, "actualTimeout");
        *actualTimeout = setLimit(timeout);
    });
}

aclError aclrtGetOpExecuteTimeout(uint32_t* timeoutMs) {
    return guarded(
        [&] { *required(timeoutMs, "timeoutMs") = std::min<uint64_t>(limitInMicroseconds / kThousand, UINT32_MAX); });
}
