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

template <typename Visit>
void forEachBit(uint32_t bits, Visit&& visit) {
    for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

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
    std::byte* const base = machine::holderOf(core, region).at(region.space, 0);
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

[[gnu::always_inline]] inline ByteSet& UndefinedTracker::undefinedIn(const Region& region) {
    machine::Core& holder = machine::holderOf(core_, region);
    return (&holder == &core_ ? this : holder.state<UndefinedTracker*>())->undefinedIn(region.space);
}

void UndefinedTracker::define(Space space, Span bytes) {
    if (bytes.begin >= bytes.end) return;
    undefinedIn(space).cover(bytes.end);
    if (undefinedIn(space).mayHaveAny(bytes)) undefinedIn(space).assign(bytes.begin, bytes.end, false);
}

bool UndefinedTracker::holdsUndefined(const Region& region, Span hull) {
    const ByteSet& undefined = undefinedIn(region);
    if (!undefined.mayHaveAny(hull)) return false;
    bool found = false;
    region.forEachRun([&](uint64_t begin, uint64_t bytes) { found = found || undefined.hasAny(begin, begin + bytes); });
    return found;
}

void UndefinedTracker::addUndefined(const Region& region, Bits& bits) {
    const ByteSet* const set = isOnChip(region) ? &undefinedIn(region) : nullptr;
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
    ByteSet& set = undefinedIn(region);
    region.forEachRun([&](uint64_t begin, uint64_t bytes) { set.assign(begin, begin + bytes, undefined); });
}

void UndefinedTracker::assign(const Region& region, const Bits& bits) {
    ByteSet& undefined = undefinedIn(region);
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
        undefinedIn(region).cover(hulls[i].end);
        if (!undefinedIn(region).mayHaveAny(hulls[i])) continue;
        if (read && instruction.pipe == Pipe::V && followBlocks(instruction, hulls)) return;
        if (isOutput(region)) outputs |= 1U << i;
        if (read && holdsUndefined(region, hulls[i])) inputs |= 1U << i;
    }
    if (inputs != 0) followUndefined(instruction, hulls, inputs);
    forEachBit(leaving, [&](int i) { races_.writtenAround(regions[i]).markRegion(regions[i]); });
    if (inputs != 0) return;
    forEachBit(outputs, [&](int i) { assign(regions[i], false); });
    if (instruction.pipe == Pipe::S && carryingCall_ != 0 && carryingCall_ == core_.routineCall()) {
        for (const Region& region : regions) {
            if (isOutput(region) && isOnChip(region)) assign(region, true);
        }
    }
}

void UndefinedTracker::followUndefined(const Instruction& instruction, const Span* hulls, uint32_t inputs) {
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
    if (isOnChip(input)) return followByReplay(instruction, hulls, inputs);
    // Other threads may be reading global memory, so it cannot be changed for a replay.
    const bool allUnwritten = races_.writtenAround(input).unwrittenIn(input).bytes == input.bytes();
    for (const Region& region : regions) {
        if (isOutput(region)) assign(region, allUnwritten);
    }
}

// The common lane-by-lane vector instruction, whose operands are rows of 32-byte blocks with elements of one size.
// False, with nothing done, for any other.
bool UndefinedTracker::followBlocks(const Instruction& instruction, const Span* hulls) {
    constexpr uint64_t kBlock = ByteSet::kBlockBytes;
    const std::span<const Region> regions = instruction.regions();
    const Region& dst = regions[0];
    if (instruction.operation->flow != machine::Flow::Lanewise || !isOutput(dst)) return false;
    const uint64_t bytes = dst.bytes();
    ByteSet& undefined = undefinedIn(Space::UB);
    for (size_t i = 0; i < regions.size(); ++i) {
        const Region& region = regions[i];
        const bool sameRows = region.run == dst.run || (region.run | dst.run) % kBlock == 0;
        const uint64_t steps = region.address | (region.rank > 0 ? region.axes[0].stride : 0) |
                               (region.rank > 1 ? region.axes[1].stride : 0);
        if (region.space != Space::UB || region.masked || region.offsets != nullptr || region.rank > 2 || !sameRows ||
            steps % kBlock != 0 || region.bytes() != bytes || (i > 0 && isOutput(region))) {
            return false;
        }
        undefined.cover(hulls[i].end);
    }
    const auto forEachBlock = [&](const Region& region, auto&& visit) {
        const uint64_t perRun = (region.run + kBlock - 1) / kBlock;
        const machine::Axis inner = region.rank > 0 ? region.axes[0] : machine::Axis{1, 0};
        const machine::Axis outer = region.rank > 1 ? region.axes[1] : machine::Axis{1, 0};
        const auto lastBytes = static_cast<uint32_t>(bitRange(0, region.run - (perRun - 1) * kBlock));
        uint32_t* merged = blocks_.data();
        for (uint64_t j = 0; j < outer.count; ++j) {
            uint64_t block = (region.address + j * outer.stride) / kBlock;
            for (uint64_t i = 0; i < inner.count; ++i, block += inner.stride / int64_t{kBlock}) {
                for (uint64_t k = 0; k + 1 < perRun; ++k) visit(block + k, *merged++, ~0U);
                visit(block + perRun - 1, *merged++, lastBytes);
            }
        }
    };
    blocks_.assign(bytes / dst.run * ((dst.run + kBlock - 1) / kBlock), 0);
    for (size_t i = 0; i < regions.size(); ++i) {
        if (!isInput(regions[i]) || !undefined.mayHaveAny(hulls[i])) continue;
        forEachBlock(regions[i],
                     [&](uint64_t block, uint32_t& merged, uint32_t) { merged |= undefined.loadBlock(block); });
    }
    forEachBlock(dst,
                 [&](uint64_t block, uint32_t& merged, uint32_t bits) { undefined.storeBlock(block, bits, merged); });
    return true;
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

// An instruction depends only on its regions, so running it once with the undefined bytes inverted and once as it is
// shows which outputs they reach, without the checker knowing what it does.
void UndefinedTracker::followByReplay(const Instruction& instruction, const Span* hulls, uint32_t inputs) {
    const std::span<const Region> regions = instruction.regions();
    // An output that is no input needs no restoring, because the real run overwrites it.
    uint32_t overwritten = 0;
    uint64_t flatBytes = sizeof(uint64_t);
    for (size_t i = 0; i < regions.size(); ++i) {
        if (isOutput(regions[i]) || ((inputs >> i) & 1) != 0) flatBytes += regions[i].bytes();
        for (size_t j = 0; j < regions.size() && isOutput(regions[i]); ++j) {
            if (isInput(regions[j]) && regions[i].space == regions[j].space && hulls[i].overlaps(hulls[j]))
                overwritten |= 1U << i;
        }
    }
    if (replayBytes_.size() < 3 * flatBytes) replayBytes_.resize(3 * flatBytes);
    std::byte* const results[] = {replayBytes_.data() + flatBytes, replayBytes_.data() + 2 * flatBytes};
    std::byte* saved[Instruction::kMaxRegions];
    std::byte* next = replayBytes_.data();
    forEachBit(inputs | overwritten, [&](int i) { next = copyOut(core_, regions[i], saved[i] = next); });
    forEachBit(inputs, [&](int i) { invertUndefined(regions[i], saved[i]); });
    for (const int run : {0, 1}) {
        instruction.operation->execute(instruction, core_);
        next = results[run];
        for (const Region& region : regions) next = isOutput(region) ? copyOut(core_, region, next) : next;
        forEachBit(run == 0 ? inputs | overwritten : overwritten, [&](int i) { copyIn(core_, regions[i], saved[i]); });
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

void UndefinedTracker::invertUndefined(const Region& region, const std::byte* values) {
    std::byte* const base = machine::holderOf(core_, region).at(region.space, 0);
    const ByteSet& undefined = undefinedIn(region);
    forEachWord(region, [&](uint64_t word, uint64_t mask, uint64_t position) {
        for (uint64_t bits = undefined.load(word) & mask; bits != 0; bits &= bits - 1) {
            base[word * 64 + std::countr_zero(bits)] =
                ~values[position + std::countr_zero(bits) - std::countr_zero(mask)];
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
                if (undefinedIn(input).has(byte)) undefined.add(byte, byte + 1);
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
