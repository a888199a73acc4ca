// On the host a kernel is its launcher: a function that hands its arguments to the runtime.
#pragma once

#include <clang/Sema/Sema.h>
#include <llvm/IR/Module.h>

#include "compiler/plugin/device_build.h"
#include "compiler/plugin/launch_stubs.h"

namespace belay::plugin {

// The symbol of an ordinary function with that declaration.
std::string launcherName(const clang::FunctionDecl& kernel);
// For a kernel whose parameters have changed since `name` was worked out.
void keepLauncherName(clang::FunctionDecl& kernel, const std::string& name);

struct Launcher {
    std::string kernelName;
    std::string parameterNames;
    std::vector<bool> takesByReference;
    std::vector<uint64_t> argumentAlignments;
    KernelType type = KernelType::Vector;
    KernelFacts facts;
    std::optional<std::vector<StubParameter>> stub;
};

struct Launchers {
    std::vector<Launcher> list;
    std::set<std::string> kernelNames;  // also of those that are only declared
    // From the symbols that clang gives to those that other files know.
    std::map<std::string, std::string> renamed;
    std::string signatures;  // empty unless they were asked for
};

// Gives each defined kernel an empty body, from which clang makes a stub. Their order is that of the result.
Launchers defineLaunchers(clang::Sema& sema, llvm::ArrayRef<clang::FunctionDecl*> defined,
                          llvm::ArrayRef<clang::FunctionDecl*> all);

// Turns the stubs into calls of launchKernel. The module holds the device code already.
void completeLaunchers(llvm::Module& module, const Launchers& launchers);

}  // namespace belay::plugin
