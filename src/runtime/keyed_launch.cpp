#include "runtime/keyed_launch.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "belay/ascendc/pipe.h"
#include "belay/project/kernel.h"
#include "machine/core.h"

namespace belay::runtime {
namespace {

using machine::Core;

thread_local std::shared_ptr<LaunchExtras> extrasOfThisThread;

struct ExtrasOfCore {
    LaunchExtras* extras = nullptr;
};

struct KeyedBody {
    device::KernelBody inner;
    std::shared_ptr<const void> owner;
    std::shared_ptr<LaunchExtras> extras;

    static void run(const void* self) {
        const auto& [inner, owner, extras] = *static_cast<const KeyedBody*>(self);
        Core::running()->state<ExtrasOfCore>().extras = extras.get();
        if (extras->systemWorkspace != nullptr) device::setSystemWorkspace(extras->systemWorkspace);
        inner.run[static_cast<int>(device::coreKind())](inner.arguments);
    }
};

device::KernelType typeForKey(const device::KernelInfo& kernel, uint64_t key) {
    const std::span types(kernel.keyedTypes, kernel.keyedTypeCount);
    const auto found = std::ranges::find(types, key, &device::KeyedType::key);
    return found != types.end() ? static_cast<device::KernelType>(found->type) : kernel.type;
}

LaunchExtras& extrasOf(Core& core) {
    LaunchExtras* extras = core.state<ExtrasOfCore>().extras;
    if (extras == nullptr) {
        core.refuse(machine::Kind::BadParameter,
                    "a <<<>>> launch has no tiling key; start the kernel with belay::Operator or ICPU_RUN_KF");
    }
    return *extras;
}

}  // namespace

KeyedLaunch::KeyedLaunch(std::shared_ptr<LaunchExtras> extras)
    : outer_(std::exchange(extrasOfThisThread, std::move(extras))) {}

KeyedLaunch::~KeyedLaunch() { extrasOfThisThread = std::move(outer_); }

void attachExtras(device::KernelInfo& kernel, device::KernelBody& body, std::shared_ptr<const void>& owner) {
    const std::shared_ptr<LaunchExtras>& extras = extrasOfThisThread;
    if (!extras) return;
    kernel.type = extras->type.value_or(typeForKey(kernel, extras->tilingKey));
    kernel.isBatched |= extras->isBatched;
    if (extras->reachesHost) kernel.arguments = {};
    owner = std::make_shared<const KeyedBody>(KeyedBody{body, std::move(owner), extras});
    body = {{&KeyedBody::run, &KeyedBody::run}, owner.get()};
}

}  // namespace belay::runtime

namespace belay::device {

// Returns the kernel's part.
uint8_t* takeSystemWorkspace(uint8_t* workspace) {
    setSystemWorkspace(workspace);
    return workspace != nullptr ? workspace + AscendC::RESERVED_WORKSPACE : nullptr;
}

uint64_t tilingKey() { return runtime::extrasOf(machine::Core::enter("TILING_KEY_VAR")).tilingKey; }

bool tilingKeyIs(uint64_t key) {
    runtime::LaunchExtras& extras = runtime::extrasOf(machine::Core::enter("TILING_KEY_IS"));
    const bool matches = extras.tilingKey == key;
    // Reading first keeps the cache line shared among the threads.
    std::atomic<bool>& seen = matches ? extras.keyMatched : extras.keyDiffered;
    if (!seen.load(std::memory_order_relaxed)) seen = true;
    return matches;
}

}  // namespace belay::device
