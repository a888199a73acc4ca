// Filling global memory. The chip's library puts the value in the TPipe's free UB, and copies it out from there.
#include <algorithm>
#include "api/ascendc/buffers/pipe_state.h"
#include "belay/ascendc/copy.h"
#include "isa/copy/bursts.h"
#include "isa/copy/fill_global.h"
#include "isa/sync/flags.h"
#include "isa/vector/library_scratch.h"

namespace belay::device {
namespace {

constexpr uint64_t kMostRepeats = 255;

// What the last fill has staged.
struct Staged {
    Span bytes = {};
    uint64_t pattern = 0;
};

// A second fill of the same value changes nothing that the first still reads.
bool isStaged(Core& core, Span bytes, uint64_t pattern) {
    const auto& [last, lastPattern] = core.state<Staged>();
    if (last.begin != bytes.begin || last.end < bytes.end || lastPattern != pattern) return false;
    return std::all_of(core.at<uint64_t>(Space::UB, bytes.begin), core.at<uint64_t>(Space::UB, bytes.end),
                       [&](uint64_t word) { return word == pattern; });
}

Span stage(Core& core, uint64_t pattern, uint64_t mostBytes) {
    const Owner room = unusedMemory(AscendC::TPosition::LCM);
    const Span bytes = {room.begin, room.begin + std::min<uint64_t>(room.size / kBlockBytes * kBlockBytes, mostBytes)};
    if (core.state<OpenPipe>().state == nullptr || bytes.begin == bytes.end) {
        core.warn("the chip's library stages the value in the free UB of a TPipe, and there is none",
                  "call it after the TPipe is made and before InitBuffer");
        return {};
    }
    if (isStaged(core, bytes, pattern)) return bytes;
    core.state<Staged>() = {bytes, pattern};
    Operand area = Operand::raw(Space::UB, bytes.begin, ElementType::Uint64);
    area.viaTensor = true;
    issueOverwrite(core, "the staged value", area, bytes.end - bytes.begin, pattern);
    return bytes;
}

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
    const Routine routine(core.api(), core.site());
    // The value is staged by a Duplicate with a count.
    if (core.arch().callsLoadMask) controlOf(core).mask = {};
    const Span staged = stage(core, repeatedBits(bits, bytesOf(dst.type)),
                              kMostRepeats * (endsWithBarrier ? kRepeatBytes : kBlockBytes));
    core.order(Pipe::V, core, Pipe::MTE3);
    issueGlobalFill(core, dst, count, bits, staged);
    if (endsWithBarrier) barrier(core, Pipe::MTE3);
}

}  // namespace belay::device
