// Transpose and TransData.
#include <fmt/ranges.h>

#include "belay/library/shape.h"
#include "isa/moves.h"
#include "library/shape/rearrange.h"
#include "library/shape/sizes.h"
#include "numeric/arithmetic.h"

namespace belay::device {
namespace {

using namespace library;
using AscendC::DataFormat;
using enum AscendC::TransposeType;
using enum ElementType;

constexpr uint64_t kSide = kFractalSide;
constexpr TypeSet kFractalTypes{Int16, Uint16, Half, Int32, Uint32, Float};
constexpr chip::PerArch<bool> kPermutesAnyShape{false, true};

// One matrix of a batch, with its columns in groups of 16.
struct Grouped {
    uint64_t rowStride;
    uint64_t groupStride;
    uint64_t size;

    static Grouped of(bool fractal, uint64_t rows, uint64_t columns) {
        const uint64_t padded = roundUp(columns, kSide);
        return {fractal ? kSide : padded, fractal ? rows * kSide : kSide, rows * padded};
    }
    uint64_t offsetOf(uint64_t column) const { return column / kSide * groupStride + column % kSide; }
};

// [batches, heads, rows, columns], with `rows` a multiple of 16.
struct Heads {
    uint64_t batches;
    uint64_t heads;
    uint64_t rows;
    uint64_t columns;
};

void requireWithinUb(Core& core, const Heads& shape) {
    const double elements = 1.0 * shape.batches * shape.heads * shape.rows * shape.columns;
    if (elements == 0 || elements > core.arch().capacityOf(Space::UB)) {
        core.refuse(Kind::BadParameter, "the tiling has the shape [{}, {}, {}, {}], which is empty or larger than UB",
                    shape.batches, shape.heads, shape.rows, shape.columns);
    }
}

void swapHeadsAndRows(const Operand& dst, const Operand& src, const Heads& shape, bool toFractals) {
    const uint64_t row = shape.heads * shape.columns;
    rearrange(dst, src,
              {{shape.batches, shape.rows * row, shape.rows * row},
               {shape.heads, toFractals ? kSide : shape.columns, shape.rows * shape.columns},
               {shape.columns / kSide, toFractals ? shape.heads * kSide : kSide, shape.rows * kSide},
               {shape.rows, row, kSide},
               {kSide, 1, 1}});
}

// Between a matrix for each head and one with all heads side by side. The source is in fractals.
void regroupHeads(const Operand& dst, const Operand& src, const Heads& shape, bool splits, bool toFractals) {
    const Grouped head = Grouped::of(!splits || toFractals, shape.rows, shape.columns);
    const Grouped whole = Grouped::of(splits || toFractals, shape.rows, shape.heads * shape.columns);
    const uint64_t allHeads = shape.heads * head.size;
    if ((splits ? shape.columns : shape.heads * shape.columns) % kSide != 0)
        fill(dst, 0, shape.batches * (splits ? allHeads : whole.size));
    for (uint64_t column = 0, length = 0; column < shape.heads * shape.columns; column += length) {
        const uint64_t inHead = column % shape.columns;
        length = std::min({kSide - column % kSide, kSide - inHead % kSide, shape.columns - inHead});
        const uint64_t headOffset = column / shape.columns * head.size + head.offsetOf(inHead);
        MoveAxis axes[] = {
            {shape.batches, allHeads, whole.size}, {shape.rows, head.rowStride, whole.rowStride}, {length, 1, 1}};
        if (splits) {
            rearrange(from(dst, headOffset), from(src, whole.offsetOf(column)), axes);
        } else {
            for (MoveAxis& axis : axes) std::swap(axis.dstStride, axis.srcStride);
            rearrange(from(dst, whole.offsetOf(column)), from(src, headOffset), axes);
        }
    }
}

void transposeHeads(Core& core, const Operand& dst, const Operand& src, AscendC::TransposeType type,
                    const ConfusionTransposeTiling& tiling) {
    const bool swaps = type == TRANSPOSE_NZ2ND_0213 || type == TRANSPOSE_NZ2NZ_0213;
    const bool splits = type == TRANSPOSE_NZ2NZ_012_WITH_N || type == TRANSPOSE_NZ2ND_012_WITH_N;
    const bool toFractals =
        type == TRANSPOSE_NZ2NZ_0213 || type == TRANSPOSE_NZ2NZ_012_WITH_N || type == TRANSPOSE_NZ2NZ_012_WITHOUT_N;
    const uint64_t rows = swaps ? tiling.param4 : kSide * (splits && toFractals ? tiling.param7 : tiling.param6);
    const Heads shape{tiling.param1, tiling.param2, rows, tiling.param3};
    requireWithinUb(core, shape);
    swaps ? swapHeadsAndRows(dst, src, shape, toFractals) : regroupHeads(dst, src, shape, splits, toFractals);
}

void permute(Core& core, const Operand& dst, const Operand& src, AscendC::TransposeType type,
             const ConfusionTransposeTiling& tiling) {
    const uint64_t a = type == TRANSPOSE_ND2ND_ONLY ? 1 : tiling.param0, b = tiling.param1, c = tiling.param2;
    if (type == TRANSPOSE_ND2ND_ONLY && (b % kSide != 0 || bytesOf(dst.type, c) % machine::kBlockBytes != 0))
        core.refuse(Kind::BadParameter, "the shape is [{}, {}], but both must be multiples of 16", b, c);
    if (type == TRANSPOSE_ND2ND_102) return rearrange(dst, src, {{b, a * c, c}, {a, c, b * c}, {c, 1, 1}});
    if (type == TRANSPOSE_ND2ND_210) return rearrange(dst, src, {{c, a * b, 1}, {b, a, c}, {a, 1, b * c}});
    if (type != TRANSPOSE_ND2NZ_WITH_INTLV) return rearrange(dst, src, {{a, b * c, b * c}, {c, b, 1}, {b, 1, c}});
    if (b % 2 != 0 || c % machine::kBlockBytes != 0)
        core.refuse(Kind::BadParameter, "the shape is [{}, {}], but must be multiples of [2, 32]", b, c);
    // Each block of dst interleaves 16 columns of two rows.
    rearrange(dst, src, {{c / kSide, b * kSide, kSide}, {b / 2, 2 * kSide, 2 * c}, {2, 1, c}, {kSide, 2, 1}});
}

}  // namespace

void transposeAxes(const char* api, const Operand& dst, const Operand& src, AscendC::TransposeType type,
                   const ConfusionTransposeTiling& tiling, const Temporary& tmp) {
    const Call call(api);
    if (!call.runsHere()) return;
    Core& core = call.core();
    const bool ofFractals = type >= TRANSPOSE_NZ2ND_0213 && type <= TRANSPOSE_ND2ND_ONLY;
    const bool ofAnyShape = type >= TRANSPOSE_ND2ND_021 && type <= TRANSPOSE_ND2NZ_WITH_INTLV;
    if (!ofFractals && !(ofAnyShape && kPermutesAnyShape[core.arch().id]))
        core.unsupported(fmt::format("transposeType {} with a tiling", static_cast<int>(type)));
    const TypeSet types = ofFractals                           ? kFractalTypes
                          : type == TRANSPOSE_ND2NZ_WITH_INTLV ? isa::kMoved8
                                                               : isa::kMoved8 | isa::kMoved16And32;
    core.requireType(dst.type, {types, types});
    requireBlockInUb(core, "dst", dst);
    requireBlockInUb(core, "src", src);
    spoilBuffer(core, tmp, transposeSizes(type, 0, bytesOf(dst.type)).minimum, "GetTransposeMaxMinTmpSize");
    (type < TRANSPOSE_ND2ND_ONLY ? transposeHeads : permute)(core, dst, src, type, tiling);
}

void changeFormat(const Operand& dst, const Operand& src, AscendC::TransDataConfig config, const Extents& dstShape,
                  const Extents& srcShape, const Temporary& tmp) {
    constexpr TypeSet kTypes{Int16, Uint16, Half, BFloat16};
    const Call call("TransData");
    if (!call.runsHere()) return;
    call.checkApart(dst, src);
    Core& core = call.core();
    core.requireType(dst.type, {kTypes, kTypes});
    requireBlockInUb(core, "dst", dst);
    requireBlockInUb(core, "src", src);
    const std::span to(dstShape.sizes, dstShape.rank);
    const std::span given(srcShape.sizes, srcShape.rank);
    const std::optional<Volume> volume = volumeOf(config, to, given);
    if (!volume) {
        core.refuse(Kind::BadParameter,
                    "the shapes {} and {} are not those of one tensor in NCDHW and in NDC1HWC0 or FRACTAL_Z_3D, as "
                    "config orders them",
                    given, to);
    }
    spoilBuffer(core, tmp, transDataBytes(config, *volume), "GetTransDataMaxMinTmpSize");

    const auto [n, c, d, hw] = *volume;
    const bool packs = config.srcFormat == DataFormat::NCDHW;
    const bool fractals = (packs ? config.dstFormat : config.srcFormat) == DataFormat::FRACTAL_Z_3D;
    const uint64_t plane = roundUp(hw, kSide);
    const uint64_t groups = ceilDiv(c, kSide);
    const uint64_t point = fractals ? roundUp(n, kSide) * kSide : kSide;
    const uint64_t packedCount = (fractals ? 1 : n) * d * groups * hw * point;
    const uint64_t dstCount = packs ? packedCount : n * c * d * plane;
    if (dstCount != n * c * d * hw) fill(dst, 0, dstCount);
    for (uint64_t group = 0; group < groups; ++group) {
        // As written, from plain to packed.
        MoveAxis axes[] = {{n, fractals ? kSide : packedCount / n, c * d * plane},
                           {d, groups * hw * point, plane},
                           {std::min(kSide, c - group * kSide), 1, d * plane},
                           {hw, point, 1}};
        const uint64_t packedOffset = group * hw * point;
        const uint64_t plainOffset = group * kSide * d * plane;
        for (MoveAxis& axis : axes) {
            if (!packs) std::swap(axis.dstStride, axis.srcStride);
        }
        rearrange(from(dst, packs ? packedOffset : plainOffset), from(src, packs ? plainOffset : packedOffset), axes);
    }
}

}  // namespace belay::device
