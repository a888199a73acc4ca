// Which cores a kernel runs on.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/translation_unit.h"

namespace belay::compiler {

// The value of --kernel-type. Throws Error for an unknown one.
KernelType parseKernelType(std::string_view name);

// The type that the arguments of __mix__ or KERNEL_TASK_TYPE_DEFAULT give, when they are spelled the usual way.
std::optional<KernelType> kernelTypeSpelled(std::string_view arguments);

// For a kernel that states no type: judges by the names in the code that the kernel can reach.
KernelType guessKernelType(const TranslationUnit& unit, const Function& kernel);

}  // namespace belay::compiler
