// On a card the cube computes mm and bmm, so they have the same bits as a kernel that calls Mmad.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

namespace belay::torch_npu {

// For the host's views. False for any other operator, and for arguments that the CPU's kernel should judge.
bool multiplyAsCube(const c10::OperatorHandle& op, torch::jit::Stack* stack);

}  // namespace belay::torch_npu
