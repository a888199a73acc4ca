// What an optimiser moves out of loops.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace belay::plugin {

inline bool isRealCall(const llvm::Instruction& instruction) {
    return llvm::isa<llvm::CallBase>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction);
}

class Invariants {
public:
    explicit Invariants(llvm::Function& function) : loops_(llvm::DominatorTree(function)) {
        for (const llvm::Instruction& instruction : instructions(function)) {
            const llvm::Loop* loop =
                llvm::isa<llvm::StoreInst>(instruction) ? loops_.getLoopFor(instruction.getParent()) : nullptr;
            for (; loop != nullptr; loop = loop->getParentLoop()) stored_.insert({loop, placeOf(instruction)});
        }
    }

    // To be asked about an instruction after its operands.
    bool include(const llvm::Instruction& work) {
        const llvm::Loop* loop = loops_.getLoopFor(work.getParent());
        // Such as a field of a call's parameters.
        const auto* store = llvm::dyn_cast<llvm::StoreInst>(&work);
        const bool fillsLocal = store != nullptr && llvm::isa<llvm::AllocaInst>(placeOf(work).first);
        if (loop == nullptr || llvm::isa<llvm::PHINode>(work) || work.isTerminator() ||
            (work.mayHaveSideEffects() && !fillsLocal) || isRealCall(work))
            return false;
        if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&work);
            load != nullptr && (load->getPointerAddressSpace() != 0 || stored_.contains({loop, placeOf(work)})))
            return false;
        const auto isFixed = [&](const llvm::Value* operand) { return isFixedIn(*loop, operand); };
        return llvm::all_of(work.operand_values(), isFixed) && found_.insert(&work).second;
    }

    // A loop's counter times a fixed step, which an optimiser turns into a running sum.
    bool isStepping(const llvm::Instruction& work) const {
        const llvm::Loop* loop = loops_.getLoopFor(work.getParent());
        if (loop == nullptr || work.getOpcode() != llvm::Instruction::Mul) return false;
        const auto isCounter = [&](const llvm::Value* value) {
            if (const auto* widened = llvm::dyn_cast<llvm::CastInst>(value)) value = widened->getOperand(0);
            const auto* counter = llvm::dyn_cast<llvm::PHINode>(value);
            return counter != nullptr && counter->getParent() == loop->getHeader();
        };
        return llvm::any_of(work.operand_values(), isCounter) &&
               llvm::any_of(work.operand_values(), [&](const llvm::Value* step) { return isFixedIn(*loop, step); });
    }

private:
    bool isFixedIn(const llvm::Loop& loop, const llvm::Value* value) const {
        return loop.isLoopInvariant(value) || found_.contains(value);
    }

    using Place = std::pair<const llvm::Value*, int64_t>;

    static Place placeOf(const llvm::Instruction& access) {
        const llvm::Value* pointer = getLoadStorePointerOperand(&access);
        llvm::APInt offset(access.getDataLayout().getIndexTypeSizeInBits(pointer->getType()), 0);
        pointer = pointer->stripAndAccumulateConstantOffsets(access.getDataLayout(), offset, true);
        return {pointer, offset.getSExtValue()};
    }

    llvm::LoopInfo loops_;
    llvm::DenseSet<std::pair<const llvm::Loop*, Place>> stored_;
    llvm::DenseSet<const llvm::Value*> found_;
};

}  // namespace belay::plugin
