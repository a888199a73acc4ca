// What the scalar unit cannot compute.
#include <clang/AST/ASTContext.h>

#include "chip/chip.h"
#include "compiler/plugin/restrictions.h"

namespace belay::plugin {

using namespace clang;

namespace {

struct ScalarUnit {
    bool castsUnsigned;
    bool computesInHalf;
    bool hasBFloat16;
};
constexpr chip::PerArch<ScalarUnit> kScalarUnits = {{false, false, false}, {true, true, true}};

const ScalarUnit& scalarUnit() { return kScalarUnits[static_cast<chip::Arch>(options().arch)]; }

bool isDouble(QualType type) {
    return type->isSpecificBuiltinType(BuiltinType::Double) || type->isSpecificBuiltinType(BuiltinType::LongDouble);
}
bool isUnsigned(QualType type) {
    return type->isUnsignedIntegerType() && !type->isBooleanType() && !type->isEnumeralType();
}

void refuseDouble(const Inspection& inspection, const Expr& expression) {
    inspection.breach(
        Rule::Double, expression,
        "a kernel cannot compute in double on " + chipName() + "; use float, and write constants as 0.5f");
}

void refuseBFloat16(const Inspection& inspection, const Expr& expression, const char* what) {
    inspection.breach(Rule::BFloat16Scalar, expression,
                      Twine("a kernel cannot ") + what + " bfloat16_t in scalar code on " + chipName() +
                          "; convert with AscendC::ToFloat and AscendC::ToBfloat16");
}

// The vendor's compiler lets an operator bring its operands to one type, as in `1.0f / count`.
bool balancesOperands(const Expr& conversion, const Stmt* parent) {
    if (isa<CompoundAssignOperator>(conversion)) return true;
    if (!isa<ImplicitCastExpr>(conversion)) return false;
    const auto* binary = dyn_cast_or_null<BinaryOperator>(parent);
    return binary != nullptr ? binary->getOpcode() != BO_Assign : isa_and_nonnull<ConditionalOperator>(parent);
}

void checkConversion(const Inspection& inspection, const Expr& expression, const Step& step, QualType from,
                     QualType to) {
    if (inspection.context().hasSameUnqualifiedType(from, to)) return;
    if (isDouble(from) || isDouble(to)) return refuseDouble(inspection, expression);
    if ((from->isBFloat16Type() || to->isBFloat16Type()) && !scalarUnit().hasBFloat16) {
        // The vendor's back end refuses this, and never sees a branch that a constant rules out.
        if (!step.isDead) refuseBFloat16(inspection, expression, "cast");
        return;
    }
    if (scalarUnit().castsUnsigned || balancesOperands(expression, step.parent) ||
        !((isUnsigned(from) && to->isFloatingType()) || (from->isFloatingType() && isUnsigned(to))))
        return;
    const bool isLong = inspection.context().getTypeSize(isUnsigned(from) ? from : to) > 32;
    inspection.breach(Rule::UnsignedFloatCast, expression,
                      "a kernel cannot cast " + inspection.spell(from) + " to " + inspection.spell(to) + " on " +
                          chipName() + "; cast to " + (isLong ? "int64_t" : "int32_t") + " first");
}

void checkArithmetic(const Inspection& inspection, const Expr& expression, QualType type) {
    if (isDouble(type)) refuseDouble(inspection, expression);
    if (type->isBFloat16Type() && !scalarUnit().hasBFloat16) refuseBFloat16(inspection, expression, "compute in");
    if (type->isHalfType() && !scalarUnit().computesInHalf) {
        inspection.breach(
            Rule::HalfArithmetic, expression,
            "a kernel cannot compute in half in scalar code on " + chipName() + "; cast the operands to float first");
    }
}

bool isCubeBuffer(PointerSpace space) { return space >= PointerSpace::L1 && space <= PointerSpace::Fixpipe; }

void checkAccess(const Inspection& inspection, const Expr& target) {
    if (const PointerSpace space = spaceOf(target.getType()); isCubeBuffer(space)) {
        inspection.breach(Rule::CubeBufferAccess, target,
                          Twine("scalar code cannot read or write through a ") + qualifierOf(space) +
                              " pointer; copy the data to UB or global memory");
    }
}

}  // namespace

void checkScalars(const Inspection& inspection, const Expr& expression, const Step& step) {
    const auto runs = [&] { return !isConstant(expression, inspection.context()); };
    if (const auto* conversion = dyn_cast<CastExpr>(&expression)) {
        const Expr& operand = *conversion->getSubExpr();
        if (conversion->getCastKind() == CK_LValueToRValue) checkAccess(inspection, operand);
        if (llvm::is_contained({CK_IntegralToFloating, CK_FloatingToIntegral, CK_FloatingCast},
                               conversion->getCastKind()) &&
            runs()) {
            checkConversion(inspection, expression, step, operand.getType(), conversion->getType());
        }
    } else if (const auto* update = dyn_cast<CompoundAssignOperator>(&expression)) {
        checkAccess(inspection, *update->getLHS());
        checkConversion(inspection, expression, step, update->getLHS()->getType(), update->getComputationLHSType());
        checkArithmetic(inspection, expression, update->getComputationResultType());
    } else if (const auto* binary = dyn_cast<BinaryOperator>(&expression)) {
        if (binary->isAssignmentOp()) checkAccess(inspection, *binary->getLHS());
        if ((binary->isAdditiveOp() || binary->isMultiplicativeOp()) && binary->getType()->isFloatingType() && runs())
            checkArithmetic(inspection, expression, binary->getType());
    } else if (const auto* unary = dyn_cast<UnaryOperator>(&expression);
               unary != nullptr && unary->isIncrementDecrementOp()) {
        checkArithmetic(inspection, expression, unary->getType());
    }
}

}  // namespace belay::plugin
