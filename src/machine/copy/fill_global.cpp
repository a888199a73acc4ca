// Filling global memory. The chip stages the value in free UB; here that memory is left as it is.
#include <algorithm>

#include "machine/copy/atomic.h"
#include "machine/copy/bursts.h"
#include "machine/sync/flags.h"

namespace belay::device {
namespace {

using namespace machine;
using enum ElementType;

constexpr TypeSet kWide = {Int16, Uint16, Half, BFloat16, Int32, Uint32, Float};
constexpr chip::PerArch<TypeSet> kTypes = {kWide, kWide | TypeSet{Int8, Uint8, Int64, Uint64}};

struct GlobalFill {
    uint64_t bits;
    AtomicMode atomic;
};

constexpr Operation kFill{
    .name = "global fill", .flow = Flow::Lanewise, .execute = [](const Instruction& instruction, Core& core) {
        const auto& [bits, atomic] = instruction.parameters<GlobalFill>();
        const Region& dst = instruction.region(0);
        std::array<uint64_t, 512> tile;
        tile.fill(repeatedBits(bits, bytesOf(dst.type)));
        for (uint64_t done = 0; done < dst.run; done += sizeof tile) {
            atomic.store(core.at(dst) + done, tile.data(), std::min(sizeof tile, dst.run - done));
        }
    }};

}  // namespace

void fillGlobal(const char* api, const Operand& dst, uint64_t count, uint64_t bits, bool endsWithBarrier) {
    Core& core = Core::enter(api);
    // The chip's library returns at once on a cube core, whatever the kernel's type.
    if (core.launch().kernel.type == KernelType::Cube) {
        return core.notice(Kind::BadParameter, Severity::Warning,
                           fmt::format("{} has no effect in a kernel without vector cores", api),
                           "fill the memory with aclrtMemset before the launch");
    }
    if (!core.serves(CoreKind::Vector)) return;
    core.requireType(dst.type, kTypes);
    // The value is staged by a Duplicate with a count.
    if (core.arch().callsLoadMask) core.mask = {};
    const AtomicMode atomic = AtomicMode::of(core);
    const auto size = static_cast<int64_t>(bytesOf(dst.type));
    Instruction instruction(kFill, Pipe::MTE3);
    instruction.add("gmWorkspaceAddr", dst, atomic.access(), size).times(count, size);
    instruction.setParameters(GlobalFill{bits, atomic});
    orderPipes(core, Pipe::V, core, Pipe::MTE3);
    core.issue(instruction);
    if (endsWithBarrier) barrier(core, Pipe::MTE3);
}

}  // namespace belay::device
