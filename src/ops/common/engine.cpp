#include "ops/common/engine.h"

#include <mutex>
#include <set>

#include "ops/common/arguments.h"
#include "ops/common/elements.h"

namespace belay::ops {
namespace {

// Copies from global memory run fastest from addresses aligned to this.
constexpr int64_t kPartAlignment = 512;

}  // namespace

bool runsOnNpu(const char* api, std::string_view lacking) {
    if (runtime::settings().engine != runtime::Engine::Npu) return false;
    if (lacking.empty()) return true;
    static std::mutex mutex;
    static auto* said = new std::set<std::string>;  // outlives static destructors, which may call operators
    const std::lock_guard lock(mutex);
    const auto [note, isNew] =
        said->insert(fmt::format("belay: {} has no kernel {}, so it runs on the host engine\n", api, lacking));
    if (isNew) std::fputs(note->c_str(), stderr);
    return false;
}

void noteHostEngine(const char* api) { runsOnNpu(api, "for the npu engine yet"); }

void planOnHost(framework::Plan plan, uint64_t* workspaceSize, aclOpExecutor** executor) {
    noteHostEngine(plan.name);
    framework::makeExecutor(std::move(plan), workspaceSize, executor);
}

WorkspaceLayout::Part WorkspaceLayout::reserve(int64_t count, int64_t bytesEach) {
    const int64_t offset = padTo(bytes_, kPartAlignment);
    require(count <= (INT64_MAX / 2 - offset) / bytesEach,
            "the kernels need a workspace of {} elements of {} bytes, but its size must fit in 62 bits", count,
            bytesEach);
    bytes_ = offset + count * bytesEach;
    return {static_cast<uint64_t>(offset)};
}

uint8_t* deviceAddress(const framework::Tensor& tensor) { return reinterpret_cast<uint8_t*>(firstElement(tensor)); }

}  // namespace belay::ops
