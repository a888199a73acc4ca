// Tells the checker what an operator's job reads and writes. Each tensor lies inside a live allocation.
#pragma once

#include "framework/executor.h"

namespace belay::framework {

void noteOperatorUses(const Plan& plan, std::span<const Tensor> tensors, std::span<std::byte> workspace);
// For a job whose kernels tell of the rest.
void noteTensorUse(const Tensor& tensor, Operand::Role role);
void checkOperatorInput(const Operand& operand, const Tensor& tensor);
void noteOperatorOutput(const Tensor& tensor);

}  // namespace belay::framework
