// Finds the reads of SIMT threads that meet bytes which nothing has written.
#pragma once

#include "check/race_detector.h"
#include "check/threads/run.h"
#include "check/undefined_tracker.h"

namespace belay::check {

class UndefinedReads {
public:
    // What a place in the program keeps between its accesses to one allocation.
    struct Cursor {
        machine::Allocation allocation;
        WrittenBlocks* written = nullptr;
        Span unmarked = {};  // it has written them
        Span defined = {};
    };

    UndefinedReads(machine::Core& core, UndefinedTracker& tracker, Findings& findings)
        : core_(core), tracker_(tracker), findings_(findings) {}

    // In the order in which they ran.
    [[gnu::always_inline]] void followInUb(const ThreadEvent& access) {
        const Span bytes = {access.address, access.address + access.bytes};
        ByteSet& undefined = tracker_.inUnifiedBuffer(bytes.end);
        if (undefined.mayHaveAny(bytes)) followNearUndefined(access, undefined);
    }
    [[gnu::always_inline]] void followInGlobal(const ThreadEvent& access, Cursor& cursor) {
        const uint64_t end = access.address + access.bytes;
        if (access.address >= cursor.defined.begin && end <= cursor.defined.end) return;
        if (access.kind != ThreadEvent::Kind::Write || access.address != cursor.unmarked.end)
            return followInGlobalInFull(access, cursor);
        cursor.unmarked.end = end;
    }
    // Before a cursor moves to another allocation, and before other cores may look.
    void markWrites();
    // A read that races with a write needs no second finding.
    void excuse(CallSite site);
    void report(const dim3& blockSize);

private:
    void followNearUndefined(const ThreadEvent& access, ByteSet& undefined);
    void followInGlobalInFull(const ThreadEvent& access, Cursor& cursor);
    void suspect(const ThreadEvent& access, const Place& place, Severity severity);

    struct Suspect {
        ThreadEvent access;
        Place place;
        Severity severity;
        uint64_t count;
    };

    machine::Core& core_;
    UndefinedTracker& tracker_;
    Findings& findings_;
    std::vector<Cursor*> writing_;
    std::vector<Suspect> suspects_;  // one for each site
};

}  // namespace belay::check
