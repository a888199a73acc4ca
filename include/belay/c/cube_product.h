// The C API's matrix products, and their modes.
#pragma once

#include "belay/c/cube_call.h"

namespace belay::device {

enum class ProductBit : uint8_t { HiFloat8 = 45, Hf32 = 46, Hf32TowardZero = 47, AlongNFirst = 51 };

// Changes that bit of CTRL.
void setProductMode(ProductBit bit, bool value);

}  // namespace belay::device

namespace belay::c_api {

#define BELAY_C_FACTORS \
    device::L0CPointer c, device::L0APointer a, device::L0BPointer b, uint16_t m, uint16_t k, uint16_t n

// `layout` is k_direction_align on dav-2201, and disable_gemv on dav-3510.
#define BELAY_C_PRODUCT(name, builtin)                                                                           \
    BELAY_C_WITH_SYNC(name, (BELAY_C_FACTORS, uint8_t unitFlag, bool layout, bool fromBiasTable, bool fromZero), \
                      builtin(c, a, b, m, k, n, unitFlag, layout, fromBiasTable, fromZero))
#define BELAY_C_PRODUCT_WITH_OFFSETS(name, builtin)                                                                    \
    BELAY_C_WITH_SYNC(name,                                                                                            \
                      (BELAY_C_FACTORS, uint8_t featureOffset, uint8_t weightOffsetsAt, uint8_t unitFlag, bool layout, \
                       bool offsetsWeights, bool fromBiasTable, bool fromZero),                                        \
                      builtin(c, a, b, m, k, n, featureOffset, weightOffsetsAt, unitFlag, layout, offsetsWeights,      \
                              fromBiasTable, fromZero))
BELAY_C_PRODUCT(asc_mmad, mad)
BELAY_C_PRODUCT(asc_mmad_mx, mad_mx)
BELAY_C_PRODUCT(asc_mmad_s4, mad_s4)
BELAY_C_PRODUCT_WITH_OFFSETS(asc_mmad, mad)
BELAY_C_PRODUCT_WITH_OFFSETS(asc_mmad_s4, mad_s4)
BELAY_C_WITH_SYNC(asc_mmad_sparse, (BELAY_C_FACTORS, uint8_t unitFlag, bool fromBiasTable, bool fromZero),
                  mad_sp(c, a, b, m, k, n, unitFlag, fromBiasTable, fromZero))

#define BELAY_C_MODE(name, parameters, bit, value) \
    BELAY_C_CALL(void, name, parameters, device::setProductMode(device::ProductBit::bit, value))
BELAY_C_MODE(asc_enable_hf32, (), Hf32, true)
BELAY_C_MODE(asc_set_fp32_mode, (), Hf32, false)
BELAY_C_MODE(asc_enable_hf32_trans, (uint32_t towardZero), Hf32TowardZero, towardZero != 0)
BELAY_C_MODE(asc_enable_hif8, (), HiFloat8, true)
BELAY_C_MODE(asc_enable_fp8, (), HiFloat8, false)
BELAY_C_MODE(asc_set_mmad_direction_m, (), AlongNFirst, false)
BELAY_C_MODE(asc_set_mmad_direction_n, (), AlongNFirst, true)

#undef BELAY_C_MODE
#undef BELAY_C_PRODUCT_WITH_OFFSETS
#undef BELAY_C_PRODUCT
#undef BELAY_C_FACTORS

}  // namespace belay::c_api
