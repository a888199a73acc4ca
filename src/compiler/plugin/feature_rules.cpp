// The parts of C++ that device code lacks, and the calls that it cannot make.
#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>

#include "compiler/plugin/restrictions.h"

namespace belay::plugin {

using namespace clang;

namespace {

// These compile to nothing, or stand for the vendor's own functions of the same names.
bool isAllowedFromStd(const FunctionDecl& callee, const Expr* use, const Origins& origins) {
    if (const auto* method = dyn_cast<CXXMethodDecl>(&callee)) {
        return llvm::is_contained({"initializer_list", "integral_constant", "tuple"}, method->getParent()->getName());
    }
    const StringRef name = callee.getIdentifier() != nullptr ? callee.getName() : "";
    if (llvm::is_contained({"move", "forward", "addressof", "as_const", "abs"}, name)) return true;
    const auto* reference = dyn_cast_or_null<DeclRefExpr>(use);
    if (reference == nullptr) return false;
    if (origins.isBelays(reference->getFoundDecl()->getLocation())) return true;
    return !reference->hasQualifier() && llvm::is_contained({"sqrt", "min", "max", "get"}, name);
}

// clang lets both sides call a constexpr function. The vendor's compiler does so only where it can evaluate the call.
// A lambda goes by the function that it lies in.
bool servesBothSides(const FunctionDecl& function) {
    const auto* outer = dyn_cast_or_null<FunctionDecl>(function.getParentFunctionOrMethod());
    if (outer != nullptr) return servesBothSides(*outer);
    return !isKernel(function) && !isDeviceOnly(function);
}

bool isHostCode(const FunctionDecl& callee, const Use& use, const Origins& origins) {
    if (callee.isImplicit() || callee.isDefaulted() || isLambdaCallOperator(&callee) || isWrittenForDevice(callee))
        return false;
    if (origins.isBelays(callee.getLocation())) return !callee.hasAttr<CUDADeviceAttr>();
    if (!callee.hasAttr<CUDADeviceAttr>() || options().mixesSides()) return true;
    if (use.expression != nullptr && isa<CXXConstructExpr>(use.expression) &&
        isConstant(*use.expression, callee.getASTContext()))
        return false;
    return origins.of(callee) == Origins::Kind::User || !isAllowedFromStd(callee, use.expression, origins);
}

}  // namespace

void checkFeatures(const Inspection& inspection, const Expr& expression) {
    const auto* made = dyn_cast<CXXNewExpr>(&expression);
    if ((made != nullptr && made->getNumPlacementArgs() == 0) || isa<CXXDeleteExpr>(expression)) {
        inspection.breach(
            Rule::Allocation, expression,
            "a kernel cannot use new or delete, since the chip has no heap; use a local variable or a buffer in UB");
    } else if (isa<CXXTypeidExpr, CXXDynamicCastExpr>(expression)) {
        inspection.breach(Rule::Typeid, expression,
                          "a kernel cannot use typeid or dynamic_cast; tell types apart with templates");
    } else if (const auto* object = dyn_cast<CXXConstructExpr>(&expression);
               object != nullptr && object->getConstructor()->getParent()->isDynamicClass()) {
        const CXXRecordDecl& record = *object->getConstructor()->getParent();
        if (inspection.function().isImplicit()) return;
        inspection.breach(Rule::Virtual, expression,
                          "a kernel cannot use '" + record.getName() + "', which has virtual " +
                              (record.isPolymorphic() ? "functions" : "bases") +
                              "; pass the derived class as a template argument");
    } else if (const auto* member = dyn_cast<MemberExpr>(&expression)) {
        const auto* method = dyn_cast<CXXMethodDecl>(member->getMemberDecl());
        if (method == nullptr || !method->isVirtual() || member->hasQualifier()) return;
        inspection.breach(Rule::Virtual, expression,
                          "a kernel cannot call the virtual function '" + method->getNameAsString() +
                              "'; pass the derived class as a template argument");
    }
}

void checkCallee(const Inspection& inspection, const Use& use) {
    const FunctionDecl& callee = *use.callee;
    const std::string name = "'" + callee.getNameAsString() + "'";
    if (isKernel(callee)) {
        inspection.breach(
            Rule::KernelCall, use.place,
            "a kernel cannot call the kernel " + name + "; move what they share into an __aicore__ function");
    } else if (!inspection.origins().isBelays(use.place) && isHostCode(callee, use, inspection.origins())) {
        const bool isUsers = inspection.origins().of(callee) == Origins::Kind::User;
        // The vendor's compiler lets this pass.
        if (isUsers && isa<CXXConstructorDecl>(callee) && servesBothSides(inspection.function())) {
            if (options().allows(leniency::kHostConstructors)) return;
            inspection.askFor(leniency::kHostConstructors);
        }
        inspection.breach(
            Rule::HostCall, use.place,
            "a kernel cannot call " + name + ", which is host code; " +
                (isUsers ? "declare it __aicore__" : "the chip has no C or C++ library, so use the Ascend C API"));
    }
}

void checkRecursion(const Functions& functions, CallGraph& calls, Diagnostics& diagnostics) {
    enum class Visit : uint8_t { Open, Closed };
    llvm::DenseMap<const FunctionDecl*, Visit> visits;
    for (const FunctionDecl* root : functions) {
        if (!visits.try_emplace(root, Visit::Open).second) continue;
        std::vector<std::pair<const FunctionDecl*, size_t>> path = {{root, 0}};
        while (!path.empty()) {
            const FunctionDecl* caller = path.back().first;
            const std::vector<Use>& uses = calls.usesOf(*caller);
            if (path.back().second == uses.size()) {
                visits[caller] = Visit::Closed;
                path.pop_back();
                continue;
            }
            const Use& use = uses[path.back().second++];
            if (use.isDead || !functions.contains(use.callee) || isForThreads(*use.callee)) continue;
            const auto [visit, isNew] = visits.try_emplace(use.callee, Visit::Open);
            if (isNew) path.emplace_back(use.callee, 0);
            if (isNew || visit->second == Visit::Closed) continue;
            Inspection(*caller, diagnostics)
                .breach(Rule::Recursion, use.place,
                        "a kernel cannot recurse at run time, as this call of '" + use.callee->getNameAsString() +
                            "' does; write a loop, or recurse over a template argument");
        }
    }
}

}  // namespace belay::plugin
