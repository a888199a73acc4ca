// Finds the functions that SIMT threads run, and prepares each for the steps of threads.h.
#include "compiler/plugin/ir/threads.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/plugin/ir/invariants.h"
#include "compiler/plugin/ir/thread_arithmetic.h"

namespace belay::plugin {

using namespace llvm;
using device::Thread;
using device::ThreadBlock;

namespace {

constexpr StringLiteral kThreadBlock = "_ZN5belay6device11threadBlockE";
// On the instructions that the source asks for, as against those of checks.
constexpr StringLiteral kAsWritten = "belay.as_written";
// A variable of up to this size may well be in registers on the chip.
constexpr uint64_t kMostBytesInRegisters = 128;
constexpr int64_t kLeastFrameBytes = 16;
// What a function of the maths library counts as, in instructions.
constexpr uint32_t kWorkOfCall = 16;

struct BuiltIn {
    StringLiteral symbol;
    bool isThreads;
    uint64_t offset;
};
constexpr BuiltIn kBuiltIns[] = {{"_ZN5belay8built_in9threadIdxE", true, offsetof(Thread, index)},
                                 {"_ZN5belay8built_in8blockIdxE", false, offsetof(ThreadBlock, index)},
                                 {"_ZN5belay8built_in8blockDimE", false, offsetof(ThreadBlock, size)},
                                 {"_ZN5belay8built_in7gridDimE", false, offsetof(ThreadBlock, grid)}};

SmallPtrSet<Function*, 8> recursiveFunctionsOf(Module& module) {
    SmallPtrSet<Function*, 8> recursive;
    const llvm::CallGraph graph(module);
    for (auto group = scc_begin(&graph); !group.isAtEnd(); ++group) {
        for (const CallGraphNode* node : *group) {
            if (group.hasCycle() && node->getFunction() != nullptr) recursive.insert(node->getFunction());
        }
    }
    return recursive;
}

void inlineCalls(Function& function, const SmallPtrSetImpl<Function*>& recursive) {
    SmallVector<CallBase*> calls;
    for (Instruction& instruction : instructions(function)) {
        if (auto* call = dyn_cast<CallBase>(&instruction)) calls.push_back(call);
    }
    while (!calls.empty()) {
        CallBase& call = *calls.pop_back_val();
        Function* callee = call.getCalledFunction();
        InlineFunctionInfo inlined;
        if (callee != nullptr && !callee->isDeclaration() && !recursive.contains(callee) &&
            InlineFunction(call, inlined).isSuccess())
            append_range(calls, inlined.InlinedCallSites);
    }
}

void moveIntoRegisters(Function& function) {
    // A thread has no exceptions, and their paths would only get in the way.
    for (BasicBlock& block : function) {
        if (auto* invoke = dyn_cast<InvokeInst>(block.getTerminator())) changeToCall(invoke);
    }
    removeUnreachableBlocks(function);
    FunctionAnalysisManager analyses;
    PassBuilder().registerFunctionAnalyses(analyses);
    FunctionPassManager passes;
    passes.addPass(SROAPass(SROAOptions::PreserveCFG));
    passes.addPass(EarlyCSEPass());
    passes.run(function, analyses);
    for (BasicBlock& block : function) SimplifyInstructionsInBlock(&block);
}

uint64_t stackBytesOf(const Function& function) {
    // Each inlined copy of a function has its variables, and one ends before the next begins.
    std::set<std::pair<StringRef, uint64_t>> variables;
    for (const Instruction& instruction : function.getEntryBlock()) {
        const auto* variable = dyn_cast<AllocaInst>(&instruction);
        const std::optional<TypeSize> size =
            variable != nullptr ? variable->getAllocationSize(function.getDataLayout()) : std::nullopt;
        if (size && *size > kMostBytesInRegisters) variables.emplace(variable->getName().split('.').first, *size);
    }
    uint64_t bytes = 0;
    for (const auto& [name, size] : variables) bytes += size;
    return std::min<uint64_t>(bytes, UINT32_MAX);
}

void watchDepth(Function& function) {
    const auto grow = [&](Instruction& before, int64_t bytes) {
        IRBuilder<> builder(&before);
        if (DISubprogram* scope = function.getSubprogram())
            builder.SetCurrentDebugLocation(DILocation::get(function.getContext(), scope->getScopeLine(), 0, scope));
        callLibrary(builder, "belayThreadGrowsStack", builder.getVoidTy(), builder.getInt64(bytes));
    };
    const int64_t bytes = kLeastFrameBytes + static_cast<int64_t>(stackBytesOf(function));
    grow(*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(), bytes);
    for (BasicBlock& block : function) {
        if (isa<ReturnInst>(block.getTerminator())) grow(*block.getTerminator(), -bytes);
    }
}

// A struct that is aligned to less than a word is copied in pieces of its alignment, each a load and a store.
uint32_t workOfCopy(const MemTransferInst& copy) {
    constexpr uint64_t kWordBytes = 4;
    constexpr uint64_t kWorkOfPiece = 7;
    constexpr uint64_t kLongestStruct = 1024;
    const auto* length = dyn_cast<ConstantInt>(copy.getLength());
    const uint64_t alignment = std::min(copy.getSourceAlign().valueOrOne(), copy.getDestAlign().valueOrOne()).value();
    if (length == nullptr || alignment >= kWordBytes) return 1;
    return static_cast<uint32_t>(length->getLimitedValue(kLongestStruct) / alignment * kWorkOfPiece);
}

// About as many operations as the vendor's routines have. Those that reduce an angle are long.
uint32_t workOfMaths(const CallBase& call) {
    constexpr std::pair<StringLiteral, uint32_t> kByPrefix[] = {
        {"exp", 4},   {"pow", 4},   {"tanh", 8},  {"cosh", 8},     {"sinh", 16},   {"atanh", 16},    {"sin", 120},
        {"cos", 120}, {"tan", 120}, {"atan", 60}, {"erff", 40},    {"erf", 80},    {"normcdf", 100}, {"cbrt", 70},
        {"fmod", 80}, {"j", 120},   {"y", 210},   {"tgamma", 240}, {"lgamma", 290}};
    StringRef name = call.getCalledOperand()->getName();
    if (!name.consume_front("_ZN5belay4simt")) return kWorkOfCall;
    name = name.ltrim("0123456789");
    const auto* found = find_if(kByPrefix, [&](const auto& row) { return name.starts_with(row.first); });
    return found != std::end(kByPrefix) ? found->second : kWorkOfCall;
}

uint32_t workOf(const Instruction& instruction) {
    if (const auto* copy = dyn_cast<MemTransferInst>(&instruction)) return workOfCopy(*copy);
    if (const auto* call = dyn_cast<CallBase>(&instruction)) {
        if (isa<IntrinsicInst>(call)) return cast<IntrinsicInst>(call)->isAssumeLikeIntrinsic() ? 0 : 1;
        return call->doesNotAccessMemory() ? workOfMaths(*call) : 1;
    }
    if (instruction.isIntDivRem()) return isa<Constant>(instruction.getOperand(1)) ? 1 : kWorkOfCall;
    return isa<BinaryOperator, CmpInst, SelectInst, GetElementPtrInst, FPToSIInst, SIToFPInst, FPToUIInst, UIToFPInst,
               StoreInst>(instruction)
               ? 1
               : 0;
}

// For the timing model. The count stays in a register between stops.
void countWork(ThreadFunction& threads) {
    Function& function = threads.function;
    DenseMap<const Instruction*, uint32_t> works;
    Invariants invariants(function);
    for (const BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
        for (const Instruction& instruction : *block) {
            if (!invariants.include(instruction) && instruction.hasMetadata(kAsWritten))
                works[&instruction] = workOf(instruction);
        }
    }
    IRBuilder<> builder(&function.getEntryBlock().front());
    Type* type = builder.getInt32Ty();
    AllocaInst* count = builder.CreateAlloca(type);
    IRBuilder<>(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()).CreateStore(builder.getInt32(0), count);
    for (BasicBlock& block : function) {
        uint32_t work = 0;
        for (Instruction& instruction : block) {
            work += works.lookup(&instruction);
            const bool leaves = isa<ReturnInst>(instruction) || callOf(instruction, "belayStop") != nullptr;
            if (!leaves && (!instruction.isTerminator() || work == 0)) continue;
            builder.SetInsertPoint(&instruction);
            Value* sum = builder.CreateAdd(builder.CreateLoad(type, count), builder.getInt32(std::exchange(work, 0)));
            builder.CreateStore(leaves ? builder.getInt32(0) : sum, count);
            if (!leaves) continue;
            Value* total = threads.inThread(builder, offsetof(Thread, work));
            builder.CreateStore(builder.CreateAdd(builder.CreateLoad(type, total), sum), total);
        }
    }
    DominatorTree dominators(function);
    PromoteMemToReg(count, dominators);
}

class ThreadLowering {
public:
    explicit ThreadLowering(DeviceModule& code) : code_(code) {}

    SmallPtrSet<Function*, 8> run() {
        findFunctions();
        if (functions_.empty() && builtIns().empty()) return {};
        const SmallPtrSet<Function*, 8> recursive = recursiveFunctionsOf(code_.module);
        for (Function* function : functions_) inlineCalls(*function, recursive);
        convertUsersOfConstantsToInstructions(builtIns());
        refuseScalarUses();
        for (Function* function : functions_) moveIntoRegisters(*function);
        for (CallBase* question : questions_) answerLimits(*question);
        for (Function* function : functions_) {
            if (recursive.contains(function)) watchDepth(*function);
            lowerOne({*function, entries_.contains(function) && !recursive.contains(function)});
        }
        convertUsersOfConstantsToInstructions(builtIns());
        for (Function& function : code_.module) resolveBuiltIns({function, false});
        return {functions_.begin(), functions_.end()};
    }

private:
    const clang::FunctionDecl* declarationOf(const Function& function) const {
        return dyn_cast_or_null<clang::FunctionDecl>(code_.declarationOf(function));
    }

    // The functions that threads start in, and those of the program's that may be called without being inlined.
    void findFunctions() {
        for (Function& function : code_.module) {
            for (Instruction& instruction : instructions(function)) {
                CallBase* question = callOf(instruction, "belayLimitsOf");
                if (question == nullptr) continue;
                questions_.push_back(question);
                entries_.insert(dyn_cast<Function>(question->getArgOperand(0)->stripPointerCasts()));
            }
            const clang::FunctionDecl* decl = declarationOf(function);
            if (decl != nullptr && findMark(*decl, mark::kThreadFunction) != nullptr) entries_.insert(&function);
        }
        for (Function& function : code_.module) {
            const clang::FunctionDecl* decl = declarationOf(function);
            const bool isCallee = decl != nullptr && isForThreads(*decl) && !code_.isBelays(function);
            if (!function.isDeclaration() && (isCallee || entries_.contains(&function)))
                functions_.push_back(&function);
        }
    }

    SmallVector<Constant*> builtIns() const {
        SmallVector<Constant*> used;
        for (const BuiltIn& builtIn : kBuiltIns) {
            if (GlobalVariable* variable = code_.module.getNamedGlobal(builtIn.symbol)) used.push_back(variable);
        }
        return used;
    }

    // Scalar code that needs a thread, whether by a variable or by a call.
    void refuseScalarUses() const {
        const auto needsThread = [&, variables = builtIns()](const Value* operand) {
            const auto* callee = dyn_cast<Function>(operand);
            return is_contained(variables, operand) || (callee != nullptr && callee->getName() == "belayStop");
        };
        for (Function* entry : options().isSimt ? std::vector<Function*>() : code_.entries) {
            SetVector<std::pair<const Function*, const Function*>> reached;  // with the program's own that leads there
            if (entry != nullptr) reached.insert({entry, entry});
            for (size_t i = 0; i < reached.size(); ++i) {
                const auto [function, own] = reached[i];
                for (const Instruction& instruction : instructions(*function)) {
                    if (any_of(instruction.operand_values(), needsThread)) return refuseScalarUse(*own);
                    const auto* call = dyn_cast<CallBase>(&instruction);
                    if (const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr)
                        reached.insert({callee, code_.isBelays(*callee) ? own : callee});
                }
            }
        }
    }

    void refuseScalarUse(const Function& function) const {
        const clang::FunctionDecl* decl = declarationOf(function);
        if (decl == nullptr) return;
        code_.diagnostics.error(decl->getLocation(), "'" + decl->getNameAsString() +
                                                         "' uses SIMT's variables or calls, but scalar code runs it; "
                                                         "make it a __simt_vf__ function and start it with "
                                                         "asc_vf_call, or compile with --enable-simt");
    }

    void answerLimits(CallBase& question) const {
        const auto* function = dyn_cast<Function>(question.getArgOperand(0)->stripPointerCasts());
        const clang::FunctionDecl* decl = function != nullptr ? declarationOf(*function) : nullptr;
        const bool isHere = decl != nullptr && !function->isDeclaration();
        const uint64_t limits = isHere ? mostThreadsOf(*decl) | stackBytesOf(*function) << 32 : device::kMostThreads;
        question.replaceAllUsesWith(ConstantInt::get(question.getType(), limits));
        (isa<InvokeInst>(question) ? changeToCall(cast<InvokeInst>(&question)) : &question)->eraseFromParent();
    }

    void resolveBuiltIns(const ThreadFunction& threads) const {
        for (const BuiltIn& builtIn : kBuiltIns) {
            GlobalVariable* variable = code_.module.getNamedGlobal(builtIn.symbol);
            if (variable == nullptr) continue;
            for (llvm::Use& use : make_early_inc_range(variable->uses())) {
                auto* user = dyn_cast<Instruction>(use.getUser());
                if (user == nullptr || user->getFunction() != &threads.function) continue;
                auto* merge = dyn_cast<PHINode>(user);
                IRBuilder<> builder(merge != nullptr ? merge->getIncomingBlock(use)->getTerminator() : user);
                use = builtIn.isThreads ? threads.inThread(builder, builtIn.offset)
                                        : threads.inBlock(builder, builtIn.offset);
            }
        }
    }

    static void lowerOne(ThreadFunction threads) {
        placeStops(threads);
        countWork(threads);
        useThreadArithmetic(threads.function);
        keepOrigins(threads.function, true);
        hookThreadAccesses(threads);
        if (!threads.isEntry) return;
        suspendAtStops(threads);
        // The loop over threads then keeps the arguments and the block's place in registers.
        if (!threads.function.isPresplitCoroutine() && !threads.function.hasFnAttribute(Attribute::NoInline))
            threads.function.addFnAttr(Attribute::AlwaysInline);
    }

    DeviceModule& code_;
    std::vector<CallBase*> questions_;
    SmallPtrSet<const Function*, 8> entries_;
    std::vector<Function*> functions_;
};

}  // namespace

// It is the same for as long as a thread lives, which lets the optimiser load it once.
Value* ThreadFunction::inBlock(IRBuilder<>& builder, uint64_t offset) const {
    auto* variable = cast<GlobalVariable>(function.getParent()->getOrInsertGlobal(kThreadBlock, builder.getPtrTy()));
    variable->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
    LoadInst* block = builder.CreateLoad(builder.getPtrTy(), variable);
    block->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
    return builder.CreateConstGEP1_64(builder.getInt8Ty(), block, offset);
}

Value* ThreadFunction::inThread(IRBuilder<>& builder, uint64_t offset) const {
    Value* thread = builder.CreateLoad(builder.getPtrTy(), inBlock(builder, offsetof(ThreadBlock, running)));
    return builder.CreateConstGEP1_64(builder.getInt8Ty(), thread, offset);
}

CallBase* callOf(Instruction& instruction, StringRef symbol) {
    auto* call = dyn_cast<CallBase>(&instruction);
    return call != nullptr && call->getCalledOperand()->getName() == symbol ? call : nullptr;
}

void markAsWritten(Module& module) {
    if (module.getFunction("belayLimitsOf") == nullptr) return;
    const unsigned kind = module.getMDKindID(kAsWritten);
    MDNode* mark = MDNode::get(module.getContext(), {});
    for (Function& function : module) {
        for (Instruction& instruction : instructions(function)) {
            if (workOf(instruction) != 0) instruction.setMetadata(kind, mark);
        }
    }
}

SmallPtrSet<Function*, 8> lowerThreadFunctions(DeviceModule& code) { return ThreadLowering(code).run(); }

}  // namespace belay::plugin
