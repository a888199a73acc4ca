// Devices, streams and events, as PyTorch's core asks for them.
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include "allocator.h"
#include "generators.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace belay::torch_npu {
namespace {

using c10_npu::checkStatus;
using c10_npu::NPUStream;

struct Guards : c10::impl::DeviceGuardImplInterface {
    c10::DeviceType type() const override { return kNpu; }
    c10::DeviceIndex deviceCount() const noexcept override { return c10_npu::device_count(); }
    c10::Device getDevice() const override { return {kNpu, c10_npu::current_device()}; }
    void setDevice(c10::Device device) const override { exchangeDevice(device); }

    c10::Device exchangeDevice(c10::Device device) const override {
        const c10::Device before = getDevice();
        if (device.has_index() && device != before) c10_npu::set_device(device.index());
        return before;
    }

    void uncheckedSetDevice(c10::Device device) const noexcept override {
        if (int32_t before = 0; c10_npu::GetDevice(&before) == ACL_SUCCESS && before != device.index())
            c10_npu::SetDevice(device.index());
    }

    void synchronizeDevice(c10::DeviceIndex device) const override {
        const c10::DeviceGuard guard({kNpu, device});
        c10_npu::device_synchronize();
    }

    c10::Stream getStream(c10::Device device) const noexcept override {
        return c10_npu::getCurrentNPUStream(device.index());
    }
    c10::Stream getDefaultStream(c10::Device device) const override {
        return c10_npu::getDefaultNPUStream(device.index());
    }
    c10::Stream getNewStream(c10::Device device, int /*priority*/) const override {
        return c10_npu::getNPUStreamFromPool(device.index());
    }
    c10::Stream getStreamFromGlobalPool(c10::Device device, bool /*isHighPriority*/) const override {
        return getNewStream(device, 0);
    }
    bool queryStream(const c10::Stream& stream) const override { return NPUStream(stream).query(); }
    void synchronizeStream(const c10::Stream& stream) const override { NPUStream(stream).synchronize(); }

    c10::Stream exchangeStream(c10::Stream stream) const noexcept override {
        const c10::Stream before = getStream(stream.device());
        c10_npu::setCurrentNPUStream(NPUStream(stream));
        return before;
    }

    void record(void** event, const c10::Stream& stream, c10::DeviceIndex /*device*/,
                c10::EventFlag flag) const override {
        const c10::DeviceGuard guard(stream.device());
        const uint32_t timing = flag == c10::EventFlag::BACKEND_DEFAULT ? ACL_EVENT_TIME_LINE : 0;
        if (*event == nullptr) checkStatus(aclrtCreateEventExWithFlag(event, ACL_EVENT_SYNC | timing));
        checkStatus(aclrtRecordEvent(*event, NPUStream(stream)));
    }

    void block(void* event, const c10::Stream& stream) const override {
        const c10::DeviceGuard guard(stream.device());
        if (event != nullptr) checkStatus(aclrtStreamWaitEvent(NPUStream(stream), event));
    }

    bool queryEvent(void* event) const override {
        aclrtEventRecordedStatus status = ACL_EVENT_RECORDED_STATUS_COMPLETE;
        if (event != nullptr) checkStatus(aclrtQueryEventStatus(event, &status));
        return status == ACL_EVENT_RECORDED_STATUS_COMPLETE;
    }

    void synchronizeEvent(void* event) const override {
        if (event != nullptr) checkStatus(aclrtSynchronizeEvent(event));
    }

    // Like the vendor's, it waits for both.
    double elapsedTime(void* start, void* end, c10::DeviceIndex /*device*/) const override {
        synchronizeEvent(start);
        synchronizeEvent(end);
        float milliseconds = 0;
        checkStatus(aclrtEventElapsedTime(&milliseconds, start, end));
        return milliseconds;
    }

    void destroyEvent(void* event, c10::DeviceIndex /*device*/) const noexcept override {
        if (event != nullptr) aclrtDestroyEvent(event);
    }
};

aclrtPtrAttributes attributesOf(const void* data) {
    aclrtPtrAttributes attributes = {{0, ACL_MEM_LOCATION_TYPE_UNREGISTERED}, 0, {}};
    if (data != nullptr) checkStatus(aclrtPointerGetAttributes(data, &attributes));
    return attributes;
}

// PyTorch's releases differ in which of these they have, so none says `override`.
// NOLINTBEGIN(modernize-use-override)
struct Hooks : at::PrivateUse1HooksInterface {
    virtual bool isBuilt() const { return true; }
    virtual bool isAvailable() const { return true; }
    virtual bool hasPrimaryContext(c10::DeviceIndex /*device*/) const { return true; }
    virtual c10::DeviceIndex deviceCount() const { return c10_npu::device_count(); }
    virtual c10::DeviceIndex getCurrentDevice() const { return c10_npu::current_device(); }
    virtual void setCurrentDevice(c10::DeviceIndex device) const { c10_npu::set_device(device); }
    virtual c10::DeviceIndex exchangeDevice(c10::DeviceIndex device) const {
        return Guards().exchangeDevice({kNpu, device}).index();
    }
    virtual c10::DeviceIndex maybeExchangeDevice(c10::DeviceIndex device) const { return exchangeDevice(device); }
    virtual const at::Generator& getDefaultGenerator(c10::DeviceIndex device) const { return defaultGenerator(device); }
    virtual at::Generator getNewGenerator(c10::DeviceIndex device) const { return newGenerator(device); }
    virtual c10::Allocator* getPinnedMemoryAllocator() const { return pinnedAllocator(); }
    virtual bool isPinnedPtr(const void* data) const {
        return attributesOf(data).location.type == ACL_MEM_LOCATION_TYPE_HOST;
    }
    virtual at::Device getDeviceFromPtr(void* data) const {
        return {kNpu, static_cast<c10::DeviceIndex>(attributesOf(data).location.id)};
    }
    virtual void resizePrivateUse1Bytes(const c10::Storage& storage, size_t bytes) const {
        resizeStorage(storage, bytes);
    }
};
// NOLINTEND(modernize-use-override)

C10_REGISTER_GUARD_IMPL(PrivateUse1, Guards);
[[gnu::constructor]] void registerHooks() { at::RegisterPrivateUse1HooksInterface(new Hooks); }

}  // namespace
}  // namespace belay::torch_npu
