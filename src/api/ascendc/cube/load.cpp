// Fill, and the loads that move whole fractals.
#include "api/ascendc/cube/bare.h"
#include "belay/ascendc/cube_load.h"
#include "isa/cube/load2d.h"

namespace belay::device {
namespace {

using namespace isa::cube;

using enum ElementType;

constexpr TypeSet kPlainTypes = kWideTypes | TypeSet{Int8, Uint8};
constexpr chip::PerArch<TypeSet> kLoadTypes{kPlainTypes | TypeSet{Int4}, kPlainTypes};
constexpr chip::PerArch<TypeSet> kLoadV2Types{{}, kPlainTypes | kScaledTypes | TypeSet{HiFloat8}};

constexpr int64_t kMaxSteps = 255;
constexpr int64_t kMaxFillCount = 32767;

// Checks the two ends of a load, and returns its pipe.
Pipe routeOf(Core& core, const Operand& dst, const Operand& src) {
    if (src.space != Space::Global) {
        core.requireSpace("src", src, Space::L1);
        requireL0(core, dst);
        return Pipe::MTE1;
    }
    if (dst.space != Space::L1) {
        requireL0(core, dst);
        core.require(Feature::DirectL0, "loading L0A or L0B from global memory", "load L1 first, and L0 from there");
    }
    return Pipe::MTE2;
}

uint32_t transposedBitsOf(Core& core, const Operand& src, bool ifTranspose) {
    if (!ifTranspose) return 0;
    if (src.space != Space::Global) return bitsOf(src.type);
    warnOfNoEffect(core, "ifTranspose", "on a load from global memory");
    return 0;
}

}  // namespace

void loadMatrix(Core& core, const Operand& dst, const Operand& src, const AscendC::LoadData2DParamsV2& params) {
    const Pipe pipe = routeOf(core, dst, src);
    core.requireRange("mStep", params.mStep, 0, kMaxSteps);
    core.requireRange("kStep", params.kStep, 0, kMaxSteps);
    const uint32_t bits = transposedBitsOf(core, src, params.ifTranspose);
    if (bits != 0) {
        const Square square = Square::of(bits);
        if (params.mStep % square.down != 0 || params.kStep % square.across != 0) {
            const bool rows = square.across == 1;
            core.refuse(Kind::BadParameter, "{} is {}, but must be a multiple of {} to transpose {}",
                        rows ? "mStep" : "kStep", rows ? params.mStep : params.kStep, square.fractals(),
                        nameOf(src.type));
        }
    }
    // The limit is far outside any allocation, and keeps the address from wrapping around into one.
    const uint64_t first =
        std::min(uint64_t{params.kStartPosition} * std::abs(int64_t{params.srcStride}) + params.mStartPosition,
                 uint64_t{1} << 48);
    issueWalk(core, pipe, dst, src.advanced(first * kFractal),
              FractalWalk::ofMatrix(params.mStep, params.kStep, {kFractal, params.dstStride * kFractal},
                                    {kFractal, params.srcStride * kFractal}, bits));
}

void loadScales(Core& core, const Operand& factor, const Operand& scales, const AscendC::LoadData2DMxParams& params) {
    const int64_t first = int64_t{params.xStartPosition} * params.srcStride + params.yStartPosition;
    issueWalk(core, Pipe::MTE1, scalesBeside(factor), scales.advanced(first * kScaleFractal),
              {.inner = params.xStep,
               .dst = {params.dstStride * kScaleFractal},
               .src = {params.srcStride * kScaleFractal},
               .pieceBytes = params.yStep * kScaleFractal},
              "srcMx");
}

namespace {

// dav-3510 has only the instruction for matrices, and its library takes each repeat as a column of one.
void loadAsMatrix(Core& core, Pipe pipe, const Operand& dst, const Operand& src,
                  const AscendC::LoadData2DParams& params, FractalWalk walk) {
    int64_t firstColumn = params.startIndex;
    if (firstColumn != 0 && walk.transposedBits != 0 && dst.space == Space::L0B) {
        warnOfNoEffect(core, "startIndex", "on this chip when transposing into L0B");
        firstColumn = 0;
    }
    const bool fromGlobal = src.space == Space::Global;
    if (params.srcStride != 1 && (firstColumn != 0 || fromGlobal)) {
        core.notice(Kind::BadParameter, Severity::Warning,
                    fmt::format("{}: on {}, startIndex counts steps of srcStride{}", core.api(), core.arch().name,
                                fromGlobal ? ", and a repeat from global memory moves srcStride fractals" : ""),
                    "use LoadData2DParamsV2");
    }
    if (fromGlobal) {
        walk = FractalWalk::ofMatrix(static_cast<uint8_t>(params.srcStride), params.repeatTimes,
                                     {kFractal, walk.dst.inner}, {kFractal, walk.src.inner}, 0);
    }
    issueWalk(core, pipe, dst, src.advanced(firstColumn * params.srcStride * kFractal), walk);
}

// `srcUnit` is what startIndex and srcStride count, in fractals.
void loadSquares(Core& core, const Operand& dst, const Operand& src, const AscendC::LoadData2dTransposeParams& params,
                 int64_t srcUnit, int64_t srcFracGap) {
    core.requireSpace("src", src, Space::L1);
    requireL0(core, dst);
    requireFactorType(core, src.type, kLoadTypes);
    core.requireRange("addrMode", params.addrMode, 0, 1);
    if (dst.space == Space::L0A) {
        core.require(Feature::DirectL0, "L0A", "use LoadData with LoadData2DParamsV2 and ifTranspose");
        if (src.type == Int4) core.unsupported("int4b_t into L0A");
    }
    if (params.addrMode != 0) warnOfNoEffect(core, "addrMode", "on a transposing load");
    const int64_t step = kFractal * params.srcStride * srcUnit;
    issueWalk(core, Pipe::MTE1, dst, src.advanced(params.startIndex * srcUnit * kFractal),
              {.inner = params.repeatTimes,
               .dst = {.inner = (params.dstGap + 1) * kFractal, .inSquare = (params.dstFracGap + 1) * kFractal},
               .src = {.inner = step, .inSquare = (srcFracGap + 1) * kFractal},
               .transposedBits = bitsOf(src.type)});
}

}  // namespace

void fillBlocks(const char* api, const Operand& dst, uint16_t repeatTimes, uint16_t blockNum, uint16_t dstGap,
                uint64_t valueBits) {
    Core& core = Core::enter(api);
    if (!core.serves(CoreKind::Cube)) return;
    core.requireType(dst.type, {kWideTypes, kWideTypes});
    const bool inL0 = dst.space == Space::L0A || dst.space == Space::L0B;
    if (inL0) {
        core.require(Feature::DirectL0, "L0A or L0B", "fill L1, and load from there with LoadData");
    } else if (dst.space != Space::L1) {
        core.refuse(Kind::BadParameter, "dst is in {}, but must be in L1, L0A or L0B", nameOf(dst.space));
    }
    core.requireRange("repeatTimes", repeatTimes, 0, kMaxFillCount);
    core.requireRange("blockNum", blockNum, 0, kMaxFillCount);
    core.requireRange("dstGap", dstGap, 0, kMaxFillCount);
    issueBlockFill(core, dst, repeatTimes, blockNum, dstGap, valueBits);
}

void loadFractals(const Operand& dst, const Operand& src, const AscendC::LoadData2DParams& params) {
    Core& core = Core::enter("LoadData");
    if (!core.serves(CoreKind::Cube)) return;
    const Pipe pipe = routeOf(core, dst, src);
    requireFactorType(core, src.type, kLoadTypes);
    if (src.type == Int4 && pipe == Pipe::MTE2) core.unsupported("int4b_t from global memory", "load it as int8_t");
    const uint32_t bits = transposedBitsOf(core, src, params.ifTranspose);
    if (bits != 0 && bits != 16) {
        core.unsupported(fmt::format("ifTranspose with {}", nameOf(src.type)), "use LoadDataWithTranspose");
    }
    int64_t step = params.srcStride * kFractal;
    if (params.addrMode != 0 && dst.space == Space::L1 && !core.has(Feature::MatrixLoads)) {
        step = -step;
    } else if (params.addrMode != 0) {
        warnOfNoEffect(core, "addrMode", "except from global memory to L1 on dav-2201");
    }
    int64_t gap = params.dstGap;
    if (gap != 0 && bits != 0 && dst.space == Space::L0A && core.has(Feature::MatrixLoads)) {
        warnOfNoEffect(core, "dstGap", "on this chip when transposing into L0A");
        gap = 0;
    }
    const FractalWalk walk{
        .inner = params.repeatTimes, .dst = {(gap + 1) * kFractal}, .src = {step}, .transposedBits = bits};
    if (core.has(Feature::MatrixLoads)) return loadAsMatrix(core, pipe, dst, src, params, walk);
    issueWalk(core, pipe, dst, src.advanced(params.startIndex * kFractal), walk);
}

void loadFractals(const Operand& dst, const Operand& src, const AscendC::LoadData2DParamsV2& params) {
    Core& core = Core::enter("LoadData");
    if (!core.serves(CoreKind::Cube)) return;
    core.require(Feature::MatrixLoads, "LoadData2DParamsV2", "use LoadData2DParams, once for each row of fractals");
    requireFactorType(core, src.type, kLoadV2Types);
    if (src.space == Space::Global) core.state<InboundRegisters>().srcFractalStride = params.srcStride;
    loadMatrix(core, dst, src, params);
}

void loadScaledFractals(const Operand& dst, const Operand& src, const Operand& scales,
                        const AscendC::LoadData2DParamsV2& params, const AscendC::LoadData2DMxParams& scaleParams) {
    Core& core = Core::enter("LoadData");
    if (!core.serves(CoreKind::Cube)) return;
    core.require(Feature::MxScales, "MX scales", "build for dav-3510");
    core.requireType(src.type, {{}, kScaledTypes});
    core.requireType(dst.type, {{}, {src.type}});
    requireL0(core, dst);
    core.requireSpace("srcMx", scales, Space::L1);
    loadMatrix(core, dst, src, params);
    loadScales(core, dst, scales, scaleParams);
}

void loadTransposed(const Operand& dst, const Operand& src, const AscendC::LoadData2dTransposeParams& params) {
    Core& core = Core::enter("LoadDataWithTranspose");
    if (!core.serves(CoreKind::Cube)) return;
    loadSquares(core, dst, src, params, Square::of(bitsOf(src.type)).fractals(), 0);
}

void loadTransposed(const Operand& dst, const Operand& src, const AscendC::LoadData2dTransposeParamsV2& params) {
    Core& core = Core::enter("LoadDataWithTranspose");
    if (!core.serves(CoreKind::Cube)) return;
    core.require(Feature::MatrixLoads, "LoadData2dTransposeParamsV2", "use LoadData2dTransposeParams");
    loadSquares(core, dst, src, params, 1, params.srcFracGap);
}

// The instruction takes startIndex and repeatTimes, and always moves consecutive fractals.
void loadSparse(const Operand& dst, const Operand& src, const Operand& indices,
                const AscendC::LoadData2DParams& params) {
    Core& core = Core::enter("LoadDataWithSparse");
    if (!core.serves(CoreKind::Cube)) return;
    core.require(Feature::SparseProducts, "sparse matrices", "load the dense matrix with LoadData, and use Mmad");
    core.requireType(src.type, {{Int8}, {}});
    core.requireSpace("dst", dst, Space::L0B);
    core.requireSpace("src", src, Space::L1);
    core.requireSpace("idx", indices, Space::L1);
    if (params.srcStride > 1 || params.dstGap != 0 || params.ifTranspose || params.addrMode != 0) {
        warnOfNoEffect(core, "srcStride, dstGap, ifTranspose or addrMode", "on a sparse load");
    }
    issueSparseLoad(core, dst, src, indices, params.startIndex, params.repeatTimes);
}

}  // namespace belay::device
