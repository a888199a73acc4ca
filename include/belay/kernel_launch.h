// What a launch calls on the host, and where a kernel starts on a core.
//
// The compiler turns k<<<c...>>>(a...) into `if (configureLaunch(c...) == 0) k(a...)`. On the host, k is a launcher
// that hands its arguments to launchKernel. On a core, enter<k> unpacks them and calls the kernel itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "belay/inline.h"
#include "belay/launch_abi.h"
#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
#include "belay/simt/call.h"
#endif

namespace belay::device {

// The second launch argument: a size, or a pointer, which older releases took as an L2 hint without effect on results.
class DynamicUbSize {
public:
    template <typename Integer>
    DynamicUbSize(Integer bytes) : bytes_(static_cast<uint64_t>(bytes)) {}
    template <typename Hint>
    DynamicUbSize(Hint*) {}
    DynamicUbSize(std::nullptr_t) {}

    uint64_t bytes() const { return bytes_; }

private:
    uint64_t bytes_ = 0;
};

// The configuration between the chevrons, on its way to the kernel that this thread calls next. They nest, because
// evaluating a kernel's arguments may launch other kernels.
class PendingLaunch {
public:
    // Implicit, so that one lives as long as the statement of the launch.
    template <typename Integer>
    PendingLaunch(const Integer& blocks) : config_{static_cast<uint64_t>(blocks), 0, nullptr} {}
    PendingLaunch(const dim3& grid) : config_{0, 0, nullptr, grid} {}
    PendingLaunch(const PendingLaunch&) = delete;
    PendingLaunch& operator=(const PendingLaunch&) = delete;
    ~PendingLaunch();

    void begin(uint64_t dynamicUbBytes, void* stream);
    void begin(const dim3& threads, uint64_t dynamicUbBytes, void* stream);
    // Ends the program if `kernel` was called without chevrons.
    static LaunchConfig take(const char* kernel);

private:
    LaunchConfig config_;
    PendingLaunch* outer_ = nullptr;
    int exceptionsInFlight_ = 0;
    bool isWaiting_ = false;
};

#ifdef __BELAY_FRONT_END__
#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
__attribute__((belay_configures_launches)) inline int configureLaunch(PendingLaunch&& grid, const dim3& threads,
                                                                      DynamicUbSize dynamicUb = nullptr,
                                                                      void* stream = nullptr) {
    grid.begin(threads, dynamicUb.bytes(), stream);
    return 0;
}
#else
__attribute__((belay_configures_launches)) inline int configureLaunch(PendingLaunch&& blocks,
                                                                      DynamicUbSize dynamicUb = nullptr,
                                                                      void* stream = nullptr) {
    blocks.begin(dynamicUb.bytes(), stream);
    return 0;
}
#endif

// A core's own copy of one argument.
template <typename Parameter, typename Value = std::remove_cv_t<std::remove_reference_t<Parameter>>>
struct Argument {
    BELAY_ON_DEVICE explicit Argument(const char*& next) {
        __builtin_memcpy(bytes, next, sizeof(Value));
        next += sizeof(Value);
    }
    BELAY_ON_DEVICE Value& value() { return *reinterpret_cast<Value*>(bytes); }

    alignas(Value) char bytes[sizeof(Value)];
};

#if defined(__BELAY_LAUNCH_STUBS__) && defined(HAVE_WORKSPACE)
BELAY_ANYWHERE uint8_t* takeSystemWorkspace(uint8_t* workspace);

// In an ascendc_library, the last argument or the one before the tiling is a workspace with the system's part first.
template <typename... Parameters>
BELAY_ON_DEVICE void splitWorkspace(Argument<Parameters>&... arguments) {
#ifdef HAVE_TILING
    constexpr size_t kFromEnd = sizeof...(Parameters) > 1 ? 2 : 1;
#else
    constexpr size_t kFromEnd = 1;
#endif
    char* const places[] = {nullptr, (std::is_pointer_v<Parameters> ? arguments.bytes : nullptr)...};
    if (auto* workspace = reinterpret_cast<uint8_t**>(places[sizeof...(Parameters) + 1 - kFromEnd]))
        *workspace = takeSystemWorkspace(*workspace);
}
#endif

// A constructor, because only braces evaluate their operands in order.
template <auto kernel, typename... Parameters>
struct KernelCall {
    BELAY_ON_DEVICE explicit KernelCall(Argument<Parameters>&&... arguments) {
#if defined(__BELAY_LAUNCH_STUBS__) && defined(HAVE_WORKSPACE)
        splitWorkspace<Parameters...>(arguments...);
#endif
#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
        simt::call<kernel>(nullptr, arguments.value()...);
#else
        kernel(static_cast<Parameters&&>(arguments.value())...);
#endif
    }
};

template <auto kernel, typename... Parameters>
BELAY_ON_DEVICE void unpackFor(void (*)(Parameters...), const char* next) {
    KernelCall<kernel, Parameters...>{Argument<Parameters>(next)...};
}

template <auto kernel>
BELAY_ON_DEVICE void enter(const void* arguments) {
    unpackFor<kernel>(kernel, static_cast<const char*>(arguments));
}
#endif

}  // namespace belay::device
