#pragma once

#include <ATen/core/Generator.h>

namespace belay::torch_npu {

at::Generator newGenerator(c10::DeviceIndex device);
const at::Generator& defaultGenerator(c10::DeviceIndex device);
// The one that does the work of a device's generator.
at::Generator hostGeneratorOf(const at::Generator& generator);

}  // namespace belay::torch_npu
