// What the CPU computes while a stream is capturing goes into the graph, and runs at each replay.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>

#include <functional>

#include "acl/acl.h"

namespace belay::torch_npu {

// That of the current stream, or null.
aclmdlRI modelInCapture();

// As on a card, a graph knows only the address of a device's tensor, and the values of the CPU's unless they are
// pinned.
at::Tensor keptInGraph(const at::Tensor& tensor);
void captureWork(const std::string& name, std::function<void()> work);
// The results get their shapes now, and their values at a replay.
void captureOperator(const c10::OperatorHandle& op, torch::jit::Stack* stack);

}  // namespace belay::torch_npu
