#include "compiler/plugin/pass.h"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/ExternalSemaSource.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>

#include "compiler/plugin/bracket_qualifiers.h"
#include "compiler/plugin/ir/lowering.h"
#include "compiler/plugin/punned_constants.h"

namespace belay::plugin {

using namespace clang;

namespace {

// Makes the functions of the device API's headers callable from kernels, which saves a qualifier on each. Where sides
// may mix, that holds for every function.
class SideByFile : public PPCallbacks {
public:
    SideByFile(Sema& sema, const Origins& origins, bool isEverywhere)
        : sema_(sema), origins_(origins), isEverywhere_(isEverywhere) {}

    void LexedFileChanged(FileID file, LexedFileChangeReason, SrcMgr::CharacteristicKind, FileID,
                          SourceLocation) override {
        if (file.isInvalid()) return;
        const SourceLocation start = sema_.getSourceManager().getLocForStartOfFile(file);
        const bool forces = isEverywhere_ || origins_.of(start) == Origins::Kind::DeviceApi;
        if (std::exchange(isForcing_, forces) == forces) return;
        forces ? sema_.CUDA().PushForceHostDevice() : void(sema_.CUDA().PopForceHostDevice());
    }

private:
    Sema& sema_;
    const Origins& origins_;
    bool isEverywhere_;
    bool isForcing_ = false;
};

// clang asks such a source for a name that it has not found.
class BuiltInNames : public ExternalSemaSource {
public:
    bool LookupUnqualified(LookupResult& result, Scope*) override {
        const IdentifierInfo* name = result.getLookupName().getAsIdentifierInfo();
        if (name == nullptr || result.isForRedeclaration() || result.getLookupKind() != Sema::LookupOrdinaryName)
            return false;
        ASTContext& context = result.getSema().getASTContext();
        const DeclContext* home = context.getTranslationUnitDecl();
        for (const char* space : {"belay", "built_in"}) {
            home = home->lookup(&context.Idents.get(space)).find_first<NamespaceDecl>();
            if (home == nullptr) return false;
        }
        for (NamedDecl* found : home->lookup(name)) result.addDecl(found);
        return !result.empty();
    }
};

// AscendC::Std::tuple is the standard library's, whose assignments are not constexpr and so would be the host's alone.
bool isOfTuple(const FunctionDecl& function) {
    const auto* owner = dyn_cast<CXXRecordDecl>(function.getDeclContext());
    return owner != nullptr && owner->isInStdNamespace() &&
           (owner->getName() == "tuple" || owner->getName() == "_Tuple_impl");
}

}  // namespace

void enterDialect(CompilerInvocation& invocation, Side side) {
    // CUDA mode has the sides, the launches and the launchers. Turning it on this late leaves out its macros, by which
    // other libraries would take this for a GPU compiler.
    LangOptions& language = invocation.getLangOpts();
    language.CUDA = true;
    language.CUDAIsDevice = side != Side::Host;
    language.CUDAAllowVariadicFunctions = true;
    language.NativeHalfArgsAndReturns = true;
    invocation.getFrontendOpts().SkipFunctionBodies = true;
    if (side == Side::Host) return invocation.getCodeGenOpts().PassBuilderCallbacks.push_back(foldLogarithms);

    // The host promotes half to float, so that it can print one. A core computes in half.
    language.NativeHalfType = true;
    language.MicrosoftExt |= options().allows(leniency::kNarrowAddresses);
    // A corrected name would stand in for the missing one without a word.
    if (options().allows(leniency::kLateMembers)) language.SpellChecking = false;
    if (!options().sanitizesDevice) language.Sanitize.clear();
    // An endless loop stays one, for the report of a timeout.
    invocation.getCodeGenOpts().setFiniteLoops(CodeGenOptions::FiniteLoopsKind::Never);
}

Pass::Pass(CompilerInstance& compiler, Side side)
    : compiler_(compiler), side_(side), diagnostics_(Diagnostics::install(compiler, side)) {
    // Errors of the other side's code would count towards it.
    compiler.getDiagnostics().setErrorLimit(0);
    Preprocessor& preprocessor = compiler.getPreprocessor();
    acceptBracketQualifiers(preprocessor);
    if (options().allows(leniency::kUnreadAssertions) && !options().isKernelTest)
        preprocessor.setPredefines("#define __BELAY_UNREAD_ASSERTIONS__\n" + preprocessor.getPredefines());
}

void Pass::InitializeSema(Sema& sema) {
    sema.addExternalSource(new BuiltInNames);
    foldPunnedConstants(sema);
    const bool isEverywhere = side_ != Side::Host && options().mixesSides();
    sema.getPreprocessor().addPPCallbacks(std::make_unique<SideByFile>(sema, diagnostics_.origins(), isEverywhere));
}

bool Pass::shouldSkipFunctionBody(Decl* decl) {
    FunctionDecl* function = decl->getAsFunction();
    if (function == nullptr) return false;
    const Origins::Kind origin = diagnostics_.origins().of(*function);
    const bool isLent = side_ != Side::Host && isa<CXXConstructorDecl>(function) && origin == Origins::Kind::User &&
                        options().allows(leniency::kHostConstructors);
    if ((isLent || isOfTuple(*function)) && !function->hasAttr<CUDADeviceAttr>()) {
        function->addAttr(CUDAHostAttr::CreateImplicit(function->getASTContext()));
        function->addAttr(CUDADeviceAttr::CreateImplicit(function->getASTContext()));
    }
    // BELAY_INLINE marks the calls that need a core.
    const bool needsCore = origin == Origins::Kind::DeviceApi && function->hasAttr<ArtificialAttr>();
    if (needsCore && !options().isKernelTest && !options().mixesSides()) function->dropAttr<CUDAHostAttr>();

    const bool isOnDevice = function->hasAttr<CUDADeviceAttr>() || isKernel(*function);
    if (side_ == Side::Host) return isKernel(*function) || (isOnDevice && !function->hasAttr<CUDAHostAttr>());
    if (isWrittenForDevice(*function) || origin == Origins::Kind::DeviceApi) return false;
    // The device gets a copy of a host function only if it calls it.
    if (isOnDevice) function->setImplicitlyInline();
    return !isOnDevice && !(options().allows(leniency::kHostBodies) && origin == Origins::Kind::User);
}

void forEachDeclaration(const DeclContext& context, const Origins& origins, llvm::function_ref<void(Decl&)> visit) {
    const auto enter = [&](Decl& decl) {
        visit(decl);
        if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(decl))
            forEachDeclaration(cast<DeclContext>(decl), origins, visit);
    };
    for (Decl* decl : context.decls()) {
        if (const auto* friendship = dyn_cast<FriendDecl>(decl)) decl = friendship->getFriendDecl();
        if (decl == nullptr || decl->isImplicit() ||
            (isa<NamespaceDecl>(decl) && cast<NamespaceDecl>(decl)->isStdNamespace()) ||
            origins.isBelays(decl->getLocation()))
            continue;
        enter(*decl);
        // Written specialisations are members of their own contexts.
        if (const auto* functions = dyn_cast<FunctionTemplateDecl>(decl);
            functions != nullptr && decl->isCanonicalDecl()) {
            for (FunctionDecl* instance : functions->specializations()) {
                if (instance->isTemplateInstantiation()) enter(*instance);
            }
        } else if (const auto* classes = dyn_cast<ClassTemplateDecl>(decl);
                   classes != nullptr && decl->isCanonicalDecl()) {
            for (ClassTemplateSpecializationDecl* instance : classes->specializations()) {
                if (!instance->isExplicitInstantiationOrSpecialization()) enter(*instance);
            }
        }
    }
}

}  // namespace belay::plugin
