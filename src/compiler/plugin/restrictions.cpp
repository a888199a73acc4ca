#include "compiler/plugin/restrictions.h"

#include <clang/AST/ASTContext.h>

#include "compiler/plugin/pass.h"

namespace belay::plugin {

using namespace clang;

namespace {

bool hasErrors(const FunctionDecl& function) {
    bool found = function.isInvalidDecl();
    forEachStep(function, [&](const Step& step) {
        const auto* expression = dyn_cast<Expr>(&step.statement);
        found |= expression != nullptr && expression->containsErrors();
    });
    return found;
}

// Those written for the device alone, and all of the program's that they reach.
Functions deviceFunctions(const ASTContext& context, CallGraph& calls, const Origins& origins) {
    Functions functions;
    forEachDeclaration(*context.getTranslationUnitDecl(), origins, [&](const Decl& decl) {
        const auto* function = dyn_cast<FunctionDecl>(&decl);
        if (function == nullptr || !function->doesThisDeclarationHaveABody() || function->isDependentContext()) return;
        if (isKernel(*function) || (isDeviceOnly(*function) && !function->hasAttr<CUDAHostAttr>()))
            functions.insert(function);
    });
    for (size_t i = 0; i < functions.size(); ++i) {
        for (const Use& use : calls.usesOf(*functions[i])) {
            if (use.callee->doesThisDeclarationHaveABody() && origins.of(*use.callee) == Origins::Kind::User)
                functions.insert(use.callee);
        }
    }
    return functions;
}

}  // namespace

void Inspection::breach(Rule rule, SourceLocation place, const Twine& text, SourceRange range) const {
    diagnostics_.breach(rule, place, text, range);
    const SourceLocation use = function_.getPointOfInstantiation();
    if (use.isInvalid() || !function_.isTemplateInstantiation()) return;
    std::string name;
    llvm::raw_string_ostream stream(name);
    function_.getNameForDiagnostic(stream, context().getPrintingPolicy(), true);
    diagnostics_.note(origins().isBelays(use) ? function_.getLocation() : use, "in '" + inAscendTerms(name) + "'");
}

void checkRestrictions(const ASTContext& context, CallGraph& calls, Diagnostics& diagnostics) {
    const Functions functions = deviceFunctions(context, calls, diagnostics.origins());
    for (const FunctionDecl* function : functions) {
        if (!isWrittenForDevice(*function) && hasErrors(*function)) diagnostics.admitErrorsOf(function);
        const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
        if (pattern != nullptr && options().allows(leniency::kLateMembers) && hasErrors(*function))
            diagnostics.admitErrorsOf(pattern);
        if (function->isInvalidDecl()) continue;
        const Inspection inspection(*function, diagnostics);
        checkSignature(inspection);
        forEachStep(*function, [&](const Step& step) {
            const auto* expression = dyn_cast<Expr>(&step.statement);
            if (expression == nullptr || expression->containsErrors() || expression->isInstantiationDependent()) return;
            // A default argument of the API.
            if (diagnostics.origins().isBelays(expression->getExprLoc())) return;
            checkScalars(inspection, *expression, step);
            checkFeatures(inspection, *expression);
        });
        for (const Use& use : calls.usesOf(*function)) {
            checkCallee(inspection, use);
            checkElementTypes(inspection, use);
        }
        if (isKernel(*function) && !options().isSimt) checkStack(*function, calls, diagnostics);
    }
    checkRecursion(functions, calls, diagnostics);
}

std::vector<uint64_t> argumentBytesOf(const FunctionDecl& kernel) {
    std::vector<uint64_t> sizes;
    for (const ParmVarDecl* parameter : kernel.parameters()) {
        const QualType type = parameter->getType().getNonReferenceType();
        const bool hasSize = !type->isIncompleteType() && !parameter->isInvalidDecl();
        sizes.push_back(hasSize ? kernel.getASTContext().getTypeSizeInChars(type).getQuantity() : 0);
    }
    return sizes;
}

std::string chipName() { return "dav-" + std::to_string(options().arch); }

}  // namespace belay::plugin
