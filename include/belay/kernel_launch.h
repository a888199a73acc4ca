// What `belay cc` turns launches and kernels into:
//
//     k<<<c...>>>(a...)         (configureLaunch(c...), k(a...))
//     void k(p...) { body }     void k(p...) { struct Tag; launchKernel<Tag, ...>(info, [=]() mutable { body }); }
#pragma once

#include <cstddef>
#include <cstdint>

#include "belay/launch_abi.h"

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
    explicit PendingLaunch(const LaunchConfig& config);
    PendingLaunch(const PendingLaunch&) = delete;
    PendingLaunch& operator=(const PendingLaunch&) = delete;
    ~PendingLaunch();

    // Ends the program if `kernel` was called without chevrons.
    static LaunchConfig take(const char* kernel);

private:
    LaunchConfig config_;
    PendingLaunch* outer_;
    int exceptionsInFlight_;
    bool taken_ = false;
};

inline PendingLaunch configureLaunch(uint64_t blocks, DynamicUbSize dynamicUb = nullptr, void* stream = nullptr) {
    return PendingLaunch({blocks, dynamicUb.bytes(), stream});
}

template <typename Grid, typename Threads, typename Size, typename Stream>
int configureLaunch(Grid, Threads, Size, Stream) {
    static_assert(sizeof(Grid) == 0, "Belay does not support SIMT launches (four arguments between the chevrons)");
    return 0;
}

[[noreturn]] void reportMissingCubeBuild();

// The compiler finds a file's device code by these names, and redirects runOnCube to the `run` of the file's cube
// build.
template <typename Tag>
struct KernelEntry {
    template <typename Body>
    [[gnu::noinline]] static void run(const void* arguments) {
        Body ownCopy(*static_cast<const Body*>(arguments));
        ownCopy();
    }

    template <typename Body>
    static void runOnCube(const void*) {
        reportMissingCubeBuild();
    }

    template <typename Body>
    static void release(const void* arguments) {
        delete static_cast<const Body*>(arguments);
    }
};

template <typename Tag, bool HasCubeBuild, typename Body>
void launchKernel(const KernelInfo& kernel, const Body& body) {
    using Entry = KernelEntry<Tag>;
    if (insideCore()) return Entry::template run<Body>(&body);

    const LaunchConfig config = PendingLaunch::take(kernel.name);
    KernelBody code = {{&Entry::template run<Body>, &Entry::template run<Body>}, new Body(body)};
    if constexpr (HasCubeBuild) code.run[static_cast<int>(CoreKind::Cube)] = &Entry::template runOnCube<Body>;
    enqueueKernel(kernel, config, code, &Entry::template release<Body>);
}

}  // namespace belay::device
