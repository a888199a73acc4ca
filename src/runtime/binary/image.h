// The bytes of a binary of kernels: a shared object for the host's CPU, with the notes of belay/kernel_notes.h.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "belay/kernel_notes.h"

namespace belay::runtime {

struct NotedKernel {
    device::KernelNote note;
    std::string symbol;
    const device::KernelEntry* entry;  // it means nothing unless the module is loaded
};

// Refuses bytes that are not such a binary, and says what they are.
std::vector<NotedKernel> kernelsOfImage(std::string_view image);
// Those of what dlopen returned or, for null, of every module of the process.
std::vector<NotedKernel> loadedKernels(void* module);

struct SourceText {
    std::string name;
    std::string text;
};

// A binary that was compiled from strings carries them after its last section, for the lines of findings.
void appendSources(std::string& image, const std::vector<SourceText>& sources);
std::vector<SourceText> sourcesOfImage(std::string_view image);

}  // namespace belay::runtime
