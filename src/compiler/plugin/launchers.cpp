#include "compiler/plugin/launchers.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Mangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/plugin/kernel_notes.h"
#include "compiler/plugin/marks.h"
#include "compiler/plugin/signatures.h"

namespace belay::plugin {
namespace {

constexpr llvm::StringLiteral kKeptName = "belay.name.";
// A section is the plainest thing that travels from a declaration to its code.
constexpr llvm::StringLiteral kLauncherSection = "belay.launcher.";
constexpr llvm::StringLiteral kStub = "__device_stub__";
constexpr llvm::StringLiteral kLaunchKernel = "_ZN5belay6device12launchKernelERKNS0_14CompiledKernelEPKPKv";

std::string mangled(const clang::FunctionDecl& kernel) {
    const std::unique_ptr<clang::MangleContext> mangler(kernel.getASTContext().createMangleContext());
    if (!mangler->shouldMangleDeclName(&kernel)) return kernel.getNameAsString();
    std::string name;
    llvm::raw_string_ostream stream(name);
    const bool isGlobal = kernel.hasAttr<clang::CUDAGlobalAttr>();
    mangler->mangleName(isGlobal ? clang::GlobalDecl(&kernel, clang::KernelReferenceKind::Kernel) : &kernel, stream);
    return name;
}

// In a mangled name the prefix counts towards the length before it. A namespace's name may end in a digit, so that
// length cannot be read from the symbol.
std::string withoutStubPrefix(llvm::StringRef symbol, const std::set<std::string>& kernelNames) {
    if (!symbol.contains(kStub)) return symbol.str();
    if (symbol.consume_front(kStub)) return symbol.str();
    for (const std::string& name : kernelNames) {
        const std::string stub = (llvm::Twine(kStub.size() + name.size()) + kStub + name).str();
        const auto [before, after] = symbol.split(stub);
        if (before != symbol) return (before + llvm::Twine(name.size()) + name + after).str();
    }
    return symbol.str();
}

void rename(llvm::Function& function, const std::string& name) {
    llvm::Module& module = *function.getParent();
    if (llvm::Function* namesake = module.getFunction(name); namesake != nullptr && namesake != &function) {
        if (namesake->isDeclaration()) {
            namesake->replaceAllUsesWith(&function);
            namesake->eraseFromParent();
        } else if (namesake->hasLocalLinkage()) {
            namesake->setName(name + ".aicore");
        } else if (function.isDeclaration()) {
            function.replaceAllUsesWith(namesake);
            return function.eraseFromParent();
        }
    }
    function.setName(name);
    if (function.hasComdat()) function.setComdat(module.getOrInsertComdat(name));
}

llvm::Constant* constantIn(llvm::Module& module, llvm::Constant* value) {
    return new llvm::GlobalVariable(module, value->getType(), true, llvm::GlobalValue::PrivateLinkage, value,
                                    "belay.kernel");
}

// A CompiledKernel.
llvm::Constant* describe(llvm::Module& module, const Launcher& launcher, size_t index) {
    static_assert(sizeof(device::CompiledKernel) == 18 * sizeof(uint64_t));
    llvm::LLVMContext& context = module.getContext();
    const auto word = [&](uint64_t value) { return llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), value); };
    const auto words = [&](llvm::ArrayRef<uint64_t> values) {
        return constantIn(module, llvm::ConstantDataArray::get(context, values));
    };
    const auto entry = [&](Side side) -> llvm::Constant* {
        llvm::Function* found = module.getFunction(entryName(side, index));
        return found != nullptr ? found : llvm::Constant::getNullValue(llvm::PointerType::get(context, 0));
    };
    std::vector<uint64_t> keyed;
    for (const auto& [key, type] : launcher.facts.keyedTypes)
        keyed.insert(keyed.end(), {key, static_cast<uint64_t>(type)});
    const bool hasOneBuild = module.getFunction(entryName(Side::Host, index)) != nullptr;
    return constantIn(module,
                      llvm::ConstantStruct::getAnon({
                          constantIn(module, llvm::ConstantDataArray::getString(context, launcher.kernelName)),
                          entry(hasOneBuild ? Side::Host : Side::Cube),
                          entry(hasOneBuild ? Side::Host : Side::Vector),
                          words(launcher.facts.argumentBytes),
                          word(launcher.facts.argumentBytes.size()),
                          words(keyed),
                          word(launcher.facts.keyedTypes.size()),
                          word(static_cast<uint64_t>(launcher.type)),
                          word(options().arch),
                          word(options().autoSync ? 1 : 0),
                          word(launcher.facts.staticUbBytes),
                          word(launcher.facts.scheduleMode),
                          word(options().ubBytes),
                          word(options().isSimt ? 1 : 0),
                          word(launcher.facts.maxThreads),
                          constantIn(module, llvm::ConstantDataArray::getString(context, launcher.parameterNames)),
                          word(options().countsLines || options().isLibraryKernel ? 0 : 1),
                          word(options().discardsCache ? 1 : 0),
                      }));
}

// The stub calls cudaSetupArgument with the address of each parameter, and then cudaLaunch.
void complete(llvm::Function& stub, const Launcher& launcher, llvm::Constant* description) {
    llvm::IRBuilder<> builder(&stub.getEntryBlock().front());
    llvm::PointerType* pointer = builder.getPtrTy();
    llvm::Value* addresses = builder.CreateAlloca(pointer, builder.getInt64(launcher.takesByReference.size() + 1));
    size_t count = 0;
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(stub))) {
        auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        const llvm::StringRef callee = call != nullptr ? call->getCalledOperand()->getName() : "";
        if (callee != "cudaSetupArgument" && callee != "cudaLaunch") continue;
        builder.SetInsertPoint(call);
        if (callee == "cudaLaunch") {
            builder.CreateCall(
                stub.getParent()->getOrInsertFunction(kLaunchKernel, builder.getVoidTy(), pointer, pointer),
                {description, addresses});
        } else {
            llvm::Value* address = call->getArgOperand(0);
            if (launcher.takesByReference[count]) address = builder.CreateLoad(pointer, address);
            builder.CreateStore(address, builder.CreateConstGEP1_64(pointer, addresses, count++));
        }
        call->replaceAllUsesWith(llvm::Constant::getNullValue(call->getType()));
        if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(call)) builder.CreateBr(invoke->getNormalDest());
        call->eraseFromParent();
    }
}

// The linker keeps one of several inline functions of a name, which would decide whose kernel runs.
void keepCallersPrivate(llvm::Function& launcher) {
    llvm::SetVector<llvm::Function*> callers;
    callers.insert(&launcher);
    for (size_t i = 0; i < callers.size(); ++i) {
        llvm::Function& function = *callers[i];
        if (function.hasLinkOnceLinkage() &&
            (!function.hasComdat() || function.getComdat()->getName() == function.getName())) {
            function.setComdat(nullptr);
            function.setLinkage(llvm::GlobalValue::InternalLinkage);
        }
        for (llvm::User* user : function.users()) {
            if (auto* use = llvm::dyn_cast<llvm::Instruction>(user)) callers.insert(use->getFunction());
        }
    }
}

}  // namespace

std::string launcherName(const clang::FunctionDecl& kernel) { return mangled(kernel); }

void keepLauncherName(clang::FunctionDecl& kernel, const std::string& name) {
    kernel.addAttr(clang::AnnotateAttr::CreateImplicit(kernel.getASTContext(), (kKeptName + name).str(), nullptr, 0));
}

Launchers defineLaunchers(clang::Sema& sema, llvm::ArrayRef<clang::FunctionDecl*> defined,
                          llvm::ArrayRef<clang::FunctionDecl*> all) {
    using namespace clang;
    ASTContext& context = sema.getASTContext();
    Launchers launchers;
    for (const FunctionDecl* kernel : all) {
        launchers.kernelNames.insert(kernel->getNameAsString());
        for (const AnnotateAttr* mark : kernel->specific_attrs<AnnotateAttr>()) {
            if (StringRef name = mark->getAnnotation(); name.consume_front(kKeptName))
                launchers.renamed[mangled(*kernel)] = name;
        }
    }
    for (FunctionDecl* kernel : defined) {
        for (FunctionDecl* declaration : kernel->redecls()) {
            if (!declaration->hasAttr<CUDAGlobalAttr>()) declaration->addAttr(CUDAGlobalAttr::CreateImplicit(context));
            declaration->dropAttr<AlwaysInlineAttr>();
        }
        // Findings and breakpoints belong to the kernel itself.
        kernel->addAttr(NoDebugAttr::CreateImplicit(context));
        kernel->addAttr(NoInlineAttr::CreateImplicit(context));
        kernel->addAttr(SectionAttr::CreateImplicit(context, (kLauncherSection + Twine(launchers.list.size())).str()));
        kernel->setHasSkippedBody(false);
        kernel->setBody(CompoundStmt::Create(context, {}, {}, kernel->getLocation(), kernel->getLocation()));
        Launcher& launcher = launchers.list.emplace_back();
        launcher.kernelName = kernel->getNameAsString();
        for (const ParmVarDecl* parameter : kernel->parameters()) {
            launcher.parameterNames += parameter->getNameAsString() + '\0';
            launcher.takesByReference.push_back(parameter->getType()->isReferenceType());
            const QualType type = parameter->getType().getNonReferenceType();
            launcher.argumentAlignments.push_back(
                type->isIncompleteType() ? 1 : context.getTypeAlignInChars(type).getQuantity());
        }
        launcher.stub = declareStub(*kernel);
        sema.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(kernel));
    }
    return launchers;
}

void completeLaunchers(llvm::Module& module, const Launchers& launchers) {
    std::vector<llvm::Function*> stubs;
    std::vector<std::pair<llvm::WeakTrackingVH, std::string>> names;
    for (llvm::Function& function : module) {
        if (function.getSection().starts_with(kLauncherSection) && !function.isDeclaration())
            stubs.push_back(&function);
        const std::string plain = withoutStubPrefix(function.getName(), launchers.kernelNames);
        const auto kept = launchers.renamed.find(plain);
        if (kept != launchers.renamed.end() || plain != function.getName()) {
            names.emplace_back(&function, kept != launchers.renamed.end() ? kept->second : plain);
        }
    }
    for (const auto& [function, name] : names) rename(*llvm::cast<llvm::Function>(function), name);
    std::vector<llvm::Constant*> table(2 * launchers.list.size(),
                                       llvm::Constant::getNullValue(llvm::PointerType::get(module.getContext(), 0)));
    for (llvm::Function* stub : stubs) {
        size_t index = 0;
        stub->getSection().drop_front(kLauncherSection.size()).getAsInteger(10, index);
        stub->setSection("");
        const Launcher& launcher = launchers.list[index];
        llvm::Constant* description = describe(module, launcher, index);
        complete(*stub, launcher, description);
        if (launcher.stub) defineStub(module, launcher.kernelName, *launcher.stub, description);
        if (!options().isLibraryKernel) noteKernel(*stub, description, launcher.argumentAlignments);
        table[2 * index] = description;
        table[2 * index + 1] = stub;
    }
    if (!launchers.signatures.empty()) exportSignatures(module, launchers.signatures, table);
    for (llvm::Function* stub : stubs) keepCallersPrivate(*stub);
}

}  // namespace belay::plugin
