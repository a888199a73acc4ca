#include "isa/copy/plain.h"
#include "numeric/convert.h"

namespace belay::isa {
namespace {

// The types that become float on their way to the bias table.
constexpr chip::PerArch<TypeSet> kWidenedBias = {{ElementType::Half}, {ElementType::Half, ElementType::BFloat16}};
// The bias table is written in rows of this many bytes.
constexpr uint64_t kBiasRowBytes = 64;

constexpr Operation kWiden{
    .name = "widening copy",
    .cost = CostClass::Move,
    .flow = Flow::Lanewise,
    .execute = [](const Instruction& instruction, Core& core) {
        const auto& bursts = instruction.parameters<Bursts>();
        const Region& src = instruction.region(1);
        bursts.forEach(core.at(instruction.region(0)), core.at(src), [&](std::byte* to, const std::byte* from) {
            numeric::widenToFloat(src.type, from, reinterpret_cast<float*>(to), bursts.bytes / 2);
        });
    }};

}  // namespace

void copyUnits(Core& core, const Route& route, const Operand& dst, const Operand& src, uint64_t count, int64_t length,
               int64_t srcGap, int64_t dstGap) {
    const int64_t unit = route.unit[core.arch().id];
    const bool widens = dst.type != src.type;
    const int64_t read = length * unit;
    const int64_t written = widens ? 2 * read : read;
    Bursts bursts{static_cast<uint64_t>(read), {{count, written + dstGap * unit, read + srcGap * kBlockBytes}}};
    if (route.to == Space::Bias && written % kBiasRowBytes != 0) {
        core.refuse(Kind::BadParameter, "blockLen is {}, but must be even for the bias table on {}", length,
                    core.arch().name);
    }
    if (!widens) {
        bursts.addLoopMode(core, route);
        return issueBursts(core, route, dst, src, bursts);
    }
    if (route.to != Space::Bias || dst.type != ElementType::Float || !kWidenedBias[core.arch().id].contains(src.type)) {
        core.unsupported(fmt::format("converting {} in {} to {} in {}", nameOf(src.type), nameOf(src.space),
                                     nameOf(dst.type), nameOf(dst.space)));
    }
    if (bursts.empty()) return;
    Instruction instruction(kWiden, route.pipe);
    bursts.describe(instruction, dst, src, Access::Write, written);
    instruction.setParameters(bursts);
    core.issue(instruction);
}

}  // namespace belay::isa
