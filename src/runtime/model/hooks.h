// What the other calls of the runtime ask of the models.
#pragma once

#include "runtime/event.h"

namespace belay::runtime {

bool isCapturing(const Stream& stream);

// Each of these refuses the current call.
void requireNotCapturing(const Stream& stream);
void requireNotCaptured(const Event& event);
// The stream is neither capturing nor bound.
void requireOutsideModels(const Stream& stream);
// For a call that copies or fills at once, which the mode of a capture may forbid.
void requireCapturesAllow(aclError code);

// That of a persistent stream, which takes work only while it is bound to a model.
std::shared_ptr<Recorder> recorderOfUnboundStream();

// True if the call has gone into a model. A wait for a captured event brings its stream into that capture.
bool keepRecord(const std::shared_ptr<Event>& event, const Stream& stream);
bool keepWait(const std::shared_ptr<Event>& event, aclrtStream handle, const std::shared_ptr<Stream>& stream);
bool keepReset(const std::shared_ptr<Event>& event, const Stream& stream);
// Each replay records the event for streams outside the model, or waits for their last record.
void keepExternalRecord(const std::shared_ptr<Event>& event, const Stream& stream);
void keepExternalWait(const std::shared_ptr<Event>& event, const Stream& stream);

}  // namespace belay::runtime
