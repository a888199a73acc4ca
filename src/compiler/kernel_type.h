// Which cores a kernel runs on.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>

#include "compiler/translation_unit.h"

namespace belay::compiler {

// The value of --kernel-type. Throws Error for an unknown one.
KernelType parseKernelType(std::string_view name);

// The type that the arguments of __mix__ or KERNEL_TASK_TYPE_DEFAULT give, when they are spelled the usual way.
std::optional<KernelType> kernelTypeSpelled(std::string_view arguments);

// For kernels that state no type: judges by the names in the code that a kernel can reach.
class KernelTypeGuesser {
public:
    explicit KernelTypeGuesser(const TranslationUnit& unit);

    KernelType guess(const Function& kernel) const;

private:
    using Evidence = uint8_t;
    using EvidenceByName = std::unordered_map<std::string_view, Evidence>;

    Evidence evidenceAt(size_t index) const;
    Evidence evidenceIn(size_t first, size_t end) const;

    const Tokens& tokens_;
    bool userHasOwnMatmul_ = false;
    EvidenceByName declared_;  // in the declarations of a name, and in all that they reach
    EvidenceByName launched_;  // in the template arguments with which a kernel is launched
};

}  // namespace belay::compiler
