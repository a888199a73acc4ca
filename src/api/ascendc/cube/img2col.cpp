// The parameters and registers of the 3D loads.
#include "belay/ascendc/img2col.h"
#include <algorithm>
#include <array>
#include "api/ascendc/cube/bare.h"
#include "isa/cube/unfold.h"

namespace belay::device {
namespace {

using namespace isa::cube;

using enum ElementType;

constexpr TypeSet kTypes3510 = kWideTypes | TypeSet{Int8, Uint8, HiFloat8, Fp8E4M3, Fp8E5M2};
constexpr chip::PerArch<TypeSet> kImageTypes{kWideTypes | TypeSet{Int4, Int8, Uint8}, kTypes3510};
constexpr chip::PerArch<TypeSet> kTransposableTypes{kWideTypes, kTypes3510};

constexpr int64_t kMaxMapSize = 32767;
constexpr int64_t kMaxStride = 63;
constexpr int32_t kExtraTaps = 256;
constexpr uint32_t kMinBoundary = 1024;

using FeatureMap = Img2ColRegisters::FeatureMap;

// Who chose the destination's stride. The vendor's library works one out unless the call has "WithStride" in its name.
enum class Caller : uint8_t { Library, LibraryWithStride, Builtin };

void storeFeatureMap(Core& core, uint16_t height, uint16_t width, const uint8_t* pads, bool right) {
    core.requireRange("l1H", height, 0, kMaxMapSize);
    core.requireRange("l1W", width, 0, kMaxMapSize);
    core.state<Img2ColRegisters>().maps[right ? 1 : 0] = {height, width, {pads[0], pads[1], pads[2], pads[3]}, true};
}

// The register holds a byte twice, and anything wider as it is.
void storePadding(Core& core, ElementType type, uint64_t bits) {
    controlOf(core).edges.padding = static_cast<uint32_t>(bitsOf(type) <= 8 ? bits * 0x101 : bits);
}

Unfolding::Dimension dimensionOf(Core& core, const char* name, int32_t size, int32_t padBefore, int32_t padAfter,
                                 int32_t taps, int32_t stride, int32_t dilation) {
    const int32_t padded = size + padBefore + padAfter;
    const int32_t reach = (taps - 1) * dilation + 1;
    if (reach > padded) {
        core.refuse(Kind::BadParameter,
                    "the filter's {0} is {1} with its dilation, but the padded feature map's is {2}", name, reach,
                    padded);
    }
    // The chip allows a stride of 0, which makes sense only where the filter has one position.
    if (stride == 0 && reach < padded) {
        core.refuse(Kind::BadParameter, "the stride along the {} is 0, but the filter has room to move", name);
    }
    return {size, padBefore, taps, stride, dilation, (padded - reach) / std::max(stride, 1) + 1};
}

// Fills in the tile's extents, and checks what they must be multiples of.
void selectTile(Core& core, Unfolding& unfolding, ElementType type, const Img2ColParams& params,
                const AscendC::LoadDataRepeatParam& repeat) {
    const auto c0 = static_cast<int32_t>(numeric::fractalColumns(type));
    const int32_t spare = params.channelSize % c0;
    if (spare != 0 && (!std::has_single_bit(static_cast<uint32_t>(spare)) || spare < 4 || bytesOf(type, spare) < 4)) {
        core.refuse(
            Kind::BadParameter,
            "channelSize is {}, but for {} it must be a multiple of {}, or exceed one by a power of two from {}",
            params.channelSize, nameOf(type), c0, type == Int4 ? 8 : 4);
    }
    if (params.kStartPt % c0 != 0) {
        core.refuse(Kind::BadParameter, "kStartPt is {}, but must be a multiple of {}", params.kStartPt, c0);
    }
    core.requireRange("mStartPt", params.mStartPt, 0, kMaxMapSize);
    unfolding.channelBytes = static_cast<int32_t>(bytesOf(type, params.channelSize));
    unfolding.rows = {params.mStartPt, params.mExtension};
    unfolding.blocks = {params.kStartPt / c0, static_cast<int32_t>(blocksOf(params.kExtension, c0))};
    Unfolding::Extent& repeated = repeat.repeatMode == 0 ? unfolding.rows : unfolding.blocks;
    repeated.repeats = repeat.repeatTime;
    repeated.repeatStride = repeat.repeatStride * static_cast<int32_t>(repeat.repeatMode == 0 ? kRows : 1);
}

// L0B's Zn, seen with n down and k across, is the same as Nz.
FractalWalk::Grid gridOf(const Core& core, Space space, const Unfolding& unfolding, int64_t dstStride) {
    if (space == Space::L0B || core.arch().l0aLayout == chip::FractalLayout::Nz) {
        return {kFractal, (dstStride != 0 ? dstStride : unfolding.dstDown()) * kFractal};
    }
    // Transposed 32-bit rows take whole squares, which is what Mmad's kDirectionAlign is for.
    const int64_t across = unfolding.transposedBits == 32 ? 2 * unfolding.tileDown() : unfolding.dstAcross();
    return {across * kFractal, kFractal};
}

void unfold(Core& core, const Operand& dst, const Operand& src, const Img2ColParams& params, Caller caller) {
    core.requireSpace("src", src, Space::L1);
    requireL0(core, dst);
    requireFactorType(core, src.type, kImageTypes);
    if (params.enSmallK) core.unsupported("enSmallK");
    const bool transposed = params.enTranspose || dst.space == Space::L0B;
    if (transposed && !kTransposableTypes[core.arch().id].contains(src.type)) {
        core.unsupported(fmt::format("transposing {} in a 3D load, as every one into L0B does,", nameOf(src.type)),
                         "use LoadDataWithTranspose");
    }
    core.requireRange("strideW", params.strideW, 0, kMaxStride);
    core.requireRange("strideH", params.strideH, 0, kMaxStride);

    const auto& registers = core.state<Img2ColRegisters>();
    const FeatureMap& map = registers.maps[params.fMatrixCtrl ? 1 : 0];
    if (!map.set && caller == Caller::Builtin) {
        core.refuse(Kind::BadParameter,
                    "the feature map has no size: call asc_set_l13d_fmatrix{0} or set_fmatrix{0} first",
                    params.fMatrixCtrl ? "_b" : "");
    }
    if (!map.set) {
        core.refuse(Kind::BadParameter, "the feature map has no size: call SetFmatrix with {} first",
                    params.fMatrixCtrl ? "FMATRIX_RIGHT" : "FMATRIX_LEFT");
    }
    const bool hasStride = caller == Caller::Builtin && core.has(Feature::StridedUnfolding);
    const bool secondSet = hasStride && params.fMatrixCtrl;
    const Img2ColRegisters::Repeat& repeat = secondSet ? registers.secondRepeat : registers.repeat;
    const int32_t tapsH = params.filterH + (params.filterSizeH ? kExtraTaps : 0);
    const int32_t tapsW = params.filterW + (params.filterSizeW ? kExtraTaps : 0);
    if (std::min<int32_t>({map.height, map.width, tapsH, tapsW, params.channelSize, params.kExtension,
                           params.mExtension, repeat.repeatTime}) == 0) {
        return;
    }
    if (caller == Caller::LibraryWithStride && repeat.dstStride == 0) {
        core.refuse(Kind::BadParameter, "dstStride is 0: set it with SetLoadDataRepeatWithStride first");
    }
    const auto& edges = controlOf(core).edges;
    if (edges.boundary != 0) {
        core.requireRange("the address of src, under SetLoadDataBoundary,", static_cast<int64_t>(src.address), 0,
                          edges.boundary - 1);
    }

    Unfolding unfolding{};
    unfolding.height = dimensionOf(core, "height", map.height, map.pads[2], map.pads[3], tapsH, params.strideH,
                                   params.dilationFilterH);
    unfolding.width =
        dimensionOf(core, "width", map.width, map.pads[0], map.pads[1], tapsW, params.strideW, params.dilationFilterW);
    selectTile(core, unfolding, src.type, params, repeat);
    const uint32_t padding = secondSet ? registers.secondPadding : edges.padding;
    unfolding.padding = bitsOf(src.type) == 32 ? padding : (padding & 0xFFFF) * 0x10001;
    unfolding.boundary = edges.boundary;
    unfolding.transposedBits = transposed ? bitsOf(src.type) : 0;
    unfolding.dst = gridOf(core, dst.space, unfolding, repeat.dstStride);
    if (hasStride && repeat.dstStride == 0 && unfolding.dstAcross() > 1) {
        core.fault(Kind::BadParameter,
                   fmt::format("{}: the destination's stride is 0, so its {} columns of fractals overwrite each other",
                               core.api(), unfolding.dstAcross()),
                   secondSet ? "put it in bits 32 to 47 of the config of asc_set_l3d_rpt_b or set_l3d_rpt_b"
                             : "put it in bits 32 to 47 of the config of asc_set_l13d_rpt or set_l3d_rpt");
    }
    issueUnfolding(core, dst.advanced(repeat.firstFractal * kFractal), src, unfolding);
}

}  // namespace

void unfoldBare(Core& core, const Operand& dst, const Operand& src, const Img2ColParams& params) {
    unfold(core, dst, src, params, Caller::Builtin);
}

void loadImg2Col(const Operand& dst, const Operand& src, const Img2ColParams& params, uint64_t padBits,
                 AscendC::IsResetLoad3dConfig resets, bool withStride) {
    Core& core = Core::enter(withStride ? "LoadDataWithStride" : "LoadData");
    if (!core.serves(CoreKind::Cube)) return;
    if (withStride)
        core.require(Feature::StridedUnfolding, "a destination stride", "use LoadData with LoadData3DParamsV2");
    if (resets.isSetFMatrix) storeFeatureMap(core, params.l1H, params.l1W, params.padList, false);
    if (resets.isSetPadding) storePadding(core, src.type, padBits);
    auto& registers = core.state<Img2ColRegisters>();
    if (!withStride) registers.repeat = {registers.plainRepeat};
    unfold(core, dst, src, params, withStride ? Caller::LibraryWithStride : Caller::Library);
}

void loadImg2Col(const Operand& dst, const Operand& src, const AscendC::LoadData3DParamsV2Pro& params) {
    Core& core = Core::enter("LoadData");
    if (!core.serves(CoreKind::Cube)) return;
    const auto extents = std::bit_cast<std::array<uint16_t, 4>>(params.extConfig);
    const auto filter = std::bit_cast<std::array<uint8_t, 8>>(params.filterConfig);
    unfold(core, dst, src,
           {.channelSize = params.channelSize,
            .kExtension = extents[0],
            .mExtension = extents[1],
            .kStartPt = extents[2],
            .mStartPt = extents[3],
            .strideW = filter[0],
            .strideH = filter[1],
            .filterW = filter[2],
            .filterH = filter[3],
            .dilationFilterW = filter[4],
            .dilationFilterH = filter[5],
            .enTranspose = params.enTranspose,
            .enSmallK = params.enSmallK,
            .filterSizeW = params.filterSizeW,
            .filterSizeH = params.filterSizeH,
            .fMatrixCtrl = params.fMatrixCtrl},
           Caller::Library);
}

void setFeatureMap(uint16_t height, uint16_t width, const uint8_t* padList, AscendC::FmatrixMode mode) {
    Core& core = Core::enter("SetFmatrix");
    if (padList == nullptr) core.refuse(Kind::BadParameter, "padList is null");
    storeFeatureMap(core, height, width, padList, mode == AscendC::FmatrixMode::FMATRIX_RIGHT);
}

void setImg2ColPadding(ElementType type, uint64_t bits) {
    Core& core = Core::enter("SetLoadDataPaddingValue");
    // The widest integers are what the builtin takes: the register's own bits.
    if (type != Int64 && type != Uint64) core.requireType(type, kImageTypes);
    storePadding(core, type, bits);
}

void setImg2ColBoundary(uint32_t bytes) {
    Core& core = Core::enter("SetLoadDataBoundary");
    core.require(Feature::L1Boundary, "a boundary in L1", "split the load where the buffer wraps around");
    if (bytes != 0 && bytes < kMinBoundary) {
        core.refuse(Kind::BadParameter, "boundaryValue is {}, but must be 0 or at least {}", bytes, kMinBoundary);
    }
    controlOf(core).edges.boundary = bytes;
}

void setImg2ColRepeat(const AscendC::LoadDataRepeatParam& params, bool withStride) {
    Core& core = Core::enter(withStride ? "SetLoadDataRepeatWithStride" : "SetLoadDataRepeat");
    if (withStride || params.dstStride != 0) {
        core.require(Feature::StridedUnfolding, "dstStride", "use SetLoadDataRepeat without it");
    }
    core.requireRange("repeatMode", params.repeatMode, 0, 1);
    auto& registers = core.state<Img2ColRegisters>();
    registers.repeat = {params};
    if (!withStride) registers.plainRepeat = params;
}

}  // namespace belay::device
