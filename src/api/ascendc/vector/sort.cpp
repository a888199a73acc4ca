// Sort32, MrgSort and the routines made of them.
#include "isa/vector/sort.h"
#include "api/entry.h"
#include "belay/ascendc/copy.h"
#include "belay/ascendc/vector_gather.h"
#include "belay/ascendc/vector_sort.h"
#include "isa/sync/flags.h"

namespace belay::device {
namespace {

// For each repeat of Extract. The library of dav-2201 goes on for twice as many records as it takes scores from.
constexpr chip::PerArch<int32_t> kIndexRepeatsOfHalf{2, 1};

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
    const MaskRegister before = controlOf(core).mask;
    const bool isHalf = scores.type == ElementType::Half;
    keep(scores, isHalf ? kFirstOfFour : kFirstOfTwo, repeats);
    barrier(core, Pipe::V);
    keep(indices, kSecondOfTwo, isHalf ? kIndexRepeatsOfHalf[core.arch().id] * repeats : repeats);
    if (!core.arch().callsLoadMask) controlOf(core).mask = before;
}

}  // namespace belay::device
