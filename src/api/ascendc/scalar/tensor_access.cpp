// What tensors themselves ask of the machine: scalar reads and writes, addresses and shapes.
#include <algorithm>
#include "api/entry.h"
#include "belay/ascendc/tensor.h"
#include "isa/scalar/store.h"
#include "machine/exposed_tensors.h"

namespace belay::device {
namespace {

struct Shapes {
    std::vector<AscendC::ShapeInfo> kept{1};
};

bool operator==(const AscendC::ShapeInfo& a, const AscendC::ShapeInfo& b) {
    return a.shapeDim == b.shapeDim && a.originalShapeDim == b.originalShapeDim && a.dataFormat == b.dataFormat &&
           std::equal(a.shape, a.shape + a.shapeDim, b.shape) &&
           std::equal(a.originalShape, a.originalShape + a.originalShapeDim, b.originalShape);
}

}  // namespace

[[gnu::noinline]] uintptr_t callSite() { return Core::running() != nullptr ? Core::enter("LocalTensor").site() : 0; }

Operand operandAt(const void* pointer, Space space, ElementType type) {
    auto address = reinterpret_cast<uint64_t>(pointer);
    if (const Mapping& buffer = Core::enter("a builtin").memory().buffer(space); buffer.surrounds(address)) {
        address -= buffer.address();
    }
    return Operand::raw(space, address, type);
}

uint32_t staticUbBytes() { return Core::running() != nullptr ? Core::running()->launch().kernel.staticUbBytes : 0; }

uint64_t exposeAddress(const Operand& operand) {
    Core& core = Core::enter("GetPhyAddr");
    core.memory().reach(operand.space, core.memory().capacity(operand.space));
    if (operand.space == Space::UB && core.isObserved())
        core.state<ExposedTensors>().add(operand, core.memory().capacity(Space::UB));
    return core.memory().base(operand.space) + operand.address;
}

void* accessScalar(const char* api, const Operand& operand, uint32_t bytes, ScalarAccess access) {
    Core& core = Core::enter(api);
    return accessByScalarUnit(core, "the element", operand, bytes, access);
}

void storeScalar(const Operand& operand, const void* value, uint32_t bytes) {
    Core& core = Core::enter("SetValue");
    storeByScalarUnit(core, "the element", operand, value, bytes);
}

uint32_t keepShape(const AscendC::ShapeInfo& shape) {
    Core& core = Core::enter("SetShapeInfo");
    core.requireRange("shapeDim", shape.shapeDim, 0, AscendC::ShapeInfo::kMaxDims);
    core.requireRange("originalShapeDim", shape.originalShapeDim, 0, AscendC::ShapeInfo::kMaxDims);
    std::vector<AscendC::ShapeInfo>& kept = core.state<Shapes>().kept;
    size_t number = 0;
    while (number < kept.size() && !(kept[number] == shape)) ++number;
    if (number == kept.size()) kept.push_back(shape);
    return static_cast<uint32_t>(number);
}

AscendC::ShapeInfo keptShape(uint32_t number) {
    const std::vector<AscendC::ShapeInfo>& kept = Core::enter("GetShapeInfo").state<Shapes>().kept;
    return kept[number < kept.size() ? number : 0];
}

}  // namespace belay::device
