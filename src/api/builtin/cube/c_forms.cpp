// The calls of the C API whose builtin depends on the type or the chip.
#include "api/builtin/cube/cube_scope.h"
#include "belay/ascendc/copy.h"
#include "belay/c/cube_copy.h"
#include "belay/c/cube_load.h"
#include "belay/c/cube_product.h"

namespace belay::device {

using builtin::CubeScope;
using builtin::Form;

void copyWithGaps(L1Pointer dst, GmPointer src, uint16_t bursts, uint16_t length, uint16_t srcGap, uint16_t dstGap,
                  pad_t padding) {
    const CubeScope scope("asc_copy_gm2l1", Form::Dav2201);
    copy_gm_to_cbuf(dst, src, 0, bursts, length, srcGap, dstGap, padding);
}

void loadFractalsOrBursts(L1Pointer dst, GmPointer src, uint16_t first, uint16_t second, uint16_t third,
                          uint16_t dstGap) {
    using enum ElementType;
    constexpr TypeSet kLoaded{Int8, Uint8, Half, BFloat16, Int32, Uint32, Float};
    if (dst.type == src.type && kLoaded.contains(src.type)) {
        return load_gm_to_cbuf(dst, src, first, static_cast<uint8_t>(second), third, dstGap, 0, inc);
    }
    copyWithGaps(dst, src, first, second, third, dstGap, PAD_NONE);
}

void copyTypedToNz(L1Pointer dst, GmPointer src, const AscendC::Nd2NzParams& params) {
    const CubeScope scope("asc_copy_gm2l1_nd2nz", Form::Dav2201);
    const Operand to = operandIn(Space::L1, dst);
    const Operand from = operandIn(Space::Global, src);
    builtin::requireMovable(CubeScope::core(), to, from);
    copyNdToNz(to, from, params, false);
}

void loadSquaresIntoL0B(L0BPointer dst, L1Pointer src, uint16_t start, uint8_t repeats, uint16_t srcStride,
                        uint16_t dstGap, uint16_t seventh, uint16_t eighth) {
    if (Core::enter("asc_copy_l12l0b_trans").has(Feature::MatrixLoads)) {
        return load_cbuf_to_cb_transpose(dst, src, start, repeats, srcStride, dstGap, false, seventh, eighth);
    }
    load_cbuf_to_cb_transpose(dst, src, start, repeats, srcStride, dstGap, seventh != 0, eighth);
}

void setProductMode(ProductBit bit, bool value) {
    const CubeScope scope("set_ctrl", bit == ProductBit::HiFloat8 ? Form::Dav3510 : Form::Common);
    set_ctrl((value ? sbitset1 : sbitset0)(get_ctrl(), static_cast<int64_t>(bit)));
}

}  // namespace belay::device
