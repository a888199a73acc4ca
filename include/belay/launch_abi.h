// What code built by `belay cc` hands to the runtime when it launches a kernel.
#pragma once

#include <cstddef>
#include <cstdint>

namespace belay::device {

enum class CoreKind : uint8_t { Cube, Vector };

// The cores that make up one block: a mixed block is one cube core with one or two vector cores.
enum class KernelType : uint8_t { Vector, Cube, Mixed1To1, Mixed1To2 };

struct KernelInfo {
    const char* name;
    KernelType type;
    uint16_t arch;  // the value of __NPU_ARCH__
    bool autoSync;
};

// A kernel's arguments and its code. Every core runs on its own copy of the arguments.
struct KernelBody {
    // By CoreKind. They differ when the source was compiled once for each kind of core.
    void (*run[2])(const void* arguments);
    const void* arguments;
};

struct LaunchConfig {
    uint64_t blocks;
    uint64_t dynamicUbBytes;
    void* stream;
};

// Queues the kernel. The runtime owns body.arguments from here on and calls `release` on them when it is done.
void enqueueKernel(const KernelInfo& kernel, const LaunchConfig& config, const KernelBody& body,
                   void (*release)(const void* arguments));

// Says which architecture an object of the program was built for. Called before main.
void registerArchitecture(uint16_t arch);

// Whether the caller is kernel code on a core, and not host code.
bool insideCore();

}  // namespace belay::device
