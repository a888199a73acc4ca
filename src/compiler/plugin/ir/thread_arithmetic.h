// Where C++ as clang compiles it for the host would differ from the same line in a SIMT thread.
#pragma once

#include <llvm/IR/Function.h>

namespace belay::plugin {

// clang reaches `p->x` of a short vector by loading, and storing, all of it. Leaves an access to that member alone. It
// knows the code as clang emits it, so it comes before any optimisation.
void narrowMemberAccesses(llvm::Function& function);

// A cast to an integer clamps and takes NaN for zero. A division in float or bfloat16 takes subnormals for zero.
// Arithmetic in half and bfloat16 is spelt out, for speed.
void useThreadArithmetic(llvm::Function& function);

}  // namespace belay::plugin
