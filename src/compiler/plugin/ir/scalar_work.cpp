#include "compiler/plugin/ir/scalar_work.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/plugin/ir/invariants.h"

namespace belay::plugin {

using namespace llvm;
using instrumentation::ScalarClass;

namespace {

// The chip's compiler inlines everything. Past these sizes little more would fold, and the build would be slow.
constexpr unsigned kMostInlined = 60;
constexpr unsigned kMostInlinedOnce = 400;

// In the copy, an instruction's line is the number of its block, and its column is one of these.
constexpr unsigned kRunsWithCaller = 0;
constexpr unsigned kRunsByItself = 1;

std::optional<ScalarClass> classOfArithmetic(const BinaryOperator& work) {
    const auto* constant = dyn_cast<ConstantInt>(work.getOperand(1));
    const bool isShift = constant != nullptr && constant->getValue().isPowerOf2();
    if (work.getOpcode() == Instruction::FDiv || (work.isIntDivRem() && constant == nullptr))
        return ScalarClass::Division;
    const bool multiplies = work.isIntDivRem() || work.getOpcode() == Instruction::Mul;
    return work.getType()->isFPOrFPVectorTy() || (multiplies && !isShift) ? ScalarClass::Product : ScalarClass::Simple;
}

// The machine times the accesses to its own memories.
std::optional<ScalarClass> classOf(const Instruction& work) {
    if (const auto* arithmetic = dyn_cast<BinaryOperator>(&work)) return classOfArithmetic(*arithmetic);
    if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&work)) {
        if (intrinsic->getIntrinsicID() == Intrinsic::sqrt) return ScalarClass::Division;
        return intrinsic->doesNotAccessMemory() && !intrinsic->isAssumeLikeIntrinsic()
                   ? std::optional(ScalarClass::Simple)
                   : std::nullopt;
    }
    if (const auto* call = dyn_cast<CallBase>(&work)) {
        const Function* callee = call->getCalledFunction();
        return callee != nullptr && !callee->isDeclaration() ? std::nullopt : std::optional(ScalarClass::Call);
    }
    if (isa<FPToSIInst, FPToUIInst, SIToFPInst, UIToFPInst, FCmpInst>(work)) return ScalarClass::Product;
    if (work.isTerminator() && work.getNumSuccessors() > 1) return ScalarClass::Branch;
    const Value* pointer = getLoadStorePointerOperand(&work);
    const bool isOnStack =
        pointer != nullptr && pointer->getType()->getPointerAddressSpace() == 0 && !isa<Constant>(work.getOperand(0));
    const auto* address = dyn_cast<GetElementPtrInst>(&work);
    if (isOnStack || isa<ICmpInst, SelectInst>(work) || (address != nullptr && !address->hasAllConstantIndices()))
        return ScalarClass::Simple;
    return std::nullopt;
}

class Scales {
public:
    explicit Scales(const DeviceModule& code) : code_(code) {}

    std::vector<WeighedBlock> weigh() && {
        chooseFunctions();
        const std::unique_ptr<Module> copy = CloneModule(code_.module, copies_, [&](const GlobalValue* value) {
            return !isa<Function>(value) || chosen_.contains(cast<Function>(value));
        });
        StripDebugInfo(*copy);
        DIBuilder labels(*copy);
        DIFile* file = labels.createFile("blocks", "");
        labels.createCompileUnit(dwarf::DW_LANG_C, file, "", false, "", 0);
        for (Function& function : code_.module) {
            if (!chosen_.contains(&function)) continue;
            DISubprogram* scope = labels.createFunction(file, "", "", file, 0, nullptr, 0, DINode::FlagZero,
                                                        DISubprogram::SPFlagDefinition);
            label(function, *scope);
        }
        labels.finalize();
        for (const Function* function : chosen_) optimise(*function);
        for (size_t i = 0; i < blocks_.size(); ++i) {
            for (uint64_t& count : blocks_[i].counts)
                count = divideNearest(count * instrumentation::kPartsOfInstruction, std::max(instances_[i].size(), 1U));
        }
        std::erase_if(blocks_, [](const WeighedBlock& block) { return block.counts == ScalarCounts{}; });
        return std::move(blocks_);
    }

private:
    // The program's functions, and those of Belay's that only compute. Any other is a call of the API. Callees come
    // first.
    void chooseFunctions() {
        const llvm::CallGraph graph(code_.module);
        SmallPtrSet<const Function*, 32> computing;
        SmallVector<const Function*> order;
        for (auto group = scc_begin(&graph); !group.isAtEnd(); ++group) {
            for (const CallGraphNode* node : *group) {
                const Function* function = node->getFunction();
                if (function == nullptr || function->isDeclaration()) continue;
                order.push_back(function);
                if (group.hasCycle()) standing_.insert(function);
                if (!code_.isBelays(*function)) {
                    if (!runsOnVectorUnit(*function)) own_.insert(function);
                } else if (all_of(*node, [&](const CallGraphNode::CallRecord& call) {
                               const Function* callee = call.second->getFunction();
                               return callee != nullptr &&
                                      (callee->isIntrinsic() || callee->doesNotReturn() || computing.contains(callee));
                           })) {
                    computing.insert(function);
                }
            }
        }
        SmallPtrSet<const Function*, 32> wanted(own_.begin(), own_.end());
        for (const Function* function : reverse(order)) {
            if (!wanted.contains(function)) continue;
            for (const CallGraphNode::CallRecord& call : *graph[function]) {
                if (computing.contains(call.second->getFunction())) wanted.insert(call.second->getFunction());
            }
        }
        for (const Function* function : order) {
            if (wanted.contains(function)) chosen_.insert(function);
        }
    }

    bool runsOnVectorUnit(const Function& function) const {
        const clang::Decl* decl = code_.declarationOf(function);
        return decl != nullptr &&
               (findMark(*decl, mark::kVectorFunction) != nullptr || findMark(*decl, mark::kThreadFunction) != nullptr);
    }

    Function& copyOf(const Function& function) { return *cast<Function>(copies_[&function]); }

    void label(Function& function, DISubprogram& scope) {
        Function& copy = copyOf(function);
        copy.setSubprogram(&scope);
        copy.removeFnAttr(Attribute::OptimizeNone);
        if (!own_.contains(&function) && function.hasStructRetAttr()) makersOfViews_.insert(&scope);
        for (BasicBlock& block : copy) {
            if (auto* invoke = dyn_cast<InvokeInst>(block.getTerminator())) changeToCall(invoke);
        }
        const PostDominatorTree after(copy);
        const LoopInfo loops{DominatorTree(copy)};
        // All that runs once in each call is counted at its start.
        const unsigned first = blocks_.size() + 1;
        for (BasicBlock& original : function) {
            auto& block = *cast<BasicBlock>(copies_[&original]);
            const bool runsOnce = !own_.contains(&function) || (after.dominates(&block, &copy.getEntryBlock()) &&
                                                                loops.getLoopFor(&block) == nullptr);
            if (!runsOnce || block.isEntryBlock()) blocks_.push_back({&original, {}});
            DILocation* place = DILocation::get(copy.getContext(), runsOnce ? first : blocks_.size(),
                                                runsOnce ? kRunsWithCaller : kRunsByItself, &scope);
            for (Instruction& instruction : block) instruction.setDebugLoc(place);
        }
        instances_.resize(blocks_.size());
    }

    // A function is inlined everywhere or nowhere, since its counters cannot tell its callers apart.
    bool isInlined(const Function& function) {
        const auto isChosenCall = [&](const llvm::Use& use) {
            const auto* call = dyn_cast<CallBase>(use.getUser());
            return call != nullptr && call->isCallee(&use) && chosen_.contains(call->getFunction());
        };
        if (!own_.contains(&function)) return true;
        const unsigned most = function.hasOneUse() ? kMostInlinedOnce : kMostInlined;
        return !standing_.contains(&function) && !function.use_empty() && all_of(function.uses(), isChosenCall) &&
               copyOf(function).getInstructionCount() <= most;
    }

    void optimise(const Function& function) {
        Function& copy = copyOf(function);
        removeUnreachableBlocks(copy);
        SmallVector<CallBase*> calls;
        for (Instruction& instruction : instructions(copy)) {
            auto* call = dyn_cast<CallBase>(&instruction);
            if (call != nullptr && inlined_.contains(call->getCalledFunction())) calls.push_back(call);
        }
        for (CallBase* call : reverse(calls)) {
            InlineFunctionInfo ignored;
            InlineFunction(*call, ignored, false, nullptr, false);
        }
        passes_.run(copy, analyses_);
        analyses_.clear();
        if (!isInlined(function)) return count(copy);
        if (copy.getInstructionCount() <= kMostInlinedOnce) inlined_.insert(&copy);
    }

    // On the chip, a view such as tensor[offset] is one sum. The rest is for the checker.
    bool isBookkeeping(const Instruction& work) const {
        const DILocation* innermost = work.getDebugLoc();
        for (const DILocation* place = innermost; place != nullptr; place = place->getInlinedAt()) {
            if (makersOfViews_.contains(place->getScope()))
                return place != innermost || work.getOpcode() != Instruction::Add;
        }
        return false;
    }

    void count(Function& copy) {
        Invariants invariants(copy);
        for (const BasicBlock* block : ReversePostOrderTraversal<Function*>(&copy)) {
            for (const Instruction& instruction : *block) {
                const std::optional<ScalarClass> kind = invariants.include(instruction)      ? std::nullopt
                                                        : invariants.isStepping(instruction) ? ScalarClass::Simple
                                                                                             : classOf(instruction);
                const DILocation* place = instruction.getDebugLoc();
                if (!kind || place == nullptr || isBookkeeping(instruction)) continue;
                while (place->getColumn() == kRunsWithCaller && place->getInlinedAt() != nullptr)
                    place = place->getInlinedAt();
                if (place->getLine() == 0) continue;
                ++blocks_[place->getLine() - 1].counts[static_cast<size_t>(*kind)];
                instances_[place->getLine() - 1].insert(place->getInlinedAt());
            }
        }
    }

    FunctionPassManager makePasses() {
        builder_.registerFunctionAnalyses(analyses_);
        FunctionPassManager passes;
        passes.addPass(SROAPass(SROAOptions::ModifyCFG));
        passes.addPass(EarlyCSEPass());
        passes.addPass(SimplifyCFGPass());
        passes.addPass(ADCEPass());
        return passes;
    }

    const DeviceModule& code_;
    SmallPtrSet<const Function*, 32> own_;
    SmallPtrSet<const Function*, 8> standing_;  // recursive ones
    SetVector<const Function*> chosen_;
    SmallPtrSet<const Function*, 32> inlined_;  // in the copy
    SmallPtrSet<const DILocalScope*, 8> makersOfViews_;
    ValueToValueMapTy copies_;
    std::vector<WeighedBlock> blocks_;
    std::vector<SmallPtrSet<const DILocation*, 2>> instances_;  // of each block, after inlining
    PassBuilder builder_;
    FunctionAnalysisManager analyses_;
    FunctionPassManager passes_ = makePasses();
};

}  // namespace

std::vector<WeighedBlock> weighScalarCode(const DeviceModule& code) { return Scales(code).weigh(); }

void markScalarLoops(Function& function) {
    const LoopInfo loops{DominatorTree(function)};
    SmallVector<const Loop*> pending(loops.begin(), loops.end());
    while (!pending.empty()) {
        const Loop& loop = *pending.pop_back_val();
        // Those of checks are on paths that are seldom taken, and return to the loop.
        const auto calls = [](const BasicBlock* block) {
            return any_of(*block, [](const Instruction& instruction) {
                const StringRef name =
                    isRealCall(instruction) ? cast<CallBase>(instruction).getCalledOperand()->getName() : "";
                return isRealCall(instruction) && !name.starts_with("belayNote") && !name.starts_with("belayUse");
            });
        };
        if (any_of(loop.blocks(), calls)) {
            append_range(pending, loop.getSubLoops());
        } else if (BasicBlock* before = loop.getLoopPreheader(); before != nullptr && loop.getStartLoc()) {
            IRBuilder<> builder(before->getTerminator());
            builder.SetCurrentDebugLocation(loop.getStartLoc());
            callLibrary(builder, "belayEnterScalarLoop", builder.getVoidTy())->setDoesNotThrow();
        }
    }
}

void addScalarCounter(BasicBlock& block, const ScalarCounts& counts) {
    IRBuilder<> builder(&block, block.getFirstNonPHIOrDbgOrAlloca());
    // A time-out may stop the core here. The entry's counter has no line, so that a debugger takes it for the prologue.
    const auto placed =
        find_if(block, [](const Instruction& each) { return each.getDebugLoc() && each.getDebugLoc().getLine() != 0; });
    builder.SetCurrentDebugLocation(block.isEntryBlock() || placed == block.end() ? DebugLoc() : placed->getDebugLoc());
    Type* type = ArrayType::get(builder.getInt8Ty(), sizeof(instrumentation::ScalarWork));
    auto* work = cast<GlobalVariable>(block.getModule()->getOrInsertGlobal("belayScalarWork", type));
    work->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
    for (const auto& [index, count] : enumerate(counts)) {
        if (count == 0) continue;
        Value* counter = builder.CreateConstInBoundsGEP1_64(builder.getInt64Ty(), work, index);
        builder.CreateStore(
            builder.CreateAdd(builder.CreateLoad(builder.getInt64Ty(), counter), builder.getInt64(count)), counter);
    }
}

}  // namespace belay::plugin
