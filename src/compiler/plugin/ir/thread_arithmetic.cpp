#include "compiler/plugin/ir/thread_arithmetic.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

namespace belay::plugin {

using namespace llvm;

namespace {

struct MemberPlace {
    Value* pointer;
    Align alignment;
};

MemberPlace placeOfMember(IRBuilder<>& builder, LoadInst& whole, Value* index) {
    Type* element = whole.getType()->getScalarType();
    const auto* known = dyn_cast<ConstantInt>(index);
    const uint64_t offset = element->getScalarSizeInBits() / 8 * (known != nullptr ? known->getZExtValue() : 1);
    return {builder.CreateGEP(element, whole.getPointerOperand(), index), commonAlignment(whole.getAlign(), offset)};
}

void narrowAccess(LoadInst& whole) {
    if (auto* read = dyn_cast<ExtractElementInst>(whole.user_back()); read != nullptr && read == whole.getNextNode()) {
        IRBuilder<> builder(&whole);
        const MemberPlace member = placeOfMember(builder, whole, read->getIndexOperand());
        read->replaceAllUsesWith(
            builder.CreateAlignedLoad(read->getType(), member.pointer, member.alignment, whole.isVolatile()));
        read->eraseFromParent();
        whole.eraseFromParent();
        return;
    }
    auto* change = dyn_cast<InsertElementInst>(whole.getNextNode());
    auto* write = change != nullptr ? dyn_cast<StoreInst>(change->getNextNode()) : nullptr;
    if (write == nullptr || change->getOperand(0) != &whole || !change->hasOneUse() ||
        write->getValueOperand() != change || write->getPointerOperand() != whole.getPointerOperand())
        return;
    IRBuilder<> builder(write);
    const MemberPlace member = placeOfMember(builder, whole, change->getOperand(2));
    builder.CreateAlignedStore(change->getOperand(1), member.pointer, member.alignment, write->isVolatile());
    write->eraseFromParent();
    change->eraseFromParent();
    whole.eraseFromParent();
}

// Builds on scalars and on vectors alike.
class FloatBuilder : public IRBuilder<> {
public:
    explicit FloatBuilder(Instruction& before)
        : IRBuilder<>(&before), convertsHalf_(!Triple(before.getModule()->getTargetTriple()).isX86()) {}

    Value* flushed(Value* value) {
        Value* bits = bitsOf(value);
        return floatOf(CreateSelect(CreateIsNull(CreateAnd(bits, kExponent)), CreateAnd(bits, kSign), bits));
    }

    // x86-64 in general has no instruction for these two, and the calls in their place would be most of a kernel's
    // time.
    Value* widened(Value* value) {
        Type* type = value->getType();
        if (!isNarrow(type)) return value;
        if (convertsHalf_ && isHalf(type)) return CreateFPExt(value, type->getWithNewType(getFloatTy()));
        Value* bits = CreateZExt(bitsOf(value), type->getWithNewType(getInt32Ty()));
        if (!isHalf(type)) return floatOf(CreateShl(bits, 16));
        Value* magnitude = CreateAnd(bits, 0x7FFF);
        Value* shifted = CreateShl(magnitude, 13);
        Value* count = CreateSIToFP(magnitude, type->getWithNewType(getFloatTy()));
        Value* subnormal = bitsOf(CreateFMul(count, ConstantFP::get(count->getType(), 0x1p-24)));
        Value* finite = CreateSelect(isBelow(magnitude, 0x400), subnormal, plus(shifted, kBiases));
        Value* result = CreateSelect(isBelow(magnitude, 0x7C00), finite, CreateOr(shifted, kExponent));
        return floatOf(CreateOr(result, CreateShl(CreateAnd(bits, 0x8000), 16)));
    }

    Value* narrowed(Value* value, Type* type) {
        if (!isNarrow(type)) return value;
        if (convertsHalf_ && isHalf(type)) return CreateFPTrunc(value, type);
        Value* bits = bitsOf(value);
        Value* magnitude = CreateAnd(bits, ~kSign);
        Value* result = isHalf(type) ? halfMagnitude(magnitude) : shiftedToEven(magnitude, 16);
        result = CreateOr(result, CreateLShr(CreateAnd(bits, kSign), 16));
        result = CreateSelect(isBelow(magnitude, kExponent + 1), result, like(bits, 0x7FFF));
        return CreateBitCast(CreateTrunc(result, type->getWithNewType(getInt16Ty())), type);
    }

    static bool isNarrow(const Type* type) { return type->getScalarType()->is16bitFPTy(); }
    static bool isHalf(const Type* type) { return type->getScalarType()->isHalfTy(); }
    static bool isFloat(const Type* type) { return type->getScalarType()->isFloatTy(); }

private:
    static constexpr uint32_t kSign = 0x80000000, kExponent = 0x7F800000, kBiases = (127 - 15) << 23;

    static Value* like(Value* other, uint32_t number) { return ConstantInt::get(other->getType(), number); }
    Value* plus(Value* bits, uint32_t number) { return CreateAdd(bits, like(bits, number)); }
    Value* isBelow(Value* bits, uint32_t limit) { return CreateICmpULT(bits, like(bits, limit)); }
    Value* floatOf(Value* bits) { return CreateBitCast(bits, bits->getType()->getWithNewType(getFloatTy())); }
    Value* bitsOf(Value* value) {
        return CreateBitCast(value,
                             value->getType()->getWithNewType(getIntNTy(value->getType()->getScalarSizeInBits())));
    }

    Value* shiftedToEven(Value* bits, unsigned places) {
        Value* isOdd = CreateAnd(CreateLShr(bits, places), 1);
        return CreateLShr(CreateAdd(plus(bits, (1U << (places - 1)) - 1), isOdd), places);
    }

    Value* halfMagnitude(Value* magnitude) {
        // The last place of 0.5 is that of a subnormal half, so the sum does the rounding.
        Value* value = floatOf(magnitude);
        Value* subnormal = CreateAnd(bitsOf(CreateFAdd(value, ConstantFP::get(value->getType(), 0.5))), 0x7FF);
        Value* normal = CreateBinaryIntrinsic(Intrinsic::umin, shiftedToEven(plus(magnitude, 0 - kBiases), 13),
                                              like(magnitude, 0x7C00));
        return CreateSelect(isBelow(magnitude, kBiases + (1U << 23)), subnormal, normal);
    }

    bool convertsHalf_;
};

// Null if the host's instruction will do as it is.
Value* threadFormOf(Instruction& instruction) {
    if (!isa<CastInst, BinaryOperator, FCmpInst>(instruction) || isa<BitCastInst>(instruction)) return nullptr;
    FloatBuilder builder(instruction);
    Value* first = instruction.getOperand(0);
    Type* type = instruction.getType();
    const bool takesNarrow = FloatBuilder::isNarrow(first->getType()), givesNarrow = FloatBuilder::isNarrow(type);
    const auto second = [&] { return builder.widened(instruction.getOperand(1)); };
    switch (instruction.getOpcode()) {
        case Instruction::FPToSI:
        case Instruction::FPToUI:
            // The reference says nothing of narrower integers.
            if (type->getScalarSizeInBits() < 32) return nullptr;
            return builder.CreateIntrinsic(type,
                                           isa<FPToSIInst>(instruction) ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat,
                                           builder.widened(first));
        case Instruction::FDiv: {
            if (!takesNarrow && !FloatBuilder::isFloat(type)) return nullptr;
            Value* dividend = builder.flushed(builder.widened(first));
            return builder.narrowed(builder.flushed(builder.CreateFDiv(dividend, builder.flushed(second()))), type);
        }
        case Instruction::FAdd:
        case Instruction::FSub:
        case Instruction::FMul: {
            if (!takesNarrow) return nullptr;
            Value* left = builder.widened(first);
            return builder.narrowed(builder.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), left, second()),
                                    type);
        }
        case Instruction::FCmp: {
            if (!takesNarrow) return nullptr;
            Value* left = builder.widened(first);
            return builder.CreateFCmp(cast<FCmpInst>(instruction).getPredicate(), left, second());
        }
        case Instruction::FPExt:
            return takesNarrow && FloatBuilder::isFloat(type) ? builder.widened(first) : nullptr;
        case Instruction::FPTrunc:
            return givesNarrow && FloatBuilder::isFloat(first->getType()) ? builder.narrowed(first, type) : nullptr;
        default:
            return nullptr;
    }
}

}  // namespace

void narrowMemberAccesses(Function& function) {
    SmallVector<LoadInst*> loads;
    for (Instruction& instruction : instructions(function)) {
        auto* load = dyn_cast<LoadInst>(&instruction);
        // A variable stays whole, so that it can live in a register.
        if (load != nullptr && load->getType()->isVectorTy() && load->getType()->getScalarSizeInBits() >= 8 &&
            load->hasOneUse() && !isa<AllocaInst>(load->getPointerOperand()))
            loads.push_back(load);
    }
    for (LoadInst* load : loads) narrowAccess(*load);
}

void useThreadArithmetic(Function& function) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        Value* replacement = threadFormOf(instruction);
        if (replacement == nullptr) continue;
        instruction.replaceAllUsesWith(replacement);
        instruction.eraseFromParent();
    }
}

}  // namespace belay::plugin
