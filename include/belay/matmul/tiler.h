// The host's tilers, which choose a TCubeTiling. A call that fails returns -1 and says why on standard error.
#pragma once

#include "belay/matmul/tiler_types.h"

namespace matmul_tiling {

class MatmulApiTilingBase {
public:
    // For the SoC that the program runs on.
    MatmulApiTilingBase();
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& ascendcPlatform);
    explicit MatmulApiTilingBase(const PlatformInfo& platform);
    virtual ~MatmulApiTilingBase();

    int32_t SetAType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false);
    int32_t SetBType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false);
    int32_t SetCType(TPosition pos, CubeFormat type, DataType dataType);
    int32_t SetBiasType(TPosition pos, CubeFormat type, DataType dataType);
    int32_t SetScaleAType(TPosition scalePos, CubeFormat scaleType, bool isScaleTrans = false);
    int32_t SetScaleBType(TPosition scalePos, CubeFormat scaleType, bool isScaleTrans = true);
    int32_t SetDequantType(DequantType dequantType);
    int32_t EnableBias(bool isBiasIn = false);
    int32_t SetBias(bool isBiasIn = false) { return EnableBias(isBiasIn); }
    int32_t SetSparse(bool isSparseIn = false);

    int32_t SetShape(int32_t m, int32_t n, int32_t k);
    int32_t SetOrgShape(int32_t orgMIn, int32_t orgNIn, int32_t orgKIn) {
        return SetOrgShape(orgMIn, orgNIn, orgKIn, orgKIn);
    }
    int32_t SetOrgShape(int32_t orgMIn, int32_t orgNIn, int32_t orgKaIn, int32_t orgKbIn);
    int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
    int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
    int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
    int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k);
    int32_t SetBatchNum(int32_t batch);

    int32_t SetFixSplit(int32_t baseMIn = -1, int32_t baseNIn = -1, int32_t baseKIn = -1);
    int32_t SetSplitRange(int32_t maxBaseM = -1, int32_t maxBaseN = -1, int32_t maxBaseK = -1, int32_t minBaseM = -1,
                          int32_t minBaseN = -1, int32_t minBaseK = -1);
    int32_t SetBufferSpace(int32_t l1Size = -1, int32_t l0CSize = -1, int32_t ubSize = -1, int32_t btSize = -1);
    int32_t SetTraverse(MatrixTraverse traverse);
    int32_t SetMadType(MatrixMadType madType);
    // The vendor reserves this hint. Buffers are doubled wherever they fit.
    int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) { return 0; }
    void SetMatmulConfigParams(const MatmulConfigParams& configParams);
    void SetMatmulConfigParams(int32_t mmConfigTypeIn = 1, bool enableL1CacheUBIn = false,
                               ScheduleType scheduleTypeIn = ScheduleType::INNER_PRODUCT,
                               MatrixTraverse traverseIn = MatrixTraverse::NOSET, bool enVecND2NZIn = false) {
        SetMatmulConfigParams(
            MatmulConfigParams(mmConfigTypeIn, enableL1CacheUBIn, scheduleTypeIn, traverseIn, enVecND2NZIn));
    }

    int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling);
    int64_t GetTiling(optiling::TCubeTiling& tiling);

    // These answer for the last GetTiling.
    int32_t GetBaseM() const { return result_.baseM; }
    int32_t GetBaseN() const { return result_.baseN; }
    int32_t GetBaseK() const { return result_.baseK; }
    // The tilings are not laid out by the banks of L1, so they never promise that.
    bool EnableL1BankConflictOptimise() const { return false; }

protected:
    int32_t countCores(const char* api, int32_t& dim, int32_t& mDim, int32_t& nDim) const;

    belay::tiling::MatmulRequest request_;
    AscendC::tiling::TCubeTiling result_;

private:
    PlatformInfo chipRoom_;
};

class MatmulApiTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t SetDim(int32_t dim);
    int32_t SetSingleShape(int32_t singleMIn = -1, int32_t singleNIn = -1, int32_t singleKIn = -1);
    int32_t SetSingleRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1,
                           int32_t minN = -1, int32_t minK = -1);
    int32_t SetAlignSplit(int32_t alignM, int32_t alignN, int32_t alignK);
    void EnableMultiCoreSplitK(bool flag) { request_.splitK = flag; }
    void SetSplitK(bool flag) { EnableMultiCoreSplitK(flag); }

    int32_t GetSingleShape(int32_t& shapeM, int32_t& shapeN, int32_t& shapeK) const;
    int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim) const {
        return countCores("GetCoreNum", dim, mDim, nDim);
    }
};

// A batch stays on one core. The kernel deals batches out to cores itself.
class BatchMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim, int32_t& batchCoreM, int32_t& batchCoreN) const {
        batchCoreM = batchCoreN = 1;
        return countCores("GetCoreNum", dim, mDim, nDim);
    }
};

}  // namespace matmul_tiling

#define BELAY_BUFFER_QUERIES(Name)                                                                           \
    inline int32_t Name(const optiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& bufSize) { \
        bufSize.ubSize = tiling.get_shareUbSize();                                                           \
        bufSize.l1Size = tiling.get_shareL1Size();                                                           \
        bufSize.l0cSize = tiling.get_shareL0CSize();                                                         \
        return 0;                                                                                            \
    }                                                                                                        \
    inline int32_t Name##V2(const AscendC::tiling::TCubeTiling& tiling,                                      \
                            matmul_tiling::SysTilingTempBufSize& bufSize) {                                  \
        bufSize.ubSize = tiling.shareUbSize;                                                                 \
        bufSize.l1Size = tiling.shareL1Size;                                                                 \
        bufSize.l0cSize = tiling.shareL0CSize;                                                               \
        return 0;                                                                                            \
    }
BELAY_BUFFER_QUERIES(MatmulGetTmpBufSize)
BELAY_BUFFER_QUERIES(MultiCoreMatmulGetTmpBufSize)
BELAY_BUFFER_QUERIES(BatchMatmulGetTmpBufSize)
#undef BELAY_BUFFER_QUERIES
