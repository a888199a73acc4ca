// The C API's ways out of L0C. builtin_cube.h has the units.
#pragma once

#include "belay/c/cube_call.h"

namespace belay::c_api {

#define BELAY_C_SHAPE device::L0CPointer src, uint16_t columns, uint16_t rows, uint32_t dstStride, uint16_t srcStride
#define BELAY_C_FIRST_STAGE uint8_t unitFlag, uint64_t quantMode, uint8_t relu, bool splitsChannels, bool toRowMajor
#define BELAY_C_STAGES                                                                                  \
    uint8_t clipRelu, BELAY_C_FIRST_STAGE, uint64_t postQuantMode, uint8_t postRelu, bool postClipRelu, \
        uint8_t elementwiseOp, bool dequantisesOperand, bool padsC0

#define BELAY_C_DRAIN(builtin) \
    builtin(dst, src, 0, columns, rows, dstStride, srcStride, unitFlag, quantMode, relu, splitsChannels, toRowMajor)
#define BELAY_C_WIDE_DRAIN(builtin, broadcasts, toColumnMajor, ...)                                             \
    builtin(dst, src, 0, columns, rows, dstStride, srcStride, __VA_ARGS__, clipRelu, unitFlag, quantMode, relu, \
            splitsChannels, toRowMajor, postQuantMode, postRelu, postClipRelu, false, elementwiseOp,            \
            dequantisesOperand, false, padsC0, false, broadcasts, toColumnMajor)

// dav-2201

BELAY_C_WITH_SYNC(asc_copy_l0c2gm, (device::GmPointer dst, BELAY_C_SHAPE, BELAY_C_FIRST_STAGE),
                  BELAY_C_DRAIN(copy_matrix_cc_to_gm))
BELAY_C_WITH_SYNC(asc_copy_l0c2l1, (device::L1Pointer dst, BELAY_C_SHAPE, BELAY_C_FIRST_STAGE),
                  BELAY_C_DRAIN(copy_matrix_cc_to_cbuf))

// dav-3510

BELAY_C_WITH_SYNC(asc_copy_l0c2gm,
                  (device::GmPointer dst, BELAY_C_SHAPE, uint8_t l2Policy, BELAY_C_STAGES, bool broadcasts,
                   bool toColumnMajor),
                  BELAY_C_WIDE_DRAIN(copy_matrix_cc_to_gm, broadcasts, toColumnMajor, l2Policy))
BELAY_C_WITH_SYNC(asc_copy_l0c2ub,
                  (device::UbPointer dst, BELAY_C_SHAPE, uint8_t halving, bool subBlock, BELAY_C_STAGES,
                   bool broadcasts, bool toColumnMajor),
                  BELAY_C_WIDE_DRAIN(copy_matrix_cc_to_ub, broadcasts, toColumnMajor, halving, subBlock))
BELAY_C_CALL(void, asc_copy_l0c2l1, (device::L1Pointer dst, BELAY_C_SHAPE, BELAY_C_STAGES),
             BELAY_C_WIDE_DRAIN(copy_matrix_cc_to_cbuf, false, false, 0))
BELAY_C_WITH_SYNC(asc_copy_l0c2l1,
                  (device::L1Pointer dst, BELAY_C_SHAPE, uint8_t l2Policy, BELAY_C_STAGES, bool broadcasts,
                   bool toColumnMajor),
                  BELAY_C_WIDE_DRAIN(copy_matrix_cc_to_cbuf, broadcasts, toColumnMajor, l2Policy))

#undef BELAY_C_WIDE_DRAIN
#undef BELAY_C_DRAIN
#undef BELAY_C_STAGES
#undef BELAY_C_FIRST_STAGE
#undef BELAY_C_SHAPE

}  // namespace belay::c_api
