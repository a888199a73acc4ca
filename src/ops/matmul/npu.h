#pragma once

#include <string>

#include "framework/executor.h"
#include "ops/matmul/host.h"

namespace belay::ops {

// What the kernel lacks for this product, in the words of runsOnNpu. Empty if nothing.
std::string lackedByMatmulKernel(const Matmul& matmul, aclDataType outType);

// Gives the job and its workspace size to a plan whose operands are self, mat2 and out.
void planMatmulOnNpu(const Matmul& matmul, framework::Plan& plan);

}  // namespace belay::ops
