#include <bit>
#include "api/entry.h"
#include "belay/ascendc/cube_bit_mode.h"
#include "isa/cube/common.h"

namespace belay::device {
namespace {

using namespace isa::cube;

Core& withBitMode(Core& core) {
    core.require(Feature::BitModes, "BitMode parameters", "pass the plain parameter struct");
    return core;
}

}  // namespace

AscendC::MmadParams unpack(const AscendC::MmadBitModeParams& params) {
    withBitMode(Core::enter("Mmad"));
    AscendC::MmadParams plain(params.GetM(), params.GetN(), params.GetK(), params.GetUnitFlag(),
                              params.GetCmatrixSource(), params.GetCmatrixInitVal());
    plain.disableGemv = params.GetDisableGemv();
    return plain;
}

AscendC::LoadData3DParamsV2Pro unpack(const AscendC::Load3DBitModeParam& params) {
    const std::array<uint8_t, sizeof(uint64_t)> filter = {params.GetStrideW(),         params.GetStrideH(),
                                                          params.GetFilterW(),         params.GetFilterH(),
                                                          params.GetDilationFilterW(), params.GetDilationFilterH()};
    return {params.GetChannelSize(), params.GetTranspose(),          false,
            params.GetFilterSizeW(), params.GetFilterSizeH(),        params.GetFMatrixCtrl(),
            params.GetConfig0(),     std::bit_cast<uint64_t>(filter)};
}

AscendC::LoadData2DParamsV2 unpack(const AscendC::Load2DBitModeParam& params) {
    return {params.GetMStartPosition(),
            params.GetKStartPosition(),
            params.GetMStep(),
            params.GetKStep(),
            params.GetSrcStride(),
            params.GetDstStride(),
            params.GetIfTranspose() != 0,
            0};
}

void requirePositions(const Operand& dst, AscendC::TPosition dstPosition, const Operand& src,
                      AscendC::TPosition srcPosition) {
    Core& core = withBitMode(Core::enter("LoadData"));
    if (!core.serves(CoreKind::Cube)) return;
    cube::requireL0(core, dst);
    core.requireSpace("dst", dst, spaceOf(dstPosition));
    core.requireSpace("src", src, spaceOf(srcPosition));
}

void setFeatureMap(const AscendC::SetFMatrixBitModeParams& params, AscendC::FmatrixMode mode) {
    const Routine routine("SetFmatrix", reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
    withBitMode(*Core::running());
    const auto pads = std::bit_cast<std::array<uint8_t, AscendC::PAD_SIZE>>(params.GetPads());
    setFeatureMap(params.GetL1H(), params.GetL1W(), pads.data(), mode);
}

}  // namespace belay::device
