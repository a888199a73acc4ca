#include "compiler/plugin/ir/lowering.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/plugin/ir/coverage.h"
#include "compiler/plugin/ir/scalar_work.h"
#include "compiler/plugin/ir/thread_arithmetic.h"

namespace belay::plugin {

using namespace llvm;

namespace {

constexpr StringLiteral kEnterVectorFunction = "_ZN5belay6device19enterVectorFunctionEv";
constexpr StringLiteral kLeaveVectorFunction = "_ZN5belay6device19leaveVectorFunctionEv";
constexpr StringLiteral kSetWorkspace = "_ZN5belay6device18setSystemWorkspaceEPh";

// A vector function may be called like any other, so it has to announce itself.
void openVectorScope(Function& function) {
    for (BasicBlock& block : function) {
        if (!isa<ReturnInst>(block.getTerminator())) continue;
        IRBuilder<> builder(block.getTerminator());
        callLibrary(builder, kLeaveVectorFunction, builder.getVoidTy());
    }
    IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    if (DISubprogram* scope = function.getSubprogram())
        builder.SetCurrentDebugLocation(DILocation::get(function.getContext(), scope->getScopeLine(), 0, scope));
    // Later allocas would end up outside the entry block.
    for (Instruction& instruction : make_early_inc_range(function.getEntryBlock())) {
        if (isa<AllocaInst>(instruction) && cast<AllocaInst>(instruction).isStaticAlloca())
            instruction.moveBefore(&function.getEntryBlock().front());
    }
    Value* skips = builder.CreateIsNull(callLibrary(builder, kEnterVectorFunction, builder.getInt8Ty()));
    Instruction* end = SplitBlockAndInsertIfThen(skips, builder.GetInsertPoint(), true);
    Type* result = function.getReturnType();
    ReplaceInstWithInst(
        end, ReturnInst::Create(function.getContext(), result->isVoidTy() ? nullptr : Constant::getNullValue(result)));
}

// The parameter marked __kfc_workspace__ is what GetSysWorkSpacePtr() returns.
void adoptWorkspace(IntrinsicInst& annotation) {
    StringRef text;
    if (!getConstantStringInfo(annotation.getArgOperand(1), text) || text != mark::kWorkspace) return;
    IRBuilder<> builder(&annotation);
    if (DISubprogram* scope = annotation.getFunction()->getSubprogram())
        builder.SetCurrentDebugLocation(DILocation::get(builder.getContext(), scope->getScopeLine(), 0, scope));
    callLibrary(builder, kSetWorkspace, builder.getVoidTy(),
                builder.CreateLoad(builder.getPtrTy(), annotation.getArgOperand(0)));
    annotation.eraseFromParent();
}

// The optimiser would drop the path to a missing return, and run whatever follows.
void trapAt(UnreachableInst& end) {
    const auto* call = dyn_cast_or_null<CallBase>(end.getPrevNonDebugInstruction());
    if (call == nullptr || !call->doesNotReturn()) IRBuilder<>(&end).CreateIntrinsic(Intrinsic::trap, {}, {});
}

// A debugger can stop only on a line that has an instruction of its own, and an inlined call may leave it none.
void keepLinesOfCalls(Function& function) {
    const DISubprogram* scope = function.getSubprogram();
    if (scope == nullptr || scope->getUnit()->getEmissionKind() != DICompileUnit::FullDebug || !function.hasOptNone())
        return;
    for (Instruction& instruction : instructions(function)) {
        const auto* call = dyn_cast<CallBase>(&instruction);
        if (call == nullptr || !call->hasFnAttr(Attribute::AlwaysInline)) continue;
        IRBuilder<> builder(&instruction);
        builder.CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), false), "nop", "", true));
    }
}

void lowerFunction(DeviceModule& code, Function& function, bool hasStrayPointers) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
        if (intrinsic != nullptr && intrinsic->getIntrinsicID() == Intrinsic::var_annotation)
            adoptWorkspace(*intrinsic);
    }
    if (!code.isBelays(function)) keepLinesOfCalls(function);
    keepOrigins(function, false);
    hookAccesses(function, hasStrayPointers && !code.isBelays(function));
    const clang::Decl* decl = code.declarationOf(function);
    if (decl != nullptr && findMark(*decl, mark::kVectorFunction) != nullptr) openVectorScope(function);
}

// The chip's toolchain links each file's device code alone.
void keepPrivate(DeviceModule& code, DeviceBuild& build) {
    for (GlobalValue& value : code.module.global_values()) {
        const auto* function = dyn_cast_or_null<clang::FunctionDecl>(code.declarationOf(value));
        const bool isUsers =
            function != nullptr && isDeviceOnly(*function) && !isKernel(*function) && !code.isBelays(value);
        if (value.isDeclaration() && isUsers) value.setName(exportedName(value.getName()));
        // A body that is only there to be inlined has the hooks too, so host code must not get it.
        if (isa<Function>(value) ? value.isDeclaration() : value.isDeclarationForLinker()) continue;
        if (auto* object = dyn_cast<GlobalObject>(&value)) object->setComdat(nullptr);
        if (auto* variable = dyn_cast<GlobalVariable>(&value)) variable->setExternallyInitialized(false);
        if (isUsers && (value.hasExternalLinkage() || value.hasWeakLinkage())) {
            build.exports.emplace_back(value.getName());
        }
        if (!value.hasLocalLinkage()) value.setLinkage(GlobalValue::InternalLinkage);
        if (value.getName().starts_with(kSharedByCores)) value.setLinkage(GlobalValue::WeakAnyLinkage);
    }
    const auto offer = [&](GlobalValue& value, const std::string& name) {
        GlobalAlias::create(GlobalValue::ExternalLinkage, name, &value);
    };
    for (const std::string& symbol : build.exports)
        offer(*code.module.getNamedValue(symbol), offeredName(build.side, symbol));
    for (size_t i = 0; i < code.entries.size(); ++i) {
        if (code.entries[i] == nullptr) continue;
        code.entries[i]->setName(entryName(build.side, i));
        code.entries[i]->setLinkage(GlobalValue::ExternalLinkage);
    }
}

}  // namespace

clang::SourceLocation DeviceModule::placeOf(const GlobalVariable& variable) const {
    if (const clang::Decl* decl = declarationOf(variable)) return decl->getLocation();
    for (const User* user : variable.users()) {
        const auto* use = dyn_cast<Instruction>(user);
        const auto* function =
            use != nullptr ? dyn_cast_or_null<clang::FunctionDecl>(declarationOf(*use->getFunction())) : nullptr;
        if (function == nullptr) continue;
        function = function->getDefinition();
        for (const clang::Decl* local : function->decls()) {
            const auto* named = dyn_cast<clang::VarDecl>(local);
            if (named != nullptr && named->isStaticLocal() && variable.getName().ends_with(named->getName()))
                return named->getLocation();
        }
        return function->getLocation();
    }
    return {};
}

CallInst* callLibrary(IRBuilder<>& builder, StringRef symbol, Type* result, ArrayRef<Value*> arguments) {
    const SmallVector<Type*> types(map_range(arguments, std::mem_fn(&Value::getType)));
    Module& module = *builder.GetInsertBlock()->getModule();
    return builder.CreateCall(module.getOrInsertFunction(symbol, FunctionType::get(result, types, false)), arguments);
}

void callIf(Value* condition, Instruction& before, const DebugLoc& place, llvm::function_ref<void(IRBuilder<>&)> call) {
    IRBuilder<> builder(SplitBlockAndInsertIfThen(condition, &before, false,
                                                  MDBuilder(before.getContext()).createUnlikelyBranchWeights()));
    builder.SetCurrentDebugLocation(place);
    call(builder);
}

void lower(DeviceModule& code, DeviceBuild& build) {
    // Constructors are the host's to run.
    for (const char* list :
         {"llvm.global.annotations", "llvm.compiler.used", "llvm.used", "llvm.global_ctors", "llvm.global_dtors"}) {
        if (GlobalVariable* variable = code.module.getNamedGlobal(list)) variable->eraseFromParent();
    }
    const std::vector<WeighedBlock> weights = options().isSimt ? std::vector<WeighedBlock>() : weighScalarCode(code);
    const CoverageTable coverage = options().countsLines ? planCoverage(code) : CoverageTable();
    for (Function& function : code.module) narrowMemberAccesses(function);
    markAsWritten(code.module);
    if (options().watchesFloats) watchFloats(code);
    const std::vector<uint64_t> ubBytes = placeBufferVariables(code);
    for (size_t i = 0; i < ubBytes.size(); ++i) build.kernels[i].staticUbBytes = ubBytes[i];
    copyVariablesForCores(code);
    countLoopTurns(code.module);
    deferDivisionFaults(code, [&] { watchWidths(code); });
    for (Function& function : code.module) {
        for (BasicBlock& block : function) {
            if (auto* end = dyn_cast<UnreachableInst>(block.getTerminator())) trapAt(*end);
        }
    }
    const SmallPtrSet<Function*, 8> ofThreads = lowerThreadFunctions(code);
    const auto isScalarCode = [&](Function& function) {
        return !function.isDeclaration() && !ofThreads.contains(&function);
    };
    const bool hasStrayPointers =
        options().isKernelTest || any_of(code.module, [&](Function& function) {
            return isScalarCode(function) && dropsAddressSpace(function) && !code.isBelays(function);
        });
    for (Function& function : code.module) {
        if (isScalarCode(function)) lowerFunction(code, function, hasStrayPointers);
    }
    SmallPtrSet<Function*, 32> counted;
    for (const auto& [handle, counts] : weights) {
        auto* block = cast_or_null<BasicBlock>(handle);
        if (block == nullptr || !isScalarCode(*block->getParent())) continue;
        if (counted.insert(block->getParent()).second) markScalarLoops(*block->getParent());
        addScalarCounter(*block, counts);
    }
    keepPrivate(code, build);
    if (!coverage.text.empty()) addCounters(code.module, coverage);
}

}  // namespace belay::plugin
