// Names from inside the vendor's Matmul, which libraries borrow. A policy that replaces one of its modules can be
// declared with them, but not used.
#pragma once

#include "belay/ascendc/fixpipe_params.h"
#include "belay/ascendc/utilities.h"
#include "belay/matmul/types.h"

#define L0AUF_SIZE 65536
#define L0BUF_SIZE 65536

namespace AscendC {

enum class McgShfMode { SINGLE_DST_MODE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N, RESERVED };
enum class InputTypeTag : uint8_t { A, B, C, scaleA, scaleB };

template <class INPUT_TYPE, typename TRANS_TYPE = typename INPUT_TYPE::T>
struct MatmulInputAType : INPUT_TYPE {
    using TRANS_T = TRANS_TYPE;
    static constexpr InputTypeTag TAG = InputTypeTag::A;
};

template <class INPUT_TYPE, typename TRANS_TYPE = typename INPUT_TYPE::T>
struct MatmulInputBType : MatmulInputAType<INPUT_TYPE, TRANS_TYPE> {
    static constexpr InputTypeTag TAG = InputTypeTag::B;
};

constexpr bool PhyPosIsGM(TPosition position) {
    return position == TPosition::GM || (position == TPosition::CO2 && belay::device::kCompiledArch == 2201);
}
constexpr bool PhyPosIsL0C(TPosition position) { return position == TPosition::CO1; }
// On dav-3510 the vendor counts the positions of the bias and the scales as UB.
constexpr bool PhyPosIsL1(TPosition position) {
    return position == TPosition::A1 || position == TPosition::B1 || position == TPosition::TSCM ||
           position == TPosition::SHM || (position == TPosition::C1 && belay::device::kCompiledArch == 2201);
}
constexpr bool PhyPosIsUB(TPosition position) {
    const bool feedsFixpipe = position == TPosition::C2 || position == TPosition::C2PIPE2GM;
    return !PhyPosIsGM(position) && !PhyPosIsL1(position) && !PhyPosIsL0C(position) && position != TPosition::A2 &&
           position != TPosition::B2 && !(feedsFixpipe && belay::device::kCompiledArch == 2201);
}

// One block is all of a core's work.
template <typename Config>
constexpr bool IsBasic(const Config& given) {
    const MatmulConfig config = ToMatmulConfig(given);
    const auto fits = [](uint32_t single, uint32_t basic) { return single != 0 && single <= basic; };
    return fits(config.singleCoreM, config.basicM) && fits(config.singleCoreN, config.basicN) &&
           fits(config.singleCoreK, config.basicK);
}

namespace Impl {

inline constexpr FixpipeConfig CFG_ROW_MAJOR_UB = {CO2Layout::ROW_MAJOR, belay::device::kCompiledArch == 3510};
inline constexpr FixpipeConfig CFG_NZ_UB = {CO2Layout::NZ, belay::device::kCompiledArch == 3510};

namespace Detail {

template <const auto& MM_CFG>
struct MatmulFeatureTrait {
    static constexpr bool IsSupportL0CToUB() { return belay::device::kCompiledArch == 3510; }
};

template <class A_TYPE, class C_TYPE, const auto& MM_CFG, auto version>
struct FixpipeParamsUtil;

}  // namespace Detail
}  // namespace Impl
}  // namespace AscendC

#define MATMUL_USE_MODULE(NAME) using NAME = typename IMPL::NAME
#define MATMUL_USE_MODULE_ON(NAME, ...) MATMUL_USE_MODULE(NAME)
#define MATMUL_MODULE(NAME) (static_cast<NAME*>(nullptr))

namespace belay::matmul {

// clang-format off
#define BELAY_MODULES(X) \
    X(Context) X(CubeOutBuffer) X(CopyCubeOut) X(CopyCubeInA) X(CopyCubeInB) X(CubeInBufferA) X(CubeInBufferB) \
    X(Scheduler) X(BatchScheduler) X(BatchCopyCubeInA) X(BatchCopyCubeInB) X(BatchLoop) X(CopyBiasIn) \
    X(BiasScheduler) X(MmadCompute) X(LoadToA2) X(LoadToB2) X(MLoop) X(NLoop) X(KLoop)
// clang-format on
#define BELAY_FINDS(Module)                                                                           \
    template <typename Policy>                                                                        \
    constexpr auto has##Module(int)->decltype(static_cast<typename Policy::Module*>(nullptr), true) { \
        return true;                                                                                  \
    }                                                                                                 \
    template <typename Policy>                                                                        \
    constexpr bool has##Module(long) {                                                                \
        return false;                                                                                 \
    }
BELAY_MODULES(BELAY_FINDS)
#undef BELAY_FINDS

#define BELAY_OR_HAS(Module) || has##Module<Policy>(0)
template <typename Policy>
inline constexpr bool kReplacesModules = false BELAY_MODULES(BELAY_OR_HAS);
#undef BELAY_OR_HAS
#undef BELAY_MODULES

}  // namespace belay::matmul
