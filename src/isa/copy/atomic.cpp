#include "isa/copy/atomic.h"
#include <algorithm>
#include "numeric/arithmetic.h"
#include "numeric/convert.h"

namespace belay::isa {
namespace {

// One lock covers the elements that start in one stretch of this many bytes.
constexpr uint64_t kStretch = 2048;

template <typename T>
void combineInto(AtomicKind op, T* held, const T* given, size_t count) {
    using Sum = std::conditional_t<std::is_integral_v<T>, uint32_t, T>;
    const auto apply = [&](auto combine) { std::transform(held, held + count, given, held, combine); };
    if (op == AtomicKind::Max) return apply([](T a, T b) { return atomicMax(a, b); });
    if (op == AtomicKind::Min) return apply([](T a, T b) { return atomicMin(a, b); });
    apply([](T a, T b) { return static_cast<T>(static_cast<Sum>(a) + static_cast<Sum>(b)); });
}

template <typename T>
void combineStretch(AtomicKind op, std::byte* to, const std::byte* from, size_t count) {
    constexpr bool kNarrow = !std::is_arithmetic_v<T>;
    using Wide = std::conditional_t<kNarrow, float, T>;
    Wide held[kStretch / sizeof(T)];
    Wide given[kStretch / sizeof(T)];
    if constexpr (kNarrow) {
        numeric::widenToFloat(kElementType<T>, to, held, count);
        numeric::widenToFloat(kElementType<T>, from, given, count);
        combineInto(op, held, given, count);
        numeric::narrowFromFloat(kElementType<T>, held, to, count);
    } else {
        std::memcpy(held, to, count * sizeof(T));
        std::memcpy(given, from, count * sizeof(T));
        combineInto(op, held, given, count);
        std::memcpy(to, held, count * sizeof(T));
    }
}

using Combiner = void (*)(AtomicKind, std::byte*, const std::byte*, size_t);

// Null for a type that copies cannot combine.
Combiner combinerOf(ElementType type) {
    static constexpr std::pair<ElementType, Combiner> kCombiners[] = {
        {ElementType::Float, combineStretch<float>},       {ElementType::Half, combineStretch<Half>},
        {ElementType::BFloat16, combineStretch<BFloat16>}, {ElementType::Int32, combineStretch<int32_t>},
        {ElementType::Int16, combineStretch<int16_t>},     {ElementType::Int8, combineStretch<int8_t>}};
    for (const auto& [candidate, combiner] : kCombiners) {
        if (candidate == type) return combiner;
    }
    return nullptr;
}

}  // namespace

std::mutex& atomicLockOf(const void* address) {
    struct alignas(64) Lock : std::mutex {};
    static Lock locks[251];
    return locks[reinterpret_cast<uint64_t>(address) / kStretch % std::size(locks)];
}

// A last part of an element, which only a copy of another type can have, stays as it is.
void AtomicMode::combine(std::byte* to, const std::byte* from, uint64_t bytes) const {
    const Combiner combiner = combinerOf(type);
    const uint64_t size = bytesOf(type);
    for (uint64_t left = bytes / size; left > 0;) {
        const uint64_t count = std::min(left, ceilDiv(kStretch - reinterpret_cast<uint64_t>(to) % kStretch, size));
        const std::scoped_lock lock(atomicLockOf(to));
        combiner(op, to, from, count);
        to += count * size;
        from += count * size;
        left -= count;
    }
}

bool combinesAtomically(ElementType type) { return combinerOf(type) != nullptr; }

}  // namespace belay::isa
