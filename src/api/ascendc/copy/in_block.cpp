// L1 to the UB of either vector core, and the SSBuffer.
#include "belay/ascendc/in_block.h"

#include <cstring>

#include "api/ascendc/copy/in_block.h"
#include "isa/copy/bursts.h"
#include "isa/copy/to_cube.h"
#include "machine/alarm.h"
#include "machine/scheduler.h"

namespace belay::device {
namespace {

constexpr size_t kScalarBufferBytesPerCore = 1024;
constexpr size_t kCoresInBlock = 3;

// Block state.
struct ScalarBuffer {
    Mapping pages;
};

// Returns whether this core makes the copy.
bool checkL1ToUb(Core& core, const Operand& dst, const Operand& src, uint32_t subBlock) {
    core.requireSpace("dst", dst, Space::UB);
    core.requireSpace("src", src, Space::L1);
    if (routeFor(core, dst, src) == nullptr) return false;
    core.serves(CoreKind::Vector);
    core.requireRange("subBlockId", subBlock, 0, coresPerBlock(core.launch().kernel.type, CoreKind::Vector) - 1);
    return true;
}

}  // namespace

void copyL1ToUb(const Operand& dst, const Operand& src, uint32_t subBlock, const AscendC::DataCopyParams& params) {
    Core& core = Core::enter("DataCopyL1ToUB");
    if (!checkL1ToUb(core, dst, src, subBlock)) return;
    const Routine routine(core.api(), core.site());
    copyBursts(inUbOf(subBlock, dst), src, params);
}

void copyL1ToUb(const Operand& dst, const Operand& src, uint32_t subBlock, uint64_t bytes) {
    Core& core = Core::enter("DataCopyL1ToUB");
    if (!checkL1ToUb(core, dst, src, subBlock)) return;
    const Routine routine(core.api(), core.site());
    copyBytes(inUbOf(subBlock, dst), src, bytes);
}

void* sharedScalarBuffer() { return reachSharedScalars(Core::enter("GetSsbufBaseAddr"), 0, 0); }

}  // namespace belay::device

// The cores of a mixed kernel share all of it, and any other core has a third to itself. It ends at a guard page.
void* belay::api::reachSharedScalars(Core& core, uint64_t offset, uint64_t count) {
    using namespace device;
    core.require(Feature::PathsInBlock, "the SSBuffer", "pass the values through global memory");
    const KernelType type = core.launch().kernel.type;
    const bool mixed = type == KernelType::Mixed1To1 || type == KernelType::Mixed1To2;
    if (mixed) Alarm::shareThread();
    const size_t bytes = kScalarBufferBytesPerCore * (mixed ? kCoresInBlock : 1);
    if (offset > bytes || count > bytes - offset) {
        core.fault(Kind::OutOfBounds,
                   fmt::format("a pointer reaches byte {} of the SSBuffer, of which this core has {} bytes",
                               static_cast<int64_t>(offset), bytes));
    }
    Mapping& pages = core.block().state.get<ScalarBuffer>().pages;
    if (pages.data() == nullptr) {
        pages = Mapping(bytes, 1);
        std::memset(pages.data(), kPoison, pages.size());
    }
    return pages.data() + pages.size() - bytes + offset;
}
