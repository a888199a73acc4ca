// Whether the program's own arrays fit on a core's stack. Belay's objects are larger than the vendor's, and do not
// count.
#include <clang/AST/ASTContext.h>

#include "compiler/plugin/restrictions.h"

namespace belay::plugin {

using namespace clang;

namespace {

struct Depth {
    uint64_t bytes = 0;
    const VarDecl* largest = nullptr;
    uint64_t largestBytes = 0;

    Depth operator+(const Depth& other) const {
        Depth sum = largestBytes >= other.largestBytes ? *this : other;
        sum.bytes = llvm::SaturatingAdd(bytes, other.bytes);
        return sum;
    }
    bool operator<(const Depth& other) const { return bytes < other.bytes; }
};

class StackMeasure {
public:
    StackMeasure(const ASTContext& context, CallGraph& calls, const Origins& origins)
        : context_(context), calls_(calls), origins_(origins) {}

    // Along its deepest chain of calls.
    Depth depthOf(const FunctionDecl& function) {
        if (const auto [known, isNew] = depths_.try_emplace(&function); !isNew) return known->second;
        if (origins_.of(function) != Origins::Kind::User) return {};
        Depth deepest;
        for (const Use& use : calls_.usesOf(function)) {
            if (!use.isDead) deepest = std::max(deepest, depthOf(*use.callee));
        }
        return depths_[&function] = frameOf(function) + deepest;
    }

private:
    uint64_t arrayBytesIn(QualType type) const {
        if (const ConstantArrayType* array = context_.getAsConstantArrayType(type)) {
            const QualType element = context_.getBaseElementType(array);
            const uint64_t count = context_.getConstantArrayElementCount(array);
            const bool isUsersRecord =
                element->isRecordType() && !origins_.isBelays(element->getAsRecordDecl()->getLocation());
            const uint64_t each = element->isRecordType()
                                      ? (isUsersRecord ? plainBytesOf(*element->getAsCXXRecordDecl()) : 0)
                                      : context_.getTypeSizeInChars(element).getQuantity();
            return llvm::SaturatingMultiply(count, each);
        }
        const CXXRecordDecl* record = type->getAsCXXRecordDecl();
        return record != nullptr && !origins_.isBelays(record->getLocation()) ? plainBytesOf(*record) : 0;
    }

    uint64_t plainBytesOf(const CXXRecordDecl& record) const {
        if (!record.hasDefinition() || record.isInvalidDecl()) return 0;
        uint64_t bytes = 0;
        for (const FieldDecl* field : record.fields()) {
            const QualType type = field->getType();
            const uint64_t own =
                type->isScalarType() ? context_.getTypeSizeInChars(type).getQuantity() : arrayBytesIn(type);
            bytes = record.isUnion() ? std::max(bytes, own) : llvm::SaturatingAdd(bytes, own);
        }
        for (const CXXBaseSpecifier& base : record.bases())
            bytes = llvm::SaturatingAdd(bytes, arrayBytesIn(base.getType()));
        return bytes;
    }

    // Blocks that follow one another share their room.
    Depth frameOf(const FunctionDecl& function) const {
        std::vector<std::pair<const Stmt*, const Stmt*>> parents;
        llvm::DenseMap<const Stmt*, Depth> own;
        llvm::DenseMap<const Stmt*, Depth> nested;
        forEachStep(function, [&](const Step& step) {
            if (step.isDead || isa<Expr>(step.statement)) return;
            parents.emplace_back(&step.statement, step.parent);
            const auto* declarations = dyn_cast<DeclStmt>(&step.statement);
            if (declarations == nullptr) return;
            for (const Decl* decl : declarations->decls()) {
                const auto* variable = dyn_cast<VarDecl>(decl);
                if (variable == nullptr || !variable->hasLocalStorage() || variable->isInvalidDecl() ||
                    variable->isConstexpr())
                    continue;
                const uint64_t bytes = arrayBytesIn(variable->getType());
                own[step.parent] = own[step.parent] + Depth{bytes, variable, bytes};
            }
        });
        for (const auto& [statement, parent] : llvm::reverse(parents)) {
            const Depth inside = own.lookup(statement) + nested.lookup(statement);
            nested[parent] = std::max(nested.lookup(parent), inside);
        }
        return nested.lookup(nullptr);
    }

    const ASTContext& context_;
    CallGraph& calls_;
    const Origins& origins_;
    std::map<const FunctionDecl*, Depth> depths_;
};

}  // namespace

void checkStack(const FunctionDecl& kernel, CallGraph& calls, Diagnostics& diagnostics) {
    const Depth depth = StackMeasure(kernel.getASTContext(), calls, diagnostics.origins()).depthOf(kernel);
    if (depth.bytes <= options().stackBytes) return;
    Inspection(kernel, diagnostics)
        .breach(Rule::StackSize, depth.largest->getLocation(),
                "the kernel '" + kernel.getNameAsString() + "' needs " + Twine(depth.bytes) + " bytes of stack, " +
                    Twine(depth.largestBytes) + " of them for '" + depth.largest->getNameAsString() +
                    "', but a core has " + Twine(options().stackBytes) +
                    "; keep large arrays in UB, or pass -mllvm -cce-aicore-stack-size=BYTES");
}

}  // namespace belay::plugin
