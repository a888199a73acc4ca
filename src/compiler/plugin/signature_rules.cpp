// What kernels and vector functions may take.
#include <clang/AST/ASTContext.h>

#include "belay/thread_block.h"
#include "chip/chip.h"
#include "compiler/plugin/restrictions.h"

namespace belay::plugin {

using namespace clang;

namespace {

// Whether its bytes are not all that there is to it.
bool ownsMore(QualType type, const Origins& origins) {
    const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (record == nullptr || !record->hasDefinition()) return false;
    if (record->isDynamicClass() || (!record->hasTrivialDestructor() && origins.of(*record) == Origins::Kind::System))
        return true;
    return llvm::any_of(record->fields(),
                        [&](const FieldDecl* field) {
                            return field->getType()->isReferenceType() || ownsMore(field->getType(), origins);
                        }) ||
           llvm::any_of(record->bases(),
                        [&](const CXXBaseSpecifier& base) { return ownsMore(base.getType(), origins); });
}

const char* objectionToKernelParameter(QualType type, const Origins& origins) {
    if (type->isReferenceType()) return "a launch copies its arguments, so take it by value";
    if (ownsMore(type, origins)) return "a launch copies only bytes, so pass a plain struct or a __gm__ pointer";
    if (!type->isPointerType() || options().isSimt || spaceOf(type->getPointeeType()) == PointerSpace::Global)
        return nullptr;
    return "the host can point only to global memory, so make it a __gm__ pointer";
}

const char* objectionToVectorParameter(QualType type) {
    if (type->isReferenceType()) return "take it by value";
    const bool isGlobal = type->isPointerType() && spaceOf(type->getPointeeType()) == PointerSpace::Global;
    return isGlobal ? "it reaches only UB, so copy the data there first" : nullptr;
}

constexpr chip::PerArch<bool> kHasThreads = {false, true};

void checkThreadFunction(const FunctionDecl& function, Diagnostics& diagnostics) {
    const SourceLocation place = function.getLocation();
    if (!kHasThreads[static_cast<chip::Arch>(options().arch)])
        diagnostics.error(place, chipName() + " has no SIMT; build for dav-3510");
    if (const uint64_t bound = mostThreadsOf(function); bound < 1 || bound > device::kMostThreads) {
        diagnostics.error(place, "the launch bound is " + Twine(static_cast<int64_t>(bound)) + ", but must be 1 to " +
                                     Twine(device::kMostThreads));
    }
}

}  // namespace

void checkSignature(const Inspection& inspection) {
    const FunctionDecl& function = inspection.function();
    if (isForThreads(function)) checkThreadFunction(function, inspection.diagnostics());
    const bool ofKernel = isKernel(function);
    if (!ofKernel && findMark(function, mark::kVectorFunction) == nullptr) return;
    if (const auto* method = dyn_cast<CXXMethodDecl>(&function); ofKernel && method != nullptr) {
        inspection.breach(
            Rule::KernelMember, function.getLocation(),
            "a kernel cannot be a member of a class; move it outside '" + method->getParent()->getName() + "'");
    }
    for (const ParmVarDecl* parameter : function.parameters()) {
        const QualType type = parameter->getType();
        const char* objection =
            ofKernel ? objectionToKernelParameter(type, inspection.origins()) : objectionToVectorParameter(type);
        if (objection == nullptr) continue;
        inspection.breach(ofKernel ? Rule::KernelParameter : Rule::VectorFunctionParameter, parameter->getLocation(),
                          Twine(ofKernel ? "a kernel" : "a __simd_vf__ function") + " cannot take '" +
                              inAscendTerms(type.getAsString()) + "'; " + objection,
                          parameter->getSourceRange());
    }
}

}  // namespace belay::plugin
