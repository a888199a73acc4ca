#include "isa/copy/fill_global.h"
#include <algorithm>
#include "isa/copy/atomic.h"
#include "isa/copy/bursts.h"
#include "isa/sync/flags.h"

namespace belay::isa {
namespace {

using enum ElementType;

constexpr TypeSet kWide = {Int16, Uint16, Half, BFloat16, Int32, Uint32, Float};
constexpr chip::PerArch<TypeSet> kTypes = {kWide, kWide | TypeSet{Int8, Uint8, Int64, Uint64}};

struct GlobalFill {
    uint64_t bits;
    AtomicMode atomic;
};

constexpr Operation kFill{.name = "global fill",
                          .cost = CostClass::Move,
                          .flow = Flow::Lanewise,
                          .execute = [](const Instruction& instruction, Core& core) {
                              const auto& [bits, atomic] = instruction.parameters<GlobalFill>();
                              const Region& dst = instruction.region(0);
                              std::array<uint64_t, 512> tile;
                              tile.fill(repeatedBits(bits, bytesOf(dst.type)));
                              for (uint64_t done = 0; done < dst.run; done += sizeof tile) {
                                  atomic.store(core.at(dst) + done, tile.data(), std::min(sizeof tile, dst.run - done));
                              }
                          }};

}  // namespace

void issueGlobalFill(Core& core, const Operand& dst, uint64_t count, uint64_t bits, Span staged) {
    core.requireType(dst.type, kTypes);
    const AtomicMode atomic = controlOf(core).atomic;
    const auto size = static_cast<int64_t>(bytesOf(dst.type));
    Instruction instruction(kFill, Pipe::MTE3);
    instruction.add("gmWorkspaceAddr", dst, atomic.access(), size).times(count, size);
    instruction.reads("the staged value", Operand::raw(Space::UB, staged.begin, dst.type),
                      std::min(staged.end - staged.begin, instruction.region(0).run));
    instruction.setParameters(GlobalFill{bits, atomic});
    core.issue(instruction);
}

}  // namespace belay::isa
