// Select by a mask of whole elements, and DropOut.
#include "belay/library/filter.h"

#include <utility>

#include "isa/moves.h"
#include "library/filter/sizes.h"
#include "library/quantize/scaling.h"

namespace belay::device {
namespace {

using namespace library;
using enum ElementType;

constexpr chip::PerArch<bool> kNeedsBuffer{true, false};

enum DropOutMode : uint32_t { kInferred, kPaddedBytes, kBytes, kBits, kPaddedBits };

void requireOperands(Core& core, const Operand& dst, const Operand& src, const Operand& mask) {
    requireBlockInUb(core, "dst", dst);
    requireBlockInUb(core, "src", src);
    requireBlockInUb(core, "mask", mask);
}

// What choosing between a matrix and a constant takes, tile by tile.
struct Chooser {
    static constexpr uint32_t kSlots = 4;

    Chooser(Scratch& scratch, uint64_t rows, uint64_t columns, ElementType type, uint64_t scalarBits)
        : spare(scratch.take(Uint32, 1)),
          tile(Tiler::packed(scratch, {rows, columns}, kSlots, kRepeatHalves)),
          constant(scratch.take(type, tile.capacity())),
          stage(scratch.take(Float, tile.capacity())),
          work(scratch.take(Float, tile.capacity())),
          bits(scratch.take(Uint8, tile.capacity() / 8)) {
        fillWithBits(constant, scalarBits, tile.capacity());
    }

    Operand spare;
    Tiler tile;
    Operand constant;
    Operand stage;
    Operand work;
    Operand bits;
};

void dropByBits(Scratch& scratch, const PitchedRows& dst, const PitchedRows& src, const PitchedRows& mask,
                uint64_t rows, double scale) {
    Chooser chooser(scratch, rows, src.pitch, src.first.type, 0);
    for (Tiler& tile = chooser.tile; tile.advance();) {
        const uint64_t bytes = ceilDiv(tile.size.columns, 8);
        rearrange(chooser.bits, from(mask.first, tile.first.rows * mask.pitch + tile.first.columns / 8),
                  {{tile.size.rows, bytes, mask.pitch}, {bytes, 1, 1}});
        const Operand result = tile.place(dst, chooser.work);
        library::select(result, chooser.bits, tile.load(src, chooser.stage), chooser.constant, chooser.spare,
                        tile.count());
        applyScalar(VectorOp::Muls, result, result, scale, tile.count());
        tile.store(dst, result);
    }
}

}  // namespace

void selectByElements(const char* api, const Operand& dst, const Operand& src, const Operand& mask,
                      const MaskedChoice& choice, const MaskedShape& shape, const Temporary& tmp) {
    constexpr TypeSet kMasks{Bool, Int8, Uint8, Int16, Uint16, Int32, Uint32};
    const Call call(api);
    if (!call.runsHere()) return;
    Core& core = call.core();
    core.requireType(dst.type, {{Half, Float}, {Half, Float}});
    core.requireType(mask.type, {kMasks, kMasks});
    requireOperands(core, dst, src, mask);
    const auto [rows, columns, maskColumns] = shape;
    core.requireRange("maskLastAxis", maskColumns, columns, UINT32_MAX);
    requireRowsOfBlocks(core, "rows of src", src.type, columns);
    if (maskColumns != columns) requireRowsOfBlocks(core, "rows of mask", mask.type, maskColumns);
    const uint64_t count = uint64_t{rows} * columns;
    const uint64_t maskCopy = maskColumns != columns && !choice.mayChangeMask ? bytesOf(mask.type, count) : 0;
    Scratch scratch = scratchIfNeeded(
        core, tmp, kNeedsBuffer[core.arch().id] ? selectSizes(count, maskCopy).minimum : 0, "GetSelectMaxMinTmpSize");

    // Only floats can be compared, and no integer but 0 converts to 0.
    const uint32_t maskBits = bitsOf(mask.type);
    const PitchedRows integers{viewedAs(maskBits == 8 ? Uint8 : maskBits == 16 ? Int16 : Int32, mask), maskColumns};
    Chooser chooser(scratch, rows, columns, dst.type, choice.scalar);
    const Operand floats = viewedAs(maskBits == 32 ? Float : Half, chooser.work);
    for (Tiler& tile = chooser.tile; tile.advance();) {
        convert(floats, tile.load(integers, chooser.stage), RoundMode::CAST_NONE, tile.count());
        library::compare(chooser.bits, floats, 0, choice.scalarWhereZero ? CMPMODE::NE : CMPMODE::EQ, tile.count());
        library::select(tile.place({dst, columns}, {}), chooser.bits, tile.place({src, columns}, {}), chooser.constant,
                        chooser.spare, tile.count());
    }
}

void dropOut(const Operand& dst, const Operand& src, const Operand& mask, float keepProb, uint32_t mode,
             const MaskedShape& shape, const Temporary& tmp) {
    const Call call("DropOut");
    if (!call.runsHere()) return;
    Core& core = call.core();
    core.requireType(dst.type, {{Half, Float}, {Half, BFloat16, Float}});
    core.requireRange("dropOutMode", mode, kInferred, kPaddedBits);
    if (!(keepProb > 0 && keepProb <= 1))
        core.refuse(Kind::BadParameter, "keepProb is {}, but must be in (0, 1]", keepProb);
    requireOperands(core, dst, src, mask);
    uint64_t rows = shape.firstAxis;
    uint64_t columns = shape.srcLastAxis;
    uint64_t maskPitch = shape.maskLastAxis;
    if (mode == kInferred) {
        mode = columns < maskPitch        ? kPaddedBytes
               : columns == maskPitch     ? kBytes
               : columns == 8 * maskPitch ? kBits
                                          : kPaddedBits;
    }
    if (mode == kBytes || mode == kBits) {
        columns *= std::exchange(rows, 1);
        maskPitch = columns;
    } else if (rows > 1) {
        requireRowsOfBlocks(core, "rows of mask", Uint8, maskPitch);
        if (mode == kPaddedBits && columns % 16 != 0)
            core.refuse(Kind::BadParameter, "srcLastAxis is {}, but padded rows of bits need a multiple of 16",
                        columns);
        core.requireRange("maskLastAxis", shape.maskLastAxis, mode == kPaddedBits ? columns / 8 : columns, UINT32_MAX);
    }
    Scratch scratch = scratchIfNeeded(core, tmp, kNeedsBuffer[core.arch().id] ? dropOutSizes(0).minimum : 0,
                                      "GetDropOutMaxMinTmpSize");
    const float scale = 1 / keepProb;
    if (mode >= kBits) return dropByBits(scratch, {dst, columns}, {src, columns}, {mask, maskPitch}, rows, scale);
    // The chip multiplies by the bytes.
    Factor bytes;
    bytes.form = Factor::Form::Tensor;
    bytes.tensor = mask;
    scaleMatrix(
        scratch,
        {{dst, columns}, {src, columns}, rows, columns, dst.type, {{true, bytes}, {true, scale}}, {1, 1}, maskPitch});
}

}  // namespace belay::device
