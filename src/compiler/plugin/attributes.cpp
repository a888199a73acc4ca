// The attributes behind __global__, __aicore__ and the address spaces. They put Ascend C in terms of clang's CUDA mode.
#include <clang/AST/ASTContext.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>
#include <dlfcn.h>
#include <gnu/lib-names.h>

#include "compiler/plugin/launchers.h"
#include "compiler/plugin/marks.h"
#include "compiler/plugin/options.h"

namespace belay::plugin {
namespace {

using namespace clang;

template <const char* name, void (*apply)(Sema&, Decl&)>
struct Attribute : ParsedAttrInfo {
    Attribute() {
        static constexpr Spelling kSpellings[] = {{ParsedAttr::AS_GNU, name}};
        Spellings = kSpellings;
    }

    AttrHandling handleDeclAttribute(Sema& sema, Decl* decl, const ParsedAttr&) const override {
        apply(sema, *decl);
        return AttributeApplied;
    }
};

// A kernel may be __aicore__ too, in either order, but clang takes only one of `global` and `device`. So each of those
// stands between an attribute that clears the way and one that settles the side.
void clearSide(Sema&, Decl& decl) {
    decl.dropAttr<CUDAGlobalAttr>();
    decl.dropAttr<CUDADeviceAttr>();
}

void settleSide(Sema& sema, Decl& decl) {
    auto* function = dyn_cast<FunctionDecl>(&decl);
    if (function == nullptr) return;
    ASTContext& context = sema.getASTContext();
    const bool onHost = !sema.getLangOpts().CUDAIsDevice;
    if (onHost && isKernel(decl)) {
        clearSide(sema, decl);
        if (!options().allows(leniency::kDirectCalls)) decl.addAttr(CUDAGlobalAttr::CreateImplicit(context));
        return;
    }
    // The constants of a file are made by such functions, and clang counts their initialisers as host code.
    const bool servesBoth = function->isConstexpr() || (options().isKernelTest && !isKernel(decl));
    if (servesBoth && !decl.hasAttr<CUDAHostAttr>()) decl.addAttr(CUDAHostAttr::CreateImplicit(context));
    // The host's pass skips the code that uses it.
    if (onHost) decl.addAttr(UnusedAttr::CreateImplicit(context));
}

void retype(DeclaratorDecl& decl, QualType type) {
    decl.setType(type);
    decl.setTypeSourceInfo(decl.getASTContext().getTrivialTypeSourceInfo(type, decl.getLocation()));
}

// After the types of its parameters have changed.
void retype(FunctionDecl& function) {
    ASTContext& context = function.getASTContext();
    const auto* old = function.getType()->getAs<FunctionProtoType>();
    if (old == nullptr) return;
    SmallVector<QualType> types;
    for (const ParmVarDecl* parameter : function.parameters()) types.push_back(parameter->getType());
    if (llvm::equal(types, old->getParamTypes())) return;
    retype(function, context.getFunctionType(old->getReturnType(), types, old->getExtProtoInfo()));
    const FunctionTypeLoc written = function.getFunctionTypeLoc();
    for (unsigned i = 0; i < function.getNumParams(); ++i)
        FunctionTypeLoc(written).setParam(i, function.getParamDecl(i));
}

// The launcher keeps the name that other files know it by.
void takeVoidPointers(FunctionDecl& kernel) {
    ASTContext& context = kernel.getASTContext();
    const std::string name = kernel.isTemplated() ? "" : launcherName(kernel);
    for (ParmVarDecl* parameter : kernel.parameters()) {
        const QualType pointee = parameter->getType()->getPointeeType();
        if (!parameter->getType()->isPointerType() || !pointee->isSpecificBuiltinType(BuiltinType::UChar)) continue;
        retype(*parameter, context.getPointerType(context.getQualifiedType(context.VoidTy, pointee.getQualifiers())));
    }
    retype(kernel);
    if (!name.empty()) keepLauncherName(kernel, name);
}

bool isInCLibrary(StringRef name) {
    // Looking in libm also searches libc, on which it depends.
    static void* const library = dlopen(LIBM_SO, RTLD_LAZY);
    return library != nullptr && dlsym(library, name.str().c_str()) != nullptr;
}

void markKernel(Sema& sema, Decl& decl) {
    auto* kernel = dyn_cast<FunctionDecl>(&decl);
    if (kernel == nullptr) {
        DiagnosticsEngine& engine = sema.getDiagnostics();
        engine.Report(decl.getLocation(),
                      engine.getCustomDiagID(DiagnosticsEngine::Error, "__global__ must qualify a function"));
        return;
    }
    decl.addAttr(AnnotateAttr::CreateImplicit(sema.getASTContext(), mark::kKernel, nullptr, 0));
    // With C linkage, a kernel named `select` would clash with the C library's function, or replace it.
    if (kernel->isInExternCContext() && kernel->getIdentifier() != nullptr && isInCLibrary(kernel->getName())) {
        decl.addAttr(OverloadableAttr::CreateImplicit(sema.getASTContext()));
    }
    settleSide(sema, decl);
    if (!sema.getLangOpts().CUDAIsDevice && options().allows(leniency::kVoidArguments)) takeVoidPointers(*kernel);
}

// A string literal has no address space here, so neither has what points to one.
void keepTextPlain(DeclaratorDecl& decl) {
    const QualType pointee = decl.getType()->getPointeeType();
    if (!decl.getType()->isPointerType() || !pointee.isConstQualified() || !pointee->isCharType()) return;
    ASTContext& context = decl.getASTContext();
    if (!context.hasSameUnqualifiedType(pointee, context.CharTy)) return;
    retype(decl, context.getQualifiedType(context.getPointerType(context.CharTy.withConst()),
                                          decl.getType().getQualifiers()));
}

// Such a variable is a static of the device, even inside a function.
void placeIn(PointerSpace space, VarDecl& variable) {
    ASTContext& context = variable.getASTContext();
    if (variable.hasLocalStorage()) variable.setStorageClass(SC_Static);
    // No constructor can run in an address space, and a trivial one need not.
    const QualType element = context.getBaseElementType(variable.getType());
    const CXXRecordDecl* record = element->getAsCXXRecordDecl();
    const bool isPlain = element->isDependentType() ||
                         (record != nullptr && (!record->hasDefinition() || record->hasTrivialDefaultConstructor()));
    if (isPlain && space != PointerSpace::Global && !variable.hasExternalStorage())
        variable.addAttr(LoaderUninitializedAttr::CreateImplicit(context));
    variable.addAttr(CUDADeviceAttr::CreateImplicit(context));
    variable.addAttr(
        SectionAttr::CreateImplicit(context, (mark::kSpaceSection + Twine(static_cast<int>(space))).str()));
}

void placeVariable(Sema&, Decl& decl) {
    if (options().allows(leniency::kPlacedText) && isa<VarDecl, FieldDecl>(decl))
        keepTextPlain(cast<DeclaratorDecl>(decl));
    auto* variable = dyn_cast<VarDecl>(&decl);
    if (variable != nullptr && !isa<ParmVarDecl>(variable) && variable->getType().hasAddressSpace())
        placeIn(spaceOf(variable->getType()), *variable);
}

// __ubuf__ where types have no address spaces. Before a pointer or a reference it speaks of what that leads to.
void placeShared(Sema&, Decl& decl) {
    auto* variable = dyn_cast<VarDecl>(&decl);
    if (variable == nullptr || isa<ParmVarDecl>(variable)) return;
    const Type& element = *variable->getType()->getBaseElementTypeUnsafe();
    if (!element.isPointerType() && !element.isReferenceType()) placeIn(PointerSpace::UB, *variable);
}

void giveEachCore(Sema& sema, Decl& decl) {
    decl.addAttr(CUDADeviceAttr::CreateImplicit(sema.getASTContext()));
    decl.addAttr(SectionAttr::CreateImplicit(sema.getASTContext(), mark::kCoreLocalSection));
}

// What a launch calls with the values between its chevrons.
void configureLaunches(Sema& sema, Decl& decl) {
    sema.getASTContext().setcudaConfigureCallDecl(dyn_cast<FunctionDecl>(&decl));
}

void refuseAiCpu(Sema& sema, Decl& decl) {
    DiagnosticsEngine& engine = sema.getDiagnostics();
    engine.Report(decl.getLocation(), engine.getCustomDiagID(DiagnosticsEngine::Fatal,
                                                             "Belay does not support AI CPU kernels (__aicpu__)"));
}

#define BELAY_ATTRIBUTE(name, apply) \
    constexpr char name[] = #name;   \
    const ParsedAttrInfoRegistry::Add<Attribute<name, apply>> apply##Entry(name, "")

BELAY_ATTRIBUTE(belay_side, clearSide);
BELAY_ATTRIBUTE(belay_device, settleSide);
BELAY_ATTRIBUTE(belay_kernel, markKernel);
BELAY_ATTRIBUTE(belay_space, placeVariable);
BELAY_ATTRIBUTE(belay_configures_launches, configureLaunches);
BELAY_ATTRIBUTE(belay_aicpu, refuseAiCpu);
BELAY_ATTRIBUTE(belay_shared, placeShared);
BELAY_ATTRIBUTE(belay_core_local, giveEachCore);

}  // namespace
}  // namespace belay::plugin
