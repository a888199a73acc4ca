#include "compiler/plugin/launch_stubs.h"

#include <clang/AST/ASTContext.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>

#include "compiler/plugin/options.h"

namespace belay::plugin {
namespace {

using Passing = StubParameter::Passing;

// A host program may not have the kernel's headers, so it sees numbers, void* and pointers to structs.
std::pair<StubParameter, std::string> stubParameterOf(clang::QualType given, const clang::ASTContext& context,
                                                      std::string& declarations) {
    clang::QualType type = given.getNonReferenceType().getCanonicalType().getUnqualifiedType();
    if (const auto* named = type->getAs<clang::EnumType>())
        type = named->getDecl()->getIntegerType().getCanonicalType();
    const auto bits = static_cast<unsigned>(context.getTypeSize(type));
    if (type->isPointerType()) return {{Passing::Pointer, bits}, "void*"};
    if (type->isIntegerType()) return {{Passing::Integer, bits}, type->isBooleanType() ? "bool" : type.getAsString()};
    if (type == context.FloatTy || type == context.DoubleTy) return {{Passing::Real, bits}, type.getAsString()};
    const auto* record = type->getAsCXXRecordDecl();
    if (record == nullptr || record->getIdentifier() == nullptr ||
        !record->getDeclContext()->getRedeclContext()->isTranslationUnit() ||
        llvm::isa<clang::ClassTemplateSpecializationDecl>(record))
        return {{Passing::Record, bits}, "void*"};
    declarations += llvm::formatv("{0} {1};\n", record->getKindName(), record->getName());
    return {{Passing::Record, bits}, record->getName().str() + "*"};
}

}  // namespace

std::optional<std::vector<StubParameter>> declareStub(const clang::FunctionDecl& kernel) {
    if (options().stubHeaders.empty() || kernel.getPrimaryTemplate() != nullptr || !kernel.isExternallyVisible())
        return std::nullopt;
    std::vector<StubParameter> parameters;
    std::string declarations;
    std::string list = "uint32_t, void*";
    for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
        const auto [passed, type] = stubParameterOf(parameter->getType(), kernel.getASTContext(), declarations);
        parameters.push_back(passed);
        list += ", " + type + " " + parameter->getNameAsString();
    }
    const std::string name = "aclrtlaunch_" + kernel.getNameAsString();
    const std::string path = options().stubHeaders + "/" + name + ".h";
    llvm::sys::fs::create_directories(options().stubHeaders);
    llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream& header) {
        header << "// Made by `belay cc`. The first two arguments are the count of blocks and the stream.\n"
               << "#pragma once\n\n#include \"acl/acl_base.h\"\n\n"
               << "#ifndef ACLRT_LAUNCH_KERNEL\n#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel\n#endif\n\n"
               << declarations << "extern \"C\" uint32_t " << name << "(" << list << ");\n";
        return llvm::Error::success();
    });
    if (error) {
        clang::DiagnosticsEngine& engine = kernel.getASTContext().getDiagnostics();
        engine.Report(kernel.getLocation(), engine.getCustomDiagID(clang::DiagnosticsEngine::Error, "cannot write %0"))
            << llvm::toString(std::move(error));
    }
    return parameters;
}

void defineStub(llvm::Module& module, const std::string& kernel, llvm::ArrayRef<StubParameter> parameters,
                llvm::Constant* description) {
    llvm::IRBuilder<> builder(module.getContext());
    llvm::Type* const pointer = builder.getPtrTy();
    llvm::SmallVector<llvm::Type*> types = {builder.getInt32Ty(), pointer};
    for (const auto [passing, bits] : parameters) {
        llvm::Type* const real = bits == 32 ? builder.getFloatTy() : builder.getDoubleTy();
        types.push_back(passing == Passing::Integer ? builder.getIntNTy(bits)
                        : passing == Passing::Real  ? real
                                                    : pointer);
    }
    // The source may have declared it.
    auto* stub = llvm::cast<llvm::Function>(
        module.getOrInsertFunction("aclrtlaunch_" + kernel, llvm::FunctionType::get(builder.getInt32Ty(), types, false))
            .getCallee());
    if (!stub->isDeclaration() || stub->arg_size() != types.size()) return;
    stub->setVisibility(llvm::GlobalValue::DefaultVisibility);
    stub->setUWTableKind(llvm::UWTableKind::Default);
    builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", stub));
    llvm::Value* addresses = builder.CreateAlloca(pointer, builder.getInt64(parameters.size() + 1));
    for (size_t i = 0; i < parameters.size(); ++i) {
        llvm::Value* address = stub->getArg(i + 2);
        if (parameters[i].passing != Passing::Record) {
            address = builder.CreateAlloca(address->getType());
            builder.CreateStore(stub->getArg(i + 2), address);
        }
        builder.CreateStore(address, builder.CreateConstGEP1_64(pointer, addresses, i));
    }
    const llvm::FunctionCallee launch = module.getOrInsertFunction("belayLaunchByStub", builder.getInt32Ty(), pointer,
                                                                   builder.getInt32Ty(), pointer, pointer);
    builder.CreateRet(builder.CreateCall(launch, {description, stub->getArg(0), stub->getArg(1), addresses}));
}

}  // namespace belay::plugin
