#include "compiler/plugin/ir/linking.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/plugin/ir/lowering.h"

namespace belay::plugin {

using namespace llvm;

namespace {

constexpr uint64_t kCacheLineBytes = 64;
constexpr StringLiteral kRegisterVariable = "_ZN5belay6device16registerVariableEPKvmm";
constexpr StringLiteral kRegisterArchitecture = "_ZN5belay6device20registerArchitectureEt";
constexpr StringLiteral kCoreKind = "_ZN5belay6device8coreKindEv";
constexpr int kBeforeUsersInitialisers = 101;

void add(Module& host, const DeviceBuild& build) {
    std::unique_ptr<Module> device = cantFail(parseBitcodeFile({build.bitcode, host.getName()}, host.getContext()));
    for (const char* list : {"llvm.gcov", "llvm.ident"}) {
        if (NamedMDNode* node = device->getNamedMetadata(list)) device->eraseNamedMetadata(node);
    }
    // Where sides may mix, device code uses the host's static variables too.
    std::vector<std::pair<WeakTrackingVH, GlobalValue::LinkageTypes>> opened;
    for (GlobalVariable& variable : host.globals()) {
        const GlobalValue* used = variable.hasLocalLinkage() ? device->getNamedValue(variable.getName()) : nullptr;
        if (used == nullptr || !used->isDeclaration()) continue;
        opened.emplace_back(&variable, variable.getLinkage());
        variable.setLinkage(GlobalValue::ExternalLinkage);
    }
    Linker::linkModules(host, std::move(device));
    for (const auto& [variable, linkage] : opened) cast<GlobalValue>(variable)->setLinkage(linkage);
}

// Coverage counts every function once for each compile unit.
void mergeCompileUnits(Module& host) {
    NamedMDNode* units = host.getNamedMetadata("llvm.dbg.cu");
    if (units == nullptr || units->getNumOperands() < 2) return;
    auto* kept = cast<DICompileUnit>(units->getOperand(0));
    DebugInfoFinder finder;
    finder.processModule(host);
    SmallVector<Metadata*> variables;
    for (DICompileUnit* unit : finder.compile_units()) append_range(variables, unit->getGlobalVariables());
    kept->replaceGlobalVariables(MDTuple::get(host.getContext(), variables));
    for (DISubprogram* function : finder.subprograms()) {
        if (function->getUnit() != nullptr) function->replaceUnit(kept);
    }
    for (DIGlobalVariableExpression* each : finder.global_variables()) {
        if (isa_and_nonnull<DICompileUnit>(each->getVariable()->getScope()))
            each->getVariable()->replaceOperandWith(0, kept);
    }
    units->clearOperands();
    units->addOperand(kept);
}

// gdb warns of each address that lies within a file's range and has no lines.
void setApartCodeWithoutLines(Module& host) {
    for (Function& function : host) {
        if (!function.isDeclaration() && function.getSubprogram() == nullptr && !function.hasSection() &&
            !function.hasComdat())
            function.setSection(".text.belay");
    }
}

Function* takeOffer(Module& host, Side side, StringRef symbol) {
    GlobalAlias* offer = host.getNamedAlias(offeredName(side, symbol));
    if (offer == nullptr) return nullptr;
    auto* function = cast<Function>(offer->getAliaseeObject());
    offer->eraseFromParent();
    return function;
}

// What another file calls picks the build of the core that it runs on.
void exportFunction(Module& host, StringRef symbol) {
    Function* onVector = takeOffer(host, Side::Vector, symbol);
    Function* onCube = takeOffer(host, Side::Cube, symbol);
    if (onVector == nullptr && onCube == nullptr) return;
    Function& model = *(onVector != nullptr ? onVector : onCube);
    Function* exported = Function::Create(model.getFunctionType(), GlobalValue::WeakAnyLinkage, "", host);
    // The other build may only have declared it.
    if (Function* declared = host.getFunction(exportedName(symbol))) {
        declared->replaceAllUsesWith(exported);
        declared->eraseFromParent();
    }
    exported->setName(exportedName(symbol));
    exported->setAttributes(model.getAttributes());
    exported->removeFnAttr(Attribute::AlwaysInline);
    IRBuilder<> builder(BasicBlock::Create(host.getContext(), "", exported));
    Value* chosen = &model;
    if (onVector != nullptr && onCube != nullptr) {
        Value* isCube = builder.CreateICmpEQ(callLibrary(builder, kCoreKind, builder.getInt8Ty()),
                                             builder.getInt8(static_cast<uint8_t>(CoreKind::Cube)));
        chosen = builder.CreateSelect(isCube, onCube, onVector);
    }
    CallInst* call =
        builder.CreateCall(model.getFunctionType(), chosen, SmallVector<Value*>(make_pointer_range(exported->args())));
    call->setAttributes(model.getAttributes().removeFnAttributes(host.getContext()));
    call->setIsNoInline();
    call->getType()->isVoidTy() ? builder.CreateRetVoid() : builder.CreateRet(call);
}

void registerDeviceCode(Module& host, ArrayRef<GlobalVariable*> inGlobalMemory) {
    LLVMContext& context = host.getContext();
    Function* start = Function::Create(FunctionType::get(Type::getVoidTy(context), false), GlobalValue::InternalLinkage,
                                       "belay.register", host);
    IRBuilder<> builder(BasicBlock::Create(context, "", start));
    CallInst* call = callLibrary(builder, kRegisterArchitecture, builder.getVoidTy(), builder.getInt16(options().arch));
    call->addParamAttr(0, Attribute::ZExt);
    // The return address names the module.
    call->setTailCallKind(CallInst::TCK_NoTail);
    for (GlobalVariable* variable : inGlobalMemory) {
        variable->setAlignment(std::max(variable->getAlign().valueOrOne(), Align(kCacheLineBytes)));
        variable->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
        const uint64_t bytes = host.getDataLayout().getTypeAllocSize(variable->getValueType());
        // A copy reads whole blocks, which for a constant can do no harm.
        callLibrary(builder, kRegisterVariable, builder.getVoidTy(),
                    {variable, builder.getInt64(bytes),
                     builder.getInt64(variable->isConstant() ? alignTo(bytes, kCacheLineBytes) : bytes)});
    }
    builder.CreateRetVoid();
    appendToGlobalCtors(host, start, kBeforeUsersInitialisers);
}

}  // namespace

void link(Module& host, const DeviceCode& code) {
    if (GlobalVariable* marks = host.getNamedGlobal("llvm.global.annotations")) marks->eraseFromParent();
    bool hasCode = !code.launchers.list.empty();
    for (const DeviceBuild& build : code.builds) add(host, build);
    for (const DeviceBuild& build : code.builds) {
        hasCode |= !build.exports.empty();
        for (const std::string& symbol : build.exports) exportFunction(host, symbol);
        for (size_t i = 0; i < build.kernels.size(); ++i) {
            Function* entry = host.getFunction(entryName(build.side, i));
            if (entry == nullptr) continue;
            entry->setLinkage(GlobalValue::InternalLinkage);
            if (code.servesEveryCore) entry->setName(entryName(Side::Host, i));
        }
    }
    SmallVector<GlobalVariable*> inGlobalMemory;
    for (GlobalVariable& variable : host.globals()) {
        if (variable.getName().starts_with(kSharedByCores) && !variable.isDeclaration())
            inGlobalMemory.push_back(&variable);
        if (variable.getName().starts_with(kSharedByCores)) variable.setLinkage(GlobalValue::InternalLinkage);
    }
    mergeCompileUnits(host);
    completeLaunchers(host, code.launchers);
    if (hasCode && !options().isLibraryKernel) registerDeviceCode(host, inGlobalMemory);
    setApartCodeWithoutLines(host);
}

}  // namespace belay::plugin
