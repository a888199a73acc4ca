// Registers and masks as plain values, for oracles.
#pragma once

#include <algorithm>
#include <random>

#include "belay/reg/all.h"
#include "support/device.h"

namespace belay::test {

using namespace AscendC::Reg;

template <typename T>
using Two = RegTensor<T, RegTraitNumTwo>;

inline void onVectorCore(const std::function<void()>& kernel) { EXPECT_TRUE(Device(Arch::Dav3510).runs(kernel)); }

inline bool bitOf(const MaskReg& mask, size_t bit) { return ((mask.words[bit / 64] >> (bit % 64)) & 1) != 0; }

inline MaskReg maskWhere(const std::function<bool(size_t bit)>& on) {
    MaskReg mask{};
    for (size_t bit = 0; bit < 256; ++bit) mask.words[bit / 64] |= uint64_t{on(bit)} << (bit % 64);
    return mask;
}

inline std::mt19937_64& random() {
    static std::mt19937_64 generator(1);
    return generator;
}

inline MaskReg randomMask() { return {{random()(), random()(), random()(), random()()}}; }

// A register of any type. With two, each element has its low half in the first and its high half in the second.
struct Lanes {
    template <typename R>
    Lanes(R& reg) : bytes(reinterpret_cast<uint8_t*>(&reg)), width(sizeof(typename R::ActualT)), parts(R::REG_NUM) {}

    size_t count() const { return 256 * parts / width; }
    size_t stride() const { return width / parts; }
    uint8_t& byte(size_t lane, size_t i) const { return bytes[i / stride() * 256 + lane * stride() + i % stride()]; }
    uint64_t operator[](size_t lane) const {
        uint64_t bits = 0;
        for (size_t i = 0; i < width; ++i) bits |= uint64_t{byte(lane, i)} << (8 * i);
        return bits;
    }
    void set(size_t lane, uint64_t bits) const {
        for (size_t i = 0; i < width; ++i) byte(lane, i) = static_cast<uint8_t>(bits >> (8 * i));
    }
    uint64_t cut(uint64_t bits) const { return bits << (64 - 8 * width) >> (64 - 8 * width); }
    void scramble() const {
        for (size_t i = 0; i < 256 * parts; ++i) bytes[i] = static_cast<uint8_t>(random()());
    }

    uint8_t* bytes;
    size_t width;
    size_t parts;
};

template <typename R>
R scrambled() {
    R reg;
    Lanes(reg).scramble();
    return reg;
}

// Compares bits, as far as the lanes are wide.
inline testing::AssertionResult holds(const Lanes& lanes, const std::function<uint64_t(size_t lane)>& expected) {
    for (size_t i = 0; i < lanes.count(); ++i) {
        if (const uint64_t bits = lanes.cut(expected(i)); lanes[i] != bits)
            return testing::AssertionFailure() << "lane " << i << " is " << lanes[i] << ", not " << bits;
    }
    return testing::AssertionSuccess();
}

inline testing::AssertionResult holds(const MaskReg& mask, const std::function<bool(size_t bit)>& expected) {
    for (size_t i = 0; i < 256; ++i) {
        if (bitOf(mask, i) != expected(i))
            return testing::AssertionFailure() << "bit " << i << " is " << bitOf(mask, i);
    }
    return testing::AssertionSuccess();
}

}  // namespace belay::test
