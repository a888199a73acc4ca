#pragma once

#include <string>

#include "runtime/executor.h"

namespace belay::ops {

// What the kernel lacks for a change of layout, in the words of runsOnNpu. Empty if nothing.
std::string lackedByPackKernel(const runtime::Tensor& from, const runtime::Tensor& to);

// Gives the job and its workspace size to a plan whose operands are an ND tensor and its NZ form.
void planPackOnNpu(bool inPlace, runtime::Plan& plan);

}  // namespace belay::ops
