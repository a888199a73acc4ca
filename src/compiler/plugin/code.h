// The code that a device function runs, and the functions that it reaches.
#pragma once

#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/SetVector.h>

#include <map>

#include "compiler/plugin/marks.h"

namespace belay::plugin {

struct Step {
    const clang::Stmt& statement;
    const clang::Stmt* parent;
    // Under a plain `if` whose condition is a constant. It is compiled, and never runs.
    bool isDead;
};

// Visits every statement and expression that is compiled to code: not what the compiler evaluates itself, nor the
// discarded branch of an `if constexpr`, nor the bodies of lambdas.
void forEachStep(const clang::FunctionDecl& function, llvm::function_ref<void(const Step&)> visit);

struct Use {
    const clang::FunctionDecl* callee;
    // Null for a destructor.
    const clang::Expr* expression;
    clang::SourceLocation place;
    bool isDead;
};

using Functions = llvm::SetVector<const clang::FunctionDecl*>;

class CallGraph {
public:
    // Each callee is its definition, where it has one. Naming a function counts as calling it.
    const std::vector<Use>& usesOf(const clang::FunctionDecl& function);
    // With the function itself.
    Functions reachedFrom(const clang::FunctionDecl& function, bool withDeadCode);

private:
    std::map<const clang::FunctionDecl*, std::vector<Use>> uses_;
};

// Whether the compiler can work the value out, so that no instruction computes it.
bool isConstant(const clang::Expr& expression, const clang::ASTContext& context);

}  // namespace belay::plugin
