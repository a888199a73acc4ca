// The registers that the C API's cube copies obey. A value keeps only the bits of its field.
#pragma once

#include "belay/c/cube_call.h"

namespace belay::c_api {

#define BELAY_C_REGISTER(name, builtin) BELAY_C_CALL(void, name, (uint64_t config), builtin(config))

// From global memory to L1

BELAY_C_REGISTER(asc_set_gm2l1_nz_para, set_mte2_nz_para)
BELAY_C_CALL(void, asc_set_gm2l1_pad, (uint32_t bits), set_pad_val_outtol1(bits))
BELAY_C_CALL(void, asc_set_gm2l1_loop_size, (uint64_t inner, uint64_t outer),
             set_loop_size_outtol1(outer << 21 | (inner & 0x1FFFFF)))
BELAY_C_CALL(void, asc_set_gm2l1_loop1_stride, (uint64_t src, uint64_t dst),
             set_loop1_stride_outtol1(dst << 40 | (src & 0xFFFFFFFFFF)))
BELAY_C_CALL(void, asc_set_gm2l1_loop2_stride, (uint64_t src, uint64_t dst),
             set_loop2_stride_outtol1(dst << 40 | (src & 0xFFFFFFFFFF)))

// 3D loads

BELAY_C_CALL(void, asc_set_l13d_fmatrix, (const asc_l13d_fmatrix_config& map), set_fmatrix(map.config))
BELAY_C_CALL(void, asc_set_l13d_fmatrix_b, (const asc_l13d_fmatrix_config& map), set_fmatrix_b(map.config))
BELAY_C_CALL(void, asc_set_l13d_rpt, (const asc_load3d_v2_config& repeat), set_l3d_rpt(repeat.config))
BELAY_C_REGISTER(asc_set_l3d_rpt_b, set_l3d_rpt_b)
BELAY_C_REGISTER(asc_set_l13d_size, set_l1_3d_size)
BELAY_C_REGISTER(asc_set_l12l0_padding_val, set_padding_b)
// This one is for elements of a byte, which the register holds twice.
BELAY_C_CALL(void, asc_set_l13d_padding, (uint64_t byte), set_padding(byte << 8 | (byte & 0xFF)))
BELAY_C_CALL(void, asc_set_l13d_padding, (half value), set_padding(device::scalarBits(value)))
BELAY_C_CALL(void, asc_set_l13d_padding, (int16_t value), set_padding(device::scalarBits(value)))
BELAY_C_CALL(void, asc_set_l13d_padding, (uint16_t value), set_padding(value))

// Out of L0C

BELAY_C_CALL(void, asc_set_l0c_copy_params, (uint16_t matrices, uint16_t srcStride, uint16_t dstStride),
             set_nd_para(uint64_t{dstStride} << 32 | uint64_t{srcStride} << 16 | matrices))
BELAY_C_CALL(void, asc_set_l0c2gm_nz2nd, (uint64_t matrices, uint64_t srcStride, uint64_t dstStride),
             set_loop3_para(dstStride << 32 | srcStride << 16 | matrices))
BELAY_C_REGISTER(asc_set_l0c2gm_channel_para, set_channel_para)
BELAY_C_REGISTER(asc_set_l0c_copy_prequant, set_quant_pre)
BELAY_C_REGISTER(asc_set_l0c2gm_quant_post, set_quant_post)
BELAY_C_REGISTER(asc_set_l0c2gm_relu_alpha, set_relu_alpha)
BELAY_C_CALL(void, asc_set_l0c2gm_lrelu_alpha, (float alpha), set_lrelu_alpha(alpha))
BELAY_C_CALL(void, asc_set_l0c2gm_config, (uint64_t reluAt, uint64_t quantAt, bool clearsUnitFlags),
             set_fpc(uint64_t{clearsUnitFlags} << 63 | (quantAt & 0xFF) << 8 | (reluAt & 0xFF)))
BELAY_C_CALL(uint64_t, asc_get_l0c2gm_relu, (), static_cast<uint64_t>(get_fpc()) & 0xFF)
BELAY_C_CALL(uint64_t, asc_get_l0c2gm_prequant, (), static_cast<uint64_t>(get_fpc()) >> 8 & 0xFF)
BELAY_C_CALL(uint64_t, asc_get_l0c2gm_unitflag, (), static_cast<uint64_t>(get_fpc()) >> 63)

#undef BELAY_C_REGISTER

}  // namespace belay::c_api
