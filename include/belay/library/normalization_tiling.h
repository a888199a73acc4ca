// What the host tells the normalisations. The fields are in the order of their bytes.
#pragma once

#include "belay/library/tiling_struct.h"

// clang-format off
// How rows go through three areas of the temporary buffer in rounds.
#define BELAY_ROUND_FIELDS(F)                                                                                        \
    F(uint32_t, varianceTmpTensorPos) F(uint32_t, varianceTmpTensorSize) F(uint32_t, tmpBufSize)                     \
    F(uint32_t, oneTmpSize) F(uint32_t, firstTmpStartPos) F(uint32_t, secondTmpStartPos)                             \
    F(uint32_t, thirdTmpStartPos) F(uint32_t, loopRound) F(uint32_t, inputRoundSize) F(uint32_t, inputTailSize)      \
    F(uint32_t, inputTailPos) F(uint32_t, meanVarRoundSize) F(uint32_t, meanVarTailSize) F(uint32_t, meanVarTailPos)
#define BELAY_MOMENT_FIELDS(F)                                                                                       \
    F(uint32_t, inputXSize) F(uint32_t, meanVarSize) F(uint32_t, numberOfTmpBuf) F(uint32_t, meanTmpTensorPos)       \
    F(uint32_t, meanTmpTensorSize) BELAY_ROUND_FIELDS(F) F(uint32_t, bshCurLength) F(uint32_t, bsCurLength)

#define BELAY_LAYER_NORM_FIELDS(F)                                                                                   \
    F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength) F(uint32_t, originalHLength)                      \
    BELAY_MOMENT_FIELDS(F) F(float, lastDimValueBack)
#define BELAY_SEPARATE_NORM_FIELDS(F)                                                                                \
    F(uint32_t, aLength) F(uint32_t, rLength) F(uint32_t, halfAddRepeatTimes) F(uint32_t, rHeadLength)               \
    F(float, k2Rec) F(float, k2RRec) F(uint32_t, inputXSize) F(uint32_t, meanVarSize) F(uint32_t, numberOfTmpBuf)    \
    BELAY_ROUND_FIELDS(F) F(uint32_t, arCurLength) F(uint32_t, aCurLength) F(float, rValueBack)
#define BELAY_GROUP_NORM_FIELDS(F)                                                                                   \
    F(uint32_t, n) F(uint32_t, c) F(uint32_t, hw) F(uint32_t, g) F(uint32_t, d) F(uint32_t, hwAlignSize)             \
    F(uint32_t, dhwAlignSize) BELAY_MOMENT_FIELDS(F) F(float, factor) F(bool, smallShape)
#define BELAY_RMS_NORM_FIELDS(F)                                                                                     \
    F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength) F(uint32_t, originalHLength)                      \
    F(float, reciprocalOfHLength) F(uint32_t, mainBshLength) F(uint32_t, mainBsLength)                               \
    F(uint32_t, mainBsLengthAlign) F(uint32_t, loopRound) F(uint32_t, inputTailPos) F(uint32_t, tailBshLength)       \
    F(uint32_t, tailBsLength)
#define BELAY_BATCH_NORM_FIELDS(F)                                                                                   \
    F(uint32_t, originalBLength) F(uint32_t, meanVarSize) F(uint32_t, meanTmpTensorPos)                              \
    F(uint32_t, varianceTmpTensorPos) F(uint32_t, tmpBufSize) F(uint32_t, oneTmpSize) F(uint32_t, firstTmpStartPos)  \
    F(uint32_t, secondTmpStartPos) F(uint32_t, thirdTmpStartPos) F(uint32_t, loopRound) F(uint32_t, inputTailSize)   \
    F(uint32_t, inputTailPos) F(uint32_t, meanVarTailSize) F(uint32_t, meanVarTailPos) F(uint32_t, bshCurLength)     \
    F(uint32_t, shCurLength) F(float, firstDimValueBack) F(uint32_t, castHalfRepStride)                              \
    F(uint32_t, shCurLengthBlockNum) F(uint32_t, castHalfOutRepStride)
#define BELAY_NORM_GRAD_FIELDS(F)                                                                                    \
    F(uint32_t, stackBufferSize) F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength)                      \
    F(uint32_t, originalHLength) F(uint32_t, oneCalSize) F(uint32_t, nohCalSize) F(uint32_t, loopNum)                \
    F(uint32_t, tailSize) F(uint32_t, nohTailSize) F(uint32_t, tmpTensorBSHPos) F(uint32_t, tmpTensorBSHSize)        \
    F(uint32_t, pdVarTensorPos) F(uint32_t, pdVarTensorSize) F(uint32_t, pdMeanTensorPos)                            \
    F(uint32_t, pdMeanTensorSize) F(uint32_t, x1TensorPos) F(uint32_t, x1TensorSize) F(uint32_t, x2TensorPos)        \
    F(uint32_t, x2TensorSize) F(uint32_t, x3TensorPos) F(uint32_t, x3TensorSize) F(uint32_t, tmpTensorPos)           \
    F(uint32_t, tmpTensorSize) F(uint32_t, tmpTensor1Pos) F(uint32_t, tmpTensor1Size) F(uint32_t, tmpTensor2Pos)     \
    F(uint32_t, tmpTensor2Size) F(uint32_t, lastDimValueBack) F(uint32_t, lastDimValueBackMulTwo)
#define BELAY_NORM_GRAD_BETA_FIELDS(F)                                                                               \
    F(uint32_t, stackBufferSize) F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength)                      \
    F(uint32_t, originalHLength) F(uint32_t, bshLength) F(uint32_t, bsLength) F(uint32_t, oneCalSize)                \
    F(uint32_t, numberOfTmpBuf) F(uint32_t, loopRound) F(uint32_t, inputTailSize) F(uint32_t, inputTailPos)          \
    F(uint32_t, bsTailSize) F(uint32_t, bshCurLength) F(uint32_t, bsCurLength) F(uint32_t, gammaTempTensorPos)       \
    F(uint32_t, betaTempTensorPos) F(uint32_t, inputDyTmpTensorPos) F(uint32_t, resForGammaTmpTensorPos)             \
    F(uint32_t, reserved)
// clang-format on

BELAY_TILING_STRUCT(LayerNormTiling, BELAY_LAYER_NORM_FIELDS)
BELAY_TILING_STRUCT(DeepNormTiling, BELAY_LAYER_NORM_FIELDS)
BELAY_TILING_STRUCT(LayerNormSeparateTiling, BELAY_SEPARATE_NORM_FIELDS)
BELAY_TILING_STRUCT(GroupNormTiling, BELAY_GROUP_NORM_FIELDS)
BELAY_TILING_STRUCT(RmsNormTiling, BELAY_RMS_NORM_FIELDS)
BELAY_TILING_STRUCT(BatchNormTiling, BELAY_BATCH_NORM_FIELDS)
BELAY_TILING_STRUCT(LayerNormGradTiling, BELAY_NORM_GRAD_FIELDS)
BELAY_TILING_STRUCT(LayerNormGradBetaTiling, BELAY_NORM_GRAD_BETA_FIELDS)
