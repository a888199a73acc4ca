// Keeps in each pointer into UB where it was made, as belay/instrumentation.h describes.
#include <llvm/IR/InstIterator.h>

#include "belay/instrumentation.h"
#include "compiler/plugin/ir/lowering.h"

namespace belay::plugin {

using namespace llvm;

namespace {

bool pointsIntoUb(const Value* value) {
    return value->getType()->isPointerTy() &&
           value->getType()->getPointerAddressSpace() == static_cast<unsigned>(PointerSpace::UB);
}

Value* offsetIn(IRBuilder<>& builder, Value* pointer) {
    using namespace instrumentation;
    Value* number = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
    return builder.CreateSelect(builder.CreateICmpEQ(builder.CreateLShr(number, kMarkShift), builder.getInt64(kMark)),
                                builder.CreateSub(builder.CreateAnd(number, UINT32_MAX), builder.getInt64(kBias)),
                                number);
}

Value* markedOffset(IRBuilder<>& builder, Value* number) {
    using namespace instrumentation;
    Value* offset = builder.CreateZExtOrTrunc(number, builder.getInt64Ty());
    Value* marked =
        builder.CreateAdd(builder.CreateAdd(offset, builder.CreateShl(offset, 32)), builder.getInt64(withOrigin(0, 0)));
    return builder.CreateSelect(builder.CreateICmpULT(offset, builder.getInt64(kOffsetLimit)), marked, offset);
}

void keepOriginIn(Instruction& instruction) {
    IRBuilder<> builder(&instruction);
    if (isa<IntToPtrInst>(instruction))
        return instruction.setOperand(0, markedOffset(builder, instruction.getOperand(0)));
    for (llvm::Use& operand : instruction.operands())
        operand = builder.CreateIntToPtr(offsetIn(builder, operand), operand->getType());
}

}  // namespace

void keepOrigins(Function& function, bool inPlainPointersToo) {
    const auto makesOrShows = [&](const Instruction& instruction) {
        if (inPlainPointersToo && isa<AddrSpaceCastInst>(instruction)) return false;
        if (isa<IntToPtrInst>(instruction)) return pointsIntoUb(&instruction);
        return isa<PtrToIntInst, ICmpInst, AddrSpaceCastInst>(instruction) && pointsIntoUb(instruction.getOperand(0));
    };
    const SmallVector<Instruction*> found(make_pointer_range(make_filter_range(instructions(function), makesOrShows)));
    for (Instruction* instruction : found) keepOriginIn(*instruction);
}

}  // namespace belay::plugin
