// The list of a module's kernels. It is made of ELF notes, so it can be read from a file before any of its code runs,
// costs nothing when a program starts, and survives `strip`.
#pragma once

#include "belay/launch_abi.h"

namespace belay::device {

inline constexpr char kNoteOwner[] = "Belay";
inline constexpr uint32_t kKernelNoteType = 1;

// A variable of this name and a number from 1, which points at a kernel, gives the kernel one more note.
inline constexpr char kNamingVariable[] = "belay_named_kernel_";

struct KernelEntry {
    const CompiledKernel* kernel;
    const void* launcher;  // what host code gets for the kernel's address
    const uint64_t* argumentAlignments;
};

// The kernel's symbol follows, with a closing zero.
struct KernelNote {
    int32_t entryOffset;  // from the start of this note's header
    uint16_t arch;
    uint16_t descriptionBytes;  // of a CompiledKernel, which tells releases apart
    uint32_t namingNumber;      // or 0
};

}  // namespace belay::device
