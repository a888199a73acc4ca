#include "compiler/plugin/counterpart.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Sema/Template.h>

#include "compiler/plugin/marks.h"
#include "compiler/plugin/options.h"

namespace belay::plugin {

using namespace clang;

namespace {

// The same in every pass. The column of a declaration from a macro would not be, so that is the macro's.
std::tuple<StringRef, unsigned, unsigned> placeOf(const Decl& decl) {
    const PresumedLoc place =
        decl.getASTContext().getSourceManager().getPresumedLoc(decl.getCanonicalDecl()->getLocation());
    if (place.isInvalid()) return {};
    return {place.getFilename(), place.getLine(), place.getColumn()};
}

// Each function gives null when it fails.
class Translator {
public:
    Translator(Sema& sema, Counterpart& result) : sema_(sema), context_(sema.getASTContext()), result_(result) {}

    Decl* declaration(const Decl& from) {
        if (const auto known = known_.find(&from); known != known_.end()) return known->second;
        Decl* found = findDeclaration(from);
        if (const auto* named = dyn_cast<NamedDecl>(&from);
            found == nullptr && named != nullptr && result_.missing.empty()) {
            result_.missing =
                named->getDeclName().isEmpty() ? "a type without a name" : "'" + named->getNameAsString() + "'";
        }
        return known_[&from] = found;
    }

private:
    SourceLocation somewhere() const {
        return sema_.getSourceManager().getLocForStartOfFile(sema_.getSourceManager().getMainFileID());
    }

    Decl* findDeclaration(const Decl& from) {
        if (isa<TranslationUnitDecl>(from)) return context_.getTranslationUnitDecl();
        if (const auto* object = dyn_cast<TemplateParamObjectDecl>(&from)) {
            const QualType kind = type(object->getType());
            return kind.isNull() ? nullptr : context_.getTemplateParamObjectDecl(kind, object->getValue());
        }
        if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&from)) {
            auto* pattern = cast_or_null<TemplateDecl>(declaration(*instance->getSpecializedTemplate()));
            TemplateArgumentListInfo written;
            if (pattern == nullptr || !write(instance->getTemplateArgs().asArray(), written)) return nullptr;
            const QualType made = sema_.CheckTemplateIdType(TemplateName(pattern), somewhere(), written);
            return made.isNull() ? nullptr : made->getAsCXXRecordDecl();
        }
        if (const auto* instance = dyn_cast<VarTemplateSpecializationDecl>(&from)) {
            auto* pattern = cast_or_null<VarTemplateDecl>(declaration(*instance->getSpecializedTemplate()));
            TemplateArgumentListInfo written;
            if (pattern == nullptr || !write(instance->getTemplateArgs().asArray(), written)) return nullptr;
            return sema_.CheckVarTemplateId(pattern, somewhere(), somewhere(), written).get();
        }
        if (const auto* function = dyn_cast<FunctionDecl>(&from);
            function != nullptr && function->getPrimaryTemplate() != nullptr) {
            auto* pattern = cast_or_null<FunctionTemplateDecl>(declaration(*function->getPrimaryTemplate()));
            SmallVector<TemplateArgument> list;
            if (pattern == nullptr || !arguments(function->getTemplateSpecializationArgs()->asArray(), list))
                return nullptr;
            return sema_.InstantiateFunctionDeclaration(pattern, TemplateArgumentList::CreateCopy(context_, list),
                                                        pattern->getLocation());
        }
        return member(cast<NamedDecl>(from));
    }

    // The context with its members instantiated.
    DeclContext* opened(Decl* parent) {
        if (auto* record = dyn_cast_or_null<CXXRecordDecl>(parent)) {
            return sema_.isCompleteType(somewhere(), context_.getRecordType(record)) ? record->getDefinition()
                                                                                     : nullptr;
        }
        auto* function = dyn_cast_or_null<FunctionDecl>(parent);
        if (function == nullptr) return cast_or_null<DeclContext>(parent);
        if (function->isImplicitlyInstantiable()) sema_.InstantiateFunctionDefinition(somewhere(), function);
        function = function->getDefinition();
        result_.isInSkippedBody |= function != nullptr && function->hasSkippedBody();
        return function;
    }

    static SmallVector<Decl*> namesakes(const NamedDecl& from, DeclContext& scope, ASTContext& context) {
        SmallVector<Decl*> found;
        const auto add = [&](Decl* decl) {
            if (decl->getKind() == from.getKind() && isKernel(*orPattern(decl)) == isKernel(*orPattern(&from)))
                found.push_back(decl);
        };
        const IdentifierInfo* name = from.getIdentifier();
        if (name != nullptr && !scope.isFunctionOrMethod()) {
            llvm::for_each(scope.lookup(&context.Idents.get(name->getName())), add);
        } else {
            SmallVector<DeclContext*> parts;
            scope.collectAllContexts(parts);
            for (const DeclContext* part : parts) {
                for (Decl* decl : part->decls()) {
                    const auto* named = dyn_cast<NamedDecl>(decl);
                    if (named != nullptr && named->getNameAsString() == from.getNameAsString()) add(decl);
                }
            }
        }
        return found;
    }

    static const Decl* orPattern(const Decl* decl) {
        return decl->getAsFunction() != nullptr ? decl->getAsFunction() : decl;
    }

    // Overloads and unnamed types are told apart by their places, and those of one macro by their order.
    Decl* member(const NamedDecl& from) {
        auto* hostsScope = const_cast<DeclContext*>(from.getDeclContext()->getRedeclContext());
        DeclContext* scope = opened(declaration(*cast<Decl>(hostsScope)));
        if (scope == nullptr) return nullptr;
        SmallVector<Decl*> candidates = namesakes(from, *scope->getPrimaryContext(), context_);
        if (candidates.size() == 1 || (isa<NamespaceDecl>(from) && !candidates.empty())) return candidates.front();

        SmallVector<Decl*> rivals = namesakes(from, *hostsScope->getPrimaryContext(), from.getASTContext());
        for (SmallVector<Decl*>* list : {&candidates, &rivals}) {
            llvm::erase_if(*list, [&](const Decl* decl) { return placeOf(*decl) != placeOf(from); });
            llvm::sort(*list, [](const Decl* a, const Decl* b) { return a->getLocation() < b->getLocation(); });
        }
        const auto self = llvm::find_if(rivals, [&](const Decl* decl) { return declaresSameEntity(decl, &from); });
        const size_t index = self == rivals.end() ? 0 : self - rivals.begin();
        return index < candidates.size() ? candidates[index] : nullptr;
    }

    QualType builtin(const BuiltinType& from) const {
        switch (from.getKind()) {
#define BUILTIN_TYPE(Id, Singleton) \
    case BuiltinType::Id:           \
        return context_.Singleton;
#define PLACEHOLDER_TYPE(Id, Singleton)
#include <clang/AST/BuiltinTypes.def>
            default:
                return {};
        }
    }

    QualType unqualified(const Type& from) {
        if (const auto* plain = dyn_cast<BuiltinType>(&from)) return builtin(*plain);
        if (const TagDecl* tag = from.getAsTagDecl()) {
            const auto* found = cast_or_null<TagDecl>(declaration(*tag));
            return found == nullptr ? QualType() : context_.getTagDeclType(found);
        }
        if (const auto* function = dyn_cast<FunctionProtoType>(&from)) {
            SmallVector<QualType> types = {type(function->getReturnType())};
            for (const QualType parameter : function->getParamTypes()) types.push_back(type(parameter));
            if (llvm::any_of(types, std::mem_fn(&QualType::isNull))) return {};
            return context_.getFunctionType(types.front(), ArrayRef(types).drop_front(), function->getExtProtoInfo());
        }
        if (const auto* vector = dyn_cast<ExtVectorType>(&from)) {
            const QualType lane = type(vector->getElementType());
            return lane.isNull() ? lane : context_.getExtVectorType(lane, vector->getNumElements());
        }
        const auto* array = dyn_cast<ConstantArrayType>(&from);
        const QualType part = array != nullptr ? array->getElementType() : from.getPointeeType();
        QualType inner = part.isNull() || from.isMemberPointerType() ? QualType() : type(part);
        if (inner.isNull()) return {};
        if (array != nullptr)
            return context_.getConstantArrayType(inner, array->getSize(), nullptr, ArraySizeModifier::Normal, 0);
        if (from.isLValueReferenceType()) return context_.getLValueReferenceType(inner);
        if (from.isRValueReferenceType()) return context_.getRValueReferenceType(inner);
        return context_.getPointerType(inner);
    }

    QualType type(QualType from) {
        const SplitQualType parts = from.getCanonicalType().split();
        const QualType plain = unqualified(*parts.Ty);
        if (plain.isNull() && result_.missing.empty()) result_.missing = "'" + from.getAsString() + "'";
        return plain.isNull() ? plain : context_.getCanonicalType(context_.getQualifiedType(plain, parts.Quals));
    }

    // The host has no other memory to point a kernel to.
    QualType madeGlobal(QualType given) const {
        const QualType pointee = given->isPointerType() ? given->getPointeeType() : QualType();
        if (options().isKernelTest || pointee.isNull() || pointee->isFunctionType() || pointee.hasAddressSpace())
            return given;
        const QualType global = context_.getAddrSpaceQualType(pointee, languageSpace(PointerSpace::Global));
        return context_.getCanonicalType(
            context_.getQualifiedType(context_.getPointerType(global), given.getQualifiers()));
    }

    TemplateArgument argument(const TemplateArgument& from) {
        if (from.getKind() == TemplateArgument::Pack) {
            SmallVector<TemplateArgument> list;
            return arguments(from.pack_elements(), list) ? TemplateArgument::CreatePackCopy(context_, list)
                                                         : TemplateArgument();
        }
        if (from.getKind() == TemplateArgument::Template) {
            auto* found = cast_or_null<TemplateDecl>(declaration(*from.getAsTemplate().getAsTemplateDecl()));
            return found == nullptr ? TemplateArgument() : context_.getCanonicalTemplateName(TemplateName(found));
        }
        const QualType kind =
            type(from.getKind() == TemplateArgument::Type ? from.getAsType() : from.getNonTypeTemplateArgumentType());
        if (kind.isNull()) return {};
        switch (from.getKind()) {
            case TemplateArgument::Type:
                return madeGlobal(kind);
            case TemplateArgument::Integral:
                return {context_, from.getAsIntegral(), kind};
            case TemplateArgument::NullPtr:
                return {kind, /*isNullPtr=*/true};
            case TemplateArgument::StructuralValue:
                return from.getAsStructuralValue().isFloat()
                           ? TemplateArgument(context_, kind, from.getAsStructuralValue())
                           : TemplateArgument();
            case TemplateArgument::Declaration:
                if (Decl* found = declaration(*from.getAsDecl()))
                    return {cast<ValueDecl>(found->getCanonicalDecl()), kind};
                [[fallthrough]];
            default:
                return {};
        }
    }

    bool arguments(ArrayRef<TemplateArgument> from, SmallVectorImpl<TemplateArgument>& list) {
        for (const TemplateArgument& one : from) list.push_back(argument(one));
        return llvm::none_of(list, std::mem_fn(&TemplateArgument::isNull));
    }

    bool write(ArrayRef<TemplateArgument> from, TemplateArgumentListInfo& written) {
        SmallVector<TemplateArgument> list;
        if (!arguments(from, list)) return false;
        for (const TemplateArgument& one : list) {
            for (const TemplateArgument& single :
                 one.getKind() == TemplateArgument::Pack ? one.pack_elements() : ArrayRef(one)) {
                written.addArgument(sema_.getTrivialTemplateArgumentLoc(single, QualType(), somewhere()));
            }
        }
        return true;
    }

    Sema& sema_;
    ASTContext& context_;
    Counterpart& result_;
    llvm::DenseMap<const Decl*, Decl*> known_;
};

}  // namespace

Counterpart counterpartOf(const FunctionDecl& hostsKernel, Sema& device) {
    Counterpart result;
    result.kernel = cast_or_null<FunctionDecl>(Translator(device, result).declaration(hostsKernel));
    return result;
}

}  // namespace belay::plugin
