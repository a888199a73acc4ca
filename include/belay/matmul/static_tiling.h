// Tiling that is known when the kernel is compiled.
#pragma once

#include "belay/matmul/types.h"

// A field that is -1 comes from the tiling given at run time.
struct MatmulApiStaticTiling : AscendC::tiling::TCubeTiling {
    constexpr MatmulApiStaticTiling() {
#define BELAY_FIELD(name) name = -1;
        BELAY_CUBE_TILING_FIELDS(BELAY_FIELD)
#undef BELAY_FIELD
    }

    MatmulConfig cfg = CFG_NORM;
};

namespace belay::matmul {

constexpr MatmulApiStaticTiling staticTilingOf(const MatmulApiStaticTiling& tiling) { return tiling; }
constexpr MatmulApiStaticTiling staticTilingOf(const MatmulConfig& config) {
    MatmulApiStaticTiling tiling;
    tiling.cfg = config;
    return tiling;
}

constexpr MatmulApiStaticTiling constantTiling(const MatmulConfig& config, const MatrixType& left,
                                               const MatrixType& right, ElementType c, ElementType bias,
                                               int64_t l1Bytes) {
    constexpr int64_t kL0Bytes = 64 * 1024;
    MatmulApiStaticTiling tiling = staticTilingOf(config);
    if (config.basicM == 0 || config.basicN == 0 || config.basicK == 0) return tiling;

    const Factor a = factorOf(left, true, left.transposable);
    const Factor b = factorOf(right, false, right.transposable);
    tiling.baseM = static_cast<int32_t>(config.basicM);
    tiling.baseN = static_cast<int32_t>(config.basicN);
    tiling.baseK = static_cast<int32_t>(config.basicK);
    tiling.dbL0A = buffersWithin(kL0Bytes, a.valueBytes(tiling.baseM, tiling.baseK));
    tiling.dbL0B = buffersWithin(kL0Bytes, b.valueBytes(tiling.baseN, tiling.baseK));
    tiling.isBias = config.enableSetBias;
    if (config.singleCoreM == 0 || config.singleCoreN == 0 || config.singleCoreK == 0) return tiling;

    tiling.M = tiling.singleCoreM = static_cast<int32_t>(config.singleCoreM);
    tiling.N = tiling.singleCoreN = static_cast<int32_t>(config.singleCoreN);
    tiling.Ka = tiling.Kb = tiling.singleCoreK = static_cast<int32_t>(config.singleCoreK);
    const int64_t beside = (config.enableSetBias ? biasBytes(tiling.baseN, bias) : 0) +
                           (mayBeQuantised(a, c) ? quantBytes(tiling.baseN) : 0);
    tiling.shareL1Size = static_cast<int32_t>(chooseSteps(tiling, a, b, l1Bytes - beside) + beside);
    if (a.isScaled) tiling.mxTypePara = 0x01010101;
    tiling.shareL0CSize = static_cast<int32_t>(accumulatorBytes(tiling.baseM, tiling.baseN, a, b));
    tiling.dbL0C = 1;
    tiling.iterateOrder = tiling.transLength = tiling.shareMode = tiling.shareUbSize = 0;
    return tiling;
}

}  // namespace belay::matmul

namespace AscendC {

constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& mmCFG, int32_t l1Size = Impl::L1_SIZE) {
    using belay::matmul::kMatrixType;
    return belay::matmul::constantTiling(mmCFG, kMatrixType<A_TYPE>, kMatrixType<B_TYPE>, kMatrixType<C_TYPE>.element,
                                         kMatrixType<BIAS_TYPE>.element, l1Size);
}

}  // namespace AscendC
