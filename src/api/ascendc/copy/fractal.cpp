// DataCopy into and out of the NZ layout.
#include "isa/copy/fractal.h"
#include "api/ascendc/cube/bare.h"
#include "belay/ascendc/copy.h"
#include "numeric/arithmetic.h"
#include "numeric/nz_layout.h"

namespace belay::device {
namespace {

using AscendC::Nd2NzParams;

struct NzRules {
    int64_t maxColumns;
    int64_t maxSourceStride;
    int64_t maxMatrixStride;
    bool hasDnAndSmallC0;
    uint32_t floatPanelInUb;  // bytes; UB holds a float matrix as L0C does, 16 to a row
    uint32_t nzToNdBits;      // the element widths that can leave the layout, or-ed together
};

constexpr chip::PerArch<NzRules> kNzRules = {
    {UINT16_MAX, UINT16_MAX, UINT16_MAX, false, 64, 16 | 32},
    {(1 << 21) - 1, (int64_t{1} << 40) - 1, UINT32_MAX, true, 32, 8 | 16 | 32 | 64}};

// A stride that nothing steps by may be anything.
int64_t strideOf(Core& core, const char* name, uint64_t stride, uint64_t count, int64_t lowest, int64_t highest) {
    if (count <= 1) return 0;
    core.requireRange(name, static_cast<int64_t>(stride), lowest, highest);
    return static_cast<int64_t>(stride);
}

// Two 4-bit elements count as one byte.
ToNz layoutOf(Core& core, const Operand& dst, const Nd2NzParams& params, bool transposed, bool smallC0) {
    const NzRules& rules = kNzRules[core.arch().id];
    const auto size = static_cast<int64_t>(bytesOf(dst.type));
    if (size > 4) core.unsupported(fmt::format("{} in the NZ layout", nameOf(dst.type)));
    if (smallC0 && (!rules.hasDnAndSmallC0 || dst.space != Space::L1)) {
        core.unsupported(fmt::format("enableSmallC0 into {}", nameOf(dst.space)));
    }
    core.requireRange("ndNum", params.ndNum, 0, kMaxBursts);
    core.requireRange("nValue", params.nValue, 0, 16384);
    core.requireRange("dValue", params.dValue, 0, smallC0 ? 4 : rules.maxColumns);

    ToNz layout{};
    layout.elementBytes = size;
    layout.rowBytes = params.dValue * size;
    layout.panelBytes = dst.space == Space::UB && dst.type == ElementType::Float ? rules.floatPanelInUb : kBlockBytes;
    const auto stepsBy = [&](const char* name, uint64_t stride, uint64_t count, int64_t lowest, int64_t highest) {
        const bool isEmpty = params.ndNum == 0 || params.nValue == 0 || params.dValue == 0;
        return strideOf(core, name, stride, isEmpty ? 0 : count, lowest, highest);
    };
    const uint64_t sourceLines = transposed ? params.dValue : params.nValue;
    const int64_t lineStride = size * stepsBy("srcDValue", params.srcDValue, sourceLines, 0, rules.maxSourceStride);
    layout.elementStride = transposed ? lineStride : size;
    layout.rows = {params.nValue, 4 * size, transposed ? size : lineStride};
    if (smallC0) {
        layout.packedBytes = roundUp(params.nValue * layout.rows.dstStride, kBlockBytes);
    } else {
        const uint64_t panels = ceilDiv(layout.rowBytes, layout.panelBytes);
        const auto rowBlocks = static_cast<int64_t>(layout.panelBytes) / kBlockBytes;
        layout.panelStride = kBlockBytes * stepsBy("dstNzC0Stride", params.dstNzC0Stride, panels, 1, 16384);
        layout.rows.dstStride =
            kBlockBytes * stepsBy("dstNzNStride", params.dstNzNStride, params.nValue, rowBlocks, 16384);
    }
    const int64_t matrixStride =
        size * stepsBy("dstNzMatrixStride", params.dstNzMatrixStride, params.ndNum, 0, rules.maxMatrixStride);
    layout.matrices = {
        params.ndNum, matrixStride - matrixStride % kBlockBytes,
        size * stepsBy("srcNdMatrixStride", params.srcNdMatrixStride, params.ndNum, 0, rules.maxSourceStride)};
    if (dst.space == Space::L1) {
        core.state<InboundRegisters>().nz = {params.ndNum, params.dstNzNStride, params.dstNzC0Stride,
                                             static_cast<uint16_t>(params.dstNzMatrixStride * size / kBlockBytes)};
    }
    return layout;
}

// The part of a row that does not fill a panel of two blocks is always laid out as if dstNzNStride were 2.
void issueWithPackedTail(Core& core, const Route& route, const Operand& dst, const Operand& src, ToNz layout) {
    if (layout.panelBytes == kBlockBytes) return issueToNz(core, route, dst, src, layout);
    ToNz tail = layout;
    tail.rowBytes = layout.tailBytes();
    tail.rows.dstStride = static_cast<int64_t>(layout.panelBytes);
    layout.rowBytes -= tail.rowBytes;
    issueToNz(core, route, dst, src, layout);
    issueToNz(core, route, dst.advanced(layout.wholePanels() * layout.panelStride), src.advanced(layout.rowBytes),
              tail);
}

// No instruction does this copy. The vendor's library composes it of padded copies, which depart from the reference.
void issueIntoUb(Core& core, const Route& route, const Operand& dst, const Operand& src, const Nd2NzParams& params,
                 ToNz layout) {
    constexpr uint64_t kRowsAtOnce = 255;
    if (params.ndNum == 0 || params.nValue == 0 || params.dValue == 0) return;
    const auto warn = [&](const char* departure, const char* fix) {
        core.notice(Kind::BadParameter, Severity::Warning,
                    fmt::format("{}: into UB, the chip's library {}", core.api(), departure), fix);
    };
    const uint64_t dstOffset = static_cast<uint16_t>(params.dstNzMatrixStride) * layout.elementBytes;
    const uint64_t srcOffset = static_cast<uint16_t>(params.srcNdMatrixStride) * layout.elementBytes;
    if (params.ndNum > 1 || dstOffset != 0 || srcOffset != 0) {
        warn("copies one matrix, and moves both of its ends by the matrix strides",
             "make a call for each matrix, with ndNum 1 and both matrix strides 0");
    }
    layout.matrices = {1, 0, 0};
    const auto panelBytes = static_cast<int64_t>(layout.panelBytes);
    const bool isNarrow = panelBytes == kBlockBytes;
    if (params.nValue > 1 && layout.rows.dstStride != panelBytes &&
        (isNarrow || layout.tailBytes() != 0 || params.nValue > kRowsAtOnce)) {
        warn("does not keep to dstNzNStride", "leave no room between the rows, or use DataCopyPad");
    }
    if (isNarrow) layout.rows.dstStride = std::max<int64_t>(params.dstNzNStride / kBlockBytes, 1) * kBlockBytes;
    if (params.nValue > kRowsAtOnce && params.srcDValue != params.dValue)
        warn("steps over each 255 rows by dValue, and not by srcDValue", "copy at most 255 rows in a call");
    for (uint64_t row = 0; row < params.nValue; row += kRowsAtOnce) {
        layout.rows.count = std::min(kRowsAtOnce, params.nValue - row);
        issueWithPackedTail(core, route, dst.advanced(dstOffset + row * layout.panelBytes),
                            src.advanced(srcOffset + row * layout.rowBytes), layout);
    }
}

const Route* routeOfOneMatrix(Core& core, const Operand& dst, const Operand& src, const Nd2NzParams& params) {
    core.requireSpace("dst", dst, Space::L1);
    const Route* route = routeFor(core, dst, src);
    if (route == nullptr) return nullptr;
    core.requireSpace("src", src, Space::UB);
    core.requireRange("ndNum", params.ndNum, 1, 1);
    // The vendor's library rearranges the matrix on V, and sets V_MTE3 before it copies.
    if (core.has(Feature::PathsInBlock)) core.order(Pipe::V, core, route->pipe);
    return route;
}

}  // namespace

void copyNdToNz(const Operand& dst, const Operand& src, const Nd2NzParams& params, bool smallC0) {
    Core& core = Core::enter("DataCopy");
    const Route* route =
        src.space == Space::Global ? routeFor(core, dst, src) : routeOfOneMatrix(core, dst, src, params);
    if (route == nullptr) return;
    const ToNz layout = layoutOf(core, dst, params, false, smallC0);
    if (dst.space == Space::UB) return issueIntoUb(core, *route, dst, src, params, layout);
    issueToNz(core, *route, dst, src, layout);
}

void copyDnToNz(const Operand& dst, const Operand& src, const AscendC::Dn2NzParams& params, bool smallC0) {
    Core& core = Core::enter("DataCopy");
    if (!kNzRules[core.arch().id].hasDnAndSmallC0) core.unsupported("Dn2NzParams");
    core.requireSpace("dst", dst, Space::L1);
    const Route* route = routeFor(core, dst, src);
    if (route == nullptr) return;
    const Nd2NzParams same(params.dnNum, params.nValue, params.dValue, params.srcDnMatrixStride, params.srcDValue,
                           params.dstNzC0Stride, params.dstNzNStride, params.dstNzMatrixStride);
    issueToNz(core, *route, dst, src, layoutOf(core, dst, same, true, smallC0));
}

// The bursts go to a workspace and the matrix comes from there. What lies between them in the workspace is stale, so
// each row has to lie within one burst, or the bursts to be packed in both places.
void copyPaddedToNz(const Operand& dst, const Operand& src, const AscendC::DataCopyExtParams& params,
                    const Nd2NzParams& matrix) {
    Core& core = Core::enter("DataCopyPad");
    const Route* route = routeOfOneMatrix(core, dst, src, matrix);
    if (route == nullptr) return;
    core.requireRange("blockCount", params.blockCount, 1, kMaxBursts);
    core.requireRange("blockLen", params.blockLen, 1, (1 << 21) - 1);
    ToNz layout = layoutOf(core, dst, matrix, false, false);
    if (layout.rows.count == 0) return;
    const uint64_t inUb =
        roundUp(params.blockLen, kBlockBytes) + static_cast<uint32_t>(params.srcStride) * uint64_t{kBlockBytes};
    const uint64_t inWorkspace = uint64_t{params.blockLen} + static_cast<uint32_t>(params.dstStride);
    const uint64_t lastRow = (layout.rows.count - 1) * layout.rows.srcStride;
    const bool packed = params.blockCount == 1 || (inUb == params.blockLen && inWorkspace == params.blockLen);
    const bool covered = packed ? lastRow + layout.rowBytes <= uint64_t{params.blockCount} * params.blockLen
                                : layout.rows.srcStride % inWorkspace == 0 && layout.rowBytes <= params.blockLen &&
                                      lastRow / inWorkspace < params.blockCount;
    if (!covered) {
        core.refuse(
            Kind::BadParameter, "{} rows of {} bytes, {} apart, do not line up with {} bursts of {} bytes, {} apart",
            layout.rows.count, layout.rowBytes, layout.rows.srcStride, params.blockCount, params.blockLen, inWorkspace);
    }
    if (!packed) layout.rows.srcStride = static_cast<int64_t>(layout.rows.srcStride / inWorkspace * inUb);
    issueToNz(core, *route, dst, src, layout);
}

// Fractals are 16 by 16 here, whatever the element.
void copyNzToNd(const Operand& dst, const Operand& src, const AscendC::Nz2NdParamsFull& params) {
    Core& core = Core::enter("DataCopy");
    core.requireSpace("src", src, Space::UB);
    const Route* route = routeFor(core, dst, src);
    if (route == nullptr) return;
    if ((bitsOf(src.type) & kNzRules[core.arch().id].nzToNdBits) == 0) {
        core.unsupported(fmt::format("{} with Nz2NdParamsFull", nameOf(src.type)));
    }
    core.requireRange("ndNum", params.ndNum, 0, kMaxBursts);
    core.requireRange("nValue", params.nValue, 0, 8192);
    core.requireRange("dValue", params.dValue, 0, 8192);
    constexpr int64_t kSide = numeric::kFractalRows;
    if (params.dValue % kSide != 0)
        core.warn(fmt::format("dValue is {}, but should be a multiple of {}", params.dValue, kSide),
                  "copy the last columns with DataCopyPad");
    const auto size = static_cast<int64_t>(bytesOf(src.type));
    const int64_t width = kSide * size;
    const Loop rows{params.nValue, params.dstDStride * size, std::max<int64_t>(width, kBlockBytes)};
    const Loop panels{static_cast<uint64_t>(params.dValue / kSide), width, params.srcNStride * width};
    const Loop matrices{params.ndNum, params.dstNdMatrixStride * size, params.srcNdMatrixStride * kSide * width};
    issueBursts(core, *route, dst, src, {static_cast<uint64_t>(width), {panels, rows, matrices}});
    issueBursts(core, *route, dst.advanced(panels.count * panels.dstStride),
                src.advanced(panels.count * panels.srcStride),
                {static_cast<uint64_t>(params.dValue % kSide * size), {rows, matrices}});
}

}  // namespace belay::device
