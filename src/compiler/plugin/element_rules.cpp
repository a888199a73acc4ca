// Calls on tensors whose element types the chip lacks.
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>

#include "chip/call_types.h"
#include "chip/cast_types.h"
#include "compiler/plugin/restrictions.h"
#include "isa/vector/signatures.h"

namespace belay::plugin {

using namespace clang;

namespace {

namespace calls = chip::call_types;
namespace vectors = vector_types;

constexpr auto kTypeCount = static_cast<size_t>(ElementType::Other);

chip::Arch arch() { return static_cast<chip::Arch>(options().arch); }

struct CallTypes {
    std::vector<StringRef> names;
    size_t tensor;  // which of the call's tensors has the type
    calls::Types types;
};

const CallTypes* findCall(StringRef name) {
    static const CallTypes kCalls[] = {
        {{"Duplicate"}, 0, calls::kFillTypes},
        {{"CreateVecIndex"}, 0, calls::kIndexTypes},
        {{"Compare", "Compares", "CompareScalar"}, 1, calls::kEqualityTypes},
        {{"Select"}, 0, calls::kSelectTypes},
        {{"Gather", "Brcb"}, 0, calls::kMovedTypes},
        {{"Scatter"}, 0, calls::kScatterTypes},
        {{"GatherMask"}, 1, calls::kGatherMaskTypes},
        {{"Sort32", "MrgSort"}, 0, calls::kScoreTypes},
        {{"ReduceSum"}, 1, calls::kSumTypes},
        {{"ReduceMax", "ReduceMin"}, 1, calls::kExtremeTypes},
        {{"WholeReduceSum", "WholeReduceMax", "WholeReduceMin"}, 1, calls::kRepeatTypes},
        {{"BlockReduceSum", "BlockReduceMax", "BlockReduceMin", "PairReduceSum"}, 1, calls::kGroupTypes},
    };
    const auto* found =
        llvm::find_if(kCalls, [&](const CallTypes& call) { return llvm::is_contained(call.names, name); });
    return found != std::end(kCalls) ? found : nullptr;
}

std::optional<ElementType> elementOf(QualType type, ASTContext& context) {
    const CXXRecordDecl* tensor = type.getNonReferenceType()->getAsCXXRecordDecl();
    if (tensor == nullptr || tensor->getName() != "LocalTensor" || !tensor->hasDefinition()) return std::nullopt;
    const auto* element = tensor->getDefinition()->lookup(&context.Idents.get("kElement")).find_first<VarDecl>();
    const VarDecl* defined = element != nullptr ? element->getInitializingDeclaration() : nullptr;
    const APValue* value = defined != nullptr && defined->hasInit() ? defined->evaluateValue() : nullptr;
    if (value == nullptr) return std::nullopt;
    return static_cast<ElementType>(value->getInt().getZExtValue());
}

// Every element-wise call names its operation once.
std::optional<device::VectorOp> operationOf(const FunctionDecl& call) {
    std::set<uint64_t> named;
    forEachStep(call, [&](const Step& step) {
        const auto* name = dyn_cast<DeclRefExpr>(&step.statement);
        const auto* value = name != nullptr ? dyn_cast<EnumConstantDecl>(name->getDecl()) : nullptr;
        if (value != nullptr && cast<EnumDecl>(value->getDeclContext())->getName() == "VectorOp")
            named.insert(value->getInitVal().getZExtValue());
    });
    if (named.size() != 1) return std::nullopt;
    return static_cast<device::VectorOp>(*named.begin());
}

bool hasSignature(device::VectorOp op, ElementType src, ElementType dst) {
    using enum device::VectorOp;
    // The bitwise operations take some types as the integers of the same width.
    if (src == dst && (op == And || op == Or) && TypeSet(ElementType::Int32, ElementType::Uint32).contains(src))
        return true;
    if (src == dst && op == Not && arch() != chip::Arch::Dav2201 && calls::kFloats.contains(src)) return true;
    for (uint8_t i = 0; i < vectors::NoSignature; ++i) {
        const vectors::TypePair pair = vectors::typesOf(static_cast<vectors::Signature>(i));
        if (pair.src == src && pair.dst == dst) return ((vectors::factsOf(op).signatures[arch()] >> i) & 1) != 0;
    }
    return false;
}

bool hasCast(ElementType src, ElementType dst) {
    return chip::cast_types::modesOf(src, dst)[arch()] != chip::cast_types::kAbsent;
}

std::string typesWhere(llvm::function_ref<bool(ElementType)> holds) {
    std::string list;
    for (size_t i = 0; i < kTypeCount; ++i) {
        if (holds(static_cast<ElementType>(i)))
            list.append(list.empty() ? "" : ", ").append(nameOf(static_cast<ElementType>(i)));
    }
    return list;
}

void refuse(const Inspection& inspection, const Use& use, const Twine& what, const Twine& fix) {
    inspection.breach(Rule::ElementType, use.place,
                      use.callee->getName() + " does not " + what + " on " + chipName() + "; " + fix);
}

void refuseType(const Inspection& inspection, const Use& use, const Twine& given, const std::string& allowed) {
    refuse(inspection, use, "take " + given,
           allowed.empty() ? Twine("build for another chip, or use another call")
                           : "it takes " + Twine(allowed) + ", so Cast to one of those first");
}

void checkCast(const Inspection& inspection, const Use& use, ElementType src, ElementType dst) {
    // The vendor's Cast for dav-3510 compiles for any types, and fails only if it is reached.
    if (hasCast(src, dst) || arch() == chip::Arch::Dav3510) return;
    const std::string between = typesWhere([&](ElementType step) { return hasCast(src, step) && hasCast(step, dst); });
    const std::string fix = src == dst         ? "copy the tensor instead"
                            : !between.empty() ? "cast in two steps, through one of: " + between
                                               : "it converts that only to: " +
                                                     typesWhere([&](ElementType to) { return hasCast(src, to); });
    refuse(inspection, use, Twine("convert ") + nameOf(src) + " to " + nameOf(dst), fix);
}

}  // namespace

void checkElementTypes(const Inspection& inspection, const Use& use) {
    const FunctionDecl& callee = *use.callee;
    const auto* scope = dyn_cast<NamespaceDecl>(callee.getDeclContext());
    if (scope == nullptr || scope->getName() != "AscendC" || callee.getIdentifier() == nullptr ||
        !inspection.origins().isBasicApi(callee.getLocation()))
        return;
    std::vector<ElementType> tensors;
    for (const ParmVarDecl* parameter : callee.parameters()) {
        if (const std::optional<ElementType> type = elementOf(parameter->getType(), callee.getASTContext()))
            tensors.push_back(*type);
    }
    if (tensors.empty()) return;

    const ElementType dst = tensors[0];
    const ElementType src = tensors.size() > 1 ? tensors[1] : dst;
    if (callee.getName() == "Cast") return checkCast(inspection, use, src, dst);
    if (const CallTypes* call = findCall(callee.getName())) {
        const TypeSet allowed = call->types[arch()];
        if (call->tensor >= tensors.size() || allowed.contains(tensors[call->tensor])) return;
        return refuseType(inspection, use, nameOf(tensors[call->tensor]),
                          typesWhere([&](ElementType type) { return allowed.contains(type); }));
    }
    const std::optional<device::VectorOp> op = operationOf(callee);
    if (!op || hasSignature(*op, src, dst)) return;
    refuseType(inspection, use, src == dst ? Twine(nameOf(src)) : Twine(nameOf(src)) + " into " + nameOf(dst),
               typesWhere([&](ElementType type) { return hasSignature(*op, type, src == dst ? type : dst); }));
}

}  // namespace belay::plugin
