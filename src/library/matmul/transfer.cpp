#include "library/matmul/transfer.h"

#include <algorithm>
#include <utility>

#include "belay/ascendc/copy.h"
#include "belay/ascendc/cube_load.h"
#include "belay/ascendc/img2col.h"

namespace belay::matmul {
namespace {

constexpr int64_t kRowBytes = 32;
constexpr int64_t kFractalBytes = 512;
// A sparse B has two bits of index for each of its bytes.
constexpr int64_t kBytesPerIndexByte = 4;
constexpr int64_t kMaxField = UINT16_MAX;
constexpr int64_t kMaxRepeats = UINT8_MAX;
constexpr int64_t kMaxRuns = 4095;
// Whether one LoadData moves a whole matrix, of any type and transposed or not.
constexpr chip::PerArch<bool> kLoadsMatrices{false, true};

constexpr uint16_t field(int64_t value) { return static_cast<uint16_t>(value); }

// A window as it is stored.
struct Rectangle {
    int64_t row;
    int64_t column;
    int64_t rows;
    int64_t columns;
};

Rectangle stored(const Factor& factor, const Window& window) {
    if (factor.rowsAlongK) return {window.k, window.outer, window.kSize, window.outerSize};
    const int64_t kept = factor.isSparse ? 2 : 1;
    return {window.outer, window.k / kept, window.outerSize, window.kSize / kept};
}

Operand asBytes(Operand operand) {
    operand.type = ElementType::Uint8;
    return operand;
}

// All sizes are bytes, and multiples of 32.
void copyRuns(const Operand& dst, const Operand& src, int64_t count, int64_t bytes, int64_t dstPitch,
              int64_t srcPitch) {
    const int64_t srcGap = (srcPitch - bytes) / kRowBytes;
    const int64_t atOnce = srcGap >= 0 && srcGap <= kMaxField ? kMaxRuns : 1;
    for (int64_t run = 0; run < count; run += atOnce) {
        device::copyBursts(asBytes(dst).advanced(run * dstPitch), asBytes(src).advanced(run * srcPitch),
                           {field(std::min(atOnce, count - run)), field(bytes / kRowBytes),
                            field(atOnce == 1 ? 0 : srcGap), field((dstPitch - bytes) / kRowBytes)});
    }
}

void copyRows(Operand dst, Operand src, int64_t rows, int64_t columns, int64_t srcPitch, int64_t dstPitch) {
    if (bitsOf(src.type) <= 8) {
        columns = columns * bitsOf(src.type) / 8;
        srcPitch = srcPitch * bitsOf(src.type) / 8;
        dst.type = src.type = ElementType::Int8;
    }
    const int64_t atOnce = srcPitch <= kMaxField ? rows : 1;
    for (int64_t row = 0; row < rows; row += atOnce) {
        device::copyNdToNz(
            dst.advanced(row * kRowBytes), advancedBy(src, row * srcPitch),
            {1, field(atOnce), field(columns), 0, field(atOnce == 1 ? columns : srcPitch), field(dstPitch), 1, 0},
            false);
    }
}

// A pair of scales moves as one 16-bit element. Their fractals are then the NZ layout of pairs by rows.
void copyScales(const Factor& factor, CubeFormat format, const Source& source, const Window& window, const Panel& to) {
    const int64_t first = window.k / kScalePairDepth;
    const int64_t pairs = piecesOf(window.kSize, kScalePairDepth);
    Operand dst = to.values;
    Operand src = source.tensor;
    dst.type = src.type = ElementType::Half;
    if (format == CubeFormat::NZ) {
        copyRuns(dst, src.advanced((window.outer / kFractalRows * source.pitch + first) * kRowBytes),
                 piecesOf(window.outerSize, kFractalRows), pairs * kRowBytes, to.pitch * kRowBytes,
                 source.pitch * kRowBytes);
    } else if (factor.rowsAlongK) {
        copyRows(dst, advancedBy(src, first * source.pitch + window.outer), pairs, window.outerSize, source.pitch,
                 to.pitch);
    } else {
        device::copyDnToNz(
            dst, advancedBy(src, window.outer * source.pitch + first),
            {1, field(pairs), field(window.outerSize), 0, static_cast<uint64_t>(source.pitch), field(to.pitch), 1, 0},
            false);
    }
}

// MmadMx reads K up to a whole pair of scales. A copy pads only the last 32 bytes of a row.
void padAlongK(const Factor& factor, const Rectangle& part, const Panel& to) {
    Operand dst = to.values;
    dst.type = ElementType::Uint16;
    const int64_t panels = piecesOf(part.columns, fractalWidth(factor.type));
    if (factor.rowsAlongK) {
        device::fillBlocks("Fill", dst.advanced(part.rows * kRowBytes), field(panels), field(to.pitch - part.rows),
                           field(part.rows), 0);
    } else if (panels * fractalWidth(factor.type) % kScalePairDepth != 0) {
        device::fillBlocks("Fill", dst.advanced(panels * to.pitch * kRowBytes), 1, field(to.pitch), 0, 0);
    }
}

// One axis of a load: how many pieces, and the fractals from one to the next on either side.
struct Stride {
    int64_t count;
    int64_t src;
    int64_t dst;
};

// A load repeats along one axis only, so the longer one gets the repeats and the other a loop.
template <typename Load>
void loadGrid(const Operand& dst, const Operand& src, Stride looped, Stride repeated, Load load) {
    if (looped.count > repeated.count) std::swap(looped, repeated);
    if (looped.src == repeated.count * repeated.src && looped.dst == repeated.count * repeated.dst) {
        repeated.count *= std::exchange(looped.count, 1);
    }
    for (int64_t i = 0; i < looped.count; ++i) {
        for (int64_t j = 0; j < repeated.count; j += kMaxRepeats) {
            load(dst.advanced((i * looped.dst + j * repeated.dst) * kFractalBytes),
                 src.advanced((i * looped.src + j * repeated.src) * kFractalBytes),
                 static_cast<uint8_t>(std::min(kMaxRepeats, repeated.count - j)), repeated);
        }
    }
}

void loadSparse(const Panel& from, int64_t outerFractals, int64_t kFractals, const Operand& to) {
    for (int64_t i = 0; i < kFractals; ++i) {
        const int64_t offset = i * from.pitch * kRowBytes;
        device::loadSparse(to.advanced(i * outerFractals * kFractalBytes), from.values.advanced(offset),
                           from.index.advanced(offset / kBytesPerIndexByte),
                           {0, static_cast<uint8_t>(outerFractals), 0, 0, 0, false, 0});
    }
}

// The panel is taken for a feature map of one line, with a channel for each column.
void loadTransposedWords(const Panel& from, int64_t outer, int64_t k, const Operand& to) {
    const uint16_t channels = field(roundUp(outer, fractalWidth(to.type)));
    device::loadImg2Col(to, from.values,
                        {.l1H = 1,
                         .l1W = field(from.pitch),
                         .channelSize = channels,
                         .kExtension = channels,
                         .mExtension = field(roundUp(k, kFractalRows)),
                         .enTranspose = to.space == Space::L0A},
                        0, AscendC::IS_RESER_LOAD3D_DEFAULT_CONFIG, false);
}

AscendC::LoadData2DParamsV2 matrixLoadOf(const Factor& factor, const Panel& from, int64_t outer, int64_t k) {
    const int64_t rows = factor.rowsAlongK ? roundUp(k, factor.kUnit()) : outer;
    const int64_t columns = factor.rowsAlongK ? roundUp(outer, factor.outerUnit()) : k;
    return {0,
            0,
            field(piecesOf(rows, kFractalRows)),
            field(piecesOf(columns, fractalWidth(factor.type))),
            static_cast<int32_t>(from.pitch / kFractalRows),
            field(piecesOf(outer, kFractalRows)),
            factor.rowsAlongK,
            0};
}

}  // namespace

Panel panelFor(const Factor& factor, const Window& window, const Operand& at) {
    if (factor.holdsScales()) return {at, {}, piecesOf(window.kSize, kScalePairDepth)};
    const int64_t unit = factor.rowsAlongK ? factor.kUnit() : factor.outerUnit();
    return {at, asBytes(at).advanced(factor.valueBytes(window.outerSize, window.kSize)),
            roundUp(stored(factor, window).rows, unit)};
}

Panel within(const Factor& factor, Panel panel, int64_t outer, int64_t k) {
    if (factor.holdsScales()) {
        return {panel.values.advanced((outer / kFractalRows * panel.pitch + k / kScalePairDepth) * kRowBytes),
                {},
                panel.pitch};
    }
    const Rectangle start = stored(factor, {outer, k, 0, 0});
    const int64_t offset = (start.column / fractalWidth(factor.type) * panel.pitch + start.row) * kRowBytes;
    return {panel.values.advanced(offset), panel.index.advanced(offset / kBytesPerIndexByte), panel.pitch};
}

void copyToPanel(const Factor& factor, CubeFormat format, const Source& source, const Window& window, const Panel& to) {
    if (factor.holdsScales()) return copyScales(factor, format, source, window, to);
    const Rectangle part = stored(factor, window);
    const int64_t width = fractalWidth(factor.type);
    if (source.form == Source::Form::Scalar) {
        const int64_t blocks = factor.valueBytes(window.outerSize, window.kSize) / kRowBytes;
        device::fillBlocks("Fill", to.values, 1, field(blocks), 0, source.bits);
    } else if (format == CubeFormat::NZ) {
        copyRuns(to.values, source.tensor.advanced((part.column / width * source.pitch + part.row) * kRowBytes),
                 piecesOf(part.columns, width), part.rows * kRowBytes, to.pitch * kRowBytes, source.pitch * kRowBytes);
    } else {
        copyRows(to.values, advancedBy(source.tensor, part.row * source.pitch + part.column), part.rows, part.columns,
                 source.pitch, to.pitch);
    }
    if (factor.isScaled && window.kSize % kScalePairDepth != 0) padAlongK(factor, part, to);
}

void copyIndexToPanel(const Source& index, const Window& window, const Panel& to) {
    constexpr int64_t kIndexRowBytes = kRowBytes / kBytesPerIndexByte;
    constexpr int64_t kDepthOfRow = 2 * kRowBytes;
    copyRuns(to.index, index.tensor.advanced((window.k / kDepthOfRow * index.pitch + window.outer) * kIndexRowBytes),
             piecesOf(window.kSize, kDepthOfRow), to.pitch * kIndexRowBytes, to.pitch * kIndexRowBytes,
             index.pitch * kIndexRowBytes);
}

void copyRow(const Operand& dst, const Operand& src, int64_t count) {
    const int64_t bytes = count * bitsOf(src.type) / 8;
    copyRows(asBytes(dst), asBytes(src), 1, bytes, bytes, 1);
}

void loadScaledL0(const Factor& factor, const Panel& from, const Panel& scales, int64_t scaleRows, int64_t outer,
                  int64_t k, const Operand& to) {
    const auto pairs = static_cast<uint8_t>(k / kScalePairDepth);
    device::loadScaledFractals(
        to, from.values, scales.values, matrixLoadOf(factor, from, outer, k),
        {0, 0, static_cast<uint8_t>(piecesOf(scaleRows, kFractalRows)), pairs, field(scales.pitch), pairs});
}

void loadL0(Core& core, const Factor& factor, const Panel& from, int64_t outer, int64_t k, const Operand& to) {
    const int64_t width = fractalWidth(factor.type);
    if (factor.isVector) {
        // GEMV reads its one row as it lies, so it travels as one row of fractals.
        Factor plain = factor;
        plain.isVector = false;
        const int64_t fractals = piecesOf(k, width * kFractalRows);
        return loadL0(core, plain, {from.values, {}, kFractalRows}, kFractalRows, fractals * width, to);
    }
    const int64_t outerFractals = piecesOf(outer, kFractalRows);
    const int64_t kFractals = piecesOf(k, width);
    if (factor.isSparse) return loadSparse(from, outerFractals, piecesOf(k, factor.kUnit()), to);
    if (kLoadsMatrices[core.arch().id])
        return device::loadFractals(to, from.values, matrixLoadOf(factor, from, outer, k));
    if (factor.rowsAlongK && width < kFractalRows) return loadTransposedWords(from, outer, k, to);

    const bool rowMajor = to.space == Space::L0A && core.arch().l0aLayout == chip::FractalLayout::Zz;
    const int64_t down = rowMajor ? kFractals : 1;
    const int64_t across = rowMajor ? 1 : outerFractals;
    const int64_t pitch = from.pitch / kFractalRows;
    // The fractals that are transposed together.
    const int64_t square = factor.rowsAlongK ? width / kFractalRows : 1;
    const Stride alongOuter{piecesOf(outerFractals, square), factor.rowsAlongK ? pitch : 1, down * square};
    const Stride alongK{kFractals, factor.rowsAlongK ? square : pitch, across};
    loadGrid(
        to, from.values, alongK, alongOuter,
        [&](const Operand& dst, const Operand& src, uint8_t repeats, const Stride& stride) {
            const uint16_t gap = field(stride.dst - 1);
            if (square == 1) {
                device::loadFractals(
                    dst, src, AscendC::LoadData2DParams(0, repeats, field(stride.src), 0, gap, factor.rowsAlongK, 0));
            } else {
                device::loadTransposed(
                    dst, src,
                    AscendC::LoadData2dTransposeParams(0, repeats, field(stride.src / square), gap, field(down - 1)));
            }
        });
}

}  // namespace belay::matmul
