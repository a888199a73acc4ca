#include "isa/vector/sort.h"
#include "isa/sync/flags.h"

namespace belay::isa {
namespace {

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

constexpr Operation kSortGroups{.name = "Sort32", .cost = CostClass::Sort, .execute = executeGroups};
constexpr Operation kMerge{
    .name = "MrgSort", .cost = CostClass::Sort, .execute = executeMerge, .inPlace = InPlace::Never};
constexpr Operation kMergeUntilExhausted{.name = "MrgSort",
                                         .cost = CostClass::Sort,
                                         .execute = executeMerge,
                                         .resolve = resolveSuspension,
                                         .inPlace = InPlace::Never};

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

}  // namespace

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

}  // namespace belay::isa
