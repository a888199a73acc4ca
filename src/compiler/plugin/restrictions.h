// The vendor's rules for device code that clang lacks, checked on instantiated code.
#pragma once

#include "compiler/plugin/code.h"
#include "compiler/plugin/diagnostics.h"

namespace belay::plugin {

void checkRestrictions(const clang::ASTContext& context, CallGraph& calls, Diagnostics& diagnostics);

// What each rule of one function reports through.
class Inspection {
public:
    Inspection(const clang::FunctionDecl& function, Diagnostics& diagnostics)
        : function_(function), diagnostics_(diagnostics) {}

    void askFor(const char* leniency) const { diagnostics_.askFor(leniency); }
    const clang::FunctionDecl& function() const { return function_; }
    const clang::ASTContext& context() const { return function_.getASTContext(); }
    Diagnostics& diagnostics() const { return diagnostics_; }
    const Origins& origins() const { return diagnostics_.origins(); }
    std::string spell(clang::QualType type) const { return plugin::spell(type, context()); }

    // With a note on which instance of a template it is.
    void breach(Rule rule, clang::SourceLocation place, const llvm::Twine& text, clang::SourceRange range = {}) const;
    void breach(Rule rule, const clang::Expr& expression, const llvm::Twine& text) const {
        breach(rule, expression.getExprLoc(), text, expression.getSourceRange());
    }

private:
    const clang::FunctionDecl& function_;
    Diagnostics& diagnostics_;
};

// The rules, by what they look at.
void checkSignature(const Inspection& inspection);
void checkScalars(const Inspection& inspection, const clang::Expr& expression, const Step& step);
void checkFeatures(const Inspection& inspection, const clang::Expr& expression);
void checkCallee(const Inspection& inspection, const Use& use);
void checkElementTypes(const Inspection& inspection, const Use& use);
void checkRecursion(const Functions& functions, CallGraph& calls, Diagnostics& diagnostics);
void checkStack(const clang::FunctionDecl& kernel, CallGraph& calls, Diagnostics& diagnostics);

// What a launch copies for each parameter.
std::vector<uint64_t> argumentBytesOf(const clang::FunctionDecl& kernel);
// As in "on dav-2201".
std::string chipName();

}  // namespace belay::plugin
