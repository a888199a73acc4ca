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
        if (loop == nullptr || llvm::isa<llvm::PHINode>(work) || work.isTerminator() || work.mayHaveSideEffects() ||
            isRealCall(work))
            return false;
        if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&work);
            load != nullptr && (load->getPointerAddressSpace() != 0 || stored_.contains({loop, placeOf(work)})))
            return false;
        const auto isFixed = [&](const llvm::Value* operand) {
            return loop->isLoopInvariant(operand) || found_.contains(operand);
        };
        return llvm::all_of(work.operand_values(), isFixed) && found_.insert(&work).second;
    }

private:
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
