// The keywords that Ascend C adds to C++. `belay cc` includes this before every source and gives the __belay_* markers
// their meaning after preprocessing. Under a plain compiler the qualifiers vanish and a kernel is an ordinary function.

// A host file may define GM_ADDR itself, so the macro waits until an API header includes this file a second time.
#if !defined(GM_ADDR) && (defined(BELAY_LANGUAGE_H) || !defined(__BELAY_CC__))
#define GM_ADDR __gm__ uint8_t*
#endif

#ifndef BELAY_LANGUAGE_H
#define BELAY_LANGUAGE_H

#include <cstddef>
#include <cstdint>

#include "belay/inline.h"
#include "belay/kernel_launch.h"

#ifdef __BELAY_CC__
// The argument shows the rewriter whether the macro is defined where the kernel stands.
#define __global__ __belay_global(ASCENDC_CUBE_ONLY)
#define __aicore__ __belay_device
#define __mix__(cube, vector) __belay_cores(cube, vector)
#define __kfc_workspace__ __belay_workspace
#define __aicpu__ __belay_aicpu
#define __simd_vf__ __belay_device __belay_vector_function
// These two become `constexpr` and a constant in a file that is compiled for each kind of core.
#define BELAY_PER_CORE_CONSTEXPR __belay_constexpr
#define g_coreType __belay_core_type
#define BELAY_TASK_TYPE(type) __belay_task_type(type)
#else
#define __global__
#define __aicore__
#define __mix__(cube, vector)
#define __kfc_workspace__
#define __simd_vf__
#define BELAY_PER_CORE_CONSTEXPR
#define g_coreType ::belay::device::coreType()
#define BELAY_TASK_TYPE(type) (type)
#endif

#define __vector__ __mix__(0, 1)
#define __cube__ __mix__(1, 0)
#define __host__
#define __host_aicore__
#define __simd_callee__ __aicore__
#define __callee__ __aicore__
#define __forceinline__ inline
#define __VEC_SCOPE__                                                                  \
    if (const ::belay::device::VectorScope belayVectorScope; !belayVectorScope.runs) { \
    } else
// Hints without effect on results: launches never compete for cores here, and no type is inferred from machine code.
#define __schedmode__(mode)
#define __disable_kernel_type_autoinfer__

// One address space holds everything; the machine tells the buffers apart by address.
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define __ssbuf__
#define __local_mem__

#ifndef GM_ADDR
using GM_ADDR = uint8_t*;
#endif

#if defined(__DAV_CUBE__)
#define SPLIT_CORE_CUBE
#elif defined(__DAV_VEC__)
#define SPLIT_CORE_VEC
#endif

namespace AscendC {
constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;
}  // namespace AscendC

#define ASCEND_IS_AIC BELAY_PER_CORE_CONSTEXPR(g_coreType == ::AscendC::AIC)
#define ASCEND_IS_AIV BELAY_PER_CORE_CONSTEXPR(g_coreType == ::AscendC::AIV)
#define ASCEND_IS_NOT_AIC BELAY_PER_CORE_CONSTEXPR(g_coreType != ::AscendC::AIC)
#define ASCEND_IS_NOT_AIV BELAY_PER_CORE_CONSTEXPR(g_coreType != ::AscendC::AIV)
#define ASCEND_IS_AICORE constexpr(false)

enum KernelMetaType : uint8_t {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE,
    KERNEL_TYPE_MAX
};

#define KERNEL_TASK_TYPE_DEFAULT(type)                              \
    static_assert(BELAY_TASK_TYPE(type) <= KERNEL_TYPE_MIX_AIC_1_2, \
                  "this kernel type is for chips whose cube and vector units share a core")
#define KERNEL_TASK_TYPE(key, type) \
    static_assert(false,            \
                  "KERNEL_TASK_TYPE needs tiling keys, which a <<<>>> launch lacks: use KERNEL_TASK_TYPE_DEFAULT")

namespace belay::device {

CoreKind coreKind();

// False on a cube core, which skips the function.
bool enterVectorFunction();
void leaveVectorFunction();

// Lives as long as a vector function runs. `belay cc` puts one first in the body of each __simd_vf__ function.
struct VectorScope {
    BELAY_INLINE VectorScope() : runs(enterVectorFunction()) {}
    BELAY_INLINE ~VectorScope() {
        if (runs) leaveVectorFunction();
    }
    VectorScope(const VectorScope&) = delete;
    VectorScope& operator=(const VectorScope&) = delete;

    const bool runs;
};

inline int32_t coreType() {
    if (!insideCore()) return AscendC::MIX;
    return coreKind() == CoreKind::Cube ? AscendC::AIC : AscendC::AIV;
}

constexpr KernelType kernelTypeOf(KernelMetaType type) {
    switch (type) {
        case KERNEL_TYPE_AIC_ONLY:
        case KERNEL_TYPE_MIX_AIC_1_0:
            return KernelType::Cube;
        case KERNEL_TYPE_MIX_AIC_1_1:
            return KernelType::Mixed1To1;
        case KERNEL_TYPE_MIX_AIC_1_2:
            return KernelType::Mixed1To2;
        default:
            return KernelType::Vector;
    }
}

template <int Cubes, int Vectors>
constexpr KernelType kernelTypeOf() {
    static_assert((Cubes == 0 && Vectors == 1) || (Cubes == 1 && Vectors >= 0 && Vectors <= 2),
                  "__mix__ takes (1, 0), (0, 1), (1, 1) or (1, 2)");
    if (Cubes == 0) return KernelType::Vector;
    if (Vectors == 0) return KernelType::Cube;
    return Vectors == 1 ? KernelType::Mixed1To1 : KernelType::Mixed1To2;
}

// The library holds its own kernels for every architecture, so they say nothing about the program.
#if defined(__BELAY_CC__) && !defined(BELAY_LIBRARY_KERNEL)
// Ahead of the program's own static initialisers, which may call the runtime.
[[gnu::constructor(101)]] static void registerThisObject() { registerArchitecture(__NPU_ARCH__); }
#endif

}  // namespace belay::device

#endif
