#pragma once

#include <c10/core/StreamGuard.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace c10_npu {

struct NPUGuard : c10::DeviceGuard {
    explicit NPUGuard(c10::Device device) : DeviceGuard(device) {}
    explicit NPUGuard(c10::DeviceIndex index) : DeviceGuard({NPUStream::device_type(), index}) {}

    void set_device(c10::Device device) { reset_device(device); }
};

struct OptionalNPUGuard : c10::OptionalDeviceGuard {
    using OptionalDeviceGuard::OptionalDeviceGuard;

    void set_device(c10::Device device) { reset_device(device); }
    void set_index(c10::DeviceIndex index) { reset_device({NPUStream::device_type(), index}); }
};

using NPUStreamGuard = c10::StreamGuard;
using OptionalNPUStreamGuard = c10::OptionalStreamGuard;

}  // namespace c10_npu
