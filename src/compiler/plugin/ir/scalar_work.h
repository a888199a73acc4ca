// Counts, for the timing model, the scalar instructions that the chip would execute. The weights come from a copy of
// the code that is optimised in one fixed way, so they do not depend on the user's -O.
#pragma once

#include <llvm/IR/ValueHandle.h>

#include "belay/instrumentation.h"
#include "compiler/plugin/ir/lowering.h"

namespace belay::plugin {

using ScalarCounts = std::array<uint64_t, instrumentation::kScalarClasses>;

struct WeighedBlock {
    llvm::WeakVH block;
    ScalarCounts counts;
};

// Before anything is added to the code.
std::vector<WeighedBlock> weighScalarCode(const DeviceModule& code);

// Lets the model name the line of a loop that calls nothing.
void markScalarLoops(llvm::Function& function);
void addScalarCounter(llvm::BasicBlock& block, const ScalarCounts& counts);

}  // namespace belay::plugin
