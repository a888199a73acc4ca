// Writes the notes of belay/kernel_notes.h.
#pragma once

#include <llvm/IR/Module.h>

namespace belay::plugin {

// The launcher has its final name.
void noteKernel(llvm::Function& launcher, llvm::Constant* description, llvm::ArrayRef<uint64_t> argumentAlignments);

}  // namespace belay::plugin
