#include "compiler/plugin/device_build.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Basic/Stack.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/ExternalSemaSource.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/LLVMContext.h>

#include "compiler/plugin/counterpart.h"
#include "compiler/plugin/inputs.h"
#include "compiler/plugin/ir/lowering.h"
#include "compiler/plugin/pass.h"
#include "compiler/plugin/restrictions.h"
#include "compiler/plugin/template_statics.h"

namespace belay::plugin {

using namespace clang;

namespace {

// clang asks such a source for more templates to instantiate, once it has parsed the whole file.
class AfterParsing : public ExternalSemaSource {
public:
    explicit AfterParsing(std::function<void()> work) : work_(std::move(work)) {}

    void ReadPendingInstantiations(SmallVectorImpl<std::pair<ValueDecl*, SourceLocation>>&) override {
        if (work_) std::exchange(work_, nullptr)();
    }

private:
    std::function<void()> work_;
};

FunctionTemplateDecl* findEnter(ASTContext& context) {
    Decl* found = context.getTranslationUnitDecl();
    for (const char* name : {"belay", "device", "enter"})
        found = cast<DeclContext>(found)->lookup(&context.Idents.get(name)).front();
    return cast<FunctionTemplateDecl>(found);
}

struct Kernel {
    FunctionDecl* function = nullptr;
    FunctionDecl* entry = nullptr;
};

class DevicePass : public Pass {
public:
    DevicePass(CompilerInstance& compiler, Order& order, DeviceBuild& build)
        : Pass(compiler, build.side), order_(order), hostsKernels_(order.hostsKernels.get_future()), build_(build) {}

    void InitializeSema(Sema& sema) override {
        Pass::InitializeSema(sema);
        sema.addExternalSource(new AfterParsing([this, &sema] {
            for (const FunctionDecl* kernel : hostsKernels_.get()) kernels_.push_back(instantiate(*kernel, sema));
        }));
    }

    bool HandleTopLevelDecl(DeclGroupRef group) override {
        for (const Decl* decl : group) statics_.noteArgumentsOf(*decl);
        return !order_.isCancelled;
    }

    void HandleTranslationUnit(ASTContext& context) override {
        build_.kernels.resize(hostsKernels_.get().size());
        if (!order_.isCancelled && !compiler().getDiagnostics().hasFatalErrorOccurred()) {
            CallGraph calls;
            checkRestrictions(context, calls, diagnostics());
            for (size_t i = 0; i < kernels_.size(); ++i) describe(kernels_[i].function, calls, build_.kernels[i]);
        }
        diagnostics().adopt({});
        if (generator_ == nullptr || diagnostics().hasError()) return;
        statics_.moveToFileScope(*generator_);
        for (const Kernel& kernel : kernels_) {
            llvm::Constant* entry =
                kernel.entry != nullptr ? generator_->GetAddrOfGlobal(kernel.entry, false) : nullptr;
            entryNames_.emplace_back(entry != nullptr ? entry->getName() : "");
        }
    }

    void generateWith(CodeGenerator& generator) { generator_ = &generator; }

    // While the syntax tree still stands.
    void finish() {
        if (order_.isCancelled) return;
        llvm::Module* module = generator_ != nullptr && !diagnostics().hasError() ? generator_->GetModule() : nullptr;
        if (module != nullptr) {
            DeviceModule code{*module, *generator_, compiler().getASTContext(), diagnostics(), {}};
            for (const std::string& name : entryNames_)
                code.entries.push_back(name.empty() ? nullptr : module->getFunction(name));
            lower(code, build_);
            llvm::raw_string_ostream stream(build_.bitcode);
            llvm::WriteBitcodeToFile(*module, stream);
        }
        build_.messages = diagnostics().take();
        const SourceManager& sources = compiler().getSourceManager();
        for (unsigned i = 0; i < sources.local_sloc_entry_size(); ++i) {
            const SrcMgr::SLocEntry& entry = sources.getLocalSLocEntry(i);
            if (!entry.isFile()) continue;
            if (const OptionalFileEntryRef file = entry.getFile().getContentCache().OrigEntry) {
                build_.headers.emplace_back(*file, entry.getFile().getFileCharacteristic());
            }
        }
    }

private:
    Kernel instantiate(const FunctionDecl& hostsKernel, Sema& sema) {
        if (compiler().getDiagnostics().hasFatalErrorOccurred()) return {};
        const Counterpart found = counterpartOf(hostsKernel, sema);
        FunctionDecl* kernel = found.kernel;
        if (found.isInSkippedBody) diagnostics().askFor(leniency::kHostBodies);
        if (kernel == nullptr && !diagnostics().hasError() && (found.isInSkippedBody || build_.side == Side::Vector)) {
            diagnostics().admitErrorsOf(nullptr);
            diagnostics().error({}, "the kernel '" + hostsKernel.getNameAsString() + "' depends on " + found.missing +
                                        ", which device code cannot name; declare that outside any function");
        }
        if (kernel == nullptr || kernel->isInvalidDecl()) return {};
        if (kernel->getDefinition() != nullptr) kernel = kernel->getDefinition();
        if (!kernel->isDefined() && !kernel->isImplicitlyInstantiable()) return {};

        ASTContext& context = sema.getASTContext();
        const TemplateArgument argument(kernel->getCanonicalDecl(),
                                        context.getCanonicalType(context.getPointerType(kernel->getType())));
        sema.MarkFunctionReferenced(kernel->getLocation(), kernel);
        FunctionDecl* entry = sema.InstantiateFunctionDeclaration(
            findEnter(context), TemplateArgumentList::CreateCopy(context, argument), kernel->getLocation());
        if (entry != nullptr) sema.MarkFunctionReferenced(kernel->getLocation(), entry);
        return {kernel, entry};
    }

    void describe(const FunctionDecl* declared, CallGraph& calls, KernelFacts& facts) {
        const FunctionDecl* kernel = declared != nullptr ? declared->getDefinition() : nullptr;
        if (kernel == nullptr || kernel->isInvalidDecl()) return;
        facts.isPresent = true;
        facts.statedType = statedTypeOf(*kernel, calls, diagnostics());
        facts.keyedTypes = keyedTypesOf(*kernel, calls);
        facts.needs = needsOf(*kernel, calls, diagnostics().origins());
        facts.argumentBytes = argumentBytesOf(*kernel);
    }

    const Order& order_;
    std::shared_future<ArrayRef<FunctionDecl*>> hostsKernels_;
    DeviceBuild& build_;
    std::vector<Kernel> kernels_;
    TemplateStatics statics_;
    CodeGenerator* generator_ = nullptr;
    std::vector<std::string> entryNames_;
};

class DeviceAction : public ASTFrontendAction {
public:
    DeviceAction(Order& order, DeviceBuild& build) : order_(order), build_(build) {}

protected:
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef source) override {
        enterDialect(compiler.getInvocation(), build_.side);
        std::vector<std::unique_ptr<ASTConsumer>> consumers;
        consumers.emplace_back(pass_ = new DevicePass(compiler, order_, build_));
        if (compiler.getFrontendOpts().ProgramAction != frontend::ParseSyntaxOnly) {
            CodeGenerator* generator = CreateLLVMCodeGen(
                compiler.getDiagnostics(), source, &compiler.getVirtualFileSystem(), compiler.getHeaderSearchOpts(),
                compiler.getPreprocessorOpts(), compiler.getCodeGenOpts(), *context_);
            consumers.emplace_back(generator);
            pass_->generateWith(*generator);
        }
        return std::make_unique<MultiplexConsumer>(std::move(consumers));
    }

    void EndSourceFileAction() override { pass_->finish(); }

private:
    Order& order_;
    DeviceBuild& build_;
    // Like the rest of the compiler, it lasts until the process ends.
    llvm::LLVMContext* context_ = new llvm::LLVMContext;
    DevicePass* pass_ = nullptr;
};

std::shared_ptr<CompilerInvocation> invocationFor(Side side, const CompilerInvocation& hosts) {
    auto invocation = std::make_shared<CompilerInvocation>(hosts);
    invocation->getLangOpts().CUDA = false;
    invocation->getFrontendOpts().DisableFree = true;
    // The names of parameters and fields tell counts and strides from other numbers.
    invocation->getCodeGenOpts().DiscardValueNames = false;
    invocation->getDependencyOutputOpts() = {};
    invocation->getDiagnosticOpts().DiagnosticSerializationFile.clear();
    PreprocessorOptions& preprocessor = invocation->getPreprocessorOpts();
    preprocessor.addMacroDef("__BELAY_DEVICE_PASS__");
    for (StringRef macro : options().macros[static_cast<int>(side)]) {
        preprocessor.addMacroUndef(macro.ltrim('-').split('=').first);
        if (!macro.starts_with("-")) preprocessor.addMacroDef(macro);
    }
    return invocation;
}

void compile(std::shared_ptr<CompilerInvocation> invocation, Order& order, DeviceBuild& build) {
    noteBottomOfStack();
    auto compiler = std::make_unique<CompilerInstance>();
    compiler->setInvocation(std::move(invocation));
    compiler->createDiagnostics(new IgnoringDiagConsumer);
    compiler->createFileManager();
    watchInputs(*compiler);
    DeviceAction action(order, build);
    compiler->ExecuteAction(action);
    llvm::BuryPointer(std::move(compiler));
}

}  // namespace

BackgroundBuild::BackgroundBuild(Side side, CompilerInstance& host) : build_{side} {
    // clang makes this list on first use, without a lock.
    getAttributePluginInstances();
    thread_ = llvm::thread(
        std::optional<unsigned>(DesiredStackSize),
        [this, invocation = invocationFor(side, host.getInvocation())] { compile(invocation, order_, build_); });
}

DeviceBuild BackgroundBuild::finish(ArrayRef<FunctionDecl*> hostsKernels) {
    order_.hostsKernels.set_value(hostsKernels);
    thread_.join();
    return std::move(build_);
}

void BackgroundBuild::cancel() {
    if (!thread_.joinable()) return;
    order_.isCancelled = true;
    finish({});
}

}  // namespace belay::plugin
