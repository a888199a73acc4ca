#pragma once

#include <c10/core/DeviceGuard.h>
#include <c10/core/Stream.h>

#include "torch_npu/csrc/core/npu/NPUFunctions.h"

namespace c10_npu {

inline aclrtStream streamHandle(c10::DeviceIndex device, belayStreamChoice choice) {
    aclrtStream handle = nullptr;
    checkStatus(belayGetStream(device, choice, &handle));
    return handle;
}

// Its id is 0 for the default stream, and otherwise the handle.
class NPUStream {
public:
    enum Unchecked : uint8_t { UNCHECKED };

    explicit NPUStream(c10::Stream stream) : stream_(stream) {
        TORCH_CHECK(stream.device_type() == device_type(), "the stream belongs to ", stream.device(),
                    ", not to an NPU");
    }
    explicit NPUStream(Unchecked /*unused*/, c10::Stream stream) : stream_(stream) {}

    bool operator==(const NPUStream& other) const noexcept { return stream_ == other.stream_; }
    bool operator!=(const NPUStream& other) const noexcept { return stream_ != other.stream_; }
    operator aclrtStream() const { return stream(); }
    operator c10::Stream() const { return stream_; }

    static c10::DeviceType device_type() { return c10::DeviceType::PrivateUse1; }
    c10::DeviceIndex device_index() const { return stream_.device_index(); }
    c10::Device device() const { return stream_.device(); }
    c10::StreamId id() const { return stream_.id(); }
    c10::Stream unwrap() const { return stream_; }

    // The vendor's argument empties a queue on the host, which Belay does not have.
    aclrtStream stream(bool /*need_empty*/ = true) const {
        return id() == 0 ? streamHandle(device_index(), BELAY_STREAM_DEFAULT) : reinterpret_cast<aclrtStream>(id());
    }

    bool query() const {
        aclrtStreamStatus status = {};
        checkStatus(aclrtStreamQuery(stream(), &status));
        return status == ACL_STREAM_STATUS_COMPLETE;
    }

    void synchronize() const { checkStatus(aclrtSynchronizeStream(stream())); }

private:
    c10::Stream stream_;
};

inline NPUStream getStreamFromExternal(aclrtStream stream, c10::DeviceIndex device_index) {
    const c10::Device device(NPUStream::device_type(), device_index < 0 ? current_device() : device_index);
    const bool isDefault = stream == streamHandle(device.index(), BELAY_STREAM_DEFAULT);
    return NPUStream(c10::Stream(c10::Stream::UNSAFE, device, isDefault ? 0 : reinterpret_cast<c10::StreamId>(stream)));
}

inline NPUStream getCurrentNPUStream(c10::DeviceIndex device_index = -1) {
    return getStreamFromExternal(streamHandle(device_index, BELAY_STREAM_CURRENT), device_index);
}

inline NPUStream getDefaultNPUStream(c10::DeviceIndex device_index = -1) {
    return getStreamFromExternal(streamHandle(device_index, BELAY_STREAM_DEFAULT), device_index);
}

inline NPUStream getNPUStreamFromPool(c10::DeviceIndex device = -1) {
    return getStreamFromExternal(streamHandle(device, BELAY_STREAM_FROM_POOL), device);
}

inline NPUStream getStreamFromPool(bool /*isHighPriority*/ = false, c10::DeviceIndex device = -1) {
    return getNPUStreamFromPool(device);
}

inline aclrtStream getCurrentNPUStreamNoWait(c10::DeviceIndex device_index = -1) {
    return streamHandle(device_index, BELAY_STREAM_CURRENT);
}

inline void setCurrentNPUStream(NPUStream stream) { checkStatus(belaySetStream(stream.device_index(), stream)); }

inline bool npuSynchronizeDevice(bool check_error = true) {
    current_device();
    const aclError status = aclrtSynchronizeDevice();
    if (check_error) checkStatus(status);
    return status == ACL_SUCCESS;
}

}  // namespace c10_npu
