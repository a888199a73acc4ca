// Broadcast, Pad and UnPad.
#include <fmt/ranges.h>

#include "belay/library/shape.h"
#include "isa/moves.h"
#include "library/shape/rearrange.h"
#include "library/shape/sizes.h"

namespace belay::device {
namespace {

using namespace library;
using machine::kBlockBytes;
using machine::Severity;
using enum ElementType;
using Sizes = std::span<const uint32_t>;

constexpr TypeSet kBytesToWords = isa::kMoved8 | isa::kMoved16And32 | TypeSet(Bool);
constexpr TypeSet kAnyWidth =
    kBytesToWords | isa::kMoved64 | TypeSet(Fp8E4M3, Fp8E5M2, Fp8E8M0, HiFloat8, Double, Complex32, Complex64);
constexpr TypeSet kPadded{Int16, Uint16, Half, Int32, Uint32, Float};
// With instructions on whole blocks, and a temporary buffer. The other way is through registers.
constexpr chip::PerArch<bool> kWorksInBlocks{true, false};

void requireOperands(Core& core, const Operand& dst, const Operand& src, const chip::PerArch<TypeSet>& types) {
    core.requireType(dst.type, types);
    requireBlockInUb(core, "dst", dst);
    requireBlockInUb(core, "src", src);
}

// Saturates where UB has long been exceeded.
uint64_t countOf(Sizes shape) {
    uint64_t count = 1;
    for (const uint32_t size : shape) count = std::min<uint64_t>(count * size, INT32_MAX);
    return count;
}

void broadcastShape(Core& core, const Operand& dst, const Operand& src, Sizes dstShape, Sizes srcShape) {
    if (countOf(dstShape) == countOf(srcShape)) return rearrange(dst, src, {{countOf(dstShape), 1, 1}});
    MoveAxis axes[kMaxMoveAxes];
    uint64_t dstStride = 1;
    uint64_t srcStride = 1;
    for (size_t i = dstShape.size(); i-- > 0; dstStride *= dstShape[i], srcStride *= srcShape[i]) {
        if (srcShape[i] != 1 && srcShape[i] != dstShape[i]) {
            core.refuse(Kind::BadParameter,
                        "srcShape {} cannot be broadcast to dstShape {}: axis {} is neither 1 nor {}", srcShape,
                        dstShape, i, dstShape[i]);
        }
        axes[i] = {dstShape[i], dstStride, srcShape[i] == 1 ? 0 : srcStride};
    }
    rearrange(dst, src, {axes, dstShape.size()});
}

}  // namespace

void broadcastAxis(const char* api, const Operand& dst, const Operand& src, const uint32_t* dstShape,
                   const uint32_t* srcShape, int32_t rank, int32_t axis, const Temporary& tmp) {
    const Call call(api);
    if (!call.runsHere()) return;
    call.checkApart(dst, src);
    Core& core = call.core();
    requireOperands(core, dst, src, {kBytesToWords, kAnyWidth});
    core.requireRange("dim", rank, 1, 2);
    core.requireRange("axis", axis, 0, 1);
    const Sizes to(dstShape, rank);
    const Sizes given(srcShape, rank);
    if (kWorksInBlocks[core.arch().id]) {
        const uint64_t srcCount = countOf(given);
        const uint64_t size = bytesOf(dst.type);
        if (rank == 2 && srcCount != 1 && srcCount != countOf(to)) {
            if (given[axis] != 1) core.refuse(Kind::BadParameter, "axis is {}, but srcShape is {}", axis, given);
            if (axis == 0) requireRowsOfBlocks(core, "rows", size == 1 ? Half : dst.type, to[1]);
        }
        const BufferSizes sizes =
            broadcastSizes(core.arch().id, srcCount, to[0], rank == 2 ? to[1] : 1, axis == 1, size);
        spoilBuffer(core, tmp, sizes.minimum, "GetBroadCastMaxMinTmpSize");
    }
    broadcastShape(core, dst, src, to, given);
}

void planBroadcast(int constRank, uint32_t rank, const uint32_t* dstShape, const uint32_t* srcShape, bool srcInnerPad,
                   AscendC::BroadcastTiling& tiling) {
    Core& core = Core::enter("GetBroadcastTilingInfo");
    if (kWorksInBlocks[core.arch().id]) core.unsupported("dynamic shapes", "use Broadcast<T, dim, axis>");
    core.requireRange("rank", rank, constRank == -1 ? 1 : std::max(constRank, 1),
                      constRank == -1 ? kMaxMoveAxes : std::min<int64_t>(constRank, kMaxMoveAxes));
    if (srcInnerPad) core.unsupported("srcInnerPad");
    tiling = {.oriRank = rank,
              .rank = rank,
              .dstSize = 1,
              .srcSize = 1,
              .oriSrcShape = {},
              .oriDstShape = {},
              .dstShape = {},
              .dstStride = {},
              .srcStride = {}};
    for (size_t i = rank; i-- > 0; tiling.dstSize *= dstShape[i], tiling.srcSize *= srcShape[i]) {
        tiling.oriSrcShape[i] = srcShape[i];
        tiling.oriDstShape[i] = tiling.dstShape[i] = dstShape[i];
        tiling.dstStride[i] = tiling.dstSize;
        tiling.srcStride[i] = srcShape[i] == dstShape[i] ? tiling.srcSize : 0;
    }
}

void broadcastAsPlanned(const Operand& dst, const Operand& src, const uint32_t* dstShape, const uint32_t* srcShape,
                        const AscendC::BroadcastTiling* tiling) {
    const Call call("Broadcast");
    if (!call.runsHere()) return;
    call.checkApart(dst, src);
    Core& core = call.core();
    if (kWorksInBlocks[core.arch().id]) core.unsupported("a BroadcastTiling", "use Broadcast<T, dim, axis>");
    requireOperands(core, dst, src, {{}, kAnyWidth});
    if (tiling == nullptr) core.refuse(Kind::BadParameter, "tiling is null");
    core.requireRange("the rank in the tiling", tiling->oriRank, 1, kMaxMoveAxes);
    const Sizes to(tiling->oriDstShape, tiling->oriRank);
    const Sizes given(tiling->oriSrcShape, tiling->oriRank);
    if (!std::equal(to.begin(), to.end(), dstShape) || !std::equal(given.begin(), given.end(), srcShape)) {
        core.notice(Kind::BadParameter, Severity::Warning,
                    fmt::format("Broadcast follows its tiling, from {} to {}, and not the shapes {} and {}", given, to,
                                Sizes(srcShape, to.size()), Sizes(dstShape, to.size())),
                    "call GetBroadcastTilingInfo again when the shapes change");
    }
    broadcastShape(core, dst, src, to, given);
}

void padRows(const Operand& dst, const Operand& src, const AscendC::PadParams& params, const PadTiling& tiling,
             const Temporary& tmp) {
    const Call call("Pad");
    if (!call.runsHere()) return;
    Core& core = call.core();
    requireOperands(core, dst, src, {kPadded, kPadded});
    const uint64_t rows = tiling.srcHeight;
    const uint64_t width = tiling.srcWidth;
    // Rows of whole blocks keep their width, and the padding replaces what follows their original elements.
    const bool widens = bytesOf(dst.type, width) % kBlockBytes != 0;
    const uint64_t pitch = widens ? params.leftPad + width + params.rightPad : width;
    if (!widens) {
        core.requireRange("leftPad, for rows of whole blocks,", params.leftPad, 0, 0);
        core.requireRange("rightPad", params.rightPad, 0, int64_t{tiling.srcWidth} - tiling.srcOriWidth);
    } else if (kWorksInBlocks[core.arch().id]) {
        requireRowsOfBlocks(core, "padded rows", dst.type, pitch);
        spoilBuffer(core, tmp, padSizes(rows * width).minimum, "GetPadMaxMinTmpSize");
    }
    const Operand value = Scratch(core).take(dst.type, 1);
    fill(value, params.padValue, 1);
    rearrange(from(dst, params.leftPad), src, {{rows, pitch, width}, {width, 1, 1}});
    rearrange(dst, value, {{rows, pitch, 0}, {params.leftPad, 1, 0}});
    rearrange(from(dst, widens ? params.leftPad + width : tiling.srcOriWidth), value,
              {{rows, pitch, 0}, {params.rightPad, 1, 0}});
}

// Neither chip needs the buffer.
void unpadRows(const Operand& dst, const Operand& src, const AscendC::UnPadParams& params, const UnPadTiling& tiling,
               const Temporary& /*tmp*/) {
    const Call call("UnPad");
    if (!call.runsHere()) return;
    Core& core = call.core();
    requireOperands(core, dst, src, {kPadded, kPadded});
    requireRowsOfBlocks(core, "rows", dst.type, tiling.srcWidth);
    core.requireRange("rightPad", params.rightPad, 0, tiling.srcWidth);
    if (params.leftPad != 0) {
        core.notice(Kind::BadParameter, Severity::Warning,
                    fmt::format("UnPad: leftPad is {}, but the chip removes nothing on the left", params.leftPad),
                    "make leftPad 0");
    }
    const uint64_t kept = tiling.srcWidth - params.rightPad;
    rearrange(dst, src, {{tiling.srcHeight, kept, tiling.srcWidth}, {kept, 1, 1}});
}

}  // namespace belay::device
