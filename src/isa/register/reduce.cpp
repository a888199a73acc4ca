// Reductions over a register, over each of its blocks or over pairs of lanes, and histograms.
#include "isa/register/runs.h"
#include "isa/vector/cast_scalar.h"
#include "isa/vector/elementwise.h"

namespace belay::isa::runs {
namespace {

using enum ElementType;

constexpr uint32_t kMaxLanes = kRegisterBytes / sizeof(half);

bool sums(RegisterOp op) {
    return op == RegisterOp::ReduceSum || op == RegisterOp::BlockSum || op == RegisterOp::PairSum;
}

uint32_t lanesPerGroup(const RegisterCall& call) {
    if (call.op == RegisterOp::PairSum) return 2;
    return call.op <= RegisterOp::ReduceMin ? lanesOf(call.src) : kBlockBytes / laneBytesOf(call.src);
}

// Neighbours are added first, and every sum is rounded. Integers wrap, so their order does not matter.
template <typename T, typename Value>
void sumGroups(const RegisterCall& call, Core& core, void* result) {
    using Sum = std::conditional_t<std::is_integral_v<T>, uint64_t, float>;
    const KernelMode mode = modeOf(call.dst.type, call.src.type, core);
    Sum values[kMaxLanes];
    uint32_t count = lanesOf(call.src);
    std::fill_n(values, count, Sum{});
    forEachLaneOn(*call.mask, strideOf(call.src),
                  [&](uint32_t i) { values[i] = static_cast<Value>(loadElement<T>(call.in[0], i)); });
    for (uint32_t width = lanesPerGroup(call); width > 1; width /= 2) {
        count /= 2;
        for (size_t i = 0; i < count; ++i) {
            values[i] = values[2 * i] + values[2 * i + 1];
            if constexpr (std::is_same_v<T, half>) values[i] = toNarrowFloat<half>(values[i], mode);
        }
    }
    for (uint32_t i = 0; i < count; ++i) {
        if constexpr (std::is_integral_v<T>) {
            setLane(result, i, std::max(sizeof(T), sizeof(uint32_t)), values[i]);
        } else {
            storeElement(static_cast<T>(withChipNan(values[i])), result, i);
        }
    }
}

// The first NaN wins, and +0 is above -0.
template <typename Value>
bool beats(Value challenger, Value holder, bool largest) {
    if constexpr (std::is_floating_point_v<Value>) {
        if (std::isnan(challenger) || std::isnan(holder)) return !std::isnan(holder);
        if (challenger == holder) return std::signbit(challenger) != largest && std::signbit(holder) == largest;
    }
    return largest ? challenger > holder : challenger < holder;
}

template <typename T, typename Value>
void extremeOfGroups(const RegisterCall& call, void* result) {
    using Limits = std::numeric_limits<Value>;
    const bool largest = call.op == RegisterOp::ReduceMax || call.op == RegisterOp::BlockMax;
    const Value highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
    const Value lowest = Limits::has_infinity ? static_cast<Value>(-highest) : Limits::min();
    const uint32_t width = lanesPerGroup(call);
    const uint32_t stride = strideOf(call.src);
    for (uint32_t group = 0; group * width < lanesOf(call.src); ++group) {
        Value best = largest ? lowest : highest;
        uint32_t index = 0;
        for (uint32_t i = group * width; i < (group + 1) * width; ++i) {
            const Value value = loadElement<T>(call.in[0], i);
            if (!isSet(*call.mask, i * stride) || !beats(value, best, largest)) continue;
            best = value;
            index = i;
        }
        if constexpr (std::is_floating_point_v<Value>) best = withChipNan(best);
        storeElement(static_cast<T>(best), result, group);
        if (call.op <= RegisterOp::ReduceMin) setLane(result, 1, sizeof(T), index);
    }
}

template <typename T, typename Value = T>
void reduceAs(const RegisterCall& call, Core& core) {
    Scratch result = {};
    sums(call.op) ? sumGroups<T, Value>(call, core, result) : extremeOfGroups<T, Value>(call, result);
    std::memcpy(call.out[0], result, sizeOf(call.dst));
}

}  // namespace

void reduce(const RegisterCall& call, Core& core) {
    switch (call.src.type) {
        case Float:
            return reduceAs<float>(call, core);
        case Half:
            return reduceAs<half, float>(call, core);
        case Int16:
            return reduceAs<int16_t>(call, core);
        case Uint16:
            return reduceAs<uint16_t>(call, core);
        case Int32:
            return reduceAs<int32_t>(call, core);
        case Uint32:
            return reduceAs<uint32_t>(call, core);
        case Int64:
            return reduceAs<int64_t>(call, core);
        default:
            return reduceAs<uint64_t>(call, core);
    }
}

void histogram(const RegisterCall& call, Core&) {
    uint16_t counts[2 * kMaxLanes] = {};
    forEachLaneOn(*call.mask, 1, [&](uint32_t i) { ++counts[loadElement<uint8_t>(call.in[0], i)]; });
    const bool accumulates = call.options.layout != 0;
    for (size_t i = 1; i < std::size(counts) && accumulates; ++i) counts[i] += counts[i - 1];
    const uint16_t* const bin = counts + size_t{call.options.mode} * kMaxLanes;
    for (size_t i = 0; i < kMaxLanes; ++i)
        storeElement(static_cast<uint16_t>(loadElement<uint16_t>(call.out[0], i) + bin[i]), call.out[0], i);
}

void checkReduction(const RegisterCall& call, Core& core) {
    const ElementType src = call.src.type;
    const ElementType widened = src == Uint8 ? Uint16 : src == Int16 ? Int32 : src == Uint16 ? Uint32 : src;
    const bool widens = call.op == RegisterOp::Histograms || sums(call.op);
    // The older block sum has one type for both registers, though its results are as wide as those of the newer.
    const bool allowed =
        call.dst.type == (widens ? widened : src) || (call.op == RegisterOp::BlockSum && call.dst.type == src);
    if (!allowed) refuseTypes(core, call.dst.type, src);
}

}  // namespace belay::isa::runs
