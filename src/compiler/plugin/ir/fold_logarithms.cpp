// libstdc++ takes two logarithms of long double constants for each random real number, and counts on the compiler to
// fold them. g++ does and LLVM does not, which makes a program that fills its inputs five times as slow.
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>

#include <cmath>
#include <cstring>

#include "compiler/plugin/ir/lowering.h"

namespace belay::plugin {

using namespace llvm;

namespace {

struct FoldLogarithms : PassInfoMixin<FoldLogarithms> {
    static PreservedAnalyses run(Function& function, FunctionAnalysisManager&) {
        const Function* logarithm = function.getParent()->getFunction("logl");
        if (logarithm == nullptr || std::numeric_limits<long double>::digits != 64) return PreservedAnalyses::all();
        bool changed = false;
        for (Instruction& instruction : make_early_inc_range(instructions(function))) {
            auto* call = dyn_cast<CallInst>(&instruction);
            if (call == nullptr || call->getCalledFunction() != logarithm || !call->getType()->isX86_FP80Ty()) continue;
            const auto* argument = dyn_cast<ConstantFP>(call->getArgOperand(0));
            if (argument == nullptr || argument->isNegative() || !argument->getValueAPF().isFiniteNonZero()) continue;
            std::array<uint64_t, 2> words = {};
            long double value = 0;
            std::memcpy(&value, argument->getValueAPF().bitcastToAPInt().getRawData(), sizeof(words));
            value = std::log(value);
            std::memcpy(words.data(), &value, sizeof(words));
            call->replaceAllUsesWith(
                ConstantFP::get(call->getContext(), APFloat(APFloat::x87DoubleExtended(), APInt(80, words))));
            call->eraseFromParent();
            changed = true;
        }
        return changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
    }
};

}  // namespace

void foldLogarithms(PassBuilder& builder) {
    builder.registerPeepholeEPCallback(
        [](FunctionPassManager& passes, OptimizationLevel) { passes.addPass(FoldLogarithms()); });
}

}  // namespace belay::plugin
