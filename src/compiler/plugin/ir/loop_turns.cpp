// The chip's address registers follow the counters of its hardware loops, which the source does not name.
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "compiler/plugin/ir/lowering.h"

namespace belay::plugin {

using namespace llvm;

namespace {

constexpr StringLiteral kLoopTurns = "_ZN5belay6device9loopTurnsEj";

Value* addTurnCounter(const Loop& loop) {
    BasicBlock& header = *loop.getHeader();
    IRBuilder<> builder(&header, header.begin());
    PHINode* turns = builder.CreatePHI(builder.getInt32Ty(), 2);
    builder.SetInsertPoint(header.getTerminator());
    Value* next = builder.CreateAdd(turns, builder.getInt32(1));
    for (BasicBlock* from : predecessors(&header))
        turns->addIncoming(loop.contains(from) ? next : builder.getInt32(0), from);
    return turns;
}

}  // namespace

void countLoopTurns(Module& module) {
    Function* question = module.getFunction(kLoopTurns);
    if (question == nullptr) return;
    MapVector<Function*, SmallVector<CallInst*>> callsByFunction;
    for (User* user : question->users()) {
        if (auto* call = dyn_cast<CallInst>(user)) callsByFunction[call->getFunction()].push_back(call);
    }
    for (const auto& [function, calls] : callsByFunction) {
        const LoopInfo loops{DominatorTree(*function)};
        DenseMap<const Loop*, Value*> counters;
        for (CallInst* call : calls) {
            const Loop* loop = loops.getLoopFor(call->getParent());
            uint64_t level = cast<ConstantInt>(call->getArgOperand(0))->getZExtValue();
            for (; loop != nullptr && level != 0; --level) loop = loop->getParentLoop();
            Value*& turns = counters[loop];
            if (turns == nullptr)
                turns = loop != nullptr ? addTurnCounter(*loop) : ConstantInt::getSigned(call->getType(), -1);
            call->replaceAllUsesWith(turns);
            call->eraseFromParent();
        }
    }
}

}  // namespace belay::plugin
