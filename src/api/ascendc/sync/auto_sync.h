// The ordering that the vendor's compiler adds on vector cores unless --cce-auto-sync=off: barriers between vector
// instructions, and flags between the scalar unit and V, MTE2 and MTE3. It sees tensors, not raw pointers.
#pragma once

#include <optional>

#include "api/ascendc/events.h"

namespace belay::api {

class AutoSync {
public:
    // Before the instruction is issued. Issues the flags that it needs, or marks it as following a barrier.
    [[gnu::always_inline]] void prepare(Core& core, Instruction& instruction) {
        if (instruction.operation->role != Role::Work) return noteOrdering(instruction);
        justSet_.reset();
        if (instruction.signals) return;
        if (instruction.pipe == Pipe::S) return prepareScalar(core, instruction);
        if (!changesNothing(instruction)) return prepareWork(core, instruction);
        instruction.afterBarrier = needsBarrier(core, instruction);
    }

private:
    // A few spans that cover at least everything added.
    class Cover {
    public:
        bool empty() const { return count_ == 0; }
        bool holds(Span span) const {
            for (uint32_t i = 0; i < count_; ++i) {
                if (spans_[i].begin <= span.begin && span.end <= spans_[i].end) return true;
            }
            return false;
        }
        void add(Span span) {
            if (!holds(span)) grow(span);
        }
        bool overlaps(Span span) const {
            bool found = false;
            for (uint32_t i = 0; i < count_; ++i) found |= spans_[i].overlaps(span);
            return found;
        }
        void clear() { count_ = 0; }

    private:
        static constexpr uint32_t kMaxSpans = 8;

        void grow(Span span);

        uint32_t count_ = 0;
        Span spans_[kMaxSpans];
    };

    struct Pending {
        Cover read;
        Cover written;

        bool conflictsWith(Span span, bool writing) const {
            return written.overlaps(span) || (writing && read.overlaps(span));
        }
        void add(Span span, bool writing) { (writing ? written : read).add(span); }
        void clear() {
            read.clear();
            written.clear();
        }
    };

    // The compiler works statically, and its logs show a barrier even ahead of a lone instruction.
    static bool needsBarrier(const Core& core, const Instruction& instruction) {
        return instruction.pipe == Pipe::V && !core.arch().vectorPipeInOrder;
    }

    // In a loop, a vector instruction has no scalar write to wait for and touches what an earlier one did.
    [[gnu::always_inline]] bool changesNothing(const Instruction& instruction) const {
        if (!instruction.inRunsOfUb || !scalarWrites_[indexOf(Pipe::V)].empty()) return false;
        const Pending& pending = aheadOfScalar_[indexOf(Pipe::V)];
        for (const Region& region : instruction.regions()) {
            const Cover& cover = writes(region.access) ? pending.written : pending.read;
            if (!region.viaTensor || !cover.holds({region.address, region.address + region.run})) return false;
        }
        return true;
    }

    void prepareScalar(Core& core, const Instruction& instruction);
    void prepareWork(Core& core, Instruction& instruction);
    void noteOrdering(const Instruction& instruction);

    // By pipe: its work that the scalar unit has not waited for, and the scalar writes that it has not waited for.
    Pending aheadOfScalar_[kPipeCount];
    Cover scalarWrites_[kPipeCount];
    std::optional<Flag> justSet_;
};

}  // namespace belay::api
