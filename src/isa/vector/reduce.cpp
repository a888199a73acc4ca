// Lanes are combined with their neighbours, level by level, and half is rounded at each level.
#include "isa/vector/reduce.h"

#include <cmath>
#include <limits>

#include "isa/moves.h"
#include "isa/vector/cast_scalar.h"
#include "numeric/convert.h"

namespace belay::isa {
namespace {

using enum ElementType;

constexpr float kLargestHalf = 65504;

// Where no lane of a group is on, dav-3510 writes the identity and dav-2201 nothing.
constexpr chip::PerArch<bool> kWritesEmptyGroups{false, true};

struct ReductionWork {
    ReduceStep step;
    LaneMask written;  // the groups of a repeat that give a result
    LaneMask lastWritten;
    uint32_t groupLanes;
    uint32_t resultBytes;  // of one repeat
    bool saturates;
};

template <typename Number>
struct Add {
    static constexpr Number kIdentity = 0;
    Number operator()(Number a, Number b) const { return a + b; }
};

// The sum of two halves is exact when it is subnormal, so rounding the fraction to 10 bits is all that it takes.
struct AddHalves {
    static constexpr float kIdentity = 0;
    float overflow;
    uint32_t nanBits;

    float operator()(float a, float b) const {
        const auto bits = std::bit_cast<uint32_t>(a + b);
        const uint32_t sign = bits & 0x80000000U;
        const auto magnitude = static_cast<int32_t>(bits ^ sign);
        const int32_t rounded = (magnitude + 0xFFF + ((magnitude >> 13) & 1)) & ~0x1FFF;
        const int32_t limited =
            rounded > std::bit_cast<int32_t>(kLargestHalf) ? std::bit_cast<int32_t>(overflow) : rounded;
        return std::bit_cast<float>(magnitude > 0x7F800000 ? nanBits : sign | static_cast<uint32_t>(limited));
    }
};

template <typename Number>
bool isNan(Number value) {
    return std::is_floating_point_v<Number> && std::isnan(static_cast<float>(value));
}

// The first of equals wins, and the first NaN beats everything.
template <typename Number, bool largest>
struct Extreme {
    using Limits = std::numeric_limits<Number>;
    static constexpr Number kTop = Limits::has_infinity ? Limits::infinity() : Limits::max();
    static constexpr Number kBottom = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
    static constexpr Number kIdentity = largest ? kBottom : kTop;

    static bool beats(Number later, Number earlier) {
        return static_cast<int>(!isNan(earlier)) & static_cast<int>(!(largest ? later <= earlier : later >= earlier));
    }
    Number operator()(Number a, Number b) const { return beats(b, a) ? b : a; }
};

template <typename Number>
void widen(ElementType type, const std::byte* from, Number* to, uint32_t count) {
    if constexpr (std::is_same_v<Number, float>) {
        if (type == Half) return numeric::widenToFloat(type, from, to, count);
        std::memcpy(to, from, count * sizeof(float));
    } else {
        visitWord(bytesOf(type), [&]<typename Word>(Word) {
            using Stored = std::conditional_t<std::is_signed_v<Number>, std::make_signed_t<Word>, Word>;
            for (uint32_t i = 0; i < count; ++i) to[i] = loadAs<Stored>(from + i * sizeof(Word));
        });
        // Sums wrap, so they are unsigned whatever the type.
        if (std::is_unsigned_v<Number> && type == Int16) {
            for (uint32_t i = 0; i < count; ++i) to[i] = static_cast<Number>(static_cast<int16_t>(to[i]));
        }
    }
}

template <typename Number>
uint64_t bitsAs(ElementType type, Number value) {
    if constexpr (std::is_same_v<Number, float>) {
        value = withChipNan(value);
        return type == Half ? belay::Half(value).bits : std::bit_cast<uint32_t>(value);
    } else {
        return static_cast<uint64_t>(value);
    }
}

void storeLow(std::byte* to, uint64_t bits, uint64_t bytes) {
    visitWord(bytes, [&]<typename Word>(Word) { storeAs(to, static_cast<Word>(bits)); });
}

// Combines neighbours until `group` lanes have become one. The results are at the start of `tree`, or if `group` is 1
// they are the lanes themselves.
template <uint32_t count, typename Number, typename Combine>
[[gnu::always_inline]] inline const Number* combineNeighbours(const Number* __restrict lanes, Number* __restrict tree,
                                                              uint32_t group, const Combine& combine) {
    if constexpr (count > 1) {
        if (group > 1) {
            for (uint32_t i = 0; i < count / 2; ++i) tree[i] = combine(lanes[2 * i], lanes[2 * i + 1]);
            return combineNeighbours<count / 2>(tree, tree + count / 2, group / 2, combine);
        }
    }
    return lanes;
}

template <typename Number, typename Combine>
class Reducer {
public:
    Reducer(const Instruction& instruction, Core& core, Combine combine)
        : work_(instruction.parameters<ReductionWork>()),
          step_(work_.step),
          src_(core.at(instruction.region(0))),
          dst_(instruction.regions().size() > 1 ? core.at(instruction.region(1)) : nullptr),
          type_(instruction.region(0).type),
          dstType_(instruction.regions().back().type),
          size_(bytesOf(dstType_)),
          core_(core),
          combine_(combine) {}

    void run() {
        if (step_.group != ReduceGroup::Repeat) {
            reduceGroups();
        } else if constexpr (requires { Combine::beats(Number{}, Number{}); }) {
            findExtremes();
        } else {
            sumRepeats();
        }
    }

private:
    // The lanes of a repeat, with the identity in those that are off.
    const Number* lanesOf(uint64_t repeat, Number* stage) const {
        const LaneMask& mask = step_.lanes.maskOf(repeat);
        alignas(64) std::byte blocks[kRepeatBytes];
        const std::byte* const first = src_ + repeat * step_.src.repeat * kBlockBytes;
        if (std::is_same_v<Number, float> && type_ == Float && step_.src.block == 1 && mask.words[0] == ~uint64_t{0}) {
            return reinterpret_cast<const Number*>(first);
        }
        const uint32_t end = mask.end();
        std::fill_n(stage, kMaxLanes / 2, Combine::kIdentity);
        if (step_.lanes.perRepeat == kMaxLanes) std::fill_n(stage + kMaxLanes / 2, kMaxLanes / 2, Combine::kIdentity);
        widen(type_, gatherRepeat(first, type_, step_.src.block, mask, blocks), stage, end);
        if (!mask.isPrefix()) {
            for (uint32_t lane = 0; lane < end; ++lane) stage[lane] = mask.has(lane) ? stage[lane] : Combine::kIdentity;
        }
        return stage;
    }

    const Number* resultsOf(const Number* lanes) {
        if (step_.lanes.perRepeat == kMaxLanes) {
            return combineNeighbours<kMaxLanes>(lanes, tree_, work_.groupLanes, combine_);
        }
        return combineNeighbours<kMaxLanes / 2>(lanes, tree_, work_.groupLanes, combine_);
    }

    std::byte* dstOf(uint64_t repeat) const { return dst_ + repeat * step_.dstRepeatStride * work_.resultBytes; }

    void reduceGroups() {
        for (uint64_t repeat = 0; repeat < step_.lanes.repeats; ++repeat) {
            const Number* const results = resultsOf(lanesOf(repeat, stage_));
            const LaneMask& written = repeat + 1 == step_.lanes.repeats ? work_.lastWritten : work_.written;
            const auto put = [&](uint32_t first, uint32_t count) {
                if constexpr (std::is_same_v<Number, float>) {
                    float lanes[kMaxLanes];
                    std::transform(results + first, results + first + count, lanes, withChipNan);
                    numeric::narrowFromFloat(dstType_, lanes, dstOf(repeat) + first * size_, count);
                }
            };
            if (written.isPrefix()) {
                put(0, written.end());
            } else {
                written.forEachStretch(kMaxLanes, put);
            }
        }
    }

    Number sumLanesFirst() {
        Number lanes[4][kMaxLanes] = {};
        for (uint64_t repeat = 0; repeat < step_.lanes.repeats; ++repeat) {
            std::copy_n(lanesOf(repeat, stage_), step_.lanes.perRepeat, lanes[repeat]);
        }
        for (uint32_t i = 0; i < kMaxLanes; ++i) {
            stage_[i] = combine_(combine_(lanes[0][i], lanes[1][i]), combine_(lanes[2][i], lanes[3][i]));
        }
        return *resultsOf(stage_);
    }

    void sumRepeats() {
        Number total = 0;
        if (step_.total == Total::LanesFirst) total = sumLanesFirst();
        for (uint64_t repeat = 0; repeat < step_.lanes.repeats && step_.total != Total::LanesFirst; ++repeat) {
            const Number sum = *resultsOf(lanesOf(repeat, stage_));
            if (step_.total == Total::None) storeLow(dstOf(repeat), bitsAs(dstType_, sum), size_);
            total = repeat == 0 ? sum : combine_(total, sum);
        }
        if (step_.total == Total::None) return;
        const uint64_t bits = core_.state<ReduceRegisters>().sum = bitsAs(dstType_, total);
        if (dst_ != nullptr) storeLow(dst_, bits, size_);
    }

    void storeExtreme(std::byte* to, Number value, uint64_t index) const {
        const uint64_t bits = bitsAs(type_, value);
        if (step_.order == ReduceOrder::ORDER_ONLY_VALUE) return storeLow(to, bits, size_);
        if (step_.order == ReduceOrder::ORDER_ONLY_INDEX) return storeLow(to, index, sizeof(uint32_t));
        const bool valueFirst = step_.order == ReduceOrder::ORDER_VALUE_INDEX;
        storeLow(to, valueFirst ? bits : index, size_);
        storeLow(to + size_, valueFirst ? index : bits, size_);
    }

    void findExtremes() {
        Number best = 0;
        uint64_t bestIndex = 0;
        const bool storesEach = step_.total == Total::None;
        for (uint64_t repeat = 0; repeat < step_.lanes.repeats; ++repeat) {
            const Number* const lanes = lanesOf(repeat, stage_);
            const Number value = *resultsOf(lanes);
            const bool leads = repeat == 0 || Combine::beats(value, best);
            uint32_t lane = 0;
            if (leads || (storesEach && step_.order != ReduceOrder::ORDER_ONLY_VALUE)) {
                const LaneMask& mask = step_.lanes.maskOf(repeat);
                while (Combine::beats(value, lanes[lane]) || !mask.has(lane)) ++lane;
            }
            if (leads) {
                best = value;
                bestIndex = repeat * step_.src.repeat * kBlockBytes / size_ + lane;
            }
            if (storesEach) storeExtreme(dstOf(repeat), value, lane);
        }
        core_.state<ReduceRegisters>().extreme = bestIndex << 32 | static_cast<uint32_t>(bitsAs(type_, best));
        if (!storesEach) storeExtreme(dst_, best, bestIndex);
    }

    alignas(64) Number stage_[kMaxLanes];
    alignas(64) Number tree_[kMaxLanes];
    const ReductionWork& work_;
    const ReduceStep& step_;
    const std::byte* src_;
    std::byte* dst_;
    ElementType type_;
    ElementType dstType_;
    uint64_t size_;
    Core& core_;
    Combine combine_;
};

template <typename Number, typename Combine>
void runWith(const Instruction& instruction, Core& core, Combine combine = {}) {
    Reducer<Number, Combine>(instruction, core, combine).run();
}

void executeSum(const Instruction& instruction, Core& core) {
    const ElementType type = instruction.region(0).type;
    if (type == Float) return runWith<float, Add<float>>(instruction, core);
    if (type != Half) return runWith<uint64_t, Add<uint64_t>>(instruction, core);
    const bool saturates = instruction.parameters<ReductionWork>().saturates;
    runWith<float>(instruction, core, saturates ? AddHalves{kLargestHalf, 0} : AddHalves{INFINITY, 0x7FC00000});
}

template <bool largest>
void executeExtreme(const Instruction& instruction, Core& core) {
    const ElementType type = instruction.region(0).type;
    if (type == Float || type == Half) return runWith<float, Extreme<float, largest>>(instruction, core);
    if (TypeSet{Int16, Int32, Int64}.contains(type))
        return runWith<int64_t, Extreme<int64_t, largest>>(instruction, core);
    runWith<uint64_t, Extreme<uint64_t, largest>>(instruction, core);
}

// By ReduceGroup and ReduceType.
constexpr Operation kPairSum{.name = "PairReduceSum", .cost = CostClass::Shuffle, .execute = executeSum};
constexpr Operation kOperations[3][3] = {
    {kPairSum, kPairSum, kPairSum},
    {{.name = "BlockReduceSum", .cost = CostClass::BlockReduction, .execute = executeSum},
     {.name = "BlockReduceMax", .cost = CostClass::BlockReduction, .execute = executeExtreme<true>},
     {.name = "BlockReduceMin", .cost = CostClass::BlockReduction, .execute = executeExtreme<false>}},
    {{.name = "WholeReduceSum", .cost = CostClass::RepeatReduction, .execute = executeSum},
     {.name = "WholeReduceMax", .cost = CostClass::RepeatReduction, .execute = executeExtreme<true>},
     {.name = "WholeReduceMin", .cost = CostClass::RepeatReduction, .execute = executeExtreme<false>}}};

LaneMask groupsOf(const LaneMask& mask, uint32_t groupLanes) {
    if (mask.isPrefix()) return LaneMask::prefix((mask.end() + groupLanes - 1) / groupLanes);
    LaneMask groups{};
    for (uint32_t lane = 0; lane < mask.end(); ++lane) groups.words[0] |= uint64_t{mask.has(lane)} << lane / groupLanes;
    return groups;
}

void addGroupResults(Core& core, Instruction& instruction, ReductionWork& work, const Operand& dst) {
    const Lanes& lanes = work.step.lanes;
    const uint32_t groups = lanes.perRepeat / work.groupLanes;
    const bool all = kWritesEmptyGroups[core.arch().id];
    work.written = all ? LaneMask::prefix(groups) : groupsOf(lanes.mask, work.groupLanes);
    work.lastWritten = all ? work.written : groupsOf(lanes.lastMask, work.groupLanes);
    work.resultBytes = bytesOf(dst.type, groups);
    const int64_t stride = int64_t{work.step.dstRepeatStride} * work.resultBytes;
    Region& region = addInUb(core, instruction, work.step.dstName, dst, Access::Write, work.resultBytes);
    region.alignedTo(static_cast<uint16_t>(std::min(work.resultBytes, kBlockBytes)));
    if (work.written == work.lastWritten && work.written.isPrefix()) {
        region.run = bytesOf(dst.type, work.written.end());
        region.times(lanes.repeats, stride);
        return;
    }
    region.masked = true;
    region.rank = 2;
    region.axes[0] = {1, 0};
    region.axes[1] = {lanes.repeats, stride};
    region.mask = work.written;
    region.lastMask = work.lastWritten;
}

void addRepeatResults(Core& core, Instruction& instruction, ReductionWork& work, const Operand& dst) {
    const ReduceStep& step = work.step;
    const bool valueOnly = step.type == ReduceType::SUM || step.order == ReduceOrder::ORDER_ONLY_VALUE;
    const bool indexOnly = !valueOnly && step.order == ReduceOrder::ORDER_ONLY_INDEX;
    work.resultBytes = indexOnly ? sizeof(uint32_t) : bytesOf(dst.type, valueOnly ? 1 : 2);
    addInUb(core, instruction, step.dstName, dst, Access::Write, work.resultBytes)
        .alignedTo(static_cast<uint16_t>(work.resultBytes))
        .times(step.total == Total::None ? step.lanes.repeats : 1, int64_t{step.dstRepeatStride} * work.resultBytes);
}

}  // namespace

void issueReduce(Core& core, const ReduceStep& step, const Operand* dst, const Operand& src) {
    if (step.lanes.repeats == 0) return;
    Instruction instruction(kOperations[static_cast<int>(step.group)][static_cast<int>(step.type)], Pipe::V);
    const uint32_t groupLanes[] = {2, step.lanes.perRepeat / kBlocksPerRepeat, step.lanes.perRepeat};
    ReductionWork& work =
        instruction.setParameters(ReductionWork{step,
                                                {},
                                                {},
                                                groupLanes[static_cast<int>(step.group)],
                                                0,
                                                src.type == Half && controlOf(core).saturation.narrowFloats});
    addLanes(core, instruction, step.srcName, src, Access::Read, step.lanes, step.src);
    if (step.group != ReduceGroup::Repeat) {
        addGroupResults(core, instruction, work, *dst);
    } else if (dst != nullptr) {
        addRepeatResults(core, instruction, work, *dst);
    }
    core.issue(instruction);
}

}  // namespace belay::isa
