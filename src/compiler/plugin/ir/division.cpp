// The chip divides by zero without a trap, and libraries rely on that where they do not use the result.
//
// Such a quotient becomes a rare number, the mark. It travels through variables, fields, arguments and results as any
// number does, and arithmetic on it gives the mark again. Every other use asks the machine for a fault. Only the values
// that a division can reach get these tests.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/plugin/ir/lowering.h"
#include "compiler/plugin/ir/places.h"

namespace belay::plugin {

using namespace llvm;

namespace {

constexpr uint64_t kQuotientMark = 0x7FD1F0E5'7FD1F0E5;

bool holdsMark(const Type* type) { return type->isIntegerTy(32) || type->isIntegerTy(64); }
Constant* markOf(Type* type) {
    return ConstantInt::get(type, APInt(64, kQuotientMark).zextOrTrunc(type->getIntegerBitWidth()));
}

bool mayTrap(const Instruction& instruction) {
    if (!instruction.isIntDivRem() || !instruction.getType()->isIntegerTy()) return false;
    const auto* divisor = dyn_cast<ConstantInt>(instruction.getOperand(1));
    return divisor == nullptr || divisor->isZero() || divisor->isMinusOne();
}

class Quotients {
public:
    explicit Quotients(DeviceModule& code) : code_(code) {
        for (Function& function : code.module) {
            for (Instruction& instruction : instructions(function)) {
                if (const std::optional<Place> place = placeOf(&instruction))
                    addresses_[*place].push_back(&instruction);
                if (mayTrap(instruction)) divisions_.push_back(cast<BinaryOperator>(&instruction));
            }
        }
    }

    void findUses() {
        for (BinaryOperator* division : divisions_) {
            if (holdsMark(division->getType())) marked_.insert(division);
        }
        for (size_t i = 0; i < marked_.size(); ++i) for_each(marked_[i]->uses(), [&](Use& use) { follow(use); });
    }

    void defer() {
        if (divisions_.empty()) return;
        Type* byte = Type::getInt8Ty(code_.module.getContext());
        hasHappened_ = new GlobalVariable(code_.module, byte, false, GlobalValue::InternalLinkage,
                                          ConstantInt::get(byte, 0), "belay.divided_by_zero");
        for (Use* use : uses_) checkUse(*use);
        for (const auto& [use, type] : escapes_) checkEscape(*use, type);
        for (const auto& [result, operands] : carriers_) carry(*result, operands);
        for (BinaryOperator* division : divisions_) guard(*division);
    }

private:
    using Use = llvm::Use;

    bool isOwn(const Function* function) const {
        return function != nullptr && !function->isDeclaration() && !code_.isBelays(*function);
    }

    void follow(Use& use) {
        auto* user = cast<Instruction>(use.getUser());
        if (holdsMark(user->getType()) && isa<BinaryOperator, CastInst>(user)) {
            carriers_[user].push_back(&use);
            marked_.insert(user);
        } else if (isa<PHINode, SelectInst>(user)) {
            marked_.insert(user);
        } else if (!followStore(use) && !followArgument(use) && !followResult(*user)) {
            uses_.push_back(&use);
        }
    }

    bool followStore(Use& use) {
        const auto* store = dyn_cast<StoreInst>(use.getUser());
        const std::optional<Place> place = store != nullptr ? placeOf(store->getPointerOperand()) : std::nullopt;
        if (!place) return false;
        if (!markedPlaces_.insert(*place).second) return true;
        Type* type = use->getType();
        for (Instruction* address : addresses_[*place]) {
            for (Use& access : address->uses()) {
                auto* user = cast<Instruction>(access.getUser());
                const bool isWritten =
                    isa<StoreInst>(user) && access.getOperandNo() == StoreInst::getPointerOperandIndex();
                if (isa<LoadInst>(user) && user->getType() == type) {
                    marked_.insert(user);
                } else if (!isWritten && !user->isLifetimeStartOrEnd() && !isa<PHINode>(user)) {
                    escapes_.emplace_back(&access, type);
                }
            }
        }
        return true;
    }

    bool followArgument(Use& use) {
        const auto* call = dyn_cast<CallBase>(use.getUser());
        Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
        if (!isOwn(callee) || use.getOperandNo() >= callee->arg_size()) return false;
        marked_.insert(callee->getArg(use.getOperandNo()));
        return true;
    }

    bool followResult(Instruction& user) {
        Function& function = *user.getFunction();
        if (!isa<ReturnInst>(user) || function.hasAddressTaken()) return false;
        for (User* call : function.users()) marked_.insert(call);
        return true;
    }

    // A value that only happens to equal the mark must stay as it is.
    Value* isMarked(IRBuilder<>& builder, Value* value) const {
        LoadInst* happened = builder.CreateLoad(builder.getInt8Ty(), hasHappened_);
        happened->setAtomic(AtomicOrdering::Unordered);
        return builder.CreateAnd(builder.CreateICmpEQ(value, markOf(value->getType())),
                                 builder.CreateIsNotNull(happened));
    }

    static void refuseIf(Value* condition, Instruction& user) {
        callIf(condition, user, user.getDebugLoc(),
               [](IRBuilder<>& builder) { callLibrary(builder, "belayUseQuotient", builder.getVoidTy()); });
    }

    static void checkUse(Use& use) {
        auto& user = *cast<Instruction>(use.getUser());
        refuseIf(IRBuilder<>(&user).CreateICmpEQ(use.get(), markOf(use->getType())), user);
    }

    // Whoever gets the address may use the value.
    static void checkEscape(Use& use, Type* type) {
        auto& user = *cast<Instruction>(use.getUser());
        IRBuilder<> builder(&user);
        refuseIf(builder.CreateICmpEQ(builder.CreateFreeze(builder.CreateLoad(type, use.get())), markOf(type)), user);
    }

    static void replaceIf(Value* condition, Instruction& result) {
        IRBuilder<> builder(result.getNextNode());
        auto* chosen = builder.Insert(SelectInst::Create(condition, markOf(result.getType()), &result));
        result.replaceUsesWithIf(chosen, [&](const Use& use) { return use.getUser() != chosen; });
    }

    void carry(Instruction& result, ArrayRef<Use*> operands) const {
        IRBuilder<> builder(&result);
        Value* any = nullptr;
        for (const Use* operand : operands)
            any = any == nullptr ? isMarked(builder, operand->get())
                                 : builder.CreateOr(any, isMarked(builder, operand->get()));
        replaceIf(any, result);
    }

    void guard(BinaryOperator& division) const {
        IRBuilder<> builder(&division);
        Type* type = division.getType();
        Value* divisor = division.getOperand(1);
        Value* fails = builder.CreateIsNull(divisor);
        if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem) {
            Value* lowest = ConstantInt::get(type, APInt::getSignedMinValue(type->getIntegerBitWidth()));
            fails = builder.CreateOr(fails,
                                     builder.CreateAnd(builder.CreateICmpEQ(division.getOperand(0), lowest),
                                                       builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type))));
        }
        division.setOperand(1, builder.CreateSelect(fails, ConstantInt::get(type, 1), divisor));
        callIf(fails, division, division.getDebugLoc(), [&](IRBuilder<>& cold) {
            cold.CreateStore(cold.getInt8(1), hasHappened_)->setAtomic(AtomicOrdering::Unordered);
            callLibrary(cold, "belayNoteBadDivision", cold.getVoidTy());
            if (!holdsMark(type)) callLibrary(cold, "belayUseQuotient", cold.getVoidTy());
        });
        if (holdsMark(type)) replaceIf(fails, division);
    }

    DeviceModule& code_;
    std::vector<BinaryOperator*> divisions_;
    std::map<Place, std::vector<Instruction*>> addresses_;
    std::set<Place> markedPlaces_;
    SetVector<Value*> marked_;
    MapVector<Instruction*, SmallVector<Use*, 2>> carriers_;
    std::vector<Use*> uses_;
    std::vector<std::pair<Use*, Type*>> escapes_;
    GlobalVariable* hasHappened_ = nullptr;
};

}  // namespace

void deferDivisionFaults(DeviceModule& code, function_ref<void()> instrument) {
    Quotients quotients(code);
    quotients.findUses();
    instrument();
    quotients.defer();
}

}  // namespace belay::plugin
