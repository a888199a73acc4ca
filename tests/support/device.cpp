#include "support/device.h"

#include "api/ascendc/front_end.h"
#include "machine/core.h"
#include "numeric/arithmetic.h"
#include "support/region_audit.h"

#ifdef __SANITIZE_THREAD__
extern "C" void AnnotateBenignRaceSized(const char* file, int line, const void* address, size_t size, const char* why);
#endif

namespace belay::test {

Device::Device(Arch arch, KernelType kernelType, uint32_t blockCount)
    : soc(&chip::defaultSoc(arch)), type(kernelType), blocks(blockCount) {}

void* Device::allocate(const void* bytes, size_t size) {
    constexpr size_t kAlignment = 64;
    const auto start = reinterpret_cast<uint64_t>(storage_.emplace_back(size + 2 * kAlignment).data());
    auto* data = reinterpret_cast<void*>(roundUp(start, kAlignment));
#ifdef __SANITIZE_THREAD__
    // The mark cannot be taken back, so the memory is never freed for other uses.
    AnnotateBenignRaceSized(__FILE__, __LINE__, data, size, "kernels race and poll here on purpose");
    new std::vector<std::byte>(std::move(storage_.back()));
#endif
    if (size > 0) std::memcpy(data, bytes, size);
    allocations_.push_back({reinterpret_cast<uint64_t>(data), size, size, allocations_.size() + 1, 0});
    return data;
}

void* Device::systemWorkspace() {
    constexpr uint64_t kBytes = 16 << 20;
    if (workspace_.data() == nullptr) {
        workspace_ = machine::Mapping(kBytes, 1);
        allocations_.push_back({workspace_.address(), kBytes, kBytes, allocations_.size() + 1, 0});
    }
    return workspace_.data();
}

std::optional<machine::Allocation> Device::findNear(uint64_t address) const {
    for (const machine::Allocation& allocation : allocations_) {
        if (allocation.holds(address, address)) return allocation;
    }
    return std::nullopt;
}

machine::LaunchResult Device::launch(const std::function<void()>& kernel) {
    const auto run = +[](const void* function) { (*static_cast<const std::function<void()>*>(function))(); };
    machine::LaunchRequest request{.frontEnd = api::kAscendC,
                                   .kernel = {"test", type, static_cast<uint16_t>(soc->arch->id), autoSync},
                                   .body = {{run, run}, &kernel},
                                   .blocks = blocks,
                                   .soc = soc,
                                   .memory = this,
                                   .observers = observers};
    RegionAudit auditor(allocations_);
    if (audit && blocks == 1) request.observers.push_back(&auditor);
    return machine::runLaunch(request);
}

testing::AssertionResult Device::runs(const std::function<void()>& kernel) {
    const machine::LaunchResult result = launch(kernel);
    return result.fault ? testing::AssertionFailure() << result.fault->message : testing::AssertionSuccess();
}

testing::AssertionResult Device::faults(Kind kind, const std::string& text, const std::function<void()>& kernel) {
    const machine::LaunchResult result = launch(kernel);
    if (!result.fault) return testing::AssertionFailure() << "no fault";
    if (result.fault->kind != kind || result.fault->message.find(text) == std::string::npos) {
        return testing::AssertionFailure()
               << "kind " << static_cast<int>(result.fault->kind) << ": " << result.fault->message;
    }
    return testing::AssertionSuccess();
}

std::byte* onChip(Space space, uint64_t address, uint64_t bytes) {
    machine::Core& core = machine::Core::enter("the test");
    core.requireRange("the end of the on-chip bytes", static_cast<int64_t>(address + bytes), 0,
                      core.memory().capacity(space));
    core.memory().reach(space, address + bytes);
    return core.at(space, address);
}

}  // namespace belay::test
