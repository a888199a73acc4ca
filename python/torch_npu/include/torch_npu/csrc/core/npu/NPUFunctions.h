#pragma once

#include <c10/core/Device.h>

#include "belay/embedding.h"
#include "torch_npu/csrc/core/npu/NPUException.h"

namespace c10_npu {

inline c10::DeviceIndex device_count() noexcept {
    uint32_t count = 0;
    aclrtGetDeviceCount(&count);
    return static_cast<c10::DeviceIndex>(count);
}

inline aclError GetDevice(int32_t* device) { return belayGetDevice(device); }
inline aclError SetDevice(c10::DeviceIndex device) { return belaySetDevice(device); }

inline c10::DeviceIndex current_device() {
    int32_t device = 0;
    checkStatus(GetDevice(&device));
    return static_cast<c10::DeviceIndex>(device);
}

inline void set_device(c10::DeviceIndex device) { checkStatus(SetDevice(device)); }

inline void device_synchronize() {
    current_device();
    checkStatus(aclrtSynchronizeDevice());
}

}  // namespace c10_npu
