// The keywords that Ascend C adds to C++. `belay cc` includes this before every source, and its plugin gives the
// belay_* attributes their meaning. Under a plain compiler the qualifiers vanish and a kernel is an ordinary function.

// A host file may define GM_ADDR itself, so the macro waits until an API header includes this file a second time.
#if !defined(GM_ADDR) && (defined(BELAY_LANGUAGE_H) || !defined(__BELAY_CC__))
#define GM_ADDR __gm__ uint8_t*
#endif

// The host code of operator packages is C++11, and has no use for the rest.
#if !defined(BELAY_LANGUAGE_H) && (defined(__BELAY_FRONT_END__) || __cplusplus >= 201703L)
#define BELAY_LANGUAGE_H

#include <cstddef>
#include <cstdint>

#include "belay/address_spaces.h"
#include "belay/inline.h"
#include "belay/kernel_launch.h"
#if (defined(__BELAY_FRONT_END__) || defined(__BELAY_EDITOR__)) && __NPU_ARCH__ == 3510
#include "belay/simt/built_in.h"
#endif

// The vendor's compiler has these before any header, so a program may define macros of the same names.
enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

#ifdef __BELAY_FRONT_END__
// To the host a kernel is its launcher, and to a core a function like any other.
#ifdef __BELAY_DEVICE_PASS__
#define __global__ __attribute__((belay_side, device, belay_kernel))
#else
#define __global__ __attribute__((belay_side, global, belay_kernel))
#endif
#define __aicore__ __attribute__((belay_side, device, belay_device))
#define __host__ __attribute__((host))
#define __aicpu__ __attribute__((belay_aicpu))
#define __BLOCK_LOCAL__ __attribute__((belay_core_local))
#define BELAY_PER_CORE_CONSTEXPR constexpr
#ifdef __DAV_CUBE__
#define g_coreType ::AscendC::AIC
#else
#define g_coreType ::AscendC::AIV
#endif
// What the plugin reads in place of [aicore] and [host, aicore]. A program may define __aicore__ as the first.
#define _Core __attribute__((belay_side, device, belay_device))
#define _HostCore __attribute__((host)) _Core
#else
#ifdef __BELAY_EDITOR__
#define __global__ __attribute__((global))
#define __BLOCK_LOCAL__
#else
#define __global__
#endif
#define __aicore__
#define __host__
#define BELAY_PER_CORE_CONSTEXPR
#define g_coreType ::belay::device::coreType()
#endif

#define __mix__(cube, vector) BELAY_MARK("belay.cores", cube, vector)
#define __kfc_workspace__ BELAY_MARK("belay.workspace")
#define __simd_vf__ __aicore__ BELAY_MARK("belay.vector_function")
#define __simt_vf__ __aicore__ BELAY_MARK("belay.thread_function")
#define __simt_callee__ __aicore__ BELAY_MARK("belay.thread_callee")
#define __launch_bounds__(threads) BELAY_MARK("belay.most_threads", threads)
#define LAUNCH_BOUND(threads) __launch_bounds__(threads)
// A core's registers are shared out among its threads.
#define __maxnreg__(count) __launch_bounds__((count) <= 16 ? 2048 : (count) <= 32 ? 1024 : (count) <= 64 ? 512 : 256)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __vector__ __mix__(0, 1)
#define __cube__ __mix__(1, 0)
#define __host_aicore__ __host__ __aicore__
#define __simd_callee__ __aicore__
#define __callee__ __aicore__
#define __forceinline__ inline
#define __VEC_SCOPE__                                                                  \
    if (const ::belay::device::VectorScope belayVectorScope; !belayVectorScope.runs) { \
    } else
#define __schedmode__(mode) BELAY_MARK("belay.schedule_mode", mode)
// A stated type is never overruled anyway.
#define __disable_kernel_type_autoinfer__

#ifndef GM_ADDR
using GM_ADDR = __gm__ uint8_t*;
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

#define BELAY_MARKED_NAME(line) BELAY_MARKED_NAME_AT(line)
#define BELAY_MARKED_NAME_AT(line) BelayTaskType##line
// The vendor's build of an operator passes over the types of other chips.
#ifdef BELAY_TYPE_ID
#define BELAY_TAKES_ANY_TYPE true
#else
#define BELAY_TAKES_ANY_TYPE false
#endif
#define BELAY_TASK_TYPE(type, ...)                                                            \
    using BELAY_MARKED_NAME(__LINE__) __attribute__((unused)) BELAY_MARK(__VA_ARGS__) = void; \
    static_assert((type) <= KERNEL_TYPE_MIX_AIC_1_2 || BELAY_TAKES_ANY_TYPE,                  \
                  "this kernel type is for chips whose cube and vector units share a core")
#define KERNEL_TASK_TYPE_DEFAULT(type) BELAY_TASK_TYPE(type, "belay.task_type", ::belay::device::kernelTypeOf(type));
#define KERNEL_TASK_TYPE(key, type) \
    static_assert(false,            \
                  "KERNEL_TASK_TYPE needs tiling keys, which a <<<>>> launch lacks: use KERNEL_TASK_TYPE_DEFAULT")

namespace belay::device {

BELAY_ANYWHERE CoreKind coreKind();

// False on a cube core, which skips the function. The compiler puts these around the body of a __simd_vf__ function.
BELAY_ANYWHERE BELAY_ON_VECTOR bool enterVectorFunction();
BELAY_ANYWHERE void leaveVectorFunction();

// Lives as long as a __VEC_SCOPE__ runs.
struct VectorScope {
    BELAY_INLINE BELAY_ANYWHERE VectorScope() : runs(enterVectorFunction()) {}
    BELAY_INLINE BELAY_ANYWHERE ~VectorScope() {
        if (runs) leaveVectorFunction();
    }
    VectorScope(const VectorScope&) = delete;
    VectorScope& operator=(const VectorScope&) = delete;

    const bool runs;
};

BELAY_ANYWHERE inline int32_t coreType() {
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
            return type <= KERNEL_TYPE_MIX_AIC_1_2 ? KernelType::Vector : kTypeOfOtherChip;
    }
}

// The library's own kernels say nothing about the program.
#if defined(__BELAY_CC__) && !defined(BELAY_LIBRARY_KERNEL)
// Ahead of the program's own static initialisers, which may call the runtime.
[[gnu::constructor(101)]] static void registerThisObject() {
    registerObject(__BELAY_STATED_ARCH__, __BELAY_STATED_SOC__);
    asm("");  // no tail call: the return address names the module
}
#endif

}  // namespace belay::device

#endif
