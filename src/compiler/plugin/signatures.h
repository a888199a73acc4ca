// What Python needs to launch a source's kernels: their parameters, and the layout of its structs.
#pragma once

#include <clang/AST/Decl.h>
#include <llvm/IR/Module.h>

#include "compiler/plugin/marks.h"

namespace belay::plugin {

// JSON with "kernels", in the order given, "templates" and "records".
std::string signaturesOf(llvm::ArrayRef<clang::FunctionDecl*> kernels, clang::ASTContext& context,
                         const Origins& origins);

// Exports the text as belaySignatures, and a description and a launcher for each kernel as belayKernels.
void exportSignatures(llvm::Module& module, const std::string& signatures, llvm::ArrayRef<llvm::Constant*> kernels);

}  // namespace belay::plugin
