// The part of UndefinedTracker that follows where undefined values come from.
#include "check/race_detector.h"
#include "check/undefined_tracker.h"
#include "machine/exposed_tensors.h"

namespace belay::check {

Overlap UndefinedTracker::undefinedBytesOf(const Region& input) {
    if (!isOnChip(input)) return races_.writtenAround(input).undefinedIn(input);
    Overlap undefined;
    const ByteSet& set = undefinedIn(input);
    input.forEachRun([&](uint64_t begin, uint64_t bytes) {
        anyWord(begin, begin + bytes, [&](uint64_t word, uint64_t bits) {
            forEachStretch(set.load(word) & bits, [&](uint64_t first, uint64_t count) {
                undefined.add(word * 64 + first, word * 64 + first + count);
            });
            return false;
        });
    });
    return undefined;
}

Place UndefinedTracker::placeOf(const Region& input) {
    return isOnChip(input) ? Place::of(input) : Place::of(races_.allocationAt(input.address));
}

const Cause* UndefinedTracker::earlierCauseOf(const Region& input) {
    if (!isOnChip(input)) {
        const Overlap undefined = undefinedBytesOf(input);
        const auto origin =
            undefined.bytes != 0 ? races_.writtenAround(input).originOf(undefined.span.begin) : std::nullopt;
        return origin && origin->cause ? causes_.keep(origin->cause) : nullptr;
    }
    const ByteSet& undefined = undefinedIn(input);
    std::optional<uint64_t> first;
    input.forEachRun([&](uint64_t begin, uint64_t bytes) {
        if (first) return;
        anyWord(begin, begin + bytes, [&](uint64_t word, uint64_t bits) {
            if (const uint64_t found = undefined.load(word) & bits) first = word * 64 + std::countr_zero(found);
            return first.has_value();
        });
    });
    return first ? holderOf(input).causes_.at(input.space, *first) : nullptr;
}

const Cause* UndefinedTracker::causeOf(const Region& input) {
    const Cause* const earlier = earlierCauseOf(input);
    return earlier != nullptr
               ? earlier
               : causes_.ofFirstRead(core_, placeOf(input), [&] { return undefinedBytesOf(input).span; });
}

void UndefinedTracker::passCauseOn(const machine::Instruction& instruction) {
    for (const Region& region : instruction.regions()) {
        if (!isOutput(region) || !isOnChip(region)) continue;
        UndefinedTracker& holder = holderOf(region);
        const ByteSet& undefined = undefinedIn(region);
        if (!undefined.mayHaveAny(region.hull())) continue;
        region.forEachRun([&](uint64_t at, uint64_t bytes) {
            if (undefined.mayHaveAny({at, at + bytes})) holder.causes_.set(region.space, {at, at + bytes}, cause_);
        });
    }
}

void UndefinedTracker::noteLoadIntoRegister(Span bytes) {
    if (!undefinedIn(Space::UB).hasAny(bytes.begin, bytes.end)) return;
    Region loaded = runAt(Space::UB, bytes.begin, bytes.end - bytes.begin);
    if (const device::Owner* owner = core_.state<machine::ExposedTensors>().ownerAt(bytes.begin)) loaded.owner = *owner;
    cause_ = causeOf(loaded);
}

}  // namespace belay::check
