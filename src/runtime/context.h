// Contexts, and the handles of their streams.
#pragma once

#include <memory>

#include "runtime/device.h"
#include "runtime/stream.h"

namespace belay::runtime {

// The device of this thread's context.
Device& requireContext();
bool hasContext();
aclrtContext currentContextHandle();
void requireDevice(int64_t deviceId);
// That of the running task, or else of the thread's context.
uint32_t currentCard();

// A null handle is the default stream of the thread's context.
std::shared_ptr<Stream> findStream(aclrtStream handle);
// The same for a call that queues work, which only the stream's own context may do.
std::shared_ptr<Stream> findStreamToSubmit(aclrtStream handle);

bool isDefaultStream(aclrtStream handle);
// Whether it was made with ACL_STREAM_PERSISTENT.
bool isPersistentStream(aclrtStream handle);

// Waits for the work queued so far, and throws its failure. Operators call aclrtSynchronizeStream.
void synchronize(Stream& stream, Deadline deadline = {});
// The same for every stream of the thread's context.
void synchronizeContext(int32_t timeout = -1);

}  // namespace belay::runtime
