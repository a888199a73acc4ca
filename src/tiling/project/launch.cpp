#include "tiling/project/launch.h"

#include <fmt/core.h>

#include <atomic>
#include <cstring>
#include <stdexcept>

#include "belay/acl/device.h"
#include "belay/acl/memory.h"
#include "belay/acl/stream.h"
#include "belay/kernel_launch.h"
#include "belay/project/kernel_test.h"
#include "runtime/call_site.h"
#include "runtime/memory.h"
#include "runtime/pages.h"
#include "runtime/process.h"

namespace belay::project {
namespace {

std::string lastMessage() {
    const char* message = aclGetRecentErrMsg();
    return message != nullptr ? message : "no reason is known";
}

std::atomic<uint64_t> testTilingKey = 0;
std::atomic<std::optional<device::KernelType>> testKernelType;

}  // namespace

void requireDevice() {
    int32_t device = 0;
    if (aclrtGetDevice(&device) == ACL_SUCCESS) return;
    // The refusal was expected, and must not show up in a later message.
    aclGetRecentErrMsg();
    if (aclrtSetDevice(0) != ACL_SUCCESS) throw std::runtime_error(lastMessage());
}

void* allocateOnDevice(size_t bytes, machine::CallSite site) {
    constexpr uint64_t kBlock = 32;
    const uint64_t padded = runtime::roundUp(std::min<uint64_t>(bytes, INT64_MAX), kBlock) + kBlock;
    return runtime::allocate(runtime::Location::Device, bytes, padded, site);
}

std::optional<std::string> launchAndWait(uint64_t blocks, uint64_t dynamicUbBytes,
                                         const std::shared_ptr<runtime::LaunchExtras>& extras,
                                         const std::function<void()>& call) {
    requireDevice();
    // Earlier work may be writing the inputs.
    if (aclrtSynchronizeDevice() != ACL_SUCCESS) return "an earlier launch failed: " + lastMessage();
    const uint64_t before = runtime::faultsAndErrorsSoFar();
    {
        const runtime::KeyedLaunch keyed(extras);
        device::PendingLaunch pending(blocks);
        pending.begin(dynamicUbBytes, nullptr);
        call();
    }
    if (aclrtSynchronizeDevice() != ACL_SUCCESS) return lastMessage();
    if (runtime::faultsAndErrorsSoFar() == before) return std::nullopt;
    return "the launch had a fault or an error; Belay's report is on standard error";
}

void setTestTilingKey(uint64_t key) { testTilingKey = key; }

void runTestLaunch(uint64_t blocks, const std::function<void()>& call) {
    const auto extras = std::make_shared<runtime::LaunchExtras>();
    extras->tilingKey = testTilingKey;
    extras->type = testKernelType;
    if (const auto problem = launchAndWait(blocks, 0, extras, call)) {
        throw std::runtime_error("ICPU_RUN_KF: " + *problem);
    }
}

}  // namespace belay::project

namespace AscendC {

void* GmAlloc(size_t size) {
    void* pointer = belay::project::allocateOnDevice(size, BELAY_API_CALLER);
    if (pointer == nullptr) throw std::runtime_error(fmt::format("GmAlloc: cannot allocate {} bytes", size));
    const uint64_t padded = belay::runtime::findAllocation(pointer)->size;
    std::memset(pointer, 0, padded);
    // The checker cannot see what the host writes through the pointer.
    belay::runtime::noteWritten(pointer, padded);
    return pointer;
}

void GmFree(void* pointer) {
    if (pointer != nullptr && aclrtFree(pointer) != ACL_SUCCESS) {
        throw std::runtime_error(
            fmt::format("GmFree: {} did not come from GmAlloc, or has been freed already", pointer));
    }
}

void SetKernelMode(KernelMode mode) {
    using belay::device::KernelType;
    belay::project::testKernelType = mode == KernelMode::AIV_MODE      ? KernelType::Vector
                                     : mode == KernelMode::AIC_MODE    ? KernelType::Cube
                                     : mode == KernelMode::MIX_AIC_1_1 ? KernelType::Mixed1To1
                                                                       : KernelType::Mixed1To2;
}

}  // namespace AscendC
