// The functions aclrtlaunch_NAME, by which plain host code launches the kernels of an ascendc_library.
#pragma once

#include <clang/AST/Decl.h>
#include <llvm/IR/Module.h>

namespace belay::plugin {

struct StubParameter {
    enum class Passing : uint8_t { Integer, Real, Pointer, Record };

    Passing passing;
    unsigned bits;
};

// Writes the stub's header. Nothing if stubs are not asked for, or if the kernel is a template or private to its file.
std::optional<std::vector<StubParameter>> declareStub(const clang::FunctionDecl& kernel);

// `description` is the kernel's CompiledKernel.
void defineStub(llvm::Module& module, const std::string& kernel, llvm::ArrayRef<StubParameter> parameters,
                llvm::Constant* description);

}  // namespace belay::plugin
