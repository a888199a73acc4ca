// The reductions of the API. Those of a whole tensor take the same steps through the work buffer as on the chip.
#include "isa/vector/reduce.h"
#include "api/ascendc/events.h"
#include "api/ascendc/mask.h"
#include "isa/moves.h"
#include "numeric/arithmetic.h"

namespace belay::device {
namespace {

using enum ElementType;
using AscendC::HardEvent;
using device::ScalarAccess;

constexpr const char* kWorkName = "sharedTmpBuffer";

using chip::call_types::kExtremeTypes, chip::call_types::kGroupTypes, chip::call_types::kRepeatTypes,
    chip::call_types::kSumTypes, chip::call_types::kFloats;

// dav-2201 has result registers, and its scalar unit finishes a whole reduction. dav-3510 stays in the vector unit.
constexpr chip::PerArch<bool> kFinishesInScalarUnit{true, false};

Strides checkedStrides(Core& core, int32_t block, int32_t repeat) {
    core.requireRange("srcBlkStride", block, 0, UINT16_MAX);
    core.requireRange("srcRepStride", repeat, 0, UINT16_MAX);
    return {static_cast<uint16_t>(block), static_cast<uint16_t>(repeat)};
}

void checkChoice(Core& core, const LaneChoice& choice, ElementType type, int64_t maxRepeats) {
    if (bitsOf(type) == 64 && choice.form != Form::Count) core.unsupported("64-bit elements with a mask");
    if (!controlOf(core).mask.counter)
        core.requireRange("repeatTime", static_cast<int32_t>(choice.repeats), 0, maxRepeats);
}

Lanes checkedLanes(Core& core, const LaneChoice& choice, ElementType type, int64_t maxRepeats) {
    checkChoice(core, choice, type, maxRepeats);
    return chooseLanes(core, choice, lanesPerRepeat(type));
}

Lanes checkedLanesOfPasses(Core& core, const LaneChoice& choice, ElementType type) {
    checkChoice(core, choice, type, INT32_MAX);
    return chooseLanesOfSteps(core, choice, lanesPerRepeat(type));
}

// Every other lane, where the passes for an extreme leave its values between their indices.
constexpr LaneMask kValues{{0x5555555555555555, 0x5555555555555555}};

// The second pass of a sum has the number of repeats as a count, and a third has a mask.
void leaveMaskOfSum(Core& core, const LaneChoice& choice, const Lanes& lanes) {
    applyMask(core, choice);
    if (lanes.repeats == 1) return;
    const uint64_t sums = ceilDiv(lanes.repeats, lanes.perRepeat);
    controlOf(core).mask = {sums == 1 ? LaneMask{{lanes.repeats, 0}} : LaneMask::prefix(sums), false};
}

// The last pass for an extreme joins the whole repeats with the short one, or else the results of the pass before.
void leaveMaskOfExtreme(Core& core, const LaneChoice& choice, const Lanes& lanes, bool withIndex) {
    if (lanes.repeats == 1 && choice.form != Form::Count) {
        applyMask(core, choice);
    } else if (lanes.repeats == 1 || lanes.count % lanes.perRepeat != 0) {
        controlOf(core).mask.bits = LaneMask::prefix(lanes.repeats == 1 ? lanes.count : 2);
    } else {
        const uint64_t pairsPerRepeat = lanes.perRepeat / 2;
        uint64_t pairs = ceilDiv(lanes.repeats, pairsPerRepeat);
        if (withIndex && pairs == 1) pairs = lanes.repeats;
        if (!withIndex && pairs > pairsPerRepeat) pairs = ceilDiv(pairs, pairsPerRepeat);
        controlOf(core).mask.bits = LaneMask::prefix(2 * pairs) & kValues;
    }
}

// One call of ReduceSum, ReduceMax or ReduceMin.
class WholeReduction {
public:
    WholeReduction(Core& core, ReduceType type, const Operand& dst, const Operand& work)
        : routine_(core.api(), core.site()),
          core_(core),
          type_(type),
          dst_(dst),
          work_(work),
          size_(bytesOf(dst.type)) {}

    void sumInRegister(const Operand& src, const Lanes& lanes) {
        issueReduce(core_, {.lanes = lanes, .type = type_, .total = Total::InOrder}, nullptr, src);
        orderPipes(core_, HardEvent::V_S);
        finish(core_.state<ReduceRegisters>().sum);
    }

    // Each pass leaves the sum of each repeat in the work buffer, until one repeat is left.
    void sumInPasses(const Operand& src, const Lanes& lanes, Strides strides) {
        ReduceStep step{.lanes = lanes, .type = type_, .src = strides, .dstName = kWorkName};
        const Operand* from = &src;
        int passes = 1;
        for (; step.lanes.repeats > 1; ++passes) {
            issueReduce(core_, step, &work_, *from);
            barrier(core_, Pipe::V);
            step = stepOverWork(countedLanes(step.lanes.repeats, lanes.perRepeat));
            from = &work_;
        }
        if (kFinishesInScalarUnit[core_.arch().id] && passes <= 2) {
            issueReduce(core_, step, &work_, *from);
            orderPipes(core_, HardEvent::V_S);
            return finish(read(work_));
        }
        step.dstName = "dst";
        issueReduce(core_, step, &dst_, *from);
    }

    // A count ends in a short repeat, which is reduced apart from the whole ones.
    void findExtreme(const Operand& src, const Lanes& lanes, Strides strides, bool withIndex) {
        const uint64_t tail = lanes.count > lanes.perRepeat ? lanes.count % lanes.perRepeat : 0;
        const uint64_t body = lanes.count - tail;
        if (withIndex && lanes.repeats == 1) {
            return issueReduce(core_, {.lanes = lanes, .type = type_, .src = strides}, &dst_, src);
        }
        Found found = search(src, tail == 0 ? lanes : countedLanes(body, lanes.perRepeat), strides, withIndex);
        if (tail != 0) {
            const Found last = search(src.advanced(body * size_), countedLanes(tail, lanes.perRepeat), {}, withIndex);
            write(work_, found.value);
            write(work_.advanced(size_), last.value);
            orderPipes(core_, HardEvent::S_V);
            if (search(work_, countedLanes(2, lanes.perRepeat), {}, true).index != 0) {
                found = {last.value, body + last.index};
            }
        }
        if (withIndex) write(dst_.advanced(size_), found.index);
        finish(found.value);
    }

    // Waits for the vector unit and keeps its result where GetReduceRepeatSumSpr looks.
    void keepSum() {
        orderPipes(core_, HardEvent::V_S);
        core_.state<ReduceRegisters>().sum = read(dst_);
    }

private:
    struct Found {
        uint64_t value;
        uint64_t index;
    };

    ReduceStep stepOverWork(const Lanes& lanes) const {
        return {.lanes = lanes, .type = type_, .dstName = kWorkName, .srcName = kWorkName};
    }

    // Each pass leaves a value and an index for each repeat. Tracing an index back needs the results of every pass.
    Found search(const Operand& src, const Lanes& lanes, Strides strides, bool withIndex) {
        constexpr int kMaxPasses = 8;  // a pass divides at least by 32
        Operand passes[kMaxPasses] = {work_};
        int last = 0;
        issueReduce(core_, {.lanes = lanes, .type = type_, .src = strides, .dstName = kWorkName}, &work_, src);
        for (uint64_t pairs = lanes.repeats; pairs > 1; ++last) {
            Lanes values = countedLanes(2 * pairs, lanes.perRepeat);
            values.mask = values.mask & kValues;
            values.lastMask = values.lastMask & kValues;
            passes[last + 1] = passes[last].advanced(withIndex ? roundUp(2 * pairs * size_, kBlockBytes) : 0);
            barrier(core_, Pipe::V);
            issueReduce(core_, stepOverWork(values), &passes[last + 1], passes[last]);
            pairs = values.repeats;
        }
        orderPipes(core_, HardEvent::V_S);
        const uint64_t value = read(passes[last]);
        // Without the arithmetic, the passes have left no indices to follow.
        if (!withIndex || core_.launch().skipsArithmetic) return {value, 0};
        const auto laneOf = [&](int pass, uint64_t repeat) {
            return read(passes[pass].advanced((2 * repeat + 1) * size_));
        };
        uint64_t repeat = 0;
        for (; last > 0; --last) repeat = (repeat * lanes.perRepeat + laneOf(last, repeat)) / 2;
        return {value, repeat * strides.repeat * kBlockBytes / size_ + laneOf(0, repeat)};
    }

    uint64_t read(const Operand& at) const {
        const auto* from = static_cast<std::byte*>(device::accessScalar(core_.api(), at, size_, ScalarAccess::Read));
        return size_ == 2 ? loadAs<uint16_t>(from) : loadAs<uint32_t>(from);
    }

    void write(const Operand& at, uint64_t bits) const {
        auto* to = static_cast<std::byte*>(device::accessScalar(core_.api(), at, size_, ScalarAccess::Write));
        visitWord(size_, [&]<typename Word>(Word) { storeAs(to, static_cast<Word>(bits)); });
    }

    void finish(uint64_t value) {
        core_.requireSpace("dst", dst_, Space::UB);
        write(dst_, value);
        orderPipes(core_, HardEvent::S_V);
        orderPipes(core_, HardEvent::S_MTE3);
    }

    device::Routine routine_;
    Core& core_;
    ReduceType type_;
    const Operand& dst_;
    const Operand& work_;
    uint32_t size_;
};

const ReduceRegisters& awaitRegisters(Core& core) {
    core.drain(Pipe::V);
    return core.state<ReduceRegisters>();
}

}  // namespace

void reduce(const Reduction& how, const Operand& dst, const Operand& src, const LaneChoice& lanes) {
    Core& core = Core::enter(how.api);
    if (!core.serves(CoreKind::Vector)) return;
    core.requireType(src.type, how.group == ReduceGroup::Repeat ? kRepeatTypes : kGroupTypes);
    core.requireRange("reduceType", static_cast<int>(how.type), 0, how.group == ReduceGroup::Pair ? 0 : 2);
    core.requireRange("order", static_cast<int>(how.order), 0, static_cast<int>(ReduceOrder::ORDER_ONLY_INDEX));
    core.requireRange("dstRepStride", how.dstRepeatStride, 0, UINT16_MAX);
    const bool sums = how.type == ReduceType::SUM;
    const ElementType result = sums && src.type == Int16 ? Int32 : sums && src.type == Uint16 ? Uint32 : src.type;
    if (dst.type != result) {
        core.refuse(Kind::BadParameter, "dst holds {}, but {} reduces to {}", nameOf(dst.type), nameOf(src.type),
                    nameOf(result));
    }
    loadMaskBits(core, lanes);
    issueReduce(core,
                {.lanes = checkedLanes(core, lanes, src.type, UINT8_MAX),
                 .type = how.type,
                 .src = checkedStrides(core, how.srcBlockStride, how.srcRepeatStride),
                 .group = how.group,
                 .order = how.order,
                 .dstRepeatStride = static_cast<uint16_t>(how.dstRepeatStride)},
                &dst, src);
}

void accumulate(const Operand& src, const LaneChoice& lanes, Strides strides) {
    Core& core = Core::enter("ReduceSum");
    if (!core.serves(CoreKind::Vector)) return;
    core.requireType(src.type, kGroupTypes);
    const Lanes chosen = checkedLanes(core, lanes, src.type, UINT8_MAX);
    issueReduce(core, {.lanes = chosen, .type = ReduceType::SUM, .src = strides, .total = Total::InOrder}, nullptr,
                src);
}

void reduceSum(const Operand& dst, const Operand& src, const Operand& work, const LaneChoice& choice,
               int32_t srcRepeatStride) {
    Core& core = Core::enter("ReduceSum");
    if (!core.serves(CoreKind::Vector)) return;
    core.requireType(src.type, kSumTypes);
    const bool scalarFinish = kFinishesInScalarUnit[core.arch().id];
    const bool counted = choice.form == Form::Count || choice.form == Form::CountInRegister;
    LaneChoice heeded = choice;
    if (choice.form == Form::CountInRegister) heeded.form = scalarFinish ? Form::MaskInRegister : Form::Count;
    const Lanes lanes = counted && choice.mask[0] != 0 ? checkedLanes(core, heeded, src.type, INT32_MAX)
                                                       : checkedLanesOfPasses(core, heeded, src.type);
    const Strides strides = checkedStrides(core, 1, srcRepeatStride);
    if (lanes.repeats == 0) return;
    if (scalarFinish && !counted) leaveMaskOfSum(core, choice, lanes);
    WholeReduction whole(core, ReduceType::SUM, dst, work);
    if (scalarFinish) return counted ? whole.sumInRegister(src, lanes) : whole.sumInPasses(src, lanes, strides);

    const bool wide = bitsOf(src.type) == 64;
    if (wide || ((counted || controlOf(core).mask.counter) && lanes.repeats > 1 && lanes.repeats <= 4)) {
        const Total total = wide ? Total::InOrder : Total::LanesFirst;
        issueReduce(core, {.lanes = lanes, .type = ReduceType::SUM, .src = strides, .total = total}, &dst, src);
    } else {
        whole.sumInPasses(src, lanes, strides);
    }
    if (counted && kFloats.contains(src.type)) whole.keepSum();
}

void reduceExtreme(ReduceType type, const Operand& dst, const Operand& src, const Operand& work,
                   const LaneChoice& choice, int32_t srcRepeatStride, bool withIndex) {
    Core& core = Core::enter(type == ReduceType::MAX ? "ReduceMax" : "ReduceMin");
    if (!core.serves(CoreKind::Vector)) return;
    core.requireType(src.type, kExtremeTypes);
    const Lanes lanes = checkedLanesOfPasses(core, choice, src.type);
    const Strides strides = checkedStrides(core, 1, srcRepeatStride);
    if (lanes.repeats == 0) return;
    if (kFinishesInScalarUnit[core.arch().id]) {
        leaveMaskOfExtreme(core, choice, lanes, withIndex);
        return WholeReduction(core, type, dst, work).findExtreme(src, lanes, strides, withIndex);
    }
    const ReduceOrder order = withIndex ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE;
    issueReduce(core, {.lanes = lanes, .type = type, .src = strides, .order = order, .total = Total::InOrder}, &dst,
                src);
}

uint64_t sumRegister(const char* api) { return awaitRegisters(Core::enter(api)).sum; }

uint64_t extremeRegister(const char* api) {
    Core& core = Core::enter(api);
    if (!kFinishesInScalarUnit[core.arch().id])
        core.unsupported("reading the register of extremes", "read dst instead");
    return awaitRegisters(core).extreme;
}

}  // namespace belay::device
