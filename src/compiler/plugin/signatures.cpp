#include "compiler/plugin/signatures.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>
#include <llvm/IR/Constants.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include "compiler/plugin/options.h"
#include "compiler/plugin/pass.h"

namespace belay::plugin {
namespace {

namespace json = llvm::json;

class TypeDescriber {
public:
    explicit TypeDescriber(const clang::ASTContext& context) : context_(context) {}

    // A type that is none of a number, a pointer, an array and a plain struct has only its name and size.
    json::Object describe(clang::QualType given) const {
        const clang::QualType type = plain(given);
        json::Object described{{"name", spell(type, context_)},
                               {"bytes", type->isIncompleteType() ? 0 : bytesOf(type)}};
        if (const std::string number = numberName(type); !number.empty()) {
            described["number"] = number;
        } else if (type->isPointerType()) {
            const clang::QualType target = plain(type->getPointeeType());
            described["points_to"] = numberName(target);
        } else if (const clang::ConstantArrayType* array = context_.getAsConstantArrayType(type)) {
            described["count"] = array->getZExtSize();
            described["element"] = describe(array->getElementType());
        } else if (json::Array fields; addFields(type->getAsCXXRecordDecl(), 0, fields)) {
            described["fields"] = std::move(fields);
        }
        return described;
    }

private:
    static clang::QualType plain(clang::QualType type) {
        type = type.getNonReferenceType().getCanonicalType().getUnqualifiedType();
        const auto* named = type->getAs<clang::EnumType>();
        return named != nullptr ? named->getDecl()->getIntegerType().getCanonicalType() : type;
    }

    int64_t bytesOf(clang::QualType type) const { return context_.getTypeSizeInChars(type).getQuantity(); }

    // As NumPy and PyTorch have it.
    std::string numberName(clang::QualType type) const {
        if (type->isBooleanType()) return "bool";
        if (type->isBFloat16Type()) return "bfloat16";
        if (!type->isIntegerType() && !type->isRealFloatingType()) return "";
        const char* const kind = !type->isIntegerType() ? "float" : type->isSignedIntegerType() ? "int" : "uint";
        return llvm::formatv("{0}{1}", kind, context_.getTypeSize(type));
    }

    json::Value valueOf(const clang::APValue& value) const {
        if (value.isInt())
            return value.getInt().isSigned() ? json::Value(value.getInt().getExtValue())
                                             : value.getInt().getZExtValue();
        // JSON has no infinity.
        if (value.isFloat()) {
            llvm::APFloat wide = value.getFloat();
            bool isInexact = false;
            wide.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &isInexact);
            llvm::SmallString<32> text;
            wide.toString(text);
            return text.str().str();
        }
        json::Array parts;
        for (unsigned i = 0; value.isArray() && i < value.getArraySize(); ++i)
            parts.push_back(valueOf(i < value.getArrayInitializedElts() ? value.getArrayInitializedElt(i)
                                                                        : value.getArrayFiller()));
        for (unsigned i = 0; value.isStruct() && i < value.getStructNumBases(); ++i)
            llvm::append_range(parts, *valueOf(value.getStructBase(i)).getAsArray());
        for (unsigned i = 0; value.isStruct() && i < value.getStructNumFields(); ++i)
            parts.push_back(valueOf(value.getStructField(i)));
        return value.isArray() || value.isStruct() ? json::Value(std::move(parts)) : nullptr;
    }

    bool addFields(const clang::CXXRecordDecl* record, int64_t offset, json::Array& fields) const {
        if (record == nullptr || !record->hasDefinition() || record->isUnion() || record->isInvalidDecl() ||
            !record->isTriviallyCopyable())
            return false;
        const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(record);
        for (const clang::CXXBaseSpecifier& base : record->bases()) {
            const clang::CXXRecordDecl* parent = base.getType()->getAsCXXRecordDecl();
            if (!addFields(parent, offset + layout.getBaseClassOffset(parent).getQuantity(), fields)) return false;
        }
        for (const clang::FieldDecl* field : record->fields()) {
            if (field->isBitField() || field->getType()->isReferenceType()) return false;
            json::Object described{
                {"name", field->getNameAsString()},
                {"offset",
                 offset + context_.toCharUnitsFromBits(layout.getFieldOffset(field->getFieldIndex())).getQuantity()},
                {"type", describe(field->getType())}};
            const clang::Expr* initial = field->getInClassInitializer();
            if (clang::Expr::EvalResult result; initial != nullptr && initial->EvaluateAsRValue(result, context_))
                described["default"] = valueOf(result.Val);
            fields.push_back(std::move(described));
        }
        return true;
    }

    const clang::ASTContext& context_;
};

// "elements" has the name of each parameter, and the template parameter that it points to or -1.
json::Object describeTemplate(const clang::FunctionTemplateDecl& kernel) {
    json::Array parameters;
    for (const clang::NamedDecl* parameter : *kernel.getTemplateParameters())
        parameters.push_back(parameter->getNameAsString());
    json::Array elements;
    for (const clang::ParmVarDecl* parameter : kernel.getTemplatedDecl()->parameters()) {
        const clang::QualType type = parameter->getType();
        const auto* target =
            type->isPointerType() ? type->getPointeeType()->getAs<clang::TemplateTypeParmType>() : nullptr;
        elements.push_back(json::Array{parameter->getNameAsString(),
                                       target != nullptr ? static_cast<int64_t>(target->getIndex()) : -1});
    }
    return json::Object{{"name", kernel.getNameAsString()},
                        {"qualified", kernel.getQualifiedNameAsString()},
                        {"parameters", std::move(parameters)},
                        {"required", kernel.getTemplateParameters()->getMinRequiredArguments()},
                        {"elements", std::move(elements)}};
}

}  // namespace

std::string signaturesOf(llvm::ArrayRef<clang::FunctionDecl*> kernels, clang::ASTContext& context,
                         const Origins& origins) {
    const TypeDescriber types(context);
    json::Array described;
    for (const clang::FunctionDecl* kernel : kernels) {
        json::Array parameters;
        for (const clang::ParmVarDecl* parameter : kernel->parameters())
            parameters.push_back(
                json::Object{{"name", parameter->getNameAsString()}, {"type", types.describe(parameter->getType())}});
        described.push_back(json::Object{{"name", kernel->getNameAsString()},
                                         {"is_instance", kernel->getPrimaryTemplate() != nullptr},
                                         {"parameters", std::move(parameters)}});
    }
    json::Array templates;
    json::Object records;
    forEachDeclaration(*context.getTranslationUnitDecl(), origins, [&](clang::Decl& decl) {
        if (const clang::FunctionDecl* function = decl.getAsFunction(); function != nullptr && isKernel(*function)) {
            if (function->getDescribedFunctionTemplate() != nullptr && function->isThisDeclarationADefinition())
                templates.push_back(describeTemplate(*function->getDescribedFunctionTemplate()));
        } else if (const auto* named = llvm::dyn_cast<clang::TypeDecl>(&decl);
                   named != nullptr && !decl.isTemplated()) {
            const clang::QualType type = context.getTypeDeclType(named);
            if (origins.of(decl) != Origins::Kind::User || !type->isRecordType() || type->isIncompleteType()) return;
            if (json::Object record = types.describe(type); record.get("fields") != nullptr)
                records.try_emplace(named->getNameAsString(), std::move(record));
        }
    });
    return llvm::formatv("{0}", json::Value(json::Object{{"kernels", std::move(described)},
                                                         {"templates", std::move(templates)},
                                                         {"records", std::move(records)},
                                                         {"is_simt", options().isSimt}}));
}

void exportSignatures(llvm::Module& module, const std::string& signatures, llvm::ArrayRef<llvm::Constant*> kernels) {
    const auto place = [&](const char* name, llvm::Constant* value) {
        llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(name, value->getType()))->setInitializer(value);
    };
    place("belaySignatures", llvm::ConstantDataArray::getString(module.getContext(), signatures));
    llvm::Type* const pointer = llvm::PointerType::get(module.getContext(), 0);
    place("belayKernels", llvm::ConstantArray::get(llvm::ArrayType::get(pointer, kernels.size()), kernels));
}

}  // namespace belay::plugin
