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
    QuantMode_t whole;     // with one factor for all of C, or with none where none is needed
    QuantMode_t byColumn;  // with one for each column
};

constexpr Conversion kConversions[] = {
    {Float, Float, NoQuant, NoQuant},
    {Int32, Int32, NoQuant, NoQuant},
    {Float, Half, F322F16, F322F16},
    {Float, BFloat16, F322BF16, F322BF16},
    {Int32, Half, DEQF16, VDEQF16},
    {Int32, BFloat16, QS322BF16_PRE, VQS322BF16_PRE},
    {Int32, Int8, REQ8, VREQ8},
    {Int32, Uint8, REQ8, VREQ8},
    {Float, Int8, QF322B8_PRE, VQF322B8_PRE},
    {Float, Uint8, QF322B8_PRE, VQF322B8_PRE},
    {Float, Fp8E4M3, QF322FP8_PRE, VQF322FP8_PRE},
};

QuantMode_t conversionOf(Core& core, const Problem& problem) {
    const ElementType from = problem.descriptor->a.element;
    const ElementType to = problem.descriptor->c.element;
    const auto* found = std::ranges::find_if(
        kConversions, [&](const Conversion& entry) { return entry.from == problem.sumType() && entry.to == to; });
    const bool quantised = isQuantised(from, to);
    if (found == std::end(kConversions) || (problem.quant.present() && !quantised)) {
        core.unsupported(fmt::format("{} a product of {} into {}", problem.quant.present() ? "quantising" : "storing",
                                     nameOf(from), nameOf(to)));
    }
    if (quantised && !problem.quant.present()) {
        core.refuse(Kind::BadParameter, "a product of {} into {} needs SetQuantScalar or SetQuantVector first",
                    nameOf(from), nameOf(to));
    }
    return problem.quant.form == Source::Form::Tensor ? found->byColumn : found->whole;
}

// Where a base block goes, in elements, and Fixpipe's stride for that.
struct Place {
    int64_t offset;
    int64_t extent;
    int64_t stride;
};

Place placeOf(const Problem& problem, const Tile& tile, bool sequential) {
    const Descriptor& d = *problem.descriptor;
    const int64_t row = sequential ? 0 : tile.row * problem.tiling.baseM;
    const int64_t column = sequential ? 0 : tile.column * problem.tiling.baseN;
    const int64_t columns = writtenColumns(problem, tile);
    if (d.c.format == CubeFormat::NZ) {
        const int64_t width = resultFractalWidth(d);
        const int64_t rows = sequential ? roundUp(tile.height, kFractalRows) : problem.pitchC;
        const int64_t before = (piecesOf(columns, width) - 1) * width;
        return {column * rows + row * width, before * rows + tile.height * (columns - before),
                rows * width / fractalWidth(d.c.element)};
    }
    if (d.c.format == CubeFormat::COLUMN_MAJOR) {
        const int64_t pitch = sequential ? tile.height : problem.pitchC;
        return {column * pitch + row, (columns - 1) * pitch + tile.height, pitch};
    }
    const int64_t pitch = sequential ? paddedColumns(d, tile.width) : problem.pitchC;
    return {row * pitch + column, (tile.height - 1) * pitch + columns, pitch};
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

void writeResult(Core& core, const Problem& problem, const Tile& tile, const Sums& sums, const Output& output) {
    using AscendC::CO2Layout;
    const Place place = placeOf(problem, tile, output.sequential);
    const Operand dst = advancedBy(output.tensor, place.offset);
    if (const uint64_t end = advancedBy(dst, place.extent).address; end > output.end) {
        core.fault(Kind::OutOfBounds,
                   fmt::format("{}: base block ({}, {}) of C would end {} bytes past its tensor", core.api(), tile.row,
                               tile.column, end - output.end),
                   "give the tensor room for the whole of C, or take one base block at a time with enSequentialWrite");
    }
    const CubeFormat format = problem.descriptor->c.format;
    if (output.atomic != 0) device::setDmaAtomic(static_cast<device::AtomicKind>(output.atomic), dst.type);
    if (format == CubeFormat::COLUMN_MAJOR && problem.hooks.copyOut == nullptr) {
        AscendC::FixpipeFieldsArch3510 params;
        fill(params, core, problem, tile, sums, place.stride);
        device::fixpipe(dst, sums.values, sums.quantFactors, CO2Layout::COLUMN_MAJOR, params, {1, 0, 0, 1});
    } else {
        AscendC::FixpipeParamsV220 params;
        fill(params, core, problem, tile, sums, place.stride);
        if (problem.hooks.copyOut != nullptr && dst.space == Space::Global) {
            callHook(core, problem, tile, sums, dst, params);
        } else {
            const CO2Layout layout = format == CubeFormat::NZ ? CO2Layout::NZ : CO2Layout::ROW_MAJOR;
            device::fixpipe(dst, sums.values, sums.quantFactors, layout, params);
        }
    }
    if (output.atomic != 0) device::setDmaAtomic(device::AtomicKind::None);
}

}  // namespace belay::matmul
