#include "isa/copy/bursts.h"
#include "isa/copy/atomic.h"
#include "isa/copy/streams.h"
#include "isa/copy/to_cube.h"

namespace belay::isa {
namespace {

using enum Space;

constexpr Route kRoutes[] = {
    {Global, UB, CoreKind::Vector, Pipe::MTE2, {32, 32}}, {UB, Global, CoreKind::Vector, Pipe::MTE3, {32, 32}},
    {Global, L1, CoreKind::Cube, Pipe::MTE2, {32, 32}},   {UB, UB, CoreKind::Vector, Pipe::V, {32, 32}},
    {L1, Bias, CoreKind::Cube, Pipe::MTE1, {64, 32}},     {L1, Fixpipe, CoreKind::Cube, Pipe::FIX, {128, 128}},
    {L1, Global, CoreKind::Cube, Pipe::MTE3, {32, 0}},    {UB, L1, CoreKind::Vector, Pipe::MTE3, {32, 32}},
    {L1, UB, CoreKind::Cube, Pipe::MTE1, {0, 32}},
};

struct Copy {
    Bursts bursts;
    AtomicMode atomic;
};

struct Run {
    AtomicMode atomic;
    std::optional<numeric::StreamPlan> plan;
};

constexpr Operation kRun{.name = "copy",
                         .cost = CostClass::Move,
                         .flow = Flow::Lanewise,
                         .execute = [](const Instruction& instruction, Core& core) {
                             const Region& src = instruction.region(1);
                             const auto& [atomic, plan] = instruction.parameters<Run>();
                             std::byte* const to = destinationOf(instruction, core);
                             plan ? numeric::copyStreaming(to, core.at(src), src.run, *plan)
                                  : atomic.store(to, core.at(src), src.run);
                         }};

constexpr Operation kCopy{.name = "copy",
                          .cost = CostClass::Move,
                          .flow = Flow::Lanewise,
                          .execute = [](const Instruction& instruction, Core& core) {
                              const auto& copy = instruction.parameters<Copy>();
                              copy.bursts.forEach(destinationOf(instruction, core), core.at(instruction.region(1)),
                                                  [&](std::byte* to, const std::byte* from) {
                                                      copy.atomic.store(to, from, copy.bursts.bytes);
                                                  });
                          }};

AtomicMode atomicModeOf(Core& core, const Route& route) {
    return route.to == Global ? controlOf(core).atomic : AtomicMode{};
}

const char* detourFor(Space from, Space to) {
    if (from == L0C) return "use Fixpipe, or DataCopy with DataCopyCO12DstParams";
    if (from == L1 && to == UB) return "copy to global memory, and from there to UB";
    if (from == L1 && to == Global) {
        return "go through UB with DataCopyL1ToUB, or multiply by an identity matrix and store the result with Fixpipe";
    }
    return "";
}

[[noreturn]] void refuseRoute(Core& core, const Operand& dst, const Operand& src) {
    for (const auto& [name, operand] : {std::pair{"dst", &dst}, std::pair{"src", &src}}) {
        if (operand->placement == Placement::Unset) core.requireSpace(name, *operand, UB);
    }
    core.unsupported(fmt::format("copying from {} to {}", nameOf(src.space), nameOf(dst.space)),
                     detourFor(src.space, dst.space));
}

}  // namespace

const Route* routeFor(Core& core, const Operand& dst, const Operand& src) {
    for (const Route& route : kRoutes) {
        if (route.from != src.space || route.to != dst.space || route.unit[core.arch().id] == 0) continue;
        // A vector core fills TSCM, which is L1 that it shares with the cube core, from global memory too.
        const bool shared = dst.placement == Placement::SharedL1 && core.kind() == CoreKind::Vector;
        return shared || core.serves(route.kind) ? &route : nullptr;
    }
    refuseRoute(core, dst, src);
}

void Bursts::describe(Instruction& instruction, const Operand& dst, const Operand& src, Access access,
                      uint64_t written) const {
    Region& to = instruction.add("dst", dst, access, written);
    Region& from = instruction.reads("src", src, bytes);
    for (const Loop& loop : loops) {
        to.times(loop.count, loop.dstStride);
        from.times(loop.count, loop.srcStride);
    }
}

void Bursts::addLoopMode(Core& core, const Route& route) {
    if (!core.has(Feature::LoopMode) || (route.from != Global && route.to != Global)) return;
    const Control& control = controlOf(core);
    const Loop* outer = route.to == UB ? control.inward : route.to == L1 ? control.intoL1 : control.outward;
    loops[1] = outer[0];
    loops[2] = outer[1];
}

void issueRun(Core& core, const Route& route, const Operand& dst, const Operand& src, uint64_t bytes) {
    Instruction instruction(kRun, route.pipe);
    Run& run = instruction.setParameters(Run{atomicModeOf(core, route), std::nullopt});
    if (route.from == Global) run.plan = followStream(core, src.address, bytes, Access::Read);
    if (route.to == Global && !run.atomic.enabled()) run.plan = followStream(core, dst.address, bytes, Access::Write);
    instruction.add("dst", dst, run.atomic.access(), bytes);
    instruction.reads("src", src, bytes);
    issueCopy(core, instruction);
}

void issueBursts(Core& core, const Route& route, const Operand& dst, const Operand& src, const Bursts& bursts) {
    if (bursts.empty()) return;
    const auto& [inner, middle, outer] = bursts.loops;
    const auto bytes = static_cast<int64_t>(bursts.bytes);
    if (middle.count == 1 && outer.count == 1 &&
        (inner.count == 1 || (inner.dstStride == bytes && inner.srcStride == bytes))) {
        return issueRun(core, route, dst, src, inner.count * bursts.bytes);
    }
    Instruction instruction(kCopy, route.pipe);
    const Copy& copy = instruction.setParameters(Copy{bursts, atomicModeOf(core, route)});
    bursts.describe(instruction, dst, src, copy.atomic.access(), bursts.bytes);
    issueCopy(core, instruction);
}

}  // namespace belay::isa
