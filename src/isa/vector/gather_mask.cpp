#include "isa/vector/gather_mask.h"
#include "numeric/arithmetic.h"

namespace belay::isa {
namespace {

enum : size_t { kGathered, kCandidates, kBits };

using chip::call_types::kGatherMaskTypes;

struct KeptCount {
    uint64_t elements = 0;
};

// How many elements the list holds after each 256 bytes of the source that add to it.
struct ListEnds {
    std::vector<uint32_t> all;
};

struct Keeping {
    uint32_t length;  // elements in a repeat
    uint16_t repeats;
    Strides src;
    uint16_t bitsStride;
    BuiltIn builtIn;  // all zero when the bits are in a tensor
};

void noteKept(const Region& dst, Core& core) { core.state<KeptCount>().elements = dst.run / bytesOf(dst.type); }

// The source region is the kept elements themselves, evenly spaced along its first axis.
void executeEvenly(const Instruction& instruction, Core& core) {
    Region rows = instruction.region(kCandidates);
    const uint64_t period = instruction.parameters<Keeping>().builtIn.period;
    std::byte* to = core.at(instruction.region(kGathered));
    const uint64_t size = bytesOf(rows.type);
    if (period > 1) {
        rows.run *= rows.axes[0].count;
        rows.axes[0].count = 1;
    }
    visitWord(size, [&]<typename Word>(Word) {
        const auto pack = [&]<uint64_t kPeriod>(std::integral_constant<uint64_t, kPeriod>) {
            rows.forEachRun([&](uint64_t address, uint64_t bytes) {
                const Word* const from = core.at<Word>(Space::UB, address);
                Word* const packed = reinterpret_cast<Word*>(to);
                for (uint64_t i = 0; i < bytes / sizeof(Word); ++i) packed[i] = from[i * kPeriod];
                to += bytes;
            });
        };
        if (period == 2) return pack(std::integral_constant<uint64_t, 2>());
        if (period == 4) return pack(std::integral_constant<uint64_t, 4>());
        pack(std::integral_constant<uint64_t, 1>());
    });
    noteKept(instruction.region(kGathered), core);
}

void resolveKept(Instruction& instruction, Core& core) {
    const Keeping keeping = instruction.parameters<Keeping>();
    const BuiltIn builtIn = keeping.builtIn;
    uint32_t fixedBits = 0;
    if (builtIn.period == 0) {
        core.check(instruction.region(kBits));
    } else {
        fixedBits = (0xFFU / ((1U << builtIn.period) - 1)) << builtIn.first;
    }
    Region& src = instruction.region(kCandidates);
    const uint64_t size = src.run;
    // One more than fits, which makes dst overflow.
    const uint64_t most = core.memory().capacity(Space::UB) / size + 1;
    uint32_t* const list = addressList(core, std::min(most, uint64_t{keeping.length} * keeping.repeats) + 8);
    std::vector<uint32_t>& ends = core.state<ListEnds>().all;
    ends.assign(1, 0);
    uint32_t kept = 0;
    for (uint64_t repeat = 0; repeat < keeping.repeats && kept < most; ++repeat) {
        const uint8_t* const bits =
            fixedBits != 0 ? nullptr
                           : core.at<uint8_t>(instruction.region(kBits)) + repeat * keeping.bitsStride * kBlockBytes;
        for (uint64_t lane = 0; lane < keeping.length && kept < most; lane += 8) {
            uint32_t group = bits != nullptr ? bits[lane / 8] : fixedBits;
            if (keeping.length - lane < 8) group &= (1U << (keeping.length - lane)) - 1;
            for (; group != 0; group &= group - 1) {
                const uint64_t byte = (lane + std::countr_zero(group)) * size;
                const uint64_t block = repeat * keeping.src.repeat + byte / kBlockBytes * keeping.src.block;
                list[kept++] = static_cast<uint32_t>(std::min<uint64_t>(block * kBlockBytes + byte % kBlockBytes, ~0U));
            }
            const bool isLast = (lane + 8) * size % kRepeatBytes == 0 || lane + 8 >= keeping.length;
            if (isLast && kept != ends.back()) ends.push_back(kept);
        }
    }
    src.scatteredAt(list, kept);
    instruction.region(kGathered).run = kept * size;
}

// Reads all that it keeps of 256 bytes before it writes any of it.
void copyStaged(Core& core, const Region& dst, const Region& src) {
    const std::vector<uint32_t>& ends = core.state<ListEnds>().all;
    std::byte stage[kRepeatBytes];
    for (size_t step = 1; step < ends.size(); ++step) {
        const uint32_t first = ends[step - 1];
        for (uint32_t i = first; i < ends[step]; ++i)
            std::memcpy(stage + (i - first) * src.run, core.at(src) + src.offsets[i], src.run);
        std::memcpy(core.at(dst) + first * src.run, stage, (ends[step] - first) * src.run);
    }
}

void executeListed(const Instruction& instruction, Core& core) {
    const Region& dst = instruction.region(kGathered);
    const Region& src = instruction.region(kCandidates);
    (dst.run != 0 && dst.hull().overlaps(src.hull()) ? copyStaged : copyListed)(core, dst, src);
    noteKept(dst, core);
}

constexpr Operation kKeepEvenly{
    .name = "GatherMask", .cost = CostClass::Compaction, .flow = Flow::Moved, .execute = executeEvenly};
constexpr Operation kKeepListed{.name = "GatherMask",
                                .cost = CostClass::Compaction,
                                .flow = Flow::Moved,
                                .execute = executeListed,
                                .resolve = resolveKept};

// A built-in pattern over whole, adjacent blocks needs no list.
bool isEven(const Keeping& keeping) {
    const uint32_t period = keeping.builtIn.period;
    return period != 0 && keeping.src.block == 1 && keeping.length % period == 0 && keeping.length > period;
}

// Whether packing element by element could overwrite one that is still to be read.
bool mayOvertake(const Keeping& keeping, uint64_t dst, uint64_t src, uint64_t size) {
    const uint64_t packed = size * keeping.length / keeping.builtIn.period;
    const uint64_t step = uint64_t{keeping.src.repeat} * kBlockBytes;
    const Span read{src, src + (keeping.repeats - 1) * step + size * keeping.length};
    return read.overlaps({dst, dst + packed * keeping.repeats}) && (dst > src || step < packed);
}

void describeEvenly(const Keeping& keeping, Region& dst, Region& src) {
    const uint64_t size = src.run;
    const auto [period, first] = keeping.builtIn;
    const uint64_t repeatBytes = uint64_t{keeping.src.repeat} * kBlockBytes;
    const uint64_t kept = keeping.length / period;
    dst.run = size * kept * keeping.repeats;
    const bool adjacent = repeatBytes == keeping.length * size;
    src.times(adjacent ? kept * keeping.repeats : kept, static_cast<int64_t>(size * period))
        .times(adjacent ? 1 : keeping.repeats, static_cast<int64_t>(repeatBytes));
    if (src.address % kBlockBytes == 0) src.alignedTo(static_cast<uint16_t>(size)).address += first * size;
}

}  // namespace

void issueKeep(Core& core, const Operand& dst, const Operand& src, const device::KeepPattern& pattern, uint16_t repeats,
               Strides strides) {
    core.requireType(src.type, kGatherMaskTypes);
    const uint64_t size = bytesOf(src.type);
    const uint64_t length = controlOf(core).mask.counter ? controlOf(core).mask.bits.words[0] : kRepeatBytes / size;
    core.requireRange("mask", static_cast<int64_t>(length), 0, UINT32_MAX);
    Keeping keeping{static_cast<uint32_t>(length), repeats, strides, pattern.repeatStride, {}};
    if (pattern.bits == nullptr) {
        core.requireRange("src1Pattern", pattern.builtIn, 1, std::size(kBuiltIns));
        keeping.builtIn = kBuiltIns[pattern.builtIn - 1];
    } else if (bitsOf(pattern.bits->type) != bitsOf(src.type)) {
        core.refuse(Kind::BadParameter, "src1Pattern holds {}, but must be as wide as the {} of src0",
                    nameOf(pattern.bits->type), nameOf(src.type));
    }
    const bool even = isEven(keeping) && repeats != 0 && !mayOvertake(keeping, dst.address, src.address, size);
    Instruction instruction(even ? kKeepEvenly : kKeepListed, Pipe::V);
    instruction.setParameters(keeping);
    Region& written = addInUb(core, instruction, "dst", dst, Access::Write, 0);
    Region& read = addInUb(core, instruction, "src0", src, Access::Read, size);
    if (even) describeEvenly(keeping, written, read);
    if (pattern.bits != nullptr) {
        addInUb(core, instruction, "src1Pattern", *pattern.bits, Access::Read, ceilDiv(length, 8))
            .times(repeats, int64_t{pattern.repeatStride} * kBlockBytes);
    }
    core.issue(instruction);
}

uint64_t readKept(Core& core) {
    core.drain(Pipe::V);
    return core.state<KeptCount>().elements;
}

}  // namespace belay::isa
