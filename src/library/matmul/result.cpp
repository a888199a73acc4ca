#include "library/matmul/result.h"

#include <algorithm>

#include "belay/ascendc/copy.h"
#include "belay/ascendc/fixpipe.h"

namespace belay::matmul {
namespace {

using enum ElementType;

struct Conversion {
    ElementType from;
    ElementType to;
    QuantMode_t plain;     // where no quantisation is needed
    QuantMode_t whole;     // with one factor for all of C
    QuantMode_t byColumn;  // with one for each column
};

constexpr Conversion kConversions[] = {
    {Float, Float, NoQuant, QF322F32_PRE, VQF322F32_PRE},
    {Int32, Int32, NoQuant, NoQuant, NoQuant},
    {Float, Half, F322F16, QF322F16_PRE, VQF322F16_PRE},
    {Float, BFloat16, F322BF16, QF322BF16_PRE, VQF322BF16_PRE},
    {Int32, Half, NoQuant, DEQF16, VDEQF16},
    {Int32, BFloat16, NoQuant, QS322BF16_PRE, VQS322BF16_PRE},
    {Int32, Int8, NoQuant, REQ8, VREQ8},
    {Int32, Uint8, NoQuant, REQ8, VREQ8},
    {Float, Int8, NoQuant, QF322B8_PRE, VQF322B8_PRE},
    {Float, Uint8, NoQuant, QF322B8_PRE, VQF322B8_PRE},
    {Float, Fp8E4M3, NoQuant, QF322FP8_PRE, VQF322FP8_PRE},
    {Float, HiFloat8, NoQuant, QF322HIF8_PRE, VQF322HIF8_PRE},
};

QuantMode_t conversionOf(Core& core, const Problem& problem) {
    const ElementType from = problem.descriptor->a.element;
    const ElementType to = problem.descriptor->c.element;
    const auto* found = std::ranges::find_if(
        kConversions, [&](const Conversion& entry) { return entry.from == problem.sumType() && entry.to == to; });
    if (found == std::end(kConversions) || (problem.quant.present() && !mayBeQuantised(problem.plan.a.factor, to))) {
        core.unsupported(fmt::format("{} a product of {} into {}", problem.quant.present() ? "quantising" : "storing",
                                     nameOf(from), nameOf(to)));
    }
    if (isQuantised(from, to) && !problem.quant.present()) {
        core.refuse(Kind::BadParameter, "a product of {} into {} needs SetQuantScalar or SetQuantVector first",
                    nameOf(from), nameOf(to));
    }
    if (!problem.quant.present()) return found->plain;
    return problem.quant.form == Source::Form::Tensor ? found->byColumn : found->whole;
}

// Where a base block goes, in elements, and Fixpipe's stride for that.
struct Place {
    int64_t offset;
    int64_t extent;
    int64_t stride;
};

// With the result split, this is the place of either half.
Place placeOf(const Problem& problem, const Tile& tile, const Output& output) {
    const Descriptor& d = *problem.descriptor;
    const bool sequential = output.sequential;
    const int64_t parts = output.halving == Halving::None ? 1 : 2;
    const int64_t height = output.halving == Halving::ByRows ? piecesOf(tile.height, 2) : tile.height;
    const int64_t row = sequential ? 0 : tile.row * problem.tiling.baseM;
    const int64_t column = sequential ? 0 : tile.column * problem.tiling.baseN;
    const int64_t columns = writtenColumns(problem, tile);
    if (d.c.format == CubeFormat::NZ) {
        const int64_t width = resultFractalWidth(d);
        const int64_t rows = sequential ? roundUp(tile.height, kFractalRows) : problem.pitchC;
        const int64_t before = (piecesOf(columns, width) - 1) * width;
        return {(column * rows + row * width) / parts, before * rows + height * (columns - before),
                rows * width / fractalWidth(d.c.element)};
    }
    if (d.c.format == CubeFormat::COLUMN_MAJOR) {
        const int64_t pitch = sequential ? tile.height : problem.pitchC;
        return {column * pitch + row, (columns - 1) * pitch + tile.height, pitch};
    }
    const int64_t pitch = sequential ? paddedColumns(d, tile.width) : problem.pitchC;
    if (output.halving == Halving::ByColumns) {
        return {(row * pitch + column) / 2, ((height - 1) * pitch + columns) / 2, pitch / 2};
    }
    return {row * pitch / parts + column, (height - 1) * pitch + columns, pitch};
}

void callHook(Core& core, const Problem& problem, const Tile& tile, const Sums& sums, const Operand& dst,
              const AscendC::FixpipeParamsV220& plain) {
    const int64_t columns = piecesOf(tile.width, kFractalRows);
    const AscendC::DataCopyOutParams params{
        .quantMode = problem.quant.present() ? plain.quantPre : NoQuant,
        .cBurstNum = static_cast<uint16_t>(columns),
        .burstLen = static_cast<uint16_t>(2 * tile.height),  // a row of a fractal of sums is two blocks
        .dstStride = plain.dstStride,
        .oriNSize = static_cast<uint16_t>(problem.descriptor->c.format == CubeFormat::NZ ? 0 : tile.width),
        .quantScalar = plain.deqScalar,
        .curM = static_cast<int>(tile.row),
        .curN = static_cast<int>(tile.column),
        .cbufWorkspaceAddr = sums.quantFactors != nullptr ? device::exposeAddress(*sums.quantFactors) : 0};
    const auto bytes = static_cast<uint32_t>(bytesOf(sums.values.type, columns * kFractalRows * sums.pitch));
    problem.hooks.copyOut(
        reinterpret_cast<const void*>(dst.address),
        device::tensorOver<int8_t>({sums.values.address, bytes, 0, 0, core.site()}, AscendC::TPosition::CO1), &params,
        problem.userInfo, problem.userData);
}

template <typename Params>
void fill(Params& params, Core& core, const Problem& problem, const Tile& tile, const Sums& sums, int64_t stride) {
    params.nSize = static_cast<uint16_t>(writtenColumns(problem, tile));
    params.mSize = static_cast<uint16_t>(tile.height);
    params.srcStride = static_cast<uint16_t>(sums.pitch);
    params.dstStride = static_cast<uint32_t>(stride);
    params.quantPre = conversionOf(core, problem);
    params.deqScalar = problem.quant.bits;
    params.unitFlag = sums.unitFlag;
    params.reluEn = problem.config().enableRelu;
    params.isChannelSplit = problem.config().isEnableChannelSplit;
}

}  // namespace

bool suitsUb(const Problem& problem) {
    const Descriptor& d = *problem.descriptor;
    if (d.c.format == CubeFormat::NZ) return !problem.config().isEnableChannelSplit;
    const int64_t columns = writtenColumns(problem, {.width = problem.single.n});
    return d.c.format != CubeFormat::COLUMN_MAJOR &&
           (columns | problem.pitchC | problem.tiling.baseN) % fractalWidth(d.c.element) == 0;
}

void writeResult(Core& core, const Problem& problem, const Tile& tile, const Sums& sums, const Output& output) {
    using AscendC::CO2Layout;
    const Place place = placeOf(problem, tile, output);
    const Operand dst = advancedBy(output.tensor, place.offset);
    if (const uint64_t end = advancedBy(dst, place.extent).address; end > output.end) {
        core.fault(Kind::OutOfBounds,
                   fmt::format("{}: base block ({}, {}) of C would end {} bytes past its tensor", core.api(), tile.row,
                               tile.column, end - output.end),
                   "give the tensor room for the whole of C, or take one base block at a time with enSequentialWrite");
    }
    const CubeFormat format = problem.descriptor->c.format;
    if (output.atomic != 0) device::setDmaAtomic(static_cast<device::AtomicKind>(output.atomic), dst.type);
    const CO2Layout layout = format == CubeFormat::NZ             ? CO2Layout::NZ
                             : format == CubeFormat::COLUMN_MAJOR ? CO2Layout::COLUMN_MAJOR
                                                                  : CO2Layout::ROW_MAJOR;
    const bool toUb = dst.space == Space::UB;
    const bool hooked = problem.hooks.copyOut != nullptr && dst.space == Space::Global;
    // dav-3510 counts the stride of NZ in elements, and dav-2201 in blocks.
    const int64_t stride =
        place.stride * (layout == CO2Layout::NZ && core.has(chip::Feature::WideFixpipe) ? fractalWidth(dst.type) : 1);
    if (!hooked && (layout == CO2Layout::COLUMN_MAJOR || (toUb && reachesUb(core)))) {
        AscendC::FixpipeFieldsArch3510 params;
        fill(params, core, problem, tile, sums, stride);
        if (output.halving == Halving::ByRows) params.mSize += params.mSize % 2;
        params.dualDstCtl = static_cast<uint8_t>(output.halving);
        params.subBlockId = toUb && output.subBlock != 0;
        device::fixpipe(dst, sums.values, sums.quantFactors, {layout, toUb}, params, {1, 0, 0, 1});
    } else {
        AscendC::FixpipeParamsV220 params;
        fill(params, core, problem, tile, sums, stride);
        if (hooked) {
            callHook(core, problem, tile, sums, dst, params);
        } else {
            device::fixpipe(dst, sums.values, sums.quantFactors, layout, params);
        }
    }
    if (output.atomic != 0) device::setDmaAtomic(device::AtomicKind::None);
}

}  // namespace belay::matmul
