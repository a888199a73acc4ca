#include "isa/scalar/store.h"

#include <cstring>

namespace belay::isa {
namespace {

// The access itself is made by the caller, through the pointer that it gets.
constexpr Operation kScalarAccess{.name = "scalar", .cost = CostClass::Scalar, .flow = Flow::Lanewise};

// The cube core of a mixed kernel runs the vector cores' scalar code too, but has no UB. It gets a place to read zeros
// from and to write to.
struct Nowhere {
    std::vector<std::byte> bytes;
};

// The scalar unit queues nothing, so the parameter may point to the caller's value.
constexpr Operation kScalarStore{.name = "scalar",
                                 .cost = CostClass::Scalar,
                                 .flow = Flow::Lanewise,
                                 .execute =
                                     [](const Instruction& instruction, Core& core) {
                                         const Region& element = instruction.region(0);
                                         std::memcpy(core.at(element), instruction.parameters<const void*>(),
                                                     element.run);
                                     },
                                 .caching = Caching::Store};

}  // namespace

void* accessByScalarUnit(Core& core, const char* name, const Operand& operand, uint64_t bytes,
                         device::ScalarAccess access) {
    if (operand.space != Space::Global) {
        if (operand.space != Space::UB) {
            core.refuse(Kind::BadParameter, "the scalar unit cannot reach {}, only UB and global memory",
                        nameOf(operand.space));
        }
        if (!core.serves(CoreKind::Vector)) {
            std::vector<std::byte>& nowhere = core.state<Nowhere>().bytes;
            nowhere.assign(bytes, std::byte{0});
            return nowhere.data();
        }
    }
    static constexpr Access kAccesses[] = {Access::Read, Access::Write, Access::Reference};
    Instruction instruction(kScalarAccess, Pipe::S);
    instruction.add(name, operand, kAccesses[static_cast<int>(access)], bytes).alignedTo(1);
    core.issue(instruction);
    return core.at(operand);
}

void storeByScalarUnit(Core& core, const char* name, const Operand& operand, const void* value, uint64_t bytes) {
    Instruction instruction(kScalarStore, Pipe::S);
    instruction.writes(name, operand, bytes).alignedTo(1);
    instruction.setParameters(value);
    core.issue(instruction);
}

}  // namespace belay::isa
