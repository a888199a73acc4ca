#include "runtime/keyed_launch.h"

#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include "belay/ascendc/pipe.h"
#include "belay/project/kernel.h"
#include "machine/core.h"
#include "os/fork_safe.h"
#include "runtime/immortal.h"
#include "runtime/memory.h"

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

// From KERNEL_TASK_TYPE. The address of a kernel's name tells it from any other of that name.
struct KeyedTypes {
    os::ForkSafe<> mutex;
    std::map<std::pair<const char*, uint64_t>, device::KernelType> types;
};

KeyedTypes& keyedTypes() { return immortal<KeyedTypes>(); }

std::optional<device::KernelType> typeForKey(const char* kernel, uint64_t key) {
    auto& [mutex, types] = keyedTypes();
    const std::lock_guard lock(mutex);
    const auto found = types.find({kernel, key});
    return found != types.end() ? std::optional(found->second) : std::nullopt;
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
    kernel.type = extras->type.value_or(typeForKey(kernel.name, extras->tilingKey).value_or(kernel.type));
    owner = std::make_shared<const KeyedBody>(KeyedBody{body, std::move(owner), extras});
    body = {{&KeyedBody::run, &KeyedBody::run}, owner.get()};
}

}  // namespace belay::runtime

namespace belay::device {

uint64_t tilingKey() { return runtime::extrasOf(machine::Core::enter("TILING_KEY_VAR")).tilingKey; }

bool tilingKeyIs(uint64_t key) {
    runtime::LaunchExtras& extras = runtime::extrasOf(machine::Core::enter("TILING_KEY_IS"));
    const bool matches = extras.tilingKey == key;
    // Reading first keeps the cache line shared among the threads.
    std::atomic<bool>& seen = matches ? extras.keyMatched : extras.keyDiffered;
    if (!seen.load(std::memory_order_relaxed)) seen = true;
    return matches;
}

void readTiling(void* record, const void* tiling, size_t bytes) {
    machine::Core& core = machine::Core::enter("GET_TILING_DATA");
    const auto address = reinterpret_cast<uint64_t>(tiling);
    // Kernel tests may pass a host variable, whose size nobody knows.
    if (const auto allocation = runtime::findAllocation(tiling)) {
        const uint64_t available = allocation->begin + allocation->size - address;
        if (bytes > available) {
            core.refuse(machine::Kind::OutOfBounds, "the tiling data takes {} bytes, but its allocation has only {}",
                        bytes, available);
        }
    } else if (constexpr uint64_t kNullPage = 4096; address < kNullPage) {
        core.refuse(machine::Kind::OutOfBounds, "the tiling pointer is null");
    }
    std::memcpy(record, tiling, bytes);
}

bool registerKernelType(const char* kernel, uint64_t key, KernelType type) {
    auto& [mutex, types] = runtime::keyedTypes();
    const std::lock_guard lock(mutex);
    types[{kernel, key}] = type;
    return true;
}

}  // namespace belay::device
