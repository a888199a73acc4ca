// One reading of the source, for the host or for one kind of core.
#pragma once

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/SemaConsumer.h>

#include "compiler/plugin/diagnostics.h"

namespace belay::plugin {

// Before the compiler has made its AST consumers.
void enterDialect(clang::CompilerInvocation& invocation, Side side);

class Pass : public clang::SemaConsumer {
public:
    Pass(clang::CompilerInstance& compiler, Side side);

    void InitializeSema(clang::Sema& sema) override;
    // Those of the other side.
    bool shouldSkipFunctionBody(clang::Decl* decl) override;

protected:
    clang::CompilerInstance& compiler() const { return compiler_; }
    Diagnostics& diagnostics() const { return diagnostics_; }

private:
    clang::CompilerInstance& compiler_;
    Side side_;
    Diagnostics& diagnostics_;
};

// Visits what the program declares outside functions, and the instances of its templates.
void forEachDeclaration(const clang::DeclContext& context, const Origins& origins,
                        llvm::function_ref<void(clang::Decl&)> visit);

}  // namespace belay::plugin
