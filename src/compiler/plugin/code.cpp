#include "compiler/plugin/code.h"

#include <clang/AST/ASTContext.h>

namespace belay::plugin {

using namespace clang;

namespace {

bool isLeftToCompiler(const Stmt& statement, const ASTContext& context) {
    if (isa<ConstantExpr, UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(statement)) return true;
    const auto* call = dyn_cast<CallExpr>(&statement);
    const FunctionDecl* callee = call == nullptr ? nullptr : call->getDirectCallee();
    return callee != nullptr && callee->isConstexpr() && isConstant(*call, context);
}

// With a list of its own, since a long chain of operators is a deep tree.
class Walk {
public:
    Walk(const ASTContext& context, llvm::function_ref<void(const Step&)> visit) : context_(context), visit_(visit) {}

    void run(const Stmt* root) {
        add(root, nullptr, false);
        while (!pending_.empty()) {
            const Step step = pending_.back();
            pending_.pop_back();
            if (isLeftToCompiler(step.statement, context_)) continue;
            visit_(step);
            const Children children = childrenOf(step.statement);
            for (const auto& [child, isDead] : llvm::reverse(children))
                add(child, &step.statement, step.isDead || isDead);
        }
    }

private:
    using Children = SmallVector<std::pair<const Stmt*, bool>>;

    void add(const Stmt* statement, const Stmt* parent, bool isDead) {
        if (statement != nullptr) pending_.push_back({*statement, parent, isDead});
    }

    Children branchesOf(const IfStmt& choice) const {
        bool holds = false;
        const Expr* condition = choice.getCond();
        const bool isKnown = condition != nullptr && !condition->isValueDependent() &&
                             condition->EvaluateAsBooleanCondition(holds, context_);
        if (choice.isConstexpr() && isKnown)
            return {{choice.getInit(), false}, {holds ? choice.getThen() : choice.getElse(), false}};
        return {{choice.getInit(), false},
                {choice.getConditionVariableDeclStmt(), false},
                {condition, false},
                {choice.getThen(), isKnown && !holds},
                {choice.getElse(), isKnown && holds}};
    }

    // `if ASCEND_IS_AIC { return; }` ends a function for one kind of core.
    bool alwaysReturns(const Stmt* statement) const {
        if (const auto* choice = dyn_cast_or_null<IfStmt>(statement)) {
            const std::optional<const Stmt*> taken = choice->isConstexpr() && !choice->getCond()->isValueDependent()
                                                         ? choice->getNondiscardedCase(context_)
                                                         : std::nullopt;
            return taken && alwaysReturns(*taken);
        }
        const auto* block = dyn_cast_or_null<CompoundStmt>(statement);
        return block != nullptr ? alwaysReturns(block->body_back()) : isa_and_nonnull<ReturnStmt>(statement);
    }

    Children childrenOf(const Stmt& statement) const {
        if (const auto* choice = dyn_cast<IfStmt>(&statement)) return branchesOf(*choice);
        if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(&statement)) return {{argument->getExpr(), false}};
        if (const auto* member = dyn_cast<CXXDefaultInitExpr>(&statement)) return {{member->getExpr(), false}};
        Children children;
        if (const auto* lambda = dyn_cast<LambdaExpr>(&statement)) {
            for (const Expr* capture : lambda->capture_inits()) children.emplace_back(capture, false);
        } else if (const auto* declarations = dyn_cast<DeclStmt>(&statement)) {
            for (const Decl* decl : declarations->decls()) {
                const auto* variable = dyn_cast<VarDecl>(decl);
                if (variable != nullptr && !variable->isConstexpr()) children.emplace_back(variable->getInit(), false);
            }
        } else {
            bool hasReturned = false;
            for (const Stmt* child : statement.children()) {
                hasReturned &= !isa_and_nonnull<SwitchCase, LabelStmt>(child);
                children.emplace_back(child, hasReturned);
                hasReturned |= isa<CompoundStmt>(statement) && alwaysReturns(child);
            }
        }
        return children;
    }

    const ASTContext& context_;
    llvm::function_ref<void(const Step&)> visit_;
    std::vector<Step> pending_;
};

const FunctionDecl* destructorOf(QualType type) {
    const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    return record != nullptr && record->hasDefinition() && !record->hasTrivialDestructor() ? record->getDestructor()
                                                                                           : nullptr;
}

const FunctionDecl* functionNamedBy(const Stmt& statement) {
    if (const auto* name = dyn_cast<DeclRefExpr>(&statement)) return dyn_cast<FunctionDecl>(name->getDecl());
    if (const auto* member = dyn_cast<MemberExpr>(&statement)) return dyn_cast<FunctionDecl>(member->getMemberDecl());
    if (const auto* made = dyn_cast<CXXConstructExpr>(&statement)) return made->getConstructor();
    if (const auto* made = dyn_cast<CXXInheritedCtorInitExpr>(&statement)) return made->getConstructor();
    if (const auto* temporary = dyn_cast<CXXBindTemporaryExpr>(&statement)) return destructorOf(temporary->getType());
    return nullptr;
}

}  // namespace

bool isConstant(const Expr& expression, const ASTContext& context) {
    return !expression.isValueDependent() && expression.isEvaluatable(context);
}

void forEachStep(const FunctionDecl& function, llvm::function_ref<void(const Step&)> visit) {
    Walk walk(function.getASTContext(), visit);
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
        for (const CXXCtorInitializer* initializer : constructor->inits()) walk.run(initializer->getInit());
    }
    walk.run(function.getBody());
}

const std::vector<Use>& CallGraph::usesOf(const FunctionDecl& function) {
    const auto [entry, isNew] = uses_.try_emplace(&function);
    std::vector<Use>& uses = entry->second;
    if (!isNew) return uses;
    const auto add = [&](const FunctionDecl* callee, const Expr* expression, SourceLocation place, bool isDead) {
        if (callee == nullptr || callee->isTrivial()) return;
        uses.push_back(
            {callee->getDefinition() != nullptr ? callee->getDefinition() : callee, expression, place, isDead});
    };
    forEachStep(function, [&](const Step& step) {
        if (const auto* expression = dyn_cast<Expr>(&step.statement)) {
            add(functionNamedBy(*expression), expression, expression->getExprLoc(), step.isDead);
        } else if (const auto* declarations = dyn_cast<DeclStmt>(&step.statement)) {
            for (const Decl* decl : declarations->decls()) {
                if (isa<VarDecl>(decl))
                    add(destructorOf(cast<VarDecl>(decl)->getType()), nullptr, decl->getLocation(), step.isDead);
            }
        }
    });
    if (const auto* destructor = dyn_cast<CXXDestructorDecl>(&function);
        destructor != nullptr && destructor->hasBody()) {
        for (const FieldDecl* field : destructor->getParent()->fields())
            add(destructorOf(field->getType()), nullptr, field->getLocation(), false);
        for (const CXXBaseSpecifier& base : destructor->getParent()->bases())
            add(destructorOf(base.getType()), nullptr, base.getBeginLoc(), false);
    }
    return uses;
}

Functions CallGraph::reachedFrom(const FunctionDecl& function, bool withDeadCode) {
    Functions reached;
    reached.insert(&function);
    for (size_t i = 0; i < reached.size(); ++i) {
        for (const Use& use : usesOf(*reached[i])) {
            if (withDeadCode || !use.isDead) reached.insert(use.callee);
        }
    }
    return reached;
}

}  // namespace belay::plugin
