// One preprocessed source file and what it says about kernels and cores.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "belay/launch_abi.h"
#include "compiler/syntax.h"
#include "compiler/tokens.h"

namespace belay::compiler {

using device::CoreKind;
using device::KernelType;

struct Kernel {
    Function function;
    std::string typeExpression;      // C++ that gives its KernelType
    std::optional<KernelType> type;  // unknown when only the compiler can evaluate the expression
};

struct UnitOptions {
    std::string belayHeaders;              // the folder, with a final slash
    std::optional<KernelType> kernelType;  // for kernels that state none, in place of the guess
    // Gives the text of a source or header as it is on disk.
    std::function<std::string(const std::string& path)> readSource;
};

class TranslationUnit {
public:
    TranslationUnit(std::string preprocessed, const UnitOptions& options);
    TranslationUnit(const TranslationUnit&) = delete;
    TranslationUnit& operator=(const TranslationUnit&) = delete;

    const Tokens& tokens() const { return tokens_; }
    // Declarations and definitions.
    const std::vector<Kernel>& kernels() const { return kernels_; }
    // The unqualified names of the device functions that are defined without `inline`.
    const std::vector<std::string>& outOfLineDeviceFunctions() const { return outOfLineDeviceFunctions_; }

    // The user's code is everything but Belay's headers and those system headers that hold no device code.
    bool isUserCode(size_t index) const { return isUserFile_[tokens_[index].file]; }
    // Whether the code differs at compile time between cube and vector cores.
    bool dependsOnCoreKind() const { return dependsOnCoreKind_; }
    bool mayRunOn(CoreKind kind) const;
    bool hasExplicitInstantiation() const { return hasExplicitInstantiation_; }

private:
    void classifyFiles(const UnitOptions& options);
    void findDeclarations();
    void findCoreDependence(const UnitOptions& options);
    void resolveTypes(const UnitOptions& options);
    size_t findTaskTypeIn(const Function& kernel) const;
    size_t findTaskTypeOutsideKernels() const;

    std::string text_;
    Tokens tokens_;
    std::vector<bool> isUserFile_;
    std::vector<Kernel> kernels_;
    std::vector<size_t> taskTypes_;
    std::vector<std::string> outOfLineDeviceFunctions_;
    bool dependsOnCoreKind_ = false;
    bool hasExplicitInstantiation_ = false;
};

}  // namespace belay::compiler
