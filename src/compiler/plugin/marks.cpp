#include "compiler/plugin/marks.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>

#include "belay/thread_block.h"
#include "compiler/plugin/options.h"

namespace belay::plugin {

using namespace clang;

namespace {

// The folders of include/belay whose functions are for kernels to call.
constexpr const char* kDeviceFolders[] = {"ascendc/", "c/", "library/", "matmul/", "reg/", "simt/", "tensor/"};

template <typename Attribute>
bool isWrittenWith(const FunctionDecl& function) {
    return llvm::any_of(function.specific_attrs<Attribute>(), [](const Attr* a) { return !a->isImplicit(); });
}

void replaceAll(std::string& text, const std::string& from, const std::string& to) {
    for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
}

}  // namespace

const AnnotateAttr* findMark(const Decl& decl, StringRef mark) {
    for (const Decl* declaration : decl.redecls()) {
        for (const AnnotateAttr* attribute : declaration->specific_attrs<AnnotateAttr>()) {
            if (attribute->getAnnotation() == mark) return attribute;
        }
    }
    return nullptr;
}

int64_t argumentOf(const AnnotateAttr& mark, unsigned index, const ASTContext& context) {
    return mark.args_begin()[index]->EvaluateKnownConstInt(context).extOrTrunc(64).getZExtValue();
}

bool isWrittenForDevice(const FunctionDecl& function) {
    return isWrittenWith<CUDADeviceAttr>(function) || isKernel(function);
}

bool isDeviceOnly(const FunctionDecl& function) {
    return isWrittenForDevice(function) && !isWrittenWith<CUDAHostAttr>(function);
}

bool isForThreads(const FunctionDecl& function) {
    const FunctionDecl& outermost = *outermostFunction(&function);
    return options().isSimt || findMark(outermost, mark::kThreadFunction) != nullptr ||
           findMark(outermost, mark::kThreadCallee) != nullptr;
}

uint64_t mostThreadsOf(const FunctionDecl& function) {
    const AnnotateAttr* bound = findMark(function, mark::kMostThreads);
    return bound != nullptr ? argumentOf(*bound, 0, function.getASTContext()) : device::kUsualMostThreads;
}

const FunctionDecl* outermostFunction(const DeclContext* context) {
    const FunctionDecl* outermost = nullptr;
    for (; context != nullptr; context = context->getLexicalParent()) {
        if (const auto* function = dyn_cast<FunctionDecl>(context)) outermost = function;
    }
    return outermost;
}

PointerSpace spaceOf(QualType type) {
    const LangAS space = type.getAddressSpace();
    return isTargetAddressSpace(space) ? static_cast<PointerSpace>(toTargetAddressSpace(space)) : PointerSpace::Private;
}

LangAS languageSpace(PointerSpace space) { return getLangASFromTargetAS(static_cast<unsigned>(space)); }

const char* qualifierOf(PointerSpace space) {
    constexpr const char* kQualifiers[kPointerSpaceCount] = {
        "", "__gm__", "__ubuf__", "__cbuf__", "__ca__", "__cb__", "__cc__", "__biasbuf__", "__fbuf__", "__ssbuf__"};
    return static_cast<unsigned>(space) < kPointerSpaceCount ? kQualifiers[static_cast<unsigned>(space)] : "";
}

std::string inAscendTerms(std::string text) {
    for (unsigned space = 1; space < kPointerSpaceCount; ++space) {
        const std::string number = std::to_string(space);
        const char* qualifier = qualifierOf(static_cast<PointerSpace>(space));
        replaceAll(text, "__attribute__((address_space(" + number + ")))", qualifier);
        replaceAll(text, "address space '" + number + "'", std::string("address space ") + qualifier);
    }
    constexpr std::pair<const char*, const char*> kNames[] = {
        {" (aka '__fp16')", ""},  {" (aka '__bf16')", ""},      {"__fp16", "half"},
        {"__bf16", "bfloat16_t"}, {"__device__", "__aicore__"}, {"in CUDA", "in device code"}};
    for (const auto& [from, to] : kNames) replaceAll(text, from, to);
    return text;
}

std::string spell(QualType type, const ASTContext& context) {
    type = type.getCanonicalType().getUnqualifiedType();
    if (isa<BuiltinType>(type) && type->isIntegerType() && !type->isBooleanType()) {
        return (type->isUnsignedIntegerType() ? "uint" : "int") + std::to_string(context.getTypeSize(type)) + "_t";
    }
    return inAscendTerms(type.getAsString(context.getPrintingPolicy()));
}

Origins::Kind Origins::of(SourceLocation place) const {
    if (place.isInvalid()) return Kind::System;
    place = sources_.getExpansionLoc(place);
    const FileID id = sources_.getFileID(place);
    if (const auto known = known_.find(id); known != known_.end()) return known->second;

    Kind kind = sources_.isInSystemHeader(place) ? Kind::System : Kind::User;
    if (const OptionalFileEntryRef file = sources_.getFileEntryRefForID(id)) {
        const std::string folder = sources_.getFileManager().getCanonicalName(file->getDir()).str() + "/";
        StringRef inside = folder;
        if (inside.consume_front(options().headers + "/belay/")) {
            const bool isDevice = llvm::any_of(kDeviceFolders, [&](auto name) { return inside.starts_with(name); });
            kind = isDevice ? Kind::DeviceApi : Kind::OtherBelay;
        }
    }
    return known_[id] = kind;
}

Origins::Kind Origins::of(const Decl& decl) const {
    const Kind kind = of(decl.getLocation());
    if (kind != Kind::System) return kind;
    const FunctionDecl* function =
        outermostFunction(isa<FunctionDecl>(decl) ? cast<DeclContext>(&decl) : decl.getDeclContext());
    return function != nullptr && isWrittenForDevice(*function) ? Kind::User : kind;
}

}  // namespace belay::plugin
