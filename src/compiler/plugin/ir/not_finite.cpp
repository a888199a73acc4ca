// Tells the machine of each NaN or infinity that the user's scalar code computes or loads.
#include <llvm/IR/InstIterator.h>

#include "compiler/plugin/ir/lowering.h"
#include "compiler/plugin/ir/threads.h"

namespace belay::plugin {

using namespace llvm;

namespace {

bool isNumber(const Value* value) {
    return value->getType()->isFloatingPointTy() && value->getType()->getPrimitiveSizeInBits() <= 32;
}

// Empty for an instruction that only passes a value on.
std::string nameOfWork(const DeviceModule& code, const Instruction& instruction) {
    constexpr std::pair<unsigned, const char*> kNames[] = {
        {Instruction::FAdd, "an addition"},      {Instruction::FSub, "a subtraction"},
        {Instruction::FMul, "a multiplication"}, {Instruction::FDiv, "a division"},
        {Instruction::FRem, "a remainder"},      {Instruction::FPTrunc, "a conversion"}};
    for (const auto& [opcode, name] : kNames) {
        if (instruction.getOpcode() == opcode) return name;
    }
    if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
        const bool isShared =
            load->getPointerAddressSpace() != 0 || (options().isSimt && mayBeShared(load->getPointerOperand()));
        return isShared ? "a load" : "";
    }
    const auto* call = dyn_cast<CallInst>(&instruction);
    const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (callee == nullptr || none_of(call->args(), isNumber)) return "";
    if (callee->isIntrinsic()) return callee->getName().split('.').second.split('.').first.str();
    return code.isBelays(*callee) ? cast<clang::NamedDecl>(code.declarationOf(*callee))->getNameAsString() : "";
}

void watch(Instruction& work, StringRef name) {
    Instruction& next = *work.getNextNode();
    IRBuilder<> builder(&next);
    Value* isNotFinite = builder.createIsFPClass(&work, fcNan | fcInf);
    callIf(isNotFinite, next, work.getDebugLoc(), [&](IRBuilder<>& cold) {
        Type* number = cold.getFloatTy();
        SmallVector<Value*> arguments = {cold.CreateGlobalString(name), cold.CreateFPCast(&work, number)};
        for (Value* operand : work.operand_values()) {
            if (operand->getType()->isFloatingPointTy() && arguments.size() < 4)
                arguments.push_back(cold.CreateFPCast(operand, number));
        }
        Value* count = cold.getInt32(arguments.size() - 2);
        arguments.resize(4, ConstantFP::getZero(number));
        arguments.push_back(count);
        callLibrary(cold, "belayNoteNotFinite", cold.getVoidTy(), arguments);
    });
}

}  // namespace

void watchFloats(DeviceModule& code) {
    std::vector<std::pair<Instruction*, std::string>> found;
    for (Function& function : code.module) {
        if (code.isBelays(function)) continue;
        for (Instruction& instruction : instructions(function)) {
            if (!isNumber(&instruction)) continue;
            if (std::string name = nameOfWork(code, instruction); !name.empty())
                found.emplace_back(&instruction, std::move(name));
        }
    }
    for (const auto& [instruction, name] : found) watch(*instruction, name);
}

}  // namespace belay::plugin
