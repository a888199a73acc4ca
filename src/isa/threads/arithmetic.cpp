// What warps and atomics compute.
#include <atomic>
#include <cmath>
#include <cstring>

#include "belay/narrow_float.h"
#include "isa/threads/threads.h"

namespace belay::isa {
namespace {

using device::AtomicOp;
using device::WarpOp;

template <typename T>
T threadValueOf(uint64_t bits) {
    T value;
    std::memcpy(static_cast<void*>(&value), &bits, sizeof(T));
    return value;
}

template <typename T>
uint64_t threadBitsOf(T value) {
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof(T));
    return bits;
}

template <typename T>
uint64_t combineAs(AtomicOp op, uint64_t oldBits, uint64_t bits) {
    const T old = threadValueOf<T>(oldBits);
    const T value = threadValueOf<T>(bits);
    if constexpr (std::is_integral_v<T>) {
        switch (op) {
            case AtomicOp::Add:
                return threadBitsOf(static_cast<T>(oldBits + bits));
            case AtomicOp::Sub:
                return threadBitsOf(static_cast<T>(oldBits - bits));
            case AtomicOp::Inc:
                return old >= value ? 0 : oldBits + 1;
            case AtomicOp::Dec:
                return old == 0 || old > value ? bits : oldBits - 1;
            default:
                return threadBitsOf(op == AtomicOp::Max ? std::max(old, value) : std::min(old, value));
        }
    } else {
        const auto a = static_cast<float>(old);
        const auto b = static_cast<float>(value);
        const float result = op == AtomicOp::Add   ? a + b
                             : op == AtomicOp::Sub ? a - b
                             : op == AtomicOp::Max ? std::fmax(a, b)
                                                   : std::fmin(a, b);
        return threadBitsOf(static_cast<T>(result));
    }
}

uint64_t combineLane(AtomicOp op, ElementType type, uint64_t old, uint64_t value) {
    switch (type) {
        case ElementType::Int32:
            return combineAs<int32_t>(op, old, value);
        case ElementType::Uint32:
            return combineAs<uint32_t>(op, old, value);
        case ElementType::Int64:
            return combineAs<int64_t>(op, old, value);
        case ElementType::Uint64:
            return combineAs<uint64_t>(op, old, value);
        case ElementType::Float:
            return combineAs<float>(op, old, value);
        default:
            return type == ElementType::Half ? combineAs<Half>(op, old, value) : combineAs<BFloat16>(op, old, value);
    }
}

uint64_t updatedBits(device::AtomicForm form, uint64_t old, uint64_t value, uint64_t compared) {
    const auto type = static_cast<ElementType>(form.type);
    switch (form.op) {
        case AtomicOp::Exch:
            return value;
        case AtomicOp::Cas:
            return old == compared ? value : old;
        case AtomicOp::And:
            return old & value;
        case AtomicOp::Or:
            return old | value;
        case AtomicOp::Xor:
            return old ^ value;
        default:
            const uint64_t high = form.lanes == 2 ? combineLane(form.op, type, old >> 16, value >> 16) << 16 : 0;
            return high | combineLane(form.op, type, old, value);
    }
}

template <typename Word>
uint64_t updateWord(void* onHost, device::AtomicForm form, uint64_t value, uint64_t compared) {
    const std::atomic_ref word(*static_cast<Word*>(onHost));
    Word old = word.load();
    for (;;) {
        const auto updated = static_cast<Word>(updatedBits(form, old, value, compared));
        if (updated == old || word.compare_exchange_weak(old, updated)) return old;
    }
}

// Neighbours first, as the chip's tree has it.
uint64_t reduceLanes(const Offer* lanes, uint32_t active, AtomicOp op, ElementType type) {
    uint64_t values[kWarpSize];
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) values[lane] = lanes[lane].value;
    for (uint32_t step = 1; step < kWarpSize; step *= 2) {
        for (uint32_t left = 0; left < kWarpSize; left += 2 * step) {
            if (((active >> (left + step)) & 1) == 0) continue;
            const uint64_t right = values[left + step];
            values[left] = ((active >> left) & 1) != 0 ? combineLane(op, type, values[left], right) : right;
            active |= 1U << left;
        }
    }
    return values[0];
}

uint32_t sourceOfShuffle(const Offer& offer, uint32_t lane) {
    const uint32_t inGroup = lane & (offer.width - 1U);
    switch (offer.op) {
        case WarpOp::Shuffle:
            return lane - inGroup + (offer.operand & (offer.width - 1U));
        case WarpOp::ShuffleUp:
            return offer.operand <= inGroup ? lane - offer.operand : lane;
        case WarpOp::ShuffleDown:
            return offer.operand < offer.width - inGroup ? lane + offer.operand : lane;
        default:
            return (lane ^ offer.operand) < lane - inGroup + offer.width ? lane ^ offer.operand : lane;
    }
}

void shuffleLanes(Offer* lanes, uint32_t active) {
    uint64_t values[kWarpSize];
    // As any floating-point type, what an idle lane gives is NaN.
    for (uint32_t lane = 0; lane < kWarpSize; ++lane)
        values[lane] = ((active >> lane) & 1) != 0 ? lanes[lane].value : ~uint64_t{0};
    for (uint32_t rest = active; rest != 0; rest &= rest - 1) {
        const int lane = std::countr_zero(rest);
        lanes[lane].value = values[sourceOfShuffle(lanes[lane], lane)];
    }
}

}  // namespace

void exchange(Offer* lanes, uint32_t active) {
    const Offer& leader = lanes[std::countr_zero(active)];
    uint64_t answer = 0;
    switch (leader.op) {
        case WarpOp::Ballot:
            for (uint32_t lane = 0; lane < kWarpSize; ++lane) answer |= (lanes[lane].value & 1) << lane & active;
            break;
        case WarpOp::ActiveMask:
            answer = active;
            break;
        case WarpOp::Add:
            answer = reduceLanes(lanes, active, AtomicOp::Add, leader.type);
            break;
        case WarpOp::Max:
        case WarpOp::Min:
            answer = reduceLanes(lanes, active, leader.op == WarpOp::Max ? AtomicOp::Max : AtomicOp::Min, leader.type);
            break;
        default:
            return shuffleLanes(lanes, active);
    }
    for (uint32_t rest = active; rest != 0; rest &= rest - 1) lanes[std::countr_zero(rest)].value = answer;
}

uint64_t updateAtomically(void* onHost, device::AtomicForm form, uint64_t value, uint64_t compared) {
    const uint64_t bytes = bytesOf(static_cast<ElementType>(form.type), form.lanes);
    return bytes == sizeof(uint16_t)   ? updateWord<uint16_t>(onHost, form, value, compared)
           : bytes == sizeof(uint32_t) ? updateWord<uint32_t>(onHost, form, value, compared)
                                       : updateWord<uint64_t>(onHost, form, value, compared);
}

}  // namespace belay::isa
