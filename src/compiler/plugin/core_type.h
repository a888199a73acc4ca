// Which cores a kernel runs on: as it says, or else by the instructions that it reaches.
#pragma once

#include <set>

#include "compiler/plugin/code.h"
#include "compiler/plugin/diagnostics.h"

namespace belay::plugin {

// What one build of a kernel reaches.
struct CoreNeeds {
    bool cubeWork = false;
    bool vectorWork = false;
    bool both = false;
    bool cubeBuffer = false;
    bool vectorBuffer = false;
    // The places of the calls that either kind of core may make.
    std::set<std::string> sharedWork;
};

// By a qualifier, or by KERNEL_TASK_TYPE_DEFAULT in code that it reaches or outside any kernel.
std::optional<KernelType> statedTypeOf(const clang::FunctionDecl& kernel, CallGraph& calls, Diagnostics& diagnostics);
std::map<uint64_t, KernelType> keyedTypesOf(const clang::FunctionDecl& kernel, CallGraph& calls);
CoreNeeds needsOf(const clang::FunctionDecl& kernel, CallGraph& calls, const Origins& origins);

// The two are one where the source does not tell the cores apart. Nothing if there is only scalar code.
std::optional<KernelType> typeFor(const CoreNeeds& onCube, const CoreNeeds& onVector);

}  // namespace belay::plugin
