#include "check/undefined_tracker.h"

#include <cstring>

#include "check/race_detector.h"
#include "machine/copy/to_cube.h"

namespace belay::check {
namespace {

using machine::Access;
using machine::Instruction;

bool isInput(const Region& region) { return region.run != 0 && region.access != Access::Write; }
bool isOutput(const Region& region) { return region.run != 0 && region.access != Access::Read; }
bool isOnChip(const Region& region) { return region.space != Space::Global; }

// Calls visit(word, bits of that word, how far the first of them is into the region).
template <typename Visit>
void forEachWord(const Region& region, Visit&& visit) {
    uint64_t position = 0;
    region.forEachRun([&](uint64_t begin, uint64_t bytes) {
        for (const uint64_t end = begin + bytes; begin < end;) {
            const uint64_t count = std::min(end - begin, 64 - begin % 64);
            visit(begin / 64, bitRange(begin % 64, count), position);
            begin += count;
            position += count;
        }
    });
}

// Calls move(the run in the core's memory, its place in `flat`, bytes), and returns the end of those places.
template <typename Move>
std::byte* forEachPlace(machine::Core& core, const Region& region, std::byte* flat, Move&& move) {
    std::byte* const base = core.at(region.space, 0);
    region.forEachRun([&](uint64_t address, uint64_t bytes) {
        // The commonest short run, which is too short to be worth a call.
        bytes == 4 ? move(base + address, flat, std::integral_constant<size_t, 4>())
                   : move(base + address, flat, bytes);
        flat += bytes;
    });
    return flat;
}

std::byte* copyOut(machine::Core& core, const Region& region, std::byte* flat) {
    return forEachPlace(core, region, flat,
                        [](std::byte* run, std::byte* to, auto bytes) { std::memcpy(to, run, bytes); });
}

std::byte* copyIn(machine::Core& core, const Region& region, std::byte* flat) {
    return forEachPlace(core, region, flat,
                        [](std::byte* run, std::byte* from, auto bytes) { std::memcpy(run, from, bytes); });
}

// One bit for each of eight bytes that differ.
uint64_t differingBytes(const std::byte* a, const std::byte* b) {
    constexpr uint64_t kLow = 0x7F7F7F7F7F7F7F7F;
    uint64_t x = 0;
    uint64_t y = 0;
    std::memcpy(&x, a, sizeof(x));
    std::memcpy(&y, b, sizeof(y));
    const uint64_t highBits = ((((x ^ y) & kLow) + kLow) | (x ^ y)) & ~kLow;
    return (highBits >> 7) * 0x0102040810204080 >> 56;
}

}  // namespace

void UndefinedTracker::Bits::reset(uint64_t bits) {
    size = bits;
    words.assign(bits / 64 + 2, 0);
}

void UndefinedTracker::define(Space space, Span bytes) {
    if (bytes.begin >= bytes.end) return;
    undefinedIn(space).cover(bytes.end);
    if (undefinedIn(space).mayHaveAny(bytes)) undefinedIn(space).assign(bytes.begin, bytes.end, false);
}

bool UndefinedTracker::holdsUndefined(const Region& region, Span hull) {
    const ByteSet& undefined = undefinedIn(region.space);
    if (!undefined.mayHaveAny(hull)) return false;
    bool found = false;
    region.forEachRun([&](uint64_t begin, uint64_t bytes) { found = found || undefined.hasAny(begin, begin + bytes); });
    return found;
}

void UndefinedTracker::addUndefined(const Region& region, Bits& bits) {
    const ByteSet* const set = isOnChip(region) ? &undefinedIn(region.space) : nullptr;
    const WrittenBlocks* const global = isOnChip(region) ? nullptr : &races_.writtenAround(region);
    forEachWord(region, [&, words = bits.words.data()](uint64_t word, uint64_t mask, uint64_t position) {
        const uint64_t undefined = set != nullptr ? set->load(word) : global->unwrittenBytes(word * 64, mask);
        if ((undefined & mask) == 0) return;
        const uint64_t values = (undefined & mask) >> std::countr_zero(mask);
        words[position / 64] |= values << (position % 64);
        words[position / 64 + 1] |= values >> 1 >> (63 - position % 64);
    });
}

void UndefinedTracker::assign(const Region& region, bool undefined) {
    ByteSet& set = undefinedIn(region.space);
    region.forEachRun([&](uint64_t begin, uint64_t bytes) { set.assign(begin, begin + bytes, undefined); });
}

void UndefinedTracker::assign(const Region& region, const Bits& bits) {
    ByteSet& undefined = undefinedIn(region.space);
    forEachWord(region, [&](uint64_t word, uint64_t mask, uint64_t position) {
        const uint64_t values = bits.words[position / 64] >> (position % 64) | bits.words[position / 64 + 1]
                                                                                   << 1 << (63 - position % 64);
        undefined.store(word, mask, values << std::countr_zero(mask));
    });
}

void UndefinedTracker::follow(const Instruction& instruction, const Span* hulls) {
    const std::span<const Region> regions = instruction.regions();
    uint32_t inputs = 0;   // bit i: region i brings undefined bytes
    uint32_t outputs = 0;  // bit i: region i may replace some
    uint32_t leaving = 0;  // bit i: region i writes global memory
    for (size_t i = 0; i < regions.size(); ++i) {
        const Region& region = regions[i];
        if (region.run == 0) continue;
        const bool read = isInput(region) && region.access != Access::Reference;
        if (!isOnChip(region)) {
            if (read && !instruction.signals && races_.writtenAround(region).holdsUnwritten(region, hulls[i]))
                inputs |= 1U << i;
            if (isOutput(region)) leaving |= 1U << i;
            continue;
        }
        undefinedIn(region.space).cover(hulls[i].end);
        if (!undefinedIn(region.space).mayHaveAny(hulls[i])) continue;
        if (isOutput(region)) outputs |= 1U << i;
        if (read && holdsUndefined(region, hulls[i])) inputs |= 1U << i;
    }
    if (inputs != 0) followUndefined(instruction, inputs);
    for (; leaving != 0; leaving &= leaving - 1) {
        const Region& output = regions[std::countr_zero(leaving)];
        races_.writtenAround(output).markRegion(output);
    }
    if (inputs != 0) return;
    for (; outputs != 0; outputs &= outputs - 1) assign(regions[std::countr_zero(outputs)], false);
    if (instruction.pipe == Pipe::S && carryingCall_ != 0 && carryingCall_ == core_.routineCall()) {
        for (const Region& region : regions) {
            if (isOutput(region) && isOnChip(region)) assign(region, true);
        }
    }
}

void UndefinedTracker::followUndefined(const Instruction& instruction, uint32_t inputs) {
    const std::span<const Region> regions = instruction.regions();
    const Region& input = regions[std::countr_zero(inputs)];
    const bool intoRegister = instruction.pipe == Pipe::S || std::none_of(regions.begin(), regions.end(), isOutput);
    // A routine such as ReduceSum passes values through registers, and what it stores from them is no more defined.
    if (intoRegister && core_.routineCall() != 0) {
        carryingCall_ = core_.routineCall();
        return;
    }
    if (instruction.pipe == Pipe::S) return report(instruction, input, nullptr);
    const auto leaves =
        std::find_if(regions.begin(), regions.end(), [](const Region& r) { return isOutput(r) && !isOnChip(r); });
    if (instruction.operation->flow == machine::Flow::Lanewise && followLanes(instruction, inputs)) return;
    if (leaves != regions.end()) return report(instruction, input, &*leaves);
    if (isOnChip(input)) return followByReplay(instruction, inputs);
    // Other threads may be reading global memory, so it cannot be changed for a replay.
    const bool allUnwritten = races_.writtenAround(input).unwrittenIn(input).bytes == input.bytes();
    for (const Region& region : regions) {
        if (isOutput(region)) assign(region, allUnwritten);
    }
}

// False when the regions do not pair up element by element after all.
bool UndefinedTracker::followLanes(const Instruction& instruction, uint32_t inputs) {
    const std::span<const Region> regions = instruction.regions();
    const auto output = std::find_if(regions.begin(), regions.end(), isOutput);
    if (std::count_if(regions.begin(), regions.end(), isOutput) != 1) return false;
    merged_.reset(output->bytes());
    for (uint32_t rest = inputs; rest != 0; rest &= rest - 1) {
        const Region& input = regions[std::countr_zero(rest)];
        if (input.bytes() == merged_.size) {
            addUndefined(input, merged_);
            continue;
        }
        const uint64_t from = bitsOf(input.type);
        const uint64_t to = bitsOf(output->type);
        if (input.bytes() * to != merged_.size * from) return false;
        scratch_.reset(input.bytes());
        addUndefined(input, scratch_);
        for (uint64_t byte = 0; byte < scratch_.size; ++byte) {
            if (!scratch_.has(byte)) continue;
            const uint64_t end = (((byte + 1) * 8 + from - 1) / from * to + 7) / 8;
            for (uint64_t bit = byte * 8 / from * to / 8; bit < end; ++bit) merged_.set(bit);
        }
    }
    if (isOnChip(*output)) {
        assign(*output, merged_);
    } else {
        checkOutput(instruction, *output, regions[std::countr_zero(inputs)]);
    }
    return true;
}

// What lands in the padding after an allocation is no output of the program.
void UndefinedTracker::checkOutput(const Instruction& instruction, const Region& output, const Region& input) {
    const machine::Allocation& allocation = races_.allocationAt(output.address);
    const uint64_t end = allocation.begin + allocation.requested;
    uint64_t position = 0;
    bool reaches = false;
    output.forEachRun([&](uint64_t begin, uint64_t bytes) {
        const uint64_t inside = begin < end ? std::min(bytes, end - begin) : 0;
        const auto isSet = [&](uint64_t word, uint64_t bits) { return (merged_.words[word] & bits) != 0; };
        reaches = reaches || (inside > 0 && anyWord(position, position + inside, isSet));
        position += bytes;
    });
    if (reaches) report(instruction, input, &output);
}

// An instruction depends only on its regions, so running it with two different fillings of the undefined bytes shows
// exactly which outputs they reach, without the checker knowing what it does.
void UndefinedTracker::followByReplay(const Instruction& instruction, uint32_t inputs) {
    const std::span<const Region> regions = instruction.regions();
    const auto isTouched = [&](size_t i) { return isOutput(regions[i]) || ((inputs >> i) & 1) != 0; };
    uint64_t touchedBytes = sizeof(uint64_t);
    for (size_t i = 0; i < regions.size(); ++i) touchedBytes += isTouched(i) ? regions[i].bytes() : 0;
    if (replayBytes_.size() < 3 * touchedBytes) replayBytes_.resize(3 * touchedBytes);
    std::byte* const saved = replayBytes_.data();
    std::byte* const results[] = {saved + touchedBytes, saved + 2 * touchedBytes};

    std::byte* next = saved;
    for (size_t i = 0; i < regions.size(); ++i) next = isTouched(i) ? copyOut(core_, regions[i], next) : next;
    for (const int filling : {0, 1}) {
        for (uint32_t rest = inputs; rest != 0; rest &= rest - 1) {
            fillUndefined(regions[std::countr_zero(rest)], filling == 0 ? 0 : machine::kPoison);
        }
        instruction.operation->execute(instruction, core_);
        next = results[filling];
        for (const Region& region : regions) next = isOutput(region) ? copyOut(core_, region, next) : next;
        next = saved;
        for (size_t i = 0; i < regions.size(); ++i) next = isTouched(i) ? copyIn(core_, regions[i], next) : next;
    }

    uint64_t position = 0;
    for (const Region& region : regions) {
        if (!isOutput(region)) continue;
        merged_.reset(region.bytes());
        for (uint64_t byte = 0; byte < merged_.size; byte += 8) {
            merged_.words[byte / 64] |= differingBytes(results[0] + position + byte, results[1] + position + byte)
                                        << (byte % 64);
        }
        assign(region, merged_);
        position += merged_.size;
    }
}

void UndefinedTracker::fillUndefined(const Region& region, int filling) {
    std::byte* const base = core_.at(region.space, 0);
    const ByteSet& undefined = undefinedIn(region.space);
    forEachWord(region, [&](uint64_t word, uint64_t mask, uint64_t) {
        for (uint64_t bits = undefined.load(word) & mask; bits != 0;) {
            const int first = std::countr_zero(bits);
            const int count = std::countr_one(bits >> first);
            std::memset(base + word * 64 + first, filling, count);
            bits &= ~bitRange(first, count);
        }
    });
}

// A copy out is only a warning, since programs often ignore part of what they copy. So is a read of new device memory,
// which is usually zero.
void UndefinedTracker::report(const Instruction& instruction, const Region& input, const Region* output) {
    const Severity severity = output != nullptr || !isOnChip(input) ? Severity::Warning : Severity::Error;
    findings_.add(Kind::Uninitialized, severity, instruction.site, 0, idOf(core_), [&] {
        Overlap undefined = isOnChip(input) ? Overlap{} : races_.writtenAround(input).unwrittenIn(input);
        input.forEachRun([&](uint64_t begin, uint64_t bytes) {
            for (uint64_t byte = begin; byte < begin + bytes && isOnChip(input); ++byte) {
                if (undefinedIn(input.space).has(byte)) undefined.add(byte, byte + 1);
            }
        });
        const char* verb = output == nullptr  ? "reads"
                           : output == &input ? "accumulates onto"
                                              : "copies to global memory";
        Finding finding{
            .message = fmt::format("{} {} {} bytes of {} that were never written, or were computed from such bytes",
                                   instruction.api, verb, undefined.bytes, nameOf(input.space)),
            .fix = output != nullptr && output != &input
                       ? "write them before line $0, or copy out only the part that holds results"
                       : "write them before line $0",
            .sites = {core_.here()}};
        const Place place = isOnChip(input) ? Place::of(input) : Place::of(races_.allocationAt(input.address));
        finding.sites[0].note = "reads " + place.describe(undefined.span);
        place.addAllocationSite(finding);
        return finding;
    });
}

}  // namespace belay::check
