// The steps that turn a function into one that SIMT threads run.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include "belay/thread_block.h"
#include "compiler/plugin/ir/lowering.h"

namespace belay::plugin {

// One such function. What it calls has been inlined, and its variables are in registers.
class ThreadFunction {
public:
    ThreadFunction(llvm::Function& function, bool isEntry) : function(function), isEntry(isEntry) {}

    // The address of a member of the running ThreadBlock, or of its running Thread.
    llvm::Value* inBlock(llvm::IRBuilder<>& builder, uint64_t offset) const;
    llvm::Value* inThread(llvm::IRBuilder<>& builder, uint64_t offset) const;

    llvm::Function& function;
    // Only the function that a thread starts in can stop.
    const bool isEntry;
    // Reads that wait for another thread.
    llvm::SmallPtrSet<const llvm::Instruction*, 4> polls;
};

// The call of the library's function of that name, or null.
llvm::CallBase* callOf(llvm::Instruction& instruction, llvm::StringRef symbol);
// False for the thread's own variables and for constants.
bool mayBeShared(const llvm::Value* pointer);

// Finds the polls, and puts a belayStop wherever threads should take turns.
void placeStops(ThreadFunction& threads);
// Sends each access that may be shared through a window, or else to the library.
void hookThreadAccesses(ThreadFunction& threads);
// Has the function return at each belayStop, as a coroutine.
void suspendAtStops(ThreadFunction& threads);

}  // namespace belay::plugin
