// Compiles the source again for one kind of core, inside the host's compiler.
#pragma once

#include <llvm/Support/thread.h>

#include <future>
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
    uint64_t scheduleMode = 0;
    uint64_t maxThreads = 0;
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

// What the host's pass tells a build, once it has read the whole source.
struct Order {
    std::promise<llvm::ArrayRef<clang::FunctionDecl*>> hostsKernels;
    std::atomic<bool> isCancelled = false;
};

// Reads the source on a thread of its own while the host's pass does. It must be finished or cancelled.
class BackgroundBuild {
public:
    BackgroundBuild(Side side, clang::CompilerInstance& host);

    // The host's syntax tree is the build's to read until this returns.
    DeviceBuild finish(llvm::ArrayRef<clang::FunctionDecl*> hostsKernels);
    // Does nothing after finish().
    void cancel();

private:
    DeviceBuild build_;
    Order order_;
    llvm::thread thread_;
};

// The symbols that a build offers to the host's module. Once linked, a build that serves every core has those of
// Side::Host.
inline std::string offeredName(Side side, const llvm::Twine& name) {
    return ("belay.build" + llvm::Twine(static_cast<int>(side)) + "." + name).str();
}
inline std::string entryName(Side side, size_t kernel) { return offeredName(side, "enter" + llvm::Twine(kernel)); }
// A host function may have the same signature.
inline std::string exportedName(llvm::StringRef symbol) { return (symbol + ".aicore").str(); }

}  // namespace belay::plugin
