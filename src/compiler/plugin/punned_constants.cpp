#include "compiler/plugin/punned_constants.h"

#include <clang/AST/Attr.h>
#include <clang/Lex/Preprocessor.h>

namespace belay::plugin {

using namespace clang;

namespace {

const Expr* operandOfUnary(const Expr* expression, UnaryOperatorKind kind) {
    const auto* unary = expression != nullptr ? dyn_cast<UnaryOperator>(expression->IgnoreParenCasts()) : nullptr;
    return unary != nullptr && unary->getOpcode() == kind ? unary->getSubExpr() : nullptr;
}

void foldPun(VarDecl& variable, ASTContext& context) {
    const QualType type = variable.getType();
    if (!variable.isFileVarDecl() || !type.isConstQualified() || !variable.hasInit()) return;
    const Expr* pointer = operandOfUnary(variable.getInit(), UO_Deref);
    const Expr* source = operandOfUnary(pointer, UO_AddrOf);
    if (source == nullptr || variable.getInit()->isInstantiationDependent() ||
        !context.hasSameUnqualifiedType(pointer->getType()->getPointeeType(), type))
        return;
    Expr::EvalResult value;
    if (!source->EvaluateAsRValue(value, context) || (!value.Val.isInt() && !value.Val.isFloat())) return;
    const llvm::APInt bits = value.Val.isInt() ? value.Val.getInt() : value.Val.getFloat().bitcastToAPInt();
    if (bits.getBitWidth() != context.getTypeSize(type)) return;

    const QualType plain = type.getUnqualifiedType();
    const SourceLocation place = variable.getLocation();
    if (type->isRealFloatingType()) {
        variable.setInit(
            FloatingLiteral::Create(context, {context.getFloatTypeSemantics(type), bits}, true, plain, place));
    } else if (type->isIntegerType()) {
        variable.setInit(IntegerLiteral::Create(context, bits, plain, place));
    } else {
        return;
    }
    variable.addAttr(CUDAConstantAttr::CreateImplicit(context));
}

}  // namespace

// clang tells a plugin of a variable only once its namespace has ended, which is after its uses.
void foldPunnedConstants(Sema& sema) {
    sema.getPreprocessor().setTokenWatcher(
        [&sema, last = tok::unknown, name = static_cast<IdentifierInfo*>(nullptr),
         punned = static_cast<IdentifierInfo*>(nullptr)](const Token& token) mutable {
            if (punned != nullptr && last == tok::semi) {
                const auto found = sema.IdResolver.begin(std::exchange(punned, nullptr));
                if (found != sema.IdResolver.end() && isa<VarDecl>(*found))
                    foldPun(*cast<VarDecl>(*found), sema.Context);
            }
            if (token.is(tok::identifier)) name = token.getIdentifierInfo();
            if (last == tok::equal && token.isOneOf(tok::star, tok::l_paren)) punned = name;
            last = token.getKind();
        });
}

}  // namespace belay::plugin
