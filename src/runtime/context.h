// Contexts, and the handles of their streams. A function that returns aclError has already refused the call.
#pragma once

#include <memory>

#include "runtime/stream.h"

namespace belay::runtime {

aclError requireContext(const char* api);
aclError requireDevice(const char* api, int64_t deviceId);

// A null handle is the default stream of the thread's context.
aclError findStream(const char* api, aclrtStream handle, std::shared_ptr<Stream>& stream);
// The same for a call that queues work, which only the stream's own context may do.
aclError findStreamToSubmit(const char* api, aclrtStream handle, std::shared_ptr<Stream>& stream);
aclError submit(aclrtStream handle, Task task);

// Waits for the work queued so far and returns its failure. Operators call aclrtSynchronizeStream.
aclError synchronize(const char* api, Stream& stream, Deadline deadline);

}  // namespace belay::runtime
