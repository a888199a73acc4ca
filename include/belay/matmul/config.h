// MatmulConfig, its presets and its builders.
#pragma once

#include <cstdint>

constexpr uint32_t SHARED_CO1_BUFFER_SIZE = 64 * 1024;

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };

enum IterateMode : uint8_t {
    ITERATE_MODE_NORMAL = 1,
    ITERATE_MODE_ALL = 2,
    ITERATE_MODE_BATCH = 4,
    ITERATE_MODE_N_BATCH = 8,
    ITERATE_MODE_DEFAULT = 255,
};

enum class DecompressionMode {
    DECOMP_NONE,
    DECOMP_2bitTo8bit,
    DECOMP_3bitTo8bit,
    DECOMP_4bitTo8bit,
    DECOMP_16bitTo64bit,
    DECOMP_1bitTo8bit,
    DECOMP_1bitTo4bit,
    DECOMP_2bitTo4bit,
    DECOMP_3bitTo4bit,
};

// Programs initialise this by position. The switches for preloading, caching, bank placement and the
// scalar unit's overhead change only the chip's speed. A call that one of them switches off is refused.
struct MatmulConfig {
    bool doNorm = false;
    bool doBasicBlock = false;
    bool doMultiDataLoad = false;
    uint32_t basicM = 0;
    uint32_t basicN = 0;
    uint32_t basicK = 0;
    bool intrinsicsCheck = false;
    bool isNBatch = false;
    bool enVecND2NZ = false;
    bool doSpecialBasicBlock = false;
    uint32_t doMTE2Preload = 0;
    uint32_t singleCoreM = 0;
    uint32_t singleCoreN = 0;
    uint32_t singleCoreK = 0;
    uint32_t stepM = 0;
    uint32_t stepN = 0;
    uint32_t baseMN = 0;
    uint32_t singleCoreMN = 0;
    bool enUnitFlag = true;
    bool isPerTensor = false;
    bool hasAntiQuantOffset = false;
    bool doIBShareNorm = false;
    bool doSpecialMDL = false;
    bool enableInit = true;
    BatchMode batchMode = BatchMode::NONE;
    bool enableEnd = true;
    bool enableGetTensorC = true;
    bool enableSetOrgShape = true;
    bool enableSetBias = true;
    bool enableSetTail = true;
    bool enableQuantVector = true;
    bool enableSetDefineData = true;
    uint8_t iterateMode = ITERATE_MODE_DEFAULT;
    bool enableReuse = true;
    bool enableUBReuse = false;
    bool enableL1CacheUB = false;
    bool intraBlockPartSum = false;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    bool enableDoubleCache = false;
    bool isBiasBatch = true;
    bool enableStaticPadZeros = false;
    bool isPartialOutput = false;
    bool enableMixDualMaster = false;
    bool isA2B2Shared = false;
    bool isEnableChannelSplit = false;
    bool enableKdimReorderLoad = false;
    bool isCO1Shared = false;
    uint32_t sharedCO1BufferSize = SHARED_CO1_BUFFER_SIZE;
    BatchOutMode bmmOutMode = SINGLE_BATCH;
    bool enableL1BankConflictOptimise = false;
    bool enableRelu = false;
    DecompressionMode decompMode = DecompressionMode::DECOMP_NONE;
};

struct MatmulShapeParams {
    uint32_t singleCoreM = 0;
    uint32_t singleCoreN = 0;
    uint32_t singleCoreK = 0;
    uint32_t basicM = 0;
    uint32_t basicN = 0;
    uint32_t basicK = 0;
};

struct MatmulQuantParams {
    bool isPerTensor = false;
    bool hasAntiQuantOffset = false;
};

struct MatmulBatchParams {
    bool isNBatch = false;
    BatchMode batchMode = BatchMode::NONE;
    bool isBiasBatch = true;
    BatchOutMode bmmOutMode = SINGLE_BATCH;
};

struct MatmulFuncParams {
    bool intrinsicsCheck = false;
    bool enVecND2NZ = false;
    bool enableDoubleCache = false;
    bool enableL1CacheUB = false;
    uint32_t doMTE2Preload = 0;
    IterateOrder iterateOrder = IterateOrder::ORDER_M;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    bool enableReuse = true;
    bool enableUBReuse = false;
    bool isPartialOutput = false;
    bool isA2B2Shared = false;
    bool isEnableChannelSplit = false;
    bool enableKdimReorderLoad = false;
    bool enableL1BankConflictOptimise = false;
    bool enableRelu = false;
    DecompressionMode decompMode = DecompressionMode::DECOMP_NONE;
};

struct MatmulBiasParams {
    bool enableSetBias = true;
};

struct MatrixOffset {
    int32_t offset;
    int32_t row;
    int32_t col;
    int32_t height;
    int32_t width;
};

namespace belay::matmul {

// What every template starts from.
constexpr MatmulConfig preset(bool MatmulConfig::*kind, bool intrinsicsCheck, bool isNBatch, BatchMode batchMode,
                              bool enUnitFlag) {
    MatmulConfig config;
    config.*kind = true;
    config.intrinsicsCheck = intrinsicsCheck;
    config.isNBatch = isNBatch;
    config.batchMode = batchMode;
    config.enUnitFlag = enUnitFlag;
    config.enableUBReuse = true;
    return config;
}

#define BELAY_TAKE(field) config.field = part.field

constexpr void merge(MatmulConfig& config, const MatmulShapeParams& part) {
    BELAY_TAKE(singleCoreM), BELAY_TAKE(singleCoreN), BELAY_TAKE(singleCoreK);
    BELAY_TAKE(basicM), BELAY_TAKE(basicN), BELAY_TAKE(basicK);
}
constexpr void merge(MatmulConfig& config, const MatmulQuantParams& part) {
    BELAY_TAKE(isPerTensor), BELAY_TAKE(hasAntiQuantOffset);
}
constexpr void merge(MatmulConfig& config, const MatmulBatchParams& part) {
    BELAY_TAKE(isNBatch), BELAY_TAKE(batchMode), BELAY_TAKE(isBiasBatch), BELAY_TAKE(bmmOutMode);
}
constexpr void merge(MatmulConfig& config, const MatmulFuncParams& part) {
    BELAY_TAKE(intrinsicsCheck), BELAY_TAKE(enVecND2NZ), BELAY_TAKE(enableDoubleCache), BELAY_TAKE(enableL1CacheUB);
    BELAY_TAKE(doMTE2Preload), BELAY_TAKE(iterateOrder), BELAY_TAKE(scheduleType), BELAY_TAKE(enableReuse);
    BELAY_TAKE(enableUBReuse), BELAY_TAKE(isPartialOutput), BELAY_TAKE(isA2B2Shared), BELAY_TAKE(isEnableChannelSplit);
    BELAY_TAKE(enableKdimReorderLoad), BELAY_TAKE(enableL1BankConflictOptimise), BELAY_TAKE(enableRelu);
    BELAY_TAKE(decompMode);
}
constexpr void merge(MatmulConfig& config, const MatmulBiasParams& part) { BELAY_TAKE(enableSetBias); }

#undef BELAY_TAKE

}  // namespace belay::matmul

constexpr MatmulConfig GetNormalConfig(bool intrinsicsLimit = false, bool batchLoop = false, bool isVecND2NZ = false,
                                       BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1, bool isMsgReuse = true,
                                       IterateOrder iterateOrder = IterateOrder::UNDEF,
                                       ScheduleType scheduleType = ScheduleType::INNER_PRODUCT, bool enUnitFlag = true,
                                       bool enableMixDualMaster = false, BatchOutMode bmmOutMode = SINGLE_BATCH) {
    MatmulConfig config = belay::matmul::preset(&MatmulConfig::doNorm, intrinsicsLimit, batchLoop, bmmMode, enUnitFlag);
    config.enVecND2NZ = isVecND2NZ;
    config.enableReuse = isMsgReuse;
    config.iterateOrder = iterateOrder;
    config.scheduleType = scheduleType;
    config.enableMixDualMaster = enableMixDualMaster;
    config.bmmOutMode = bmmOutMode;
    return config;
}

constexpr MatmulConfig GetMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false, uint32_t doMTE2Preload = 0,
                                    bool isVecND2NZ = false, bool isPerTensor = false, bool hasAntiQuantOffset = false,
                                    bool enUnitFlag = false, bool isMsgReuse = true, bool enableUBReuse = true,
                                    bool enableL1CacheUB = false, bool enableMixDualMaster = false,
                                    bool enableKdimReorderLoad = false, bool enableL1BankConflictOptimise = false) {
    MatmulConfig config =
        belay::matmul::preset(&MatmulConfig::doMultiDataLoad, intrinsicsLimit, batchLoop, BatchMode::NONE, enUnitFlag);
    belay::matmul::merge(config, MatmulQuantParams{isPerTensor, hasAntiQuantOffset});
    config.doMTE2Preload = doMTE2Preload;
    config.enVecND2NZ = isVecND2NZ;
    config.enableReuse = isMsgReuse;
    config.enableUBReuse = enableUBReuse;
    config.enableL1CacheUB = enableL1CacheUB;
    config.enableMixDualMaster = enableMixDualMaster;
    config.enableKdimReorderLoad = enableKdimReorderLoad;
    config.enableL1BankConflictOptimise = enableL1BankConflictOptimise;
    return config;
}

constexpr MatmulConfig GetSpecialMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                           uint32_t doMTE2Preload = 0, bool isVecND2NZ = false,
                                           bool isPerTensor = false, bool hasAntiQuantOffset = false) {
    MatmulConfig config =
        GetMDLConfig(intrinsicsLimit, batchLoop, doMTE2Preload, isVecND2NZ, isPerTensor, hasAntiQuantOffset);
    config.doMultiDataLoad = false;
    config.doSpecialMDL = true;
    return config;
}

constexpr MatmulConfig GetBasicConfig(uint32_t basicM, uint32_t basicN, uint32_t basicK, bool intrinsicsLimit = false,
                                      bool batchLoop = false, BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1) {
    MatmulConfig config =
        belay::matmul::preset(&MatmulConfig::doBasicBlock, intrinsicsLimit, batchLoop, bmmMode, false);
    belay::matmul::merge(config, MatmulShapeParams{0, 0, 0, basicM, basicN, basicK});
    return config;
}

constexpr MatmulConfig GetIBShareNormConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                            bool isVecND2NZ = false, BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1,
                                            bool isDoubleCache = false, bool enUnitFlag = true) {
    MatmulConfig config =
        belay::matmul::preset(&MatmulConfig::doIBShareNorm, intrinsicsLimit, batchLoop, bmmMode, enUnitFlag);
    config.enVecND2NZ = isVecND2NZ;
    config.enableDoubleCache = isDoubleCache;
    return config;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig();
inline constexpr MatmulConfig CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig MM_CFG_BB = GetBasicConfig(128, 128, 128);
inline constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig();

template <MatmulConfigMode mode, typename... Parts>
constexpr MatmulConfig GetMMConfig(Parts&&... parts) {
    constexpr MatmulConfig kByMode[] = {CFG_NORM, CFG_MDL, GetSpecialMDLConfig(), CFG_IBSHARE_NORM};
    MatmulConfig config = kByMode[static_cast<int>(mode)];
    (belay::matmul::merge(config, parts), ...);
    return config;
}
