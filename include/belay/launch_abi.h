// What code built by `belay cc` hands to the runtime when it launches a kernel.
#pragma once

#include <cstddef>
#include <cstdint>

#include "belay/dim3.h"
#include "belay/inline.h"

namespace belay::device {

enum class CoreKind : uint8_t { Cube, Vector };

// The cores that make up one block: a mixed block is one cube core with one or two vector cores.
enum class KernelType : uint8_t { Vector, Cube, Mixed1To1, Mixed1To2 };

// In the mark of a stated type, which then says nothing.
inline constexpr auto kTypeOfOtherChip = static_cast<KernelType>(UINT8_MAX);

struct CorePlace {
    uint32_t block;
    uint32_t blocks;
    uint32_t subBlock;   // among the block's cores of the same kind
    uint32_t subBlocks;  // how many of those there are
};

// From KERNEL_TASK_TYPE.
struct KeyedType {
    uint64_t key;
    uint64_t type;
};

struct CompiledKernel;

struct KernelInfo {
    const char* name;
    KernelType type;
    uint16_t arch;  // the value of __NPU_ARCH__
    bool autoSync;
    uint32_t staticUbBytes = 0;  // at the start of UB, for __ubuf__ arrays
    const KeyedType* keyedTypes = nullptr;
    size_t keyedTypeCount = 0;
    bool isBatched = false;  // it starts only when all its cores are free
    // Its packed arguments. Without them, any pointer into the host's memory may be one of the kernel's own.
    struct {
        const char* bytes;
        size_t size;
    } arguments = {};
    uint32_t usableUbBytes = 0;  // if the compiler was told to leave more than usual
    uint32_t maxThreads = 0;     // of a SIMT kernel
    const CompiledKernel* compiled = nullptr;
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
    // Only for a SIMT kernel, whose grid has `blocks` blocks.
    dim3 grid = {0, 0, 0};
    dim3 threads = {0, 0, 0};
};

// Queues the kernel. The runtime owns body.arguments from here on and calls `release` on them when it is done.
void enqueueKernel(const KernelInfo& kernel, const LaunchConfig& config, const KernelBody& body,
                   void (*release)(const void* arguments));

// What the compiler writes for each kernel. Every field takes eight bytes.
struct CompiledKernel {
    const char* name;
    void (*run[2])(const void* arguments);  // null where the source lacks the kernel for that kind of core
    const uint64_t* argumentBytes;
    uint64_t argumentCount;
    const KeyedType* keyedTypes;
    uint64_t keyedTypeCount;
    uint64_t type;
    uint64_t arch;
    uint64_t autoSync;
    uint64_t staticUbBytes;
    uint64_t scheduleMode;
    uint64_t usableUbBytes;
    uint64_t isSimt;
    uint64_t maxThreads;
    const char* parameterNames;  // each ends in a zero byte
    uint64_t lacksCoverage;
    uint64_t discardsCache;  // at its end, in place of writing it back
};

// Copies the arguments one after another, with no padding, and queues the kernel as this thread's pending launch says.
void launchKernel(const CompiledKernel& kernel, const void* const* arguments);

// Each object of the program calls these before main: the first always, with the architecture and the SoC that its
// command line named, or 0 and "", and the second if it has device code.
void registerObject(uint16_t statedArch, const char* statedSoc);
void registerArchitecture(uint16_t arch);
// And this for each __gm__ variable, of which kernels may touch `room` bytes.
void registerVariable(const void* variable, uint64_t bytes, uint64_t room);

// Whether the caller is kernel code on a core, and not host code.
BELAY_ANYWHERE bool insideCore();

}  // namespace belay::device
