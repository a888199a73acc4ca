// Finds conflicting accesses that nothing orders, within one core and against the others.
#pragma once

#include "check/call_chains.h"
#include "check/findings.h"
#include "check/ordering.h"
#include "check/shared_shadow.h"

namespace belay::check {

class Checker;

class RaceDetector {
public:
    RaceDetector(Checker& checker, machine::Core& core, const Ordering& ordering, Findings& findings);

    // Checks the access against this core's earlier ones and records it. `remoteAtLoad` is what was known of other
    // cores when the bytes were really fetched, which for a cached read is earlier than `clock`.
    void access(const Region& region, Span hull, const Stamp& stamp, const Clock& clock,
                const RemoteClock::Pointer& remoteAtLoad);
    // The same for the operands of one instruction, whose stamps differ only in their use.
    void accessAll(std::span<const Region> regions, const Span* hulls, bool onChipOnly, Stamp stamp,
                   const Clock& clock);
    // The same for a vector instruction whose operands are single runs of this core's UB.
    void accessRunsInUb(const machine::Instruction& instruction, Epoch epoch, const Clock& clock);
    // An access that only other cores can conflict with.
    void recordForOthers(const Region& region, const Stamp& stamp, const RemoteClock::Pointer& remote);

    // Whether unordered writes of two cores can change a result depends on their values, which these calls follow.

    // The instruction is about to run, and `executed` will be called when it has.
    void beginWrites(const machine::Instruction& instruction, const Stamp& stamp, const RemoteClock::Pointer& remote);
    // A write to global memory that is made at some other time.
    void noteUnseenWrite(Span bytes);
    // Equal values at the same addresses have the same digest.
    void noteWriteByThreads(Span bytes, uint64_t digest);
    void executed() {
        writer_.end();
        if (!overwrites_.empty()) judgeOverwrites();
    }
    // In case the instruction has ended the core.
    void abandonWrite() { writer_.abandon(); }
    void noteWriteBack(uint64_t line, uint64_t dirty, const Stamp& stamp, const RemoteClock::Pointer& remoteAtLoad);

    // Shows this core's accesses to global memory to the others.
    void share(bool last);
    // The current call reaches past its tensor, and a race in what it finds there has no cause of its own.
    void noteOverrun(const Region& region);

    bool isAlone() const { return alone_; }
    void notePublished() { published_ = true; }
    // A Mmad or Fixpipe that flips the unit flag releases the pipe's earlier accesses to L0C as well.
    void noteUnitFlip(Lane lane, Epoch epoch) { lastUnitFlip_[lane] = epoch; }

    WrittenBlocks& writtenAround(const Region& global) { return globalTrack(global.hull().begin).shared->written(); }
    const machine::Allocation& allocationAt(uint64_t address) { return globalTrack(address).shared->allocation(); }

private:
    // One on-chip buffer or one allocation.
    struct Track {
        uint64_t listed = 0;  // bit use * kLaneCount + lane is set when that list exists
        Epoch newest[kUseCount * kLaneCount] = {};
        std::unique_ptr<AccessList> lists[kUseCount * kLaneCount];
        SharedShadow* shared = nullptr;
        bool hasUnshared = false;
        // What the block's other cores have done to the same on-chip buffer. They share a thread and end together.
        std::vector<std::pair<CoreId, Track*>> neighbours;
    };

    // A write to another core's buffer that is about to run, and what it finds where another write is unordered.
    struct Overwrite {
        Conflict conflict;
        const std::byte* bytes;
        std::vector<std::byte> before;
    };

    void judgeOverwrites();
    void accessFirst(size_t count, const machine::Instruction& instruction, Epoch epoch, const Clock& clock);
    Track& check(const Region& region, Span hull, const Stamp& stamp, const Clock& clock);
    Track& globalTrack(uint64_t address);
    Track& ownTrack(Space space);
    Track& visitedTrack(const Region& region);
    void reportSpareBytes(const machine::Allocation& allocation, Span hull, const Stamp& stamp);
    void checkNeighbours(const Track& track, const Region& region, Span hull, const Stamp& stamp,
                         const RemoteClock* known);
    void record(Track& track, const Region& region, Span hull, const Stamp& stamp, const RemoteClock::Pointer& remote,
                const RemoteClock::Pointer& remoteAtLoad);
    void search(Track& track, size_t list, Epoch known, const Region& region, Span hull, const Stamp& stamp);
    void trim(Track& track, size_t list, size_t keep);
    void share(Track& track, bool last);
    void judge(const Track& track, const Region& region, const Stamp& later, const Stamp& earlier,
               const Overlap& overlap);

    bool followsFromReported(const Region& region, const Stamp& later, const Stamp& earlier, const Overlap& overlap);

    Checker& checker_;
    machine::Core& core_;
    const Ordering& ordering_;
    Findings& findings_;
    Space foreignSpace_;  // the buffer that this core reaches in another
    std::unique_ptr<Track> onChip_[kSpaceCount];
    std::unique_ptr<Track> visited_[2];  // by the sub-block of the buffer's core
    std::map<uint64_t, Track> global_;   // by the allocation's end
    Track* recent_[4] = {};
    size_t nextRecent_ = 0;
    Epochs lastUnitFlip_ = {};
    // The last pair reported, so that an instruction which both reads and writes the bytes counts once.
    std::tuple<Lane, Epoch, CallSite> lastRace_ = {};
    // The first call that raced with each of some recent accesses. Whatever orders that one orders those after it.
    struct Raced {
        Stamp earlier;
        Lane lane;
        CallSite site;
        Severity severity;
    };
    std::vector<Raced> raced_;
    std::map<CallSite, std::pair<CallSite, CallSite>> racesByBuffer_;
    std::vector<std::tuple<CallSite, Space, uint64_t, uint32_t>> overruns_;  // with the tensor's start and size
    CallChains callChains_;
    bool published_ = false;
    bool alone_;  // the launch has no other core
    WriteLog::Writer writer_;
    std::vector<Overwrite> overwrites_;
};

}  // namespace belay::check
