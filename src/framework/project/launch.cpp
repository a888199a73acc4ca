#include "framework/project/launch.h"

#include <fmt/core.h>

#include <atomic>
#include <csetjmp>
#include <cstring>

#include "belay/acl/device.h"
#include "belay/acl/memory.h"
#include "belay/kernel_launch.h"
#include "belay/project/kernel_test.h"
#include "framework/executor.h"
#include "machine/core.h"
#include "runtime/context.h"
#include "runtime/memory.h"
#include "runtime/pages.h"
#include "runtime/session.h"

namespace belay::project {
namespace {

std::atomic<uint64_t> testTilingKey = 0;
std::atomic<std::optional<device::KernelType>> testKernelType;

// Runs `call` up to its first use of the device API, and says whether it made one. Unwinding would run destructors
// that use the API too.
bool needsCore(const std::function<void()>& call) {
    static thread_local std::jmp_buf escape;
    const std::shared_ptr<void> forget(nullptr, [](void*) { machine::Core::onHostCall = nullptr; });
    if (setjmp(escape) != 0) return true;
    machine::Core::onHostCall = [] { std::longjmp(escape, 1); };
    call();
    return false;
}

// A function that is no kernel has only the host's build, which sees the macros of a vector core.
void launchOnVectorCores(const std::function<void()>& call, uint16_t arch) {
    constexpr const char* kName = "ICPU_RUN_KF";
    const device::LaunchConfig config = device::PendingLaunch::take(kName);
    if (testKernelType.load() != device::KernelType::Vector) {
        runtime::refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                        "a function that is not __global__ runs only after SetKernelMode(KernelMode::AIV_MODE)");
    }
    const auto run = [](const void* body) { (*static_cast<const std::function<void()>*>(body))(); };
    device::enqueueKernel({kName, device::KernelType::Vector, arch, false}, config, {{run, run}, &call},
                          [](const void*) {});
}

}  // namespace

void requireDevice() {
    if (runtime::hasContext()) return;
    if (const aclError error = aclrtSetDevice(0)) runtime::refuse(error, "{}", aclGetRecentErrMsg());
}

void* allocateOnDevice(size_t bytes, machine::CallSite site) {
    const uint64_t padded =
        runtime::roundUp(std::min<uint64_t>(bytes, INT64_MAX), chip::kBlockBytes) + chip::kBlockBytes;
    return runtime::allocate(runtime::Location::Device, bytes, padded, site);
}

void runAndJudge(framework::Plan plan) {
    requireDevice();
    const runtime::Verdict& verdict = runtime::session().verdict;
    const char* context = "an earlier launch failed: ";
    uint64_t before = 0;
    try {
        // Earlier work may be writing the inputs.
        runtime::synchronizeContext();
        context = "";
        before = verdict.faultsAndErrors();
        framework::runAndWait(std::move(plan));
    } catch (const runtime::Failure& failure) {
        // The caller adds its own name again.
        const std::string name = fmt::format("{}: ", runtime::Call::current().api);
        const std::string_view cause = failure.what();
        runtime::refuse(failure.code, "{}{}", context, cause.substr(cause.starts_with(name) ? name.size() : 0));
    }
    if (verdict.faultsAndErrors() != before)
        runtime::refuse(ACLNN_ERR_RUNTIME_ERROR,
                        "the launch had a fault or an error; Belay's report is on standard error");
}

void setTestTilingKey(uint64_t key) { testTilingKey = key; }

void runTestLaunch(uint16_t arch, uint64_t blocks, const std::function<void()>& call) {
    const auto extras = std::make_shared<runtime::LaunchExtras>();
    extras->tilingKey = testTilingKey;
    extras->type = testKernelType;
    extras->reachesHost = true;
    const auto job = [&](auto /*tensors*/, auto /*workspace*/) {
        const runtime::KeyedLaunch keyed(extras);
        device::PendingLaunch pending(blocks);
        pending.begin(0, nullptr);
        if (needsCore(call)) launchOnVectorCores(call, arch);
    };
    throwing("ICPU_RUN_KF", [&] { runAndJudge({runtime::Call::current().api, {}, job}); });
}

}  // namespace belay::project

namespace AscendC {

void* GmAlloc(size_t size) {
    void* pointer = belay::project::throwing(
        __func__, [&] { return belay::project::allocateOnDevice(size, belay::runtime::Call::current().site); });
    const uint64_t padded = belay::runtime::findAllocation(pointer)->size;
    std::memset(pointer, 0, padded);
    // The checker cannot see what the host writes through the pointer.
    belay::runtime::noteWritten(pointer, padded);
    return pointer;
}

void GmFree(void* pointer) {
    belay::project::throwing(__func__, [&] {
        if (const aclError error = pointer != nullptr ? aclrtFree(pointer) : ACL_SUCCESS)
            belay::runtime::refuse(error, "{} did not come from GmAlloc, or has been freed already", pointer);
    });
}

void SetKernelMode(KernelMode mode) {
    using belay::device::KernelType;
    belay::project::testKernelType = mode == KernelMode::AIV_MODE      ? KernelType::Vector
                                     : mode == KernelMode::AIC_MODE    ? KernelType::Cube
                                     : mode == KernelMode::MIX_AIC_1_1 ? KernelType::Mixed1To1
                                                                       : KernelType::Mixed1To2;
}

}  // namespace AscendC
