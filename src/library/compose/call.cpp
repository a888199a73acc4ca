#include "library/compose/call.h"

#include <algorithm>

#include "belay/ascendc/pipe.h"
#include "isa/vector/lanes.h"
#include "numeric/arithmetic.h"

namespace belay::library {
namespace {

using machine::kBlockBytes;

Operand operandOver(const device::Owner& owner) {
    return {owner.begin, owner, Space::UB, ElementType::Uint8, device::Placement::Plain, true, false};
}

}  // namespace

void Call::checkApart(const Operand& dst, const Operand& src, uint64_t count) const {
    const auto bytesIn = [&](const Operand& operand) {
        return machine::Span{operand.address, operand.address + bytesOf(operand.type, count)};
    };
    if (dst.space != src.space || dst.space == Space::Global || !bytesIn(dst).overlaps(bytesIn(src))) return;
    core_.notice(Kind::Race, machine::Severity::Warning,
                 fmt::format("{}: dst at byte {} of UB overlaps a source at byte {}, and the chip's routine may write "
                             "it before it has read that",
                             core_.api(), dst.address, src.address),
                 "give dst bytes of its own");
}

Scratch::Scratch(Core& core)
    : core_(&core),
      query_("its size query"),
      buffer_{},
      registers_{operandOver({machine::kRegisterFileAddress, machine::kRegisterFileBytes, 0, 0, 0}),
                 machine::kRegisterFileBytes} {}

Scratch::Scratch(Core& core, const Temporary& temporary, uint64_t minimum, const char* query) : Scratch(core) {
    query_ = query;
    buffer_ = {temporary.operand, temporary.bytes};
    if (!temporary.given) {
        const device::Owner unused = device::unusedMemory(AscendC::TPosition::LCM);
        buffer_ = {operandOver(unused), unused.size};
    } else if (temporary.bytes != 0) {
        core.requireSpace("sharedTmpBuffer", temporary.operand, Space::UB);
    }
    if (buffer_.left < minimum) {
        core.fault(Kind::Capacity,
                   fmt::format("{} needs a temporary buffer of {} bytes, but {} {}", core.api(), minimum,
                               temporary.given ? "sharedTmpBuffer has" : "the TPipe leaves", buffer_.left),
                   fmt::format("set aside at least the size that {} gives", query));
    }
    buffer_.left -= buffer_.left % kBlockBytes;
}

Operand Scratch::take(ElementType type, uint64_t count) {
    const uint64_t bytes = roundUp(bytesOf(type, count), kBlockBytes);
    Arena& arena = bytes <= buffer_.left ? buffer_ : registers_;
    if (bytes > arena.left) {
        core_->fault(Kind::Capacity,
                     fmt::format("{} needs {} more bytes of temporary buffer", core_->api(), bytes - buffer_.left),
                     fmt::format("set aside the largest size that {} gives", query_));
    }
    Operand taken = arena.next;
    taken.type = type;
    arena = {arena.next.advanced(bytes), arena.left - bytes};
    return taken;
}

uint32_t Scratch::elementsAtOnce(uint64_t count, uint64_t bytesEach, uint32_t step) const {
    const uint64_t room = buffer_.left != 0 ? buffer_.left : registers_.left;
    const uint64_t fitting = room / std::max<uint64_t>(bytesEach, 1) / step * step;
    return static_cast<uint32_t>(std::max<uint64_t>(std::min(fitting, roundUp(count, step)), step));
}

}  // namespace belay::library
