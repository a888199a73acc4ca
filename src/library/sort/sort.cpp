// Sort and TopK, by merging and by radix.
#include "belay/library/sort.h"

#include <limits>

#include "api/ascendc/events.h"
#include "belay/ascendc/vector_fill.h"
#include "belay/ascendc/vector_gather.h"
#include "belay/ascendc/vector_sort.h"
#include "isa/moves.h"
#include "library/shape/rearrange.h"
#include "library/sort/radix.h"
#include "library/sort/sizes.h"
#include "numeric/arithmetic.h"

namespace belay::device {
namespace {

using namespace library;
using enum ElementType;

constexpr TypeSet kScores{Half, Float};
constexpr chip::PerArch<TypeSet> kRadixTypes{{}, isa::kMovedTypes.newest()};
// Sort32 counts its repeats in 8 bits.
constexpr int64_t kMaxMerged = UINT8_MAX * kSortGroup;

// The first `kept` of each of `rows` sorted lists of `length`, which follow one another.
struct Lists {
    uint64_t rows;
    uint64_t length;
    uint64_t kept;
    bool descending;
    bool hasSrcIndex;
    bool hasDstIndex;
};

// Sort32 and MrgSort put the largest first and go by the sign of a NaN, which the chip's arithmetic never sets.
void makeScores(const Operand& scores, const Operand& src, const Operand& nans, const Operand& records, uint64_t count,
                bool descending) {
    const Operand bits = records.advanced(machine::kBlockBytes);
    applyScalar(VectorOp::Muls, scores, src, descending ? 1 : -1, count);
    library::compare(bits, scores, scores, CMPMODE::EQ, count);
    fill(nans, std::numeric_limits<double>::quiet_NaN(), count);
    library::select(scores, bits, scores, nans, records, count);
}

// Both areas hold a record for each element, and `work` ends up with the sorted ones. Lists after the first are of
// one group each.
void mergeSort(const SortOperands& operands, const Lists& lists, const Operand& records, const Operand& work) {
    const ElementType type = operands.src.type;
    const uint64_t count = lists.rows * lists.length;
    const Operand scores = viewedAs(type, work);
    const Operand upperHalf = viewedAs(Int32, work.advanced(bytesOf(Int32, count)));
    makeScores(scores, operands.src, viewedAs(type, upperHalf), records, count, lists.descending);
    if (!lists.hasSrcIndex) {
        createIndices({"", firstLanes(static_cast<int64_t>(lists.length))}, upperHalf);
        settle();
        rearrange(from(upperHalf, lists.length), upperHalf, {{lists.rows - 1, lists.length, 0}, {lists.length, 1, 1}});
    }
    sortRecords(viewedAs(type, records), scores, viewedAs(Uint32, lists.hasSrcIndex ? operands.srcIndex : upperHalf),
                lists.rows == 1 ? &scores : nullptr, static_cast<int32_t>(count / kSortGroup));
    settle();

    const Operand sorted = lists.rows == 1 ? work : records;
    const auto pick = [&](const Operand& dst, uint64_t byteInRecord) {
        const uint64_t stride = kSortRecordBytes / bytesOf(dst.type);
        rearrange(dst, sorted.advanced(byteInRecord),
                  {{lists.rows, lists.kept, lists.length * stride}, {lists.kept, 1, stride}});
    };
    pick(operands.dst, 0);
    if (lists.hasDstIndex) pick(operands.dstIndex, 4);
    if (!lists.descending) applyScalar(VectorOp::Muls, operands.dst, operands.dst, -1, lists.rows * lists.kept);
}

// Of one list. `positions` has room for all of it.
void radixSort(const SortOperands& operands, const Lists& list, const Operand& positions) {
    rankByDigits(positions, operands.src, list.length, list.descending);
    const auto pick = [&](const Operand& dst, const Operand& src) {
        const int shift = std::countr_zero(bytesOf(src.type));
        applyScalar(VectorOp::ShiftLeft, positions, positions, shift, list.kept);
        gather(dst, src, positions, 0, firstLanes(static_cast<int64_t>(list.kept)), AscendC::DEFAULT_REPEAT_STRIDE);
        settle();
        applyScalar(VectorOp::ShiftRight, positions, positions, shift, list.kept);
    };
    pick(operands.dst, operands.src);
    if (list.hasSrcIndex) {
        pick(operands.dstIndex, operands.srcIndex);
    } else if (list.hasDstIndex) {
        copy(operands.dstIndex, positions, list.kept);
    }
}

void requireOperands(Core& core, const SortOperands& operands, bool hasSrcIndex, bool hasDstIndex) {
    requireBlockInUb(core, "dst", operands.dst);
    requireBlockInUb(core, "src", operands.src);
    if (hasSrcIndex) requireBlockInUb(core, "srcIndex", operands.srcIndex);
    if (hasDstIndex) requireBlockInUb(core, "dstIndex", operands.dstIndex);
}

void requireGroups(Core& core, const char* name, uint64_t count) {
    if (count % kSortGroup != 0)
        core.refuse(Kind::BadParameter, "{} is {}, but must be a multiple of {}", name, count, kSortGroup);
}

// The small mode packs its results, and has indices for every row. The normal mode starts each row of results on a
// block, and has one row of indices for all.
SortOperands rowOf(const SortOperands& all, const TopKProblem& problem, uint64_t k, uint64_t row) {
    const auto results = [&](const Operand& dst) {
        return from(dst, row * (problem.small ? k : roundUp(k, isa::lanesPerBlock(dst.type))));
    };
    return {results(all.dst), from(all.src, row * problem.columns), results(all.dstIndex),
            from(all.srcIndex, problem.small ? row * problem.columns : 0)};
}

void mergeTopK(Scratch& scratch, const SortOperands& operands, const TopKProblem& problem, uint64_t k) {
    // Sixteen rows of packed results end on a block, and their records fit the register file.
    const uint64_t batch = problem.small ? std::min<uint64_t>(problem.rows, 16) : 1;
    const Operand records = scratch.take(Uint64, batch * problem.columns);
    const Operand work = scratch.take(Uint64, batch * problem.columns);
    for (uint64_t row = 0; row < problem.rows; row += batch) {
        mergeSort(rowOf(operands, problem, k, row),
                  {std::min(batch, problem.rows - row), problem.columns, k, problem.largest, problem.hasIndex, true},
                  records, work);
    }
}

void radixTopK(Scratch& scratch, const SortOperands& operands, const TopKProblem& problem, uint64_t k, uint64_t n) {
    const Operand positions = scratch.take(Uint32, n);
    const Lists list{1, n, k, problem.largest, problem.hasIndex, true};
    for (uint64_t row = 0; row < problem.rows; ++row) {
        const SortOperands place = rowOf(operands, problem, k, row);
        if (!problem.small) {
            radixSort(place, list, positions);
            continue;
        }
        Scratch stages = scratch;
        const SortOperands staged{stages.take(place.dst.type, k), place.src, stages.take(Int32, k), place.srcIndex};
        radixSort(staged, list, positions);
        rearrange(place.dst, staged.dst, {{k, 1, 1}});
        rearrange(place.dstIndex, staged.dstIndex, {{k, 1, 1}});
    }
}

void markFinishedRows(Core& core, const SortOperands& operands, const Operand& finish, const TopKProblem& problem,
                      uint64_t k, int32_t n) {
    api::orderPipes(core, AscendC::HardEvent::V_S);
    for (uint64_t row = 0; row < problem.rows; ++row) {
        if (*static_cast<const uint8_t*>(accessScalar(core.api(), from(finish, row), 1, ScalarAccess::Read)) != 0)
            fill(rowOf(operands, problem, k, row).dstIndex, n, k);
    }
    api::orderPipes(core, AscendC::HardEvent::S_V);
}

}  // namespace

void sortValues(const SortOperands& operands, const AscendC::SortConfig& config, bool reusesSource, uint32_t count,
                const Temporary& tmp) {
    const Call call("Sort");
    if (!call.runsHere()) return;
    call.checkApart(operands.dst, operands.src);
    Core& core = call.core();
    if (!kHasRadixSort[core.arch().id]) core.unsupported("a SortConfig", "use Sort<T, isFullSort>");
    const bool merges = config.type == AscendC::SortType::MERGE_SORT;
    core.requireType(operands.src.type, {{}, merges ? kScores : kRadixTypes.newest()});
    if (config.hasSrcIndex)
        core.requireType(operands.srcIndex.type,
                         {{}, merges ? TypeSet(Uint32) : TypeSet(Int32, Uint32, Int64, Uint64)});
    requireOperands(core, operands, config.hasSrcIndex, config.hasDstIndex);
    if (count == 0) return;
    Scratch scratch(core, tmp,
                    sortBytes(count, bytesOf(operands.src.type), bytesOf(operands.srcIndex.type), reusesSource, config),
                    "GetSortMaxMinTmpSize");
    const Lists list{1, count, count, config.isDescend, config.hasSrcIndex, config.hasDstIndex};
    if (!merges) return radixSort(operands, list, scratch.take(Uint32, count));
    requireGroups(core, "calCount", count);
    core.requireRange("calCount", count, 0, kMaxMerged);
    mergeSort(operands, list, operands.dst, scratch.take(Uint64, count));
}

void topK(const SortOperands& operands, const Operand& finish, const TopKChoices& choices, int32_t k,
          const AscendC::TopKInfo& info, const TopkTiling& tiling, const Temporary& tmp) {
    const Call call("TopK");
    if (!call.runsHere()) return;
    call.checkApart(operands.dst, operands.src);
    Core& core = call.core();
    const bool merges = choices.config.algo == AscendC::TopKAlgo::MERGE_SORT;
    const bool small = choices.mode == AscendC::TopKMode::TOPK_NSMALL;
    if (!merges && !kHasRadixSort[core.arch().id]) core.unsupported("RADIX_SELECT");
    if (choices.hasFinish && (small || !merges)) core.unsupported("isHasfinish with TOPK_NSMALL or RADIX_SELECT");
    core.requireType(operands.src.type, merges ? chip::PerArch<TypeSet>{kScores, kScores} : kRadixTypes);
    requireOperands(core, operands, choices.hasIndex, true);
    core.requireRange("outter", info.outter, 0, INT32_MAX);
    core.requireRange("inner", info.inner, kSortGroup, small ? kSortGroup : merges ? kMaxMerged : UINT16_MAX);
    requireGroups(core, "inner", info.inner);
    // Merging sorts the padding too, so it needs n only to mark rows.
    if (!merges || choices.hasFinish) core.requireRange("n", info.n, 1, info.inner);
    core.requireRange("k", k, 1, merges ? info.inner : info.n);
    if (merges && !small && tiling.sortRepeat != info.inner / kSortGroup) {
        core.refuse(Kind::BadParameter, "inner is {}, but the tiling was made for TOPK_NORMAL with {}", info.inner,
                    tiling.sortRepeat * kSortGroup);
    }

    // As on the chip, only the radix algorithm takes its order from the configuration.
    const bool ordered = !merges && choices.config.order != AscendC::TopKOrder::UNSET;
    const TopKProblem problem{static_cast<uint64_t>(info.outter), static_cast<uint64_t>(info.inner), small,
                              choices.hasIndex,
                              ordered ? choices.config.order == AscendC::TopKOrder::LARGEST : choices.largest};
    if (!merges) {
        Scratch scratch(core, tmp,
                        radixTopKBytes(problem, k, operands.src.type, choices.reusesSource, choices.config.sorted),
                        "GetTopKMaxMinTmpSize");
        return radixTopK(scratch, operands, problem, k, info.n);
    }
    Scratch scratch(core, tmp, mergeTopKBytes(core.arch().id, problem), "GetTopKMaxMinTmpSize");
    mergeTopK(scratch, operands, problem, k);
    if (choices.hasFinish) markFinishedRows(core, operands, finish, problem, k, info.n);
}

}  // namespace belay::device
