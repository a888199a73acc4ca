#pragma once

#include <string>

#include "framework/executor.h"

namespace belay::ops {

// What the kernel lacks for a change of layout, in the words of runsOnNpu. Empty if nothing.
std::string lackedByPackKernel(const framework::Tensor& from, const framework::Tensor& to);

// Gives the job and its workspace size to a plan whose operands are an ND tensor and its NZ form.
void planPackOnNpu(bool inPlace, framework::Plan& plan);

}  // namespace belay::ops
