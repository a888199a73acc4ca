// The calls that copy and fill, and what the vendor's runtime refuses of them.
#include <algorithm>

#include "belay/acl/memory.h"
#include "runtime/context.h"
#include "runtime/lifetimes.h"
#include "runtime/model/hooks.h"
#include "runtime/transfer.h"

using namespace belay;
using namespace belay::runtime;

namespace {

constexpr uint64_t kWidestRow = 5000000;
constexpr uint64_t kMostRows = 5242880;

// Empty for a synchronous call.
using Queue = std::optional<aclrtStream>;

void perform(Queue queue, const Transfer& transfer) {
    if (queue) return performOn(*queue, transfer);
    if (!insideQueuedWork()) requireContext();
    requireCapturesAllow(ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT);
    performNow(transfer);
}

void requireRoom(size_t count, size_t limit) {
    if (count > limit)
        refuse(ACL_ERROR_RT_PARAM_INVALID, "count is {}, but the destination is said to hold {} bytes", count, limit);
}

// Between two blocks the pointers decide. With the program's own memory on one side, the kind must be one that fits.
int directionOf(const Transfer& transfer, int kind) {
    const bool fromDevice = transfer.src.isIn(Location::Device);
    const bool toDevice = transfer.dst.isIn(Location::Device);
    const int actual = fromDevice ? (toDevice ? ACL_MEMCPY_DEVICE_TO_DEVICE : ACL_MEMCPY_DEVICE_TO_HOST)
                                  : (toDevice ? ACL_MEMCPY_HOST_TO_DEVICE : ACL_MEMCPY_HOST_TO_HOST);
    if (kind > ACL_MEMCPY_DEFAULT) return kind;
    if (kind == actual || kind == ACL_MEMCPY_DEFAULT || (transfer.src.block && transfer.dst.block)) return actual;
    const int tolerated = fromDevice || toDevice ? ACL_MEMCPY_DEVICE_TO_DEVICE
                          : transfer.src.block   ? ACL_MEMCPY_HOST_TO_DEVICE
                          : transfer.dst.block   ? ACL_MEMCPY_DEVICE_TO_HOST
                                                 : kind;
    if (kind == tolerated) return kind;
    refuseAloud(ACL_ERROR_RT_PARAM_INVALID,
                fmt::format("kind is {}, but the copy goes from the {} to the {}", kind, fromDevice ? "device" : "host",
                            toDevice ? "device" : "host"),
                "pass the kind that fits the pointers, or ACL_MEMCPY_DEFAULT");
}

void copy(Queue queue, void* dst, size_t destMax, const void* src, size_t count, int kind) {
    if (count == 0) return;
    required(dst, "dst");
    required(src, "src");
    if (kind < ACL_MEMCPY_HOST_TO_HOST || kind > ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE)
        refuse(ACL_ERROR_INVALID_PARAM, "kind is {}, but must be 0 to 5", kind);
    requireRoom(count, destMax);
    if (dst == src && !queue) return;
    const Transfer transfer = {Transfer::locate("writes", dst, count, 1, 0),
                               Transfer::locate("reads", src, count, 1, 0), count};
    if (queue && directionOf(transfer, kind) == ACL_MEMCPY_HOST_TO_HOST)
        refuseAloud(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "a stream cannot copy from host to host", "use aclrtMemcpy");
    if (dst != src) perform(queue, transfer);
}

void copyRows(Queue queue, void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width, size_t rows,
              int kind) {
    if (width == 0 || rows == 0) return;
    required(dst, "dst");
    required(src, "src");
    if (width > std::min(dstPitch, srcPitch))
        refuse(ACL_ERROR_INVALID_PARAM, "width is {}, but dpitch is {} and spitch {}", width, dstPitch, srcPitch);
    if (kind < ACL_MEMCPY_HOST_TO_DEVICE || kind > ACL_MEMCPY_DEFAULT)
        refuse(ACL_ERROR_INVALID_PARAM, "kind is {}, but must be 1 to 4", kind);
    const Transfer transfer = {Transfer::locate("writes", dst, width, rows, dstPitch),
                               Transfer::locate("reads", src, width, rows, srcPitch), width, rows};
    if (width > kWidestRow || rows > kMostRows) {
        refuseAloud(
            ACL_ERROR_RT_PARAM_INVALID,
            fmt::format("it has {} rows of {} bytes, but takes at most {} of {}", rows, width, kMostRows, kWidestRow),
            "split the copy");
    }
    const int direction = directionOf(transfer, kind);
    if (direction == ACL_MEMCPY_HOST_TO_HOST)
        refuseAloud(ACL_ERROR_RT_PARAM_INVALID, "it cannot copy from host to host", "copy the rows with memcpy");
    if (!queue && direction == ACL_MEMCPY_DEVICE_TO_DEVICE) {
        refuseAloud(kind == direction ? ACL_ERROR_RT_FEATURE_NOT_SUPPORT : ACL_ERROR_RT_PARAM_INVALID,
                    "it cannot copy from device to device", "use aclrtMemcpy2dAsync");
    }
    perform(queue, transfer);
}

void fill(Queue queue, void* dst, size_t maxCount, int32_t value, size_t count) {
    if (count == 0) return;
    required(dst, "devPtr");
    requireRoom(count, maxCount);
    perform(queue, {.dst = Transfer::locate("writes", dst, count, 1, 0), .src = {}, .width = count, .value = value});
}

}  // namespace

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
    return guarded([&] { copy(std::nullopt, dst, destMax, src, count, kind); });
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
    return guarded([&] { copy(stream, dst, destMax, src, count, kind); });
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
    return guarded([&] { copyRows(std::nullopt, dst, dpitch, src, spitch, width, height, kind); });
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                            aclrtMemcpyKind kind, aclrtStream stream) {
    return guarded([&] { copyRows(stream, dst, dpitch, src, spitch, width, height, kind); });
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
    return guarded([&] { fill(std::nullopt, devPtr, maxCount, value, count); });
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
    return guarded([&] { fill(stream, devPtr, maxCount, value, count); });
}
