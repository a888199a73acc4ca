// Compiles the source again for one kind of core, inside the host's compiler.
#pragma once

#include <map>

#include "compiler/plugin/core_type.h"
#include "compiler/plugin/diagnostics.h"

namespace belay::plugin {

// What a build finds out about one kernel.
struct KernelFacts {
    bool isPresent = false;
    std::optional<KernelType> statedType;
    std::map<uint64_t, KernelType> keyedTypes;
    CoreNeeds needs;
    std::vector<uint64_t> argumentBytes;
    uint64_t staticUbBytes = 0;
};

struct DeviceBuild {
    Side side;
    Messages messages = {};
    std::vector<KernelFacts> kernels = {};
    std::string bitcode = {};
    // The symbols of the device functions that other files may call.
    std::vector<std::string> exports = {};
    std::vector<std::pair<clang::FileEntryRef, clang::SrcMgr::CharacteristicKind>> headers = {};
};

DeviceBuild buildFor(Side side, clang::CompilerInstance& host, llvm::ArrayRef<clang::FunctionDecl*> hostsKernels);

// The symbols that a build offers to the host's module. Once linked, a build that serves every core has those of
// Side::Host.
inline std::string offeredName(Side side, const llvm::Twine& name) {
    return ("belay.build" + llvm::Twine(static_cast<int>(side)) + "." + name).str();
}
inline std::string entryName(Side side, size_t kernel) { return offeredName(side, "enter" + llvm::Twine(kernel)); }
// A host function may have the same signature.
inline std::string exportedName(llvm::StringRef symbol) { return (symbol + ".aicore").str(); }

}  // namespace belay::plugin
