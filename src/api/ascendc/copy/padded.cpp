// DataCopyPad, and the copy of several dimensions.
#include "isa/copy/padded.h"
#include "api/entry.h"
#include "belay/ascendc/copy.h"
#include "belay/ascendc/copy_nd.h"
#include "isa/copy/nd.h"
#include "numeric/arithmetic.h"

namespace belay::device {
namespace {

using AscendC::DataCopyExtParams;
using AscendC::PaddingMode;

struct PadRules {
    // Gaps are signed 64-bit fields, there is a compact mode, and L1 can be the destination.
    bool extended;
    // With isPad, the value fills a burst's last block even when no padding is asked for on either side.
    bool valueAlwaysFills;
};

constexpr chip::PerArch<PadRules> kPadRules = {{false, false}, {true, true}};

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

void checkWholeElements(Core& core, uint32_t blockLen, ElementType type) {
    if (blockLen % bytesOf(type) == 0) [[likely]]
        return;
    core.warn(fmt::format("blockLen is {} bytes, which is not a whole number of {} elements", blockLen, nameOf(type)),
              "blockLen counts bytes: multiply the number of elements by their size");
}

[[gnu::cold]] void reportWidePadding(Core& core, uint64_t value, bool isWritten) {
    const uint64_t padded = repeatedBits(value, sizeof(uint32_t));
    core.notice(Kind::BadParameter, isWritten && padded != value ? Severity::Error : Severity::Warning,
                fmt::format("{}: paddingValue is {:#x}, but must be 0 for 64-bit elements; the chip pads with {:#x}",
                            core.api(), value, padded),
                "pad with 0, or fill the tensor with Duplicate first");
}

Core& requireNdCopy(Core& core) {
    core.require(Feature::NdCopy, "multi-dimensional copies", "use DataCopyPad in a loop");
    return core;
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
    checkWholeElements(core, params.blockLen, src.type);
    if (size == sizeof(uint64_t) && padding.paddingValue != 0)
        reportWidePadding(core, padding.paddingValue, padding.isPad && left + right != 0);
    if (written == data || bursts.empty()) return issueBursts(core, *route, dst, src, bursts);

    // The chip pads with 32 bits at most, which is why a 64-bit value has to be 0.
    issuePaddedCopy(core, *route, dst, src,
                    PaddedCopy{.bursts = bursts,
                               .pattern = repeatedBits(value, std::min<uint32_t>(size, 4)),
                               .written = static_cast<uint32_t>(written),
                               .group = group,
                               .left = static_cast<uint8_t>(left),
                               .elementBytes = size,
                               .padsWithFirst = left + right == 0 && !(padding.isPad && rules.valueAlwaysFills)},
                    compact);
}

void copyPaddedOut(const Operand& dst, const Operand& src, const DataCopyExtParams& params, PaddingMode mode) {
    Core& core = Core::enter("DataCopyPad");
    core.requireSpace("src", src, Space::UB);
    const Route* route = routeFor(core, dst, src);
    if (route == nullptr) return;
    checkWholeElements(core, params.blockLen, src.type);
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

void copyNd(const Operand& dst, const Operand& src, const NdCopy& copy, const AscendC::NdDmaConfig& config) {
    Core& core = requireNdCopy(Core::enter("DataCopy"));
    if (!core.serves(CoreKind::Vector)) return;
    issueNdCopy(core, dst, src, copy, config);
}

// These copies have no cache here: they always read global memory itself.
void invalidateNdCache() { requireNdCopy(Core::enter("NdDmaDci")); }

}  // namespace belay::device
