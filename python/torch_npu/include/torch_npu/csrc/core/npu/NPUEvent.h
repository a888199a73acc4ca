#pragma once

#include <c10/core/Event.h>

#include "torch_npu/csrc/core/npu/NPUGuard.h"

namespace c10_npu {

class NPUEvent {
public:
    explicit NPUEvent(unsigned int flags = ACL_EVENT_SYNC)
        : event_(NPUStream::device_type(), (flags & ACL_EVENT_TIME_LINE) != 0 ? c10::EventFlag::BACKEND_DEFAULT
                                                                              : c10::EventFlag::PYTORCH_DEFAULT) {}

    operator aclrtEvent() const { return event(); }
    aclrtEvent event() const { return event_.eventId(); }
    bool isCreated() const { return event() != nullptr; }
    c10::DeviceIndex device_index() const { return event_.device_index(); }

    void record(const NPUStream& stream = getCurrentNPUStream()) { event_.record(stream); }
    void recordOnce(const NPUStream& stream) { event_.recordOnce(stream); }
    void block(const NPUStream& stream) { event_.block(stream); }
    bool query() const { return event_.query(); }
    void synchronize() const { event_.synchronize(); }
    float elapsed_time(const NPUEvent& other) const { return static_cast<float>(event_.elapsedTime(other.event_)); }

private:
    c10::Event event_;
};

}  // namespace c10_npu
