// Where the plugin starts. clang's own run is the host's pass, and those for the cores run beside it.
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Passes/PassBuilder.h>

#include "compiler/plugin/inputs.h"
#include "compiler/plugin/ir/linking.h"
#include "compiler/plugin/pass.h"
#include "compiler/plugin/restrictions.h"
#include "compiler/plugin/signatures.h"

namespace belay::plugin {

using namespace clang;

namespace {

// Whether the source can tell a cube core from a vector core.
class CoreDependence : public PPCallbacks {
public:
    CoreDependence(const SourceManager& sources, const Origins& origins, bool& depends)
        : sources_(sources), origins_(origins), depends_(depends) {}

    void MacroExpands(const Token& name, const MacroDefinition&, SourceRange, const MacroArgs*) override {
        depends_ |= name.getIdentifierInfo()->isStr("g_coreType");
    }

    // `#if` reads a name that is no macro without telling anyone, so this looks at the text.
    void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind, FileID,
                          SourceLocation) override {
        if (depends_ || reason != LexedFileChangeReason::EnterFile || !sources_.getFileEntryRefForID(file)) return;
        if (origins_.isBelays(sources_.getLocForStartOfFile(file))) return;
        const StringRef text = sources_.getBufferData(file);
        depends_ = text.contains("SPLIT_CORE_") ||
                   (text.contains("__DAV_") && (text.contains("_CUBE__") || text.contains("_VEC__")));
    }

private:
    const SourceManager& sources_;
    const Origins& origins_;
    bool& depends_;
};

struct LinkPass : llvm::PassInfoMixin<LinkPass> {
    std::shared_ptr<const DeviceCode> code;

    llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) const {
        link(module, *code);
        return llvm::PreservedAnalyses::none();
    }
    static bool isRequired() { return true; }
};

bool usesCore(KernelType type, Side side) {
    return type != (side == Side::Cube ? KernelType::Vector : KernelType::Cube);
}

class HostPass : public Pass {
public:
    explicit HostPass(CompilerInstance& compiler) : Pass(compiler, Side::Host) {
        compiler.getPreprocessor().addPPCallbacks(
            std::make_unique<CoreDependence>(compiler.getSourceManager(), diagnostics().origins(), dependsOnCore_));
        compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back([code = code_](llvm::PassBuilder& builder) {
            builder.registerPipelineStartEPCallback([code](llvm::ModulePassManager& passes, llvm::OptimizationLevel) {
                passes.addPass(LinkPass{{}, code});
            });
        });
    }

    void InitializeSema(Sema& sema) override {
        Pass::InitializeSema(sema);
        vectorBuild_.emplace(Side::Vector, compiler());
    }

    bool HandleTopLevelDecl(DeclGroupRef group) override {
        startCubeBuildIfNeeded();
        if (options().mixesSides()) llvm::for_each(group, [&](Decl* decl) { keepVariable(*decl); });
        return true;
    }

    void HandleTranslationUnit(ASTContext& context) override {
        if (!compiler().getDiagnostics().hasFatalErrorOccurred()) findDeviceCode(context);
        if (hasDeviceCode_) {
            buildDeviceCode();
        } else {
            diagnostics().admitErrorsOf(nullptr);
        }
        vectorBuild_->cancel();
        if (cubeBuild_) cubeBuild_->cancel();
        diagnostics().adopt({});
        recordInputs();
    }

private:
    void startCubeBuildIfNeeded() {
        if (dependsOnCore_ && !cubeBuild_) cubeBuild_.emplace(Side::Cube, compiler());
    }

    // Device code may be all that uses it.
    void keepVariable(Decl& decl) const {
        if (diagnostics().origins().of(decl) != Origins::Kind::User) return;
        if (isa<NamespaceDecl, LinkageSpecDecl>(decl))
            llvm::for_each(cast<DeclContext>(decl).decls(), [&](Decl* inner) { keepVariable(*inner); });
        if (isa<VarDecl>(decl) && !cast<VarDecl>(decl).isConstexpr())
            decl.addAttr(UsedAttr::CreateImplicit(decl.getASTContext()));
    }

    void findDeviceCode(ASTContext& context) {
        forEachDeclaration(*context.getTranslationUnitDecl(), diagnostics().origins(), [&](Decl& decl) {
            FunctionDecl* function = decl.getAsFunction();
            if (function == nullptr || !isWrittenForDevice(*function)) return;
            hasDeviceCode_ |= function->isThisDeclarationADefinition();
            if (!isKernel(*function)) return;
            checkKernel(*function);
            if (function->isTemplated() || function->isInvalidDecl()) return;
            allKernels_.push_back(function);
            if (FunctionDecl* defined = function->getDefinition()) kernels_.insert(defined);
        });
    }

    // What no rule can waive, since a launcher could not be made of it.
    void checkKernel(const FunctionDecl& kernel) const {
        if (kernel.hasAttr<CUDAHostAttr>() && !kernel.getAttr<CUDAHostAttr>()->isImplicit()) {
            diagnostics().error(
                kernel.getLocation(),
                "a kernel cannot be __host__ too; move what they share into a __host__ __aicore__ function");
        }
        if (!kernel.getReturnType()->isVoidType() && !kernel.getReturnType()->isDependentType()) {
            diagnostics().error(kernel.getLocation(),
                                "a kernel cannot return a value; write the result to global memory");
        }
        if (const auto* method = dyn_cast<CXXMethodDecl>(&kernel); method != nullptr && method->isInstance()) {
            diagnostics().error(kernel.getLocation(), "a kernel cannot be a member of a class; move it outside '" +
                                                          method->getParent()->getName() + "'");
        }
    }

    std::optional<KernelType> statedType(size_t kernel) const {
        for (const DeviceBuild& build : code_->builds) {
            if (build.kernels[kernel].statedType) return build.kernels[kernel].statedType;
        }
        return options().isSimt ? KernelType::Vector : options().kernelType;
    }

    // Without a stated type, a kernel is compiled for both kinds of core.
    bool mayRunOn(Side side) const {
        const Preprocessor& preprocessor = compiler().getPreprocessor();
        const bool launchChooses = llvm::any_of(std::array{"ICPU_RUN_KF", "ASCENDC_TPL_SEL"}, [&](StringRef name) {
            return preprocessor.getIdentifierInfo(name)->hasMacroDefinition();
        });
        if (kernels_.empty() || !code_->builds.front().exports.empty()) return true;
        return llvm::any_of(llvm::seq(kernels_.size()), [&](size_t i) {
            const KernelFacts& facts = code_->builds.front().kernels[i];
            const std::optional<KernelType> type = statedType(i);
            return !type || usesCore(*type, side) ||
                   (launchChooses && findMark(*kernels_[i], mark::kCores) == nullptr) ||
                   llvm::any_of(facts.keyedTypes, [&](const auto& keyed) { return usesCore(keyed.second, side); });
        });
    }

    void buildDeviceCode() {
        std::vector<DeviceBuild>& builds = code_->builds;
        code_->servesEveryCore = !dependsOnCore_;
        startCubeBuildIfNeeded();
        builds.push_back(vectorBuild_->finish(kernels_.getArrayRef()));
        if (dependsOnCore_ && mayRunOn(Side::Cube)) {
            const bool needsVector = mayRunOn(Side::Vector);
            builds.push_back(cubeBuild_->finish(kernels_.getArrayRef()));
            if (!needsVector) builds.erase(builds.begin());
        }
        for (const DeviceBuild& build : builds) {
            diagnostics().adopt(build.messages);
            for (const auto& [file, kind] : build.headers)
                compiler().getPreprocessor().getPPCallbacks()->FileSkipped(file, {}, kind);
        }
        if (diagnostics().hasError()) return;
        code_->launchers = defineLaunchers(compiler().getSema(), kernels_.getArrayRef(), allKernels_);
        for (size_t i = 0; i < kernels_.size(); ++i) describe(i, code_->launchers.list[i]);
        if (options().describesKernels)
            code_->launchers.signatures =
                signaturesOf(kernels_.getArrayRef(), compiler().getASTContext(), diagnostics().origins());
    }

    // The vendor's ascendc_library looks at the object file of a whole source, and gives all its kernels one type.
    std::optional<KernelType> neededType(size_t index) const {
        const std::vector<DeviceBuild>& builds = code_->builds;
        std::optional<KernelType> needed;
        for (size_t i = 0; i < kernels_.size(); ++i) {
            if (i != index && options().stubHeaders.empty()) continue;
            if (const auto own = typeFor(builds.back().kernels[i].needs, builds.front().kernels[i].needs))
                needed = needed.value_or(*own) == *own ? *own : KernelType::Mixed1To2;
        }
        return needed;
    }

    KernelType typeOf(size_t index) const {
        if (const std::optional<KernelType> stated = statedType(index)) return *stated;
        if (const std::optional<KernelType> needed = neededType(index)) return *needed;
        diagnostics().breach(Rule::CoreType, kernels_[index]->getLocation(),
                             "the kernel '" + kernels_[index]->getNameAsString() +
                                 "' has only scalar code, which does not tell its cores, so it runs on vector cores; "
                                 "state them with __vector__, __cube__ or __mix__");
        return KernelType::Vector;
    }

    void describe(size_t index, Launcher& launcher) const {
        const FunctionDecl& kernel = *kernels_[index];
        launcher.type = typeOf(index);
        launcher.facts.argumentBytes = argumentBytesOf(kernel);
        if (options().isSimt) launcher.facts.maxThreads = mostThreadsOf(kernel);
        if (const AnnotateAttr* mode = findMark(kernel, mark::kScheduleMode))
            launcher.facts.scheduleMode = argumentOf(*mode, 0, kernel.getASTContext());
        for (const DeviceBuild& build : code_->builds) {
            const KernelFacts& facts = build.kernels[index];
            launcher.facts.keyedTypes.insert(facts.keyedTypes.begin(), facts.keyedTypes.end());
            launcher.facts.staticUbBytes = std::max(launcher.facts.staticUbBytes, facts.staticUbBytes);
            if (!facts.isPresent && usesCore(launcher.type, build.side)) {
                diagnostics().error(
                    kernel.getLocation(),
                    "the kernel '" + kernel.getNameAsString() +
                        "' runs on cores for which it is not defined; define it outside any per-core macro");
            } else if (facts.isPresent && facts.argumentBytes != launcher.facts.argumentBytes) {
                diagnostics().error(
                    kernel.getLocation(),
                    "the parameters of the kernel '" + kernel.getNameAsString() +
                        "' have other sizes on the device than on the host; keep their types free of per-core macros");
            }
        }
    }

    std::shared_ptr<DeviceCode> code_ = std::make_shared<DeviceCode>();
    std::optional<BackgroundBuild> vectorBuild_;
    std::optional<BackgroundBuild> cubeBuild_;
    std::vector<FunctionDecl*> allKernels_;
    llvm::SetVector<FunctionDecl*> kernels_;  // those with a body
    bool hasDeviceCode_ = false;
    bool dependsOnCore_ = false;
};

class HostAction : public PluginASTAction {
protected:
    ActionType getActionType() override { return AddBeforeMainAction; }

    // The passes for the cores ask too.
    bool ParseArgs(const CompilerInstance& compiler, const std::vector<std::string>& arguments) override {
        if (compiler.getLangOpts().CUDAIsDevice) return false;
        const std::optional<std::string> unknown = options().parse(arguments);
        if (!unknown) return true;
        DiagnosticsEngine& engine = compiler.getDiagnostics();
        engine.Report(engine.getCustomDiagID(DiagnosticsEngine::Fatal, "Belay's plugin has no option '%0'"))
            << *unknown;
        return false;
    }

    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef) override {
        enterDialect(compiler.getInvocation(), Side::Host);
        watchInputs(compiler);
        return std::make_unique<HostPass>(compiler);
    }
};

const FrontendPluginRegistry::Add<HostAction> kHostAction("belay", "Ascend C");

}  // namespace
}  // namespace belay::plugin
