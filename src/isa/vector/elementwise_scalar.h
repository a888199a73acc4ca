// Element-wise arithmetic for the rare types, one element at a time. An operation has one kernel for all integers and
// one for both complex types.
#pragma once

#include <algorithm>
#include <complex>

#include "isa/vector/elementwise_kernel.h"

namespace belay::isa {

// An integer of any element type, with room for results to leave that type's range.
struct Wide {
    __int128_t value;

    friend Wide operator+(Wide a, Wide b) { return {a.value + b.value}; }
    friend Wide operator-(Wide a, Wide b) { return {a.value - b.value}; }
    friend Wide operator&(Wide a, Wide b) { return {a.value & b.value}; }
    friend Wide operator|(Wide a, Wide b) { return {a.value | b.value}; }
    friend Wide operator*(Wide a, Wide b);
    // The reference leaves division by zero open. Here it gives all ones.
    friend Wide operator/(Wide a, Wide b) { return {b.value == 0 ? -1 : a.value / b.value}; }
};

inline Wide larger(Wide a, Wide b) { return {std::max(a.value, b.value)}; }
inline Wide smaller(Wide a, Wide b) { return {std::min(a.value, b.value)}; }
inline Wide relu(Wide a) { return larger(a, {0}); }
inline Wide positivePart(Wide a) { return relu(a); }
inline Wide negated(Wide a) { return {-a.value}; }
inline Wide magnitude(Wide a) { return larger(a, negated(a)); }
inline Wide inverted(Wide a) { return {~a.value}; }
inline Wide reciprocal(Wide a) { return Wide{1} / a; }

struct WideLanes {
    Wide a;
    Wide b;
    Wide dst;
    KernelMode mode;

    static Wide load(ElementType type, const void* elements, size_t index);
    void store(Wide result, void* elements, size_t index) const;

    Wide rounded(Wide value) const;
    Wide flushed(Wide value) const { return value; }
    Wide shiftedLeft() const;
    Wide shiftedRight() const;
};

using ComplexFloat = std::complex<float>;

inline ComplexFloat magnitude(ComplexFloat a) { return std::abs(a); }

struct ComplexLanes {
    ComplexFloat a;
    ComplexFloat b;
    ComplexFloat dst;
    KernelMode mode;

    static ComplexFloat load(ElementType type, const void* elements, size_t index);
    void store(ComplexFloat result, void* elements, size_t index) const;

    ComplexFloat flushed(ComplexFloat value) const { return value; }
};

template <typename Lanes, typename Arithmetic, bool readsDst>
void scalarKernel(void* dst, const void* src0, const void* src1, size_t count, const uint64_t* scalars) {
    Lanes x{.a = {}, .b = {}, .dst = {}, .mode = KernelMode::of(scalars)};
    x.b = Lanes::load(x.mode.src, scalars, 0);
    for (size_t i = 0; i < count; ++i) {
        x.a = Lanes::load(x.mode.src, src0, i);
        if (src1 != nullptr) x.b = Lanes::load(x.mode.src, src1, i);
        if constexpr (readsDst) x.dst = Lanes::load(x.mode.dst, dst, i);
        x.store(Arithmetic{}(x), dst, i);
    }
}

}  // namespace belay::isa
