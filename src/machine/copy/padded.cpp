// DataCopyPad: bursts of any number of bytes, each of which takes whole blocks on the chip.
#include <cstring>

#include "machine/copy/bursts.h"
#include "machine/copy/to_cube.h"
#include "numeric/arithmetic.h"

namespace belay::device {
namespace {

using namespace machine;
using AscendC::DataCopyExtParams;
using AscendC::PaddingMode;

struct PadRules {
    // Gaps are signed 64-bit fields, there is a compact mode, and L1 can be the destination.
    bool extended;
    // With isPad, the value fills a burst's last block even when no padding is asked for on either side.
    bool valueAlwaysFills;
};
constexpr chip::PerArch<PadRules> kPadRules = {{false, false}, {true, true}};

// isPad sets it too. Until then the chip pads with whatever an earlier kernel left.
struct PadRegister {
    uint64_t bits = kPoison * 0x0101010101010101U;
};

struct PaddedCopy {
    Bursts bursts;
    uint64_t pattern;
    uint32_t written;  // bytes from the start of a group, padding included
    uint16_t group;    // bursts that are packed together and padded as one
    uint8_t left;
    uint8_t elementBytes;
    bool padsWithFirst;
};

void fill(std::byte* start, uint64_t first, uint64_t end, uint64_t pattern) {
    const uint64_t block[] = {pattern, pattern, pattern, pattern, pattern, pattern, pattern, pattern, pattern};
    std::memcpy(start + first, reinterpret_cast<const std::byte*>(block) + first % 8, end - first);
}

constexpr Operation kPaddedCopy{
    .name = "padded copy", .flow = Flow::Moved, .execute = [](const Instruction& instruction, Core& core) {
        const auto& copy = instruction.parameters<PaddedCopy>();
        const uint64_t bytes = copy.bursts.bytes;
        const int64_t stride = copy.bursts.loops[0].srcStride;
        Bursts groups = copy.bursts;
        if (copy.group > 1) groups.loops[0].count = 1;
        const auto copyGroup = [&](std::byte* to, const std::byte* from) {
            for (int64_t i = 0; i < copy.group; ++i) std::memcpy(to + copy.left + i * bytes, from + i * stride, bytes);
            uint64_t pattern = copy.pattern;
            if (copy.padsWithFirst) {
                std::memcpy(&pattern, from, std::min<uint64_t>(copy.elementBytes, bytes));
                pattern = repeatedBits(pattern, copy.elementBytes);
            }
            fill(to, 0, copy.left, pattern);
            fill(to, copy.left + copy.group * bytes, copy.written, pattern);
        };
        groups.forEach(destinationOf(instruction, core), core.at(instruction.region(1)), copyGroup);
    }};

// One side is global memory, where gaps count bytes. On the other, a burst takes `padded` bytes and gaps count blocks.
Bursts burstsOf(Core& core, const Route& route, const DataCopyExtParams& params, int64_t padded, PaddingMode mode) {
    const bool inward = route.from == Space::Global;
    const int64_t length = params.blockLen;
    int64_t globalGap = inward ? params.srcStride : params.dstStride;
    int64_t localGap = inward ? params.dstStride : params.srcStride;
    core.requireRange("blockCount", params.blockCount, 0, kMaxBursts);
    core.requireRange("blockLen", length, 0, (1 << 21) - 1);
    if (!kPadRules[core.arch().id].extended) {
        if (mode == PaddingMode::Compact) core.unsupported("PaddingMode::Compact");
        globalGap = static_cast<uint32_t>(globalGap);
        localGap = static_cast<uint32_t>(localGap);
    } else if (params.blockCount <= 1) {
        globalGap = localGap = 0;
    } else {
        // The instruction takes the distances between the starts of bursts, so a gap may be as negative as those allow.
        core.requireRange(inward ? "srcStride" : "dstStride", globalGap, -length, (int64_t{1} << 40) - 1);
        if (mode == PaddingMode::Normal)
            core.requireRange(inward ? "dstStride" : "srcStride", localGap, -padded / kBlockBytes, UINT16_MAX);
    }
    const int64_t global = length + globalGap;
    const int64_t local = mode == PaddingMode::Compact ? length : padded + localGap * kBlockBytes;
    Bursts bursts{params.blockLen, {{params.blockCount, inward ? local : global, inward ? global : local}}};
    bursts.addLoopMode(core, route);
    return bursts;
}

}  // namespace

void copyPaddedIn(const Operand& dst, const Operand& src, const DataCopyExtParams& params,
                  const AscendC::DataCopyPadParams& padding, PaddingMode mode) {
    Core& core = Core::enter("DataCopyPad");
    const PadRules& rules = kPadRules[core.arch().id];
    if (!rules.extended) core.requireSpace("dst", dst, Space::UB);
    const Route* route = routeFor(core, dst, src);
    if (route == nullptr) return;
    uint64_t& value = core.state<PadRegister>().bits;
    if (padding.isPad) value = padding.paddingValue;

    const auto size = static_cast<uint8_t>(bytesOf(src.type));
    const bool compact = mode == PaddingMode::Compact;
    const uint32_t left = compact ? 0 : padding.leftPadding * size;
    const uint32_t right = compact ? 0 : padding.rightPadding * size;
    if (left > kBlockBytes) core.requireRange("leftPadding", padding.leftPadding, 0, kBlockBytes / size);
    if (right > kBlockBytes) core.requireRange("rightPadding", padding.rightPadding, 0, kBlockBytes / size);
    const uint16_t group = compact ? params.blockCount : 1;
    const uint64_t data = uint64_t{group} * params.blockLen;
    const uint64_t written = roundUp(left + data + right, kBlockBytes);
    const Bursts bursts = burstsOf(core, *route, params, static_cast<int64_t>(written), mode);
    if (written == data || bursts.empty()) return issueBursts(core, *route, dst, src, bursts);

    Instruction instruction(kPaddedCopy, route->pipe);
    bursts.describe(instruction, dst, src, Access::Write, written);
    if (compact) {
        Region& packed = instruction.region(0);
        packed.run = written;
        packed.rank = 0;
        for (const Loop& loop : std::span(bursts.loops).subspan(1)) packed.times(loop.count, loop.dstStride);
    }
    // The chip pads with 32 bits at most, which is why a 64-bit value has to be 0.
    instruction.setParameters(
        PaddedCopy{.bursts = bursts,
                   .pattern = repeatedBits(value, std::min<uint32_t>(size, 4)),
                   .written = static_cast<uint32_t>(written),
                   .group = group,
                   .left = static_cast<uint8_t>(left),
                   .elementBytes = size,
                   .padsWithFirst = left + right == 0 && !(padding.isPad && rules.valueAlwaysFills)});
    issueCopy(core, instruction);
}

void copyPaddedOut(const Operand& dst, const Operand& src, const DataCopyExtParams& params, PaddingMode mode) {
    Core& core = Core::enter("DataCopyPad");
    core.requireSpace("src", src, Space::UB);
    const Route* route = routeFor(core, dst, src);
    if (route == nullptr) return;
    const auto padded = static_cast<int64_t>(roundUp(params.blockLen, kBlockBytes));
    issueBursts(core, *route, dst, src, burstsOf(core, *route, params, padded, mode));
}

void setPadValue(uint64_t bits, AscendC::TPosition position) {
    Core& core = Core::enter("SetPadValue");
    if (position != AscendC::TPosition::MAX && spaceOf(position) != Space::UB) {
        core.unsupported(fmt::format("a position in {}", nameOf(spaceOf(position))));
    }
    core.state<PadRegister>().bits = bits;
}

}  // namespace belay::device
