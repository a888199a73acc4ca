// A device has its own random numbers, so drawing there leaves the CPU's as they were. They are not the chip's.
#include "generators.h"

#include <ATen/CPUGeneratorImpl.h>
#include <torch/library.h>

#include "allocator.h"
#include "torch_npu/csrc/core/npu/NPUFunctions.h"

namespace belay::torch_npu {
namespace {

struct DeviceGenerator : c10::GeneratorImpl {
    DeviceGenerator(c10::DeviceIndex device, at::Generator onHost)
        : GeneratorImpl({kNpu, device}, c10::DispatchKeySet(c10::DispatchKey::PrivateUse1)), host(std::move(onHost)) {}

    void set_current_seed(uint64_t seed) override { host.set_current_seed(seed); }
    uint64_t current_seed() const override { return host.current_seed(); }
    uint64_t seed() override { return host.seed(); }
    void set_offset(uint64_t offset) override { host.set_offset(offset); }
    uint64_t get_offset() const override { return host.get_offset(); }
    void set_state(const c10::TensorImpl& state) override { host.unsafeGetGeneratorImpl()->set_state(state); }
    c10::intrusive_ptr<c10::TensorImpl> get_state() const override {
        return host.unsafeGetGeneratorImpl()->get_state();
    }
    GeneratorImpl* clone_impl() const override { return new DeviceGenerator(device().index(), host.clone()); }

    at::Generator host;
};

TORCH_LIBRARY_FRAGMENT(npu, library) {
    library.def("_default_generator",
                [](int64_t device) { return defaultGenerator(static_cast<c10::DeviceIndex>(device)); });
}

}  // namespace

at::Generator newGenerator(c10::DeviceIndex device) {
    return at::make_generator<DeviceGenerator>(device < 0 ? c10_npu::current_device() : device,
                                               at::detail::createCPUGenerator());
}

const at::Generator& defaultGenerator(c10::DeviceIndex device) {
    static const auto* all = [] {
        auto* made = new std::vector<at::Generator>;
        for (c10::DeviceIndex each = 0; each < c10_npu::device_count(); ++each)
            made->emplace_back(newGenerator(each)).seed();
        return made;
    }();
    return all->at(device < 0 ? c10_npu::current_device() : device);
}

at::Generator hostGeneratorOf(const at::Generator& generator) {
    TORCH_CHECK(generator.device().type() == kNpu, "Expected a 'npu' device type for generator but found '",
                generator.device().type(), "'");
    return generator.get<DeviceGenerator>()->host;
}

}  // namespace belay::torch_npu
