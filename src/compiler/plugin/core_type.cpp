#include "compiler/plugin/core_type.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>

#include "compiler/plugin/pass.h"

namespace belay::plugin {

using namespace clang;

namespace {

void forEachMarkIn(const FunctionDecl& function, StringRef name, llvm::function_ref<void(const AnnotateAttr&)> visit) {
    forEachStep(function, [&](const Step& step) {
        const auto* declarations = dyn_cast<DeclStmt>(&step.statement);
        if (declarations == nullptr) return;
        for (const Decl* decl : declarations->decls()) {
            if (const AnnotateAttr* found = findMark(*decl, name)) visit(*found);
        }
    });
}

KernelType typeIn(const AnnotateAttr& mark, const ASTContext& context) {
    return static_cast<KernelType>(argumentOf(mark, 0, context));
}

std::optional<KernelType> typeOfQualifier(const AnnotateAttr& cores, const ASTContext& context,
                                          Diagnostics& diagnostics) {
    const std::pair ratio(argumentOf(cores, 0, context), argumentOf(cores, 1, context));
    constexpr std::pair<int64_t, int64_t> kRatios[] = {{0, 1}, {1, 0}, {1, 1}, {1, 2}};
    if (const auto* found = llvm::find(kRatios, ratio); found != std::end(kRatios))
        return static_cast<KernelType>(found - kRatios);
    diagnostics.error(cores.getLocation(), "__mix__ takes (1, 0), (0, 1), (1, 1) or (1, 2)");
    return std::nullopt;
}

class NeedFinder {
public:
    NeedFinder(CallGraph& calls, const Origins& origins, CoreNeeds& needs)
        : calls_(calls), origins_(origins), needs_(needs) {}

    // A use of the API by the program.
    void see(const Use& use) {
        const ASTContext& context = use.callee->getASTContext();
        for (const FunctionDecl* reached : calls_.reachedFrom(*use.callee, false)) {
            seeMarksOf(*reached);
            if (findMark(*reached, mark::kOnEither) != nullptr)
                needs_.sharedWork.insert(use.place.printToString(context.getSourceManager()));
        }
        if (const TemplateArgumentList* given = use.callee->getTemplateSpecializationArgs())
            seePositions(given->asArray());
        if (const auto* method = dyn_cast<CXXMethodDecl>(use.callee);
            method != nullptr && !isa<CXXDestructorDecl>(method)) {
            // A Matmul object that is only a member may never be used.
            if (!isa<CXXConstructorDecl>(method)) seeClass(method->getParent());
        }
    }

    void seeOperand(const Expr& operand, const ASTContext& context) {
        const Expr& bare = *operand.IgnoreParenImpCasts();
        seeClass(bare.getType()->getPointeeCXXRecordDecl() != nullptr ? bare.getType()->getPointeeCXXRecordDecl()
                                                                      : bare.getType()->getAsCXXRecordDecl());
        if (!bare.getType()->isEnumeralType() || bare.isValueDependent()) return;
        if (Expr::EvalResult value; operand.EvaluateAsInt(value, context))
            seePosition(bare.getType(), value.Val.getInt());
    }

private:
    void seeMarksOf(const Decl& decl) {
        needs_.cubeWork |= findMark(decl, mark::kOnCube) != nullptr;
        needs_.vectorWork |=
            findMark(decl, mark::kOnVector) != nullptr || findMark(decl, mark::kVectorFunction) != nullptr;
        needs_.both |= findMark(decl, mark::kOnBoth) != nullptr;
    }

    void seeClass(const CXXRecordDecl* record) {
        if (record == nullptr || !record->hasDefinition()) return;
        seeMarksOf(*record);
        const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
        if (instance != nullptr && origins_.isBelays(record->getLocation()))
            seePositions(instance->getTemplateArgs().asArray());
        for (const CXXBaseSpecifier& base : record->bases()) seeClass(base.getType()->getAsCXXRecordDecl());
    }

    void seePositions(ArrayRef<TemplateArgument> arguments) {
        for (const TemplateArgument& argument : arguments) {
            if (argument.getKind() == TemplateArgument::Integral)
                seePosition(argument.getIntegralType(), argument.getAsIntegral());
        }
    }

    void seePosition(QualType type, const llvm::APSInt& value) {
        const auto* names = dyn_cast_or_null<EnumDecl>(type->getAsTagDecl());
        if (names == nullptr || (names->getName() != "TPosition" && names->getName() != "Hardware")) return;
        for (const EnumConstantDecl* name : names->enumerators()) {
            if (!llvm::APSInt::isSameValue(name->getInitVal(), value)) continue;
            needs_.vectorBuffer |= llvm::is_contained({"VECIN", "VECOUT", "VECCALC", "UB"}, name->getName());
            needs_.cubeBuffer |= llvm::is_contained(
                {"A1", "B1", "C1", "A2", "B2", "C2", "CO1", "L1", "L0A", "L0B", "L0C"}, name->getName());
        }
    }

    CallGraph& calls_;
    const Origins& origins_;
    CoreNeeds& needs_;
};

}  // namespace

std::optional<KernelType> statedTypeOf(const FunctionDecl& kernel, CallGraph& calls, Diagnostics& diagnostics) {
    const ASTContext& context = kernel.getASTContext();
    if (const AnnotateAttr* cores = findMark(kernel, mark::kCores))
        return typeOfQualifier(*cores, context, diagnostics);
    std::optional<KernelType> stated;
    const auto take = [&](const AnnotateAttr& found) {
        if (!stated && typeIn(found, context) != device::kTypeOfOtherChip) stated = typeIn(found, context);
    };
    for (const FunctionDecl* function : calls.reachedFrom(kernel, true)) {
        if (diagnostics.origins().of(*function) == Origins::Kind::User) forEachMarkIn(*function, mark::kTaskType, take);
    }
    if (stated) return stated;
    forEachDeclaration(*context.getTranslationUnitDecl(), diagnostics.origins(), [&](const Decl& decl) {
        const auto* function = dyn_cast<FunctionDecl>(&decl);
        if (decl.isTemplated()) return;
        if (const AnnotateAttr* found = findMark(decl, mark::kTaskType)) take(*found);
        if (function != nullptr && isWrittenForDevice(*function) && !isKernel(*function))
            forEachMarkIn(*function, mark::kTaskType, take);
    });
    return stated;
}

std::map<uint64_t, KernelType> keyedTypesOf(const FunctionDecl& kernel, CallGraph& calls) {
    const ASTContext& context = kernel.getASTContext();
    std::map<uint64_t, KernelType> types;
    for (const FunctionDecl* function : calls.reachedFrom(kernel, true)) {
        if (!isWrittenForDevice(*function)) continue;
        forEachMarkIn(*function, mark::kKeyedType, [&](const AnnotateAttr& found) {
            if (typeIn(found, context) != device::kTypeOfOtherChip)
                types[argumentOf(found, 1, context)] = typeIn(found, context);
        });
    }
    return types;
}

CoreNeeds needsOf(const FunctionDecl& kernel, CallGraph& calls, const Origins& origins) {
    CoreNeeds needs;
    NeedFinder finder(calls, origins, needs);
    for (const FunctionDecl* function : calls.reachedFrom(kernel, false)) {
        if (origins.of(*function) != Origins::Kind::User) continue;
        needs.vectorWork |= findMark(*function, mark::kVectorFunction) != nullptr;
        for (const Use& use : calls.usesOf(*function)) {
            if (!use.isDead && origins.isBelays(use.callee->getLocation())) finder.see(use);
        }
        forEachStep(*function, [&](const Step& step) {
            const auto* call = dyn_cast<CallExpr>(&step.statement);
            const auto* made = dyn_cast<CXXConstructExpr>(&step.statement);
            const Decl* callee = call != nullptr   ? call->getDirectCallee()
                                 : made != nullptr ? made->getConstructor()
                                                   : nullptr;
            if (step.isDead || callee == nullptr || !origins.isBelays(callee->getLocation())) return;
            const ArrayRef<const Expr*> operands = call != nullptr ? ArrayRef(call->getArgs(), call->getNumArgs())
                                                                   : ArrayRef(made->getArgs(), made->getNumArgs());
            for (const Expr* operand : operands) finder.seeOperand(*operand, kernel.getASTContext());
            if (const auto* member = dyn_cast<CXXMemberCallExpr>(&step.statement))
                finder.seeOperand(*member->getImplicitObjectArgument(), kernel.getASTContext());
        });
    }
    return needs;
}

std::optional<KernelType> typeFor(const CoreNeeds& onCube, const CoreNeeds& onVector) {
    const auto hasOwnWork = [](const CoreNeeds& build, const CoreNeeds& other) {
        return !std::includes(other.sharedWork.begin(), other.sharedWork.end(), build.sharedWork.begin(),
                              build.sharedWork.end());
    };
    // Libraries lay out every buffer on every core, so a buffer counts only beside a copy.
    const bool copiesInL1 = onCube.cubeBuffer && !onCube.sharedWork.empty() && !onCube.vectorWork;
    const bool copiesInUb = onVector.vectorBuffer && !onVector.sharedWork.empty();
    const bool cube = onCube.cubeWork || copiesInL1 || hasOwnWork(onCube, onVector);
    const bool vector = onVector.vectorWork || copiesInUb || hasOwnWork(onVector, onCube);
    if (onCube.both || onVector.both || (cube && vector)) return KernelType::Mixed1To2;
    if (cube) return KernelType::Cube;
    if (vector || onVector.vectorBuffer || !onVector.sharedWork.empty()) return KernelType::Vector;
    return std::nullopt;
}

}  // namespace belay::plugin
