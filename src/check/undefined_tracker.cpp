#include "check/undefined_tracker.h"

#include <cstring>

#include "check/race_detector.h"
#include "isa/copy/to_cube.h"
#include "isa/vector/compare.h"
#include "machine/instruction.h"

namespace belay::check {
namespace {

using machine::Access;
using machine::Instruction;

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

// Calls visit(address, how far that is into the region) for each of its bytes that is in the set.
template <typename Visit>
void forEachMember(const Region& region, const ByteSet& set, Visit&& visit) {
    forEachWord(region, [&](uint64_t word, uint64_t mask, uint64_t position) {
        forEachBit(set.load(word) & mask,
                   [&](int bit) { visit(word * 64 + bit, position + bit - std::countr_zero(mask)); });
    });
}

// No buffer is nearly this large, so only strides that go over the same bytes again and again get there.
bool isHuge(const Instruction& instruction) {
    constexpr uint64_t kMostBytes = 4 << 20;
    return std::ranges::any_of(instruction.regions(),
                               [](const Region& region) { return region.run != 0 && region.bytes() > kMostBytes; });
}

constexpr const char* kCopiesOut = "copies to global memory";
constexpr const char* kCopyLess = "write them before line $0, or copy out only the part that holds results";

}  // namespace

void UndefinedTracker::Bits::reset(uint64_t bits) {
    size = bits;
    words.assign(bits / 64 + 2, 0);
}

// Reads whole words.
void UndefinedTracker::Bits::resetToNonZero(const std::byte* bytes, uint64_t count) {
    reset(count);
    for (uint64_t at = 0; at < count; at += sizeof(uint64_t)) {
        uint64_t eight = 0;
        std::memcpy(&eight, bytes + at, sizeof(eight));
        words[at / 64] |= nonZeroBytes(eight) << (at % 64);
    }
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

bool UndefinedTracker::holdsMaskBits(const Region& region, Span hull) {
    if (region.space != Space::UB || !maskBits_.mayHaveAny(hull)) return false;
    bool found = false;
    forEachMember(region, inUnifiedBuffer(hull.end),
                  [&](uint64_t address, uint64_t) { found = found || maskBits_.has(address); });
    return found;
}

bool UndefinedTracker::readsMaskBits(const Instruction& instruction, const Span* hulls) {
    for (size_t i = 0; i < instruction.regions().size(); ++i) {
        if (isInput(instruction.region(i)) && holdsMaskBits(instruction.region(i), hulls[i])) return true;
    }
    return false;
}

void UndefinedTracker::addUndefined(const Region& region, Bits& bits) {
    uint64_t* const words = bits.words.data();
    if (!isOnChip(region)) {
        return races_.writtenAround(region).forEachUndefined(region, [&](Span stretch, uint64_t position) {
            anyWord(position, position + stretch.end - stretch.begin, [&](uint64_t word, uint64_t mask) {
                words[word] |= mask;
                return false;
            });
        });
    }
    const ByteSet& set = undefinedIn(region);
    forEachWord(region, [&](uint64_t word, uint64_t mask, uint64_t position) {
        const uint64_t undefined = set.load(word) & mask;
        if (undefined == 0) return;
        const uint64_t values = undefined >> std::countr_zero(mask);
        words[position / 64] |= values << (position % 64);
        words[position / 64 + 1] |= values >> 1 >> (63 - position % 64);
    });
}

// `flat` starts as zeros.
void UndefinedTracker::listUndefinedBits(const Region& region, std::byte* flat) {
    if (holdsMaskBits(region, region.hull())) {
        return forEachMember(region, undefinedIn(Space::UB), [&](uint64_t address, uint64_t position) {
            flat[position] = maskBits_.undefinedBitsAt(address);
        });
    }
    scratch_.reset(region.bytes());
    addUndefined(region, scratch_);
    for (size_t word = 0; word < scratch_.words.size(); ++word) {
        forEachStretch(scratch_.words[word],
                       [&](uint64_t first, uint64_t count) { std::memset(flat + word * 64 + first, 0xFF, count); });
    }
}

void UndefinedTracker::assign(const Region& region, bool undefined) {
    if (region.space == Space::UB) holderOf(region).maskBits_.forget(region);
    ByteSet& set = undefinedIn(region);
    region.forEachRun([&](uint64_t begin, uint64_t bytes) { set.assign(begin, begin + bytes, undefined); });
}

void UndefinedTracker::assign(const Region& region, const Bits& bits) {
    if (region.space == Space::UB) holderOf(region).maskBits_.forget(region);
    ByteSet& undefined = undefinedIn(region);
    forEachWord(region, [&](uint64_t word, uint64_t mask, uint64_t position) {
        undefined.store(word, mask, bits.from(position) << std::countr_zero(mask));
    });
}

// After `assign`.
void UndefinedTracker::keepMaskBits(const Region& region, const std::byte* flat) {
    forEachMember(region, undefinedIn(Space::UB),
                  [&](uint64_t address, uint64_t position) { maskBits_.set(address, flat[position]); });
}

void UndefinedTracker::follow(const Instruction& instruction, const Span* hulls) {
    const std::span<const Region> regions = instruction.regions();
    uint32_t inputs = 0;   // bit i: region i brings undefined bytes
    uint32_t outputs = 0;  // bit i: region i may replace some
    for (size_t i = 0; i < regions.size(); ++i) {
        const Region& region = regions[i];
        if (region.run == 0) continue;
        if (!isOnChip(region)) {
            if (followGlobal(instruction, region, hulls[i])) inputs |= 1U << i;
            continue;
        }
        undefinedIn(region).cover(hulls[i].end);
        if (!undefinedIn(region).mayHaveAny(hulls[i])) continue;
        const bool read = isInput(region) && region.access != Access::Reference;
        if (read && instruction.pipe == Pipe::V && followBlocks(instruction, hulls)) return;
        if (isOutput(region)) outputs |= 1U << i;
        if (read && holdsUndefined(region, hulls[i])) inputs |= 1U << i;
    }
    if (inputs != 0) {
        followUndefined(instruction, hulls, inputs);
        return passCauseOn(instruction);
    }
    // No region says that an instruction uses the compare register, but those that go lane by lane never do.
    if (instruction.pipe == Pipe::V && instruction.operation->flow == machine::Flow::Mixed &&
        inCompareRegister_ != RegisterBits{} && !isHuge(instruction)) {
        followByReplay(instruction, hulls, 0);
        return passCauseOn(instruction);
    }
    forEachBit(outputs, [&](int i) { assign(regions[i], false); });
    if (instruction.pipe == Pipe::S && carryingCall_ != 0 && carryingCall_ == core_.routineCall()) {
        for (const Region& region : regions) {
            if (isOutput(region) && isOnChip(region)) assign(region, true);
        }
        passCauseOn(instruction);
    }
}

// Returns whether the region brings undefined bytes into the core.
bool UndefinedTracker::followGlobal(const Instruction& instruction, const Region& region, Span hull) {
    WrittenBlocks& written = races_.writtenAround(region);
    if (!written.mayHoldUndefined(hull)) return false;
    if (region.access == Access::Atomic && instruction.operation->caching != machine::Caching::Exchange)
        checkAccumulation(instruction, region);
    if (isOutput(region)) {
        written.markRegion(region);
        return false;
    }
    if (instruction.signals || written.undefinedIn(region).bytes == 0) return false;
    reliesOnZeros_ = reliesOnZeros_ || written.startsAsZeros();
    return true;
}

void UndefinedTracker::followUndefined(const Instruction& instruction, const Span* hulls, uint32_t inputs) {
    const std::span<const Region> regions = instruction.regions();
    // A routine such as ReduceSum passes values through registers, and what it stores from them is no more defined.
    const uint64_t routine = core_.routineCall();
    cause_ = causeOf(regions[std::countr_zero(inputs)]);
    if (instruction.pipe == Pipe::S) {
        if (routine == 0) return reportScalarRead(instruction, regions[std::countr_zero(inputs)]);
        carryingCall_ = routine;
        return;
    }
    if (isHuge(instruction)) return spoilOutputs(instruction, regions[std::countr_zero(inputs)]);
    if (isa::isComparison(instruction)) return followComparison(instruction);
    const bool lanewise = instruction.operation->flow == machine::Flow::Lanewise;
    if (lanewise && !readsMaskBits(instruction, hulls) && followLanes(instruction, inputs)) return;
    followByReplay(instruction, hulls, inputs);
    if (routine != 0 && std::ranges::none_of(regions, isOutput) && inCompareRegister_ == RegisterBits{})
        carryingCall_ = routine;
}

void UndefinedTracker::spoilOutputs(const Instruction& instruction, const Region& input) {
    for (const Region& region : instruction.regions()) {
        if (!isOutput(region)) continue;
        isOnChip(region) ? assign(region, true) : report(instruction, input, Severity::Warning, kCopiesOut, kCopyLess);
    }
}

// The common lane-by-lane vector instruction, whose operands are rows of 32-byte blocks with elements of one size.
// False, with nothing done, for any other.
bool UndefinedTracker::followBlocks(const Instruction& instruction, const Span* hulls) {
    constexpr uint64_t kBlock = chip::kBlockBytes;
    const std::span<const Region> regions = instruction.regions();
    const Region& dst = regions[0];
    if (instruction.operation->flow != machine::Flow::Lanewise || !isOutput(dst)) return false;
    if (readsMaskBits(instruction, hulls)) return false;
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
    blockCauses_.resize(blocks_.size());
    for (size_t i = 0; i < regions.size(); ++i) {
        if (!isInput(regions[i]) || !undefined.mayHaveAny(hulls[i])) continue;
        const Cause* own = nullptr;
        forEachBlock(regions[i], [&](uint64_t block, uint32_t& merged, uint32_t bits) {
            const uint32_t found = undefined.loadBlock(block) & bits;
            if (found == 0) return;
            const Cause* cause = causes_.at(Space::UB, block * kBlock);
            if (cause == nullptr && own == nullptr)
                own =
                    causes_.ofFirstRead(core_, placeOf(regions[i]), [&] { return undefinedBytesOf(regions[i]).span; });
            if (merged == 0) blockCauses_[&merged - blocks_.data()] = cause != nullptr ? cause : own;
            merged |= found;
        });
    }
    maskBits_.forget(dst);
    forEachBlock(dst, [&](uint64_t block, uint32_t& merged, uint32_t bits) {
        undefined.storeBlock(block, bits, merged);
        if (merged != 0)
            causes_.set(Space::UB, {block * kBlock, block * kBlock + 1}, blockCauses_[&merged - blocks_.data()]);
    });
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
        return true;
    }
    const Region& source = regions[std::countr_zero(inputs)];
    if (source.bytes() != merged_.size) return false;
    flat_.resize(merged_.size);
    copyOut(core_, source, flat_.data());
    leaveCore(instruction, *output, source, flat_.data());
    return true;
}

// A bit of the result is undefined if any byte of its elements is.
void UndefinedTracker::followComparison(const Instruction& instruction) {
    const Region& last = instruction.regions().back();
    const uint64_t bytes = isOutput(last) ? last.run : inCompareRegister_.size();
    const uint64_t size = bytesOf(instruction.region(0).type);
    const ByteSet& undefined = undefinedIn(Space::UB);
    flat_.assign(bytes + sizeof(uint64_t), std::byte{0});
    isa::forEachCompared(instruction, [&](const isa::ComparedBlock& block) {
        const uint64_t undefinedBytes = undefined.loadBlock(block.address / chip::kBlockBytes);
        if (undefinedBytes == 0) return;
        forEachBit(block.lanes, [&](int lane) {
            const uint64_t bit = block.firstBit + lane;
            const uint64_t element = bitRange(block.address % chip::kBlockBytes + lane * block.step, size);
            if ((undefinedBytes & element) != 0 && bit / 8 < bytes) flat_[bit / 8] |= std::byte{1} << (bit % 8);
        });
    });
    if (!isOutput(last)) {
        std::copy_n(flat_.begin(), bytes, inCompareRegister_.begin());
        return;
    }
    merged_.resetToNonZero(flat_.data(), bytes);
    assign(last, merged_);
    keepMaskBits(last, flat_.data());
}

void UndefinedTracker::followByReplay(const Instruction& instruction, const Span* hulls, uint32_t inputs) {
    const std::span<const Region> regions = instruction.regions();
    const bool readsMask = readsMaskBits(instruction, hulls);
    // Only the compare register can bring undefined bits where there is no input to speak of.
    const bool writesMask = instruction.operation->flow != machine::Flow::Mixed ? readsMask : regions.size() == 1;
    replay_.prepare(instruction, hulls, inputs);
    forEachBit(inputs, [&](int i) { listUndefinedBits(regions[i], replay_.undefinedOf(i)); });
    if (readsMask && instruction.operation->resolve != nullptr && replay_.decidesSize()) {
        report(instruction, regions[std::bit_width(inputs) - 1], Severity::Warning, "chooses its elements by",
               "compare only elements that were written, or leave the others out with the mask of line $0");
    }
    replay_.run(inCompareRegister_);
    for (size_t i = 0; i < regions.size(); ++i) {
        if (!isOutput(regions[i])) continue;
        merged_.resetToNonZero(replay_.reachedIn(i), regions[i].bytes());
        if (!isOnChip(regions[i])) {
            leaveCore(instruction, regions[i], regions[std::countr_zero(inputs)], replay_.valuesOf(i));
            continue;
        }
        assign(regions[i], merged_);
        if (writesMask && regions[i].space == Space::UB) keepMaskBits(regions[i], replay_.reachedIn(i));
    }
}

// `merged_` has the undefined bytes of the output. It is only a warning, since programs often ignore part of what they
// copy, and none for what lands in the padding after an allocation.
void UndefinedTracker::leaveCore(const Instruction& instruction, const Region& output, const Region& input,
                                 const std::byte* values) {
    const machine::Allocation& allocation = races_.allocationAt(output.address);
    WrittenBlocks& written = races_.writtenAround(output);
    bool reaches = false;
    forEachWord(output, [&](uint64_t word, uint64_t mask, uint64_t position) {
        const int skipped = std::countr_zero(mask);
        forEachStretch(merged_.from(position) & mask >> skipped, [&](uint64_t first, uint64_t count) {
            const uint64_t address = word * 64 + skipped + first;
            reaches = reaches || address < allocation.begin + allocation.requested;
            // What an atomic leaves depends on the other cores.
            if (output.access == Access::Atomic) return;
            written.markUndefined({address, address + count}, values + position + first,
                                  {instruction.site, instruction.api, cause_ != nullptr ? *cause_ : nullptr});
        });
    });
    if (!reaches) return;
    report(instruction, input, Severity::Warning, kCopiesOut, kCopyLess);
}

// A copy moves whole blocks, so a program may well clear only the part of one that it will look at.
void UndefinedTracker::checkAccumulation(const Instruction& instruction, const Region& target) {
    const machine::Allocation& allocation = races_.allocationAt(target.address);
    const uint64_t end = allocation.begin + allocation.requested;
    WrittenBlocks& written = races_.writtenAround(target);
    uint64_t longest = 0;
    written.forEachUndefined(target, [&](Span stretch, uint64_t) {
        if (stretch.begin < end) longest = std::max(longest, std::min(stretch.end, end) - stretch.begin);
    });
    if (longest == 0) return;
    const uint64_t block = std::min<uint64_t>({chip::kBlockBytes, target.run, end - target.hull().begin});
    const bool changesResult = longest >= block && !written.startsAsZeros();
    report(instruction, target, changesResult ? Severity::Error : Severity::Warning, "accumulates onto",
           allocation.tensor != nullptr
               ? "an empty tensor holds no values; pass one of zeros, or write it before line $0"
               : "aclrtMalloc does not clear memory; set it with aclrtMemset before the launch, or write it before "
                 "line $0");
}

// Scalar code that reads a word of a mask often looks only at the lanes that it knows.
void UndefinedTracker::reportScalarRead(const Instruction& instruction, const Region& input) {
    bool partOfMask = false;
    if (holdsMaskBits(input, input.hull())) {
        flat_.assign(input.bytes(), std::byte{0});
        listUndefinedBits(input, flat_.data());
        partOfMask = std::ranges::any_of(flat_, [](std::byte bits) { return bits != std::byte{0xFF}; });
    }
    // Words copied one by one often end in the padding of their allocation.
    bool endsInPadding = false;
    if (input.space == Space::Global && input.bytes() >= sizeof(uint64_t)) {
        const machine::Allocation& allocation = races_.allocationAt(input.address);
        const uint64_t end = allocation.begin + allocation.requested;
        endsInPadding = input.hull().begin < end && undefinedBytesOf(input).span.begin >= end;
    }
    report(instruction, input, partOfMask || endsInPadding || reliesOnZeros_ ? Severity::Warning : Severity::Error,
           "reads", "write them before line $0");
}

void UndefinedTracker::report(const Instruction& instruction, const Region& input, Severity severity, const char* verb,
                              const char* fix) {
    findings_.add(Kind::Uninitialized, severity, instruction.site, 0, idOf(core_), [&] {
        Overlap undefined = undefinedBytesOf(input);
        // Another core's atomic has got there in the meantime.
        if (undefined.bytes == 0) undefined = {input.hull(), input.bytes()};
        Finding finding{
            .message = fmt::format("{} {} {} bytes of {} that were never written, or were computed from such bytes",
                                   instruction.api, verb, undefined.bytes, nameOf(input.space)),
            .fix = fix,
            .sites = {core_.here()}};
        const Place place = placeOf(input);
        finding.sites[0].note = "reads " + place.describe(undefined.span);
        place.addAllocationSite(finding);
        if (const Cause* cause = earlierCauseOf(input)) {
            finding.fix = fmt::format("write all that line ${} reads{}", finding.sites.size(),
                                      verb == kCopiesOut ? ", or copy out only the part that holds results" : "");
            finding.sites.insert(finding.sites.end(), (*cause)->begin(), (*cause)->end());
        }
        return finding;
    });
}

}  // namespace belay::check
