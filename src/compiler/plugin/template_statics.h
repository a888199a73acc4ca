// A template may pass one of its static variables as a reference argument to another, as kernels do with a config.
// clang then keeps the variable of the template itself, not that of an instance, and can generate no code for it.
#pragma once

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/SetVector.h>

namespace belay::plugin {

class TemplateStatics {
public:
    void noteArgumentsOf(const clang::Decl& instance);
    // Once nothing more will be instantiated. Their values depend on no template, or clang would have made copies.
    void moveToFileScope(clang::ASTConsumer& generator);

private:
    void note(llvm::ArrayRef<clang::TemplateArgument> arguments);

    llvm::SetVector<clang::VarDecl*> found_;
};

}  // namespace belay::plugin
