// aclprof*: the labels that a program puts on the vendor's timeline. Only their use is checked.
#include <atomic>
#include <string_view>

#include "belay/acl/profiler.h"
#include "runtime/errors.h"
#include "runtime/handle_table.h"

using namespace belay::runtime;

namespace {

struct Stamp {};

thread_local uint64_t openLabels = 0;
std::atomic<uint32_t> rangesStarted = 0;

void requireStamp(void* stamp) {
    if (!HandleTable<Stamp>::instance().find(required(stamp, "the stamp")))
        refuse(ACL_ERROR_INVALID_PARAM, "the stamp was never created, or has been destroyed");
}

void closeLabel() {
    if (openLabels == 0) refuse(ACL_ERROR_INVALID_PARAM, "this thread has pushed nothing");
    --openLabels;
}

}  // namespace

uint64_t aclprofStr2Id(const char* message) {
    return message != nullptr ? std::hash<std::string_view>()(message) : UINT64_MAX;
}

aclError aclprofRangePushEx(aclprofEventAttributes* attr) {
    return guarded([&] {
        required(attr, "attr");
        ++openLabels;
    });
}

aclError aclprofRangePop() { return guarded(closeLabel); }

void* aclprofCreateStamp() {
    void* made = nullptr;
    guarded([&] { made = HandleTable<Stamp>::instance().add(std::make_shared<Stamp>()); });
    return made;
}

void aclprofDestroyStamp(void* stamp) {
    guarded([&] {
        requireStamp(stamp);
        HandleTable<Stamp>::instance().remove(stamp);
    });
}

aclError aclprofSetStampTraceMessage(void* stamp, const char* msg, uint32_t /*msgLen*/) {
    return guarded([&] {
        requireStamp(stamp);
        required(msg, "msg");
    });
}

aclError aclprofMark(void* stamp) {
    return guarded([&] { requireStamp(stamp); });
}

aclError aclprofMarkEx(const char* msg, size_t /*msgLen*/, aclrtStream /*stream*/) {
    return guarded([&] { required(msg, "msg"); });
}

aclError aclprofPush(void* stamp) {
    return guarded([&] {
        requireStamp(stamp);
        ++openLabels;
    });
}

aclError aclprofPop() { return guarded(closeLabel); }

aclError aclprofRangeStart(void* stamp, uint32_t* rangeId) {
    return guarded([&] {
        requireStamp(stamp);
        *required(rangeId, "rangeId") = rangesStarted++;
    });
}

aclError aclprofRangeStop(uint32_t rangeId) {
    return guarded([&] {
        if (rangeId >= rangesStarted) refuse(ACL_ERROR_INVALID_PARAM, "no range {} was started", rangeId);
    });
}
