// Sort32, MrgSort and the routines made of them. Equal scores keep their order.
#include <array>

#include "belay/ascendc/copy.h"
#include "belay/ascendc/vector_gather.h"
#include "belay/ascendc/vector_sort.h"
#include "machine/sync/flags.h"
#include "machine/vector/moves.h"

namespace belay::machine {
namespace {

using AscendC::MrgSort4Info;

constexpr uint32_t kGroup = 32;
constexpr uint32_t kLists = AscendC::MRG_SORT_ELEMENT_LEN;
constexpr uint64_t kRecordBytes = 8;
using chip::call_types::kScoreTypes;

// For each repeat of Extract. The library of dav-2201 goes on for twice as many records as it takes scores from.
constexpr chip::PerArch<int32_t> kIndexRepeatsOfHalf{2, 1};

using Counts = std::array<uint16_t, kLists>;

struct MergedCounts {
    Counts taken = {};
};

// An integer in the order of the scores. The two zeros are equal, and a NaN lies beyond the infinity of its sign.
int32_t keyOf(uint32_t score, bool isHalf) {
    const uint32_t bits = isHalf ? score << 16 : score;
    const auto magnitude = static_cast<int32_t>(bits & INT32_MAX);
    return (bits >> 31) != 0 ? -magnitude : magnitude;
}

void executeGroups(const Instruction& instruction, Core& core) {
    const Region& scores = instruction.region(1);
    const bool isHalf = scores.type == ElementType::Half;
    for (uint64_t first = 0; first < instruction.region(0).run / kRecordBytes; first += kGroup) {
        int32_t keys[kGroup];
        uint64_t records[kGroup];
        for (uint32_t i = 0; i < kGroup; ++i) {
            const uint32_t score = isHalf ? core.at<uint16_t>(scores)[first + i] : core.at<uint32_t>(scores)[first + i];
            keys[i] = keyOf(score, isHalf);
            records[i] = uint64_t{core.at<uint32_t>(instruction.region(2))[first + i]} << 32 | score;
        }
        // Counting what comes before each record has no branches, so it vectorises.
        for (uint32_t i = 0; i < kGroup; ++i) {
            uint32_t rank = 0;
            for (uint32_t j = 0; j < kGroup; ++j) rank += (keys[j] > keys[i]) | ((keys[j] == keys[i]) & (j < i));
            storeAs(core.at(instruction.region(0)) + (first + rank) * kRecordBytes, records[i]);
        }
    }
}

// Passes up to `most` records of one repeat to `put`, in order, and returns how many came from each list.
template <typename Put>
Counts merge(const Instruction& instruction, Core& core, uint64_t offset, uint64_t most, const Put& put) {
    constexpr int64_t kExhausted = INT64_MIN;
    const auto& params = instruction.parameters<MrgSort4Info>();
    const bool isHalf = instruction.region(0).type == ElementType::Half;
    Counts taken = {};
    int64_t keys[kLists] = {kExhausted, kExhausted, kExhausted, kExhausted};
    uint64_t heads[kLists] = {};
    bool stopped = false;
    const auto look = [&](size_t list) {
        if (taken[list] == params.elementLengths[list]) {
            keys[list] = kExhausted;
            stopped = stopped || params.ifExhaustedSuspension;
            return;
        }
        heads[list] = loadAs<uint64_t>(core.at(instruction.region(1 + list)) + offset + taken[list] * kRecordBytes);
        keys[list] = keyOf(static_cast<uint32_t>(heads[list]), isHalf);
    };
    for (size_t list = 0; list + 1 < instruction.regions().size(); ++list) look(list);
    for (uint64_t done = 0; done < most && !stopped; ++done) {
        const size_t left = keys[1] > keys[0] ? 1 : 0;
        const size_t right = keys[3] > keys[2] ? 3 : 2;
        const size_t list = keys[right] > keys[left] ? right : left;
        put(done, heads[list]);
        ++taken[list];
        look(list);
    }
    return taken;
}

void resolveSuspension(Instruction& instruction, Core& core) {
    for (const Region& list : instruction.regions().subspan(1)) core.check(list);
    uint64_t records = 0;
    merge(instruction, core, 0, instruction.region(0).run / kRecordBytes, [&](uint64_t, uint64_t) { ++records; });
    instruction.region(0).run = records * kRecordBytes;
}

void executeMerge(const Instruction& instruction, Core& core) {
    const Region& dst = instruction.region(0);
    const uint64_t repeats = instruction.parameters<MrgSort4Info>().repeatTimes;
    const uint64_t bytes = dst.run / repeats;
    for (uint64_t repeat = 0; repeat < repeats; ++repeat) {
        std::byte* const to = core.at(dst) + repeat * bytes;
        core.state<MergedCounts>().taken =
            merge(instruction, core, repeat * bytes, bytes / kRecordBytes,
                  [&](uint64_t i, uint64_t record) { storeAs(to + i * kRecordBytes, record); });
    }
}

constexpr Operation kSortGroups{.name = "Sort32", .execute = executeGroups};
constexpr Operation kMerge{.name = "MrgSort", .execute = executeMerge};
constexpr Operation kMergeUntilExhausted{.name = "MrgSort", .execute = executeMerge, .resolve = resolveSuspension};

void issueGroups(Core& core, const Operand& dst, const Operand& scores, const Operand& indices, int32_t repeats) {
    core.requireType(dst.type, kScoreTypes);
    core.requireRange("repeatTime", repeats, 0, UINT8_MAX);
    const uint64_t count = uint64_t{kGroup} * repeats;
    Instruction instruction(kSortGroups, Pipe::V);
    addInUb(core, instruction, "dst", dst, Access::Write, count * kRecordBytes);
    addInUb(core, instruction, "src0", scores, Access::Read, bytesOf(scores.type, count));
    addInUb(core, instruction, "src1", indices, Access::Read, count * sizeof(uint32_t));
    core.issue(instruction);
}

void requireRepeatable(Core& core, const Operand* lists, const MrgSort4Info& params) {
    const uint16_t length = params.elementLengths[0];
    bool repeatable = params.validBit == 15 && !params.ifExhaustedSuspension;
    for (size_t i = 1; i < kLists; ++i) {
        repeatable = repeatable && params.elementLengths[i] == length &&
                     lists[i].address == lists[0].address + i * length * kRecordBytes;
    }
    if (!repeatable) {
        core.refuse(Kind::BadParameter,
                    "repeatTimes is {}, which needs four adjacent lists of one length and no ifExhaustedSuspension",
                    params.repeatTimes);
    }
}

void issueMerge(Core& core, const Operand& dst, const Operand* lists, const MrgSort4Info& params) {
    static constexpr const char* kNames[kLists] = {"src1", "src2", "src3", "src4"};
    core.requireType(dst.type, kScoreTypes);
    if (params.validBit != 3 && params.validBit != 7 && params.validBit != 15) {
        core.refuse(Kind::BadParameter, "validBit is {}, but must be 3, 7 or 15", params.validBit);
    }
    if (params.repeatTimes == 0) return;
    if (params.repeatTimes > 1) requireRepeatable(core, lists, params);
    Instruction instruction(params.ifExhaustedSuspension ? kMergeUntilExhausted : kMerge, Pipe::V);
    instruction.setParameters(params);
    Region& merged = addInUb(core, instruction, "dst", dst, Access::Write, 0);
    for (int i = 0; i < std::popcount(params.validBit); ++i) {
        const uint64_t bytes = params.elementLengths[i] * kRecordBytes;
        if (bytes != 0) core.requireSpace(kNames[i], lists[i], Space::UB);
        instruction.reads(kNames[i], lists[i], bytes)
            .alignedTo(kRecordBytes)
            .times(params.repeatTimes, static_cast<int64_t>(kLists * bytes));
        merged.run += bytes * params.repeatTimes;
    }
    core.issue(instruction);
}

// Merges each four lists of `length` records in `from` into one in `to`. A last list on its own is already there.
void mergeByFours(Core& core, const Operand& to, const Operand& from, uint64_t records, uint64_t length) {
    for (uint64_t first = 0; first + length < records;) {
        Operand lists[kLists] = {};
        MrgSort4Info params;
        params.repeatTimes = static_cast<uint8_t>(std::max<uint64_t>((records - first) / (kLists * length), 1));
        for (uint64_t i = 0, at = first; i < kLists && at < records; ++i, at += length) {
            lists[i] = from.advanced(at * kRecordBytes);
            params.elementLengths[i] = static_cast<uint16_t>(std::min(length, records - at));
            params.validBit |= 1U << i;
        }
        issueMerge(core, to.advanced(first * kRecordBytes), lists, params);
        barrier(core, Pipe::V);
        first += kLists * length * params.repeatTimes;
    }
}

}  // namespace
}  // namespace belay::machine

namespace belay::device {

using namespace machine;

void sortGroups(const Operand& dst, const Operand& scores, const Operand& indices, int32_t repeats) {
    Core& core = Core::enter("Sort32");
    if (core.serves(CoreKind::Vector)) issueGroups(core, dst, scores, indices, repeats);
}

void sortRecords(const Operand& dst, const Operand& scores, const Operand& indices, const Operand* work,
                 int32_t repeats) {
    Core& core = Core::enter("Sort");
    if (!core.serves(CoreKind::Vector)) return;
    issueGroups(core, dst, scores, indices, repeats);
    if (work == nullptr || repeats == 0) return;
    const Routine routine(core.api(), core.site());
    const uint64_t records = uint64_t{kGroup} * repeats;
    barrier(core, Pipe::V);
    for (uint64_t length = kGroup;; length *= kLists) {
        copyBytes(*work, dst, records * kRecordBytes);
        barrier(core, Pipe::V);
        if (length >= records) return;
        mergeByFours(core, dst, *work, records, length);
    }
}

void mergeLists(const Operand& dst, const Operand (&lists)[kLists], const MrgSort4Info& params) {
    Core& core = Core::enter("MrgSort");
    if (core.serves(CoreKind::Vector)) issueMerge(core, dst, lists, params);
}

uint64_t mergedCounts() {
    Core& core = Core::enter("GetMrgSortResult");
    core.drain(Pipe::V);
    return std::bit_cast<uint64_t>(core.state<MergedCounts>().taken);
}

void splitRecords(const Operand& scores, const Operand& indices, const Operand& records, int32_t repeats) {
    constexpr uint8_t kFirstOfTwo = 1;
    constexpr uint8_t kSecondOfTwo = 2;
    constexpr uint8_t kFirstOfFour = 3;
    Core& core = Core::enter("Extract");
    if (!core.serves(CoreKind::Vector)) return;
    core.requireType(scores.type, kScoreTypes);
    core.requireRange("repeatTime", repeats, 0, UINT8_MAX);
    const Routine routine(core.api(), core.site());
    const auto keep = [&](const Operand& dst, uint8_t pattern, int32_t times) {
        Operand src = records;
        src.type = dst.type;
        gatherMask(dst, src, {nullptr, pattern, 0}, false, 0, static_cast<uint16_t>(times), {});
    };
    const MaskRegister before = core.mask;
    const bool isHalf = scores.type == ElementType::Half;
    keep(scores, isHalf ? kFirstOfFour : kFirstOfTwo, repeats);
    barrier(core, Pipe::V);
    keep(indices, kSecondOfTwo, isHalf ? kIndexRepeatsOfHalf[core.arch().id] * repeats : repeats);
    if (!core.arch().callsLoadMask) core.mask = before;
}

}  // namespace belay::device
