// Runs an element-wise call over counts, masks and strides, and compares UB with an oracle that works on exact numbers.
#pragma once

#include <cmath>
#include <random>

#include "belay/ascendc/saturation.h"
#include "belay/ascendc/vector_call.h"
#include "isa/vector/elementwise_kernel.h"
#include "support/device.h"
#include "support/simd_sweep.h"

namespace belay::test {

using Exact = long double;
using Type = ElementType;
using Form = device::LaneChoice::Form;
using AscendC::LocalTensor;
using AscendC::RoundMode;

inline constexpr Exact kInf = std::numeric_limits<Exact>::infinity();
inline constexpr Exact kNan = std::numeric_limits<Exact>::quiet_NaN();

// An integer has no exponent. A float has `digits` significant bits, and is subnormal below 2^minExponent.
struct Format {
    int digits;
    Exact lowest;
    Exact highest;
    int minExponent = 0;

    bool integer() const { return minExponent == 0; }
};

inline Format formatOf(Type type) {
    const auto real = [](int digits, Exact highest, int minExponent) {
        return Format{digits, -highest, highest, minExponent};
    };
    const int bits = static_cast<int>(bitsOf(type));
    switch (type) {
        case Type::Fp8E4M3:
            return real(4, 448, -6);
        case Type::Fp8E5M2:
            return real(3, 57344, -14);
        case Type::Half:
            return real(11, 65504, -14);
        case Type::BFloat16:
            return real(8, 0x1.FEp127L, -126);
        case Type::Float:
            return real(24, 0x1.FFFFFEp127L, -126);
        case Type::Double:
            return real(53, std::numeric_limits<double>::max(), -1022);
        default:
            break;
    }
    const Exact values = std::ldexp(1.0L, bits);
    if (TypeSet(Type::Uint8, Type::Uint16, Type::Uint32, Type::Uint64).contains(type)) return {bits, 0, values - 1};
    return {bits, -values / 2, values / 2 - 1};
}

inline Exact integral(Exact value, RoundMode mode) {
    switch (mode) {
        case RoundMode::CAST_FLOOR:
            return std::floor(value);
        case RoundMode::CAST_CEIL:
            return std::ceil(value);
        case RoundMode::CAST_ROUND:
            return std::round(value);
        case RoundMode::CAST_TRUNC:
            return std::trunc(value);
        case RoundMode::CAST_ODD:
            return value == std::trunc(value) ? value : 2 * std::floor(value / 2) + 1;
        default:
            return std::nearbyint(value);
    }
}

inline Exact lastPlace(const Format& format, Exact value) {
    return std::ldexp(1.0L, std::max(std::ilogb(value), format.minExponent) - format.digits + 1);
}

// The value of the type that an exact result becomes.
inline Exact fitted(Type type, Exact value, bool saturates, RoundMode mode = RoundMode::CAST_RINT) {
    const Format format = formatOf(type);
    if (format.integer()) value = integral(value, mode) + 0;
    if (format.integer() && !saturates && std::isfinite(value)) {
        const Exact values = std::ldexp(1.0L, format.digits);
        value = std::fmod(value, values) + 0;
        return value < format.lowest ? value + values : value > format.highest ? value - values : value;
    }
    if (format.integer() || (saturates && format.digits < 24)) {
        value = std::isnan(value) ? 0 : std::clamp(value, format.lowest, format.highest);
    }
    if (format.integer()) return value;
    const Exact overflow = type == Type::Fp8E4M3 ? kNan : std::copysign(kInf, value);
    if (!std::isfinite(value)) return std::isnan(value) ? value : overflow;
    const Exact step = lastPlace(format, value);
    value = integral(value / step, mode) * step;
    if (std::abs(value) <= format.highest) return value;
    const bool inward = mode == RoundMode::CAST_TRUNC || mode == RoundMode::CAST_ODD ||
                        mode == (value > 0 ? RoundMode::CAST_FLOOR : RoundMode::CAST_CEIL);
    return inward ? std::copysign(format.highest, value) : overflow;
}

template <typename Visit>
auto visitType(Type type, const Visit& visit) {
    switch (type) {
        case Type::Int8:
            return visit(int8_t{});
        case Type::Uint8:
            return visit(uint8_t{});
        case Type::Int16:
            return visit(int16_t{});
        case Type::Uint16:
            return visit(uint16_t{});
        case Type::Int32:
            return visit(int32_t{});
        case Type::Uint32:
            return visit(uint32_t{});
        case Type::Int64:
            return visit(int64_t{});
        case Type::Uint64:
            return visit(uint64_t{});
        case Type::Fp8E4M3:
            return visit(Fp8E4M3{});
        case Type::Fp8E5M2:
            return visit(Fp8E5M2{});
        case Type::Half:
            return visit(Half{});
        case Type::BFloat16:
            return visit(BFloat16{});
        case Type::Double:
            return visit(double{});
        default:
            return visit(float{});
    }
}

inline Exact get(Type type, const void* elements, size_t index) {
    if (type == Type::Int4) return ((static_cast<const uint8_t*>(elements)[index / 2] >> (index % 2 * 4) & 15) ^ 8) - 8;
    return visitType(type, [&]<typename T>(T) -> Exact { return static_cast<const T*>(elements)[index]; });
}

// The type holds the value exactly.
inline void put(Type type, void* elements, size_t index, Exact value) {
    if (type != Type::Int4) {
        return visitType(type, [&]<typename T>(T) { static_cast<T*>(elements)[index] = static_cast<T>(value); });
    }
    uint8_t& pair = static_cast<uint8_t*>(elements)[index / 2];
    const size_t shift = index % 2 * 4;
    pair = static_cast<uint8_t>((pair & ~(15 << shift)) | (static_cast<int>(value) & 15) << shift);
}

inline bool matches(Type type, Exact got, Exact want, Exact places = 0) {
    if (std::isnan(want)) return std::isnan(got);
    if (places == 0 || std::isinf(want)) return got == want && std::signbit(got) == std::signbit(want);
    return std::abs(got - want) <= places * lastPlace(formatOf(type), want);
}

// Ordinary values of both signs, with every third one special: a limit, a zero, a subnormal, a tie or a NaN.
inline Exact someValue(Type type, std::mt19937_64& random) {
    const Format format = formatOf(type);
    const auto any = [&] { return static_cast<Exact>(static_cast<int64_t>(random())); };
    const auto below = [&](uint64_t end) { return static_cast<int>(random() % end); };
    if (random() % 3 != 0) {
        return fitted(type, std::ldexp(any(), format.integer() ? -below(64) : below(20) - 69), !format.integer());
    }
    const Exact sign = random() % 2 == 0 ? 1 : -1;
    const Exact specials[] = {0,
                              1,
                              format.highest,
                              kInf,
                              kNan,
                              std::ldexp(0.75L, format.minExponent),
                              below(300) + 0.5L,
                              std::ldexp(2049.0L + 2 * below(9), below(50) - 36),
                              std::ldexp(257.0L + 2 * below(9), below(40) - 20),
                              std::ldexp(0x1000001 + 2.0L * below(9), below(7)),
                              65520,
                              std::ldexp(any(), below(200) - 190)};
    return fitted(type, sign * specials[below(std::size(specials))], format.integer());
}

// How a call chooses its lanes. Repeat strides are filled in where they are kPacked.
struct Layout {
    static constexpr uint16_t kPacked = 0xFF;

    device::LaneChoice lanes;
    device::Strides strides[3] = {{1, kPacked}, {1, kPacked}, {1, kPacked}};
    bool counter = false;
    uint64_t maskRegister[2] = {~uint64_t{0}, ~uint64_t{0}};
};

// Every mask keeps pairs of lanes together, for the sake of int4b_t.
inline constexpr uint64_t kLowBits = 0xC3F00FCC00FF3C0C;
inline constexpr uint64_t kHighBits = 0x0CFFFF0003C0F003;
inline const Layout kCounted[] = {{{Form::Count, 1, {2}}}, {{Form::Count, 1, {334}}}};
inline const Layout kMasked[] = {
    {{Form::Prefix, 2, {128}}},
    {{Form::Prefix, 3, {22}}, {{1, 9}, {1, 2}, {1, 0}}},
    {{Form::Prefix, 2, {54}}, {{2, 17}, {0, 1}, {3, 5}}},
    {{Form::Bits, 2, {kLowBits, kHighBits}}, {{2, 1}, {1, 9}, {2, 16}}},
    {{Form::MaskInRegister, 2, {}}, {{1, 8}, {2, 3}, {1, 8}}, false, {kHighBits, kLowBits}},
    {{Form::MaskInRegister, 9, {}}, {{1, 10}, {1, 8}, {0, 1}}, true, {150}},
    {{Form::Bits, 0, {138, 0}}, {{1, Layout::kPacked}, {1, Layout::kPacked}, {1, Layout::kPacked}}, true},
};

struct Sweep {
    static constexpr uint32_t kOperandBytes = 3072;
    using Call = std::function<void(const device::VectorCall&, const device::Operand* operands)>;

    Type dst;
    Type src;
    // From the first source, the second source or the scalar, and what dst held. The result fits the type.
    std::function<Exact(Exact, Exact, Exact)> oracle;
    bool takesScalar = false;
    Exact places = 0;
    // Maps a value of the second source or the scalar into the range that the call allows.
    std::function<Exact(Exact)> second = [](Exact value) { return value; };

    // Inside a kernel.
    void check(Layout layout, const Call& call) {
        const Type types[] = {dst, src, src};
        const uint32_t perRepeat = 2048 / std::max({bitsOf(dst), bitsOf(src), 16U});
        if (images_[0].empty()) fillImages();
        device::VectorCall arguments{"the call", layout.lanes};
        device::Operand operands[3];
        for (uint32_t i = 0; i < 3; ++i) {
            const LocalTensor<uint8_t> tensor(AscendC::TPosition::VECCALC, i * kOperandBytes, kOperandBytes);
            poke(tensor, images_[i]);
            operands[i] = tensor.operand();
            operands[i].type = types[i];
            if (layout.strides[i].repeat == Layout::kPacked)
                layout.strides[i].repeat = perRepeat * bitsOf(types[i]) / 256;
            arguments.strides[i] = layout.strides[i];
        }
        const Exact scalar = get(src, images_[2].data(), random_() % 64);
        put(src, &arguments.scalar, 0, scalar);
        device::setCounterMode(layout.counter);
        device::setMaskBits(layout.maskRegister[1], layout.maskRegister[0]);
        call(arguments, operands);
        device::setCounterMode(false);

        const std::byte* result = onChip(Space::UB, 0, 3 * kOperandBytes);
        std::vector<uint8_t> expected = images_[0];
        for (const auto& [repeat, lane] : lanesOf(layout, perRepeat)) {
            const auto index = [&](size_t i) {
                const size_t perBlock = 256 / bitsOf(types[i]);
                return (repeat * layout.strides[i].repeat + lane / perBlock * layout.strides[i].block) * perBlock +
                       lane % perBlock;
            };
            const Exact a = get(src, images_[1].data(), index(1));
            const Exact b = takesScalar ? scalar : get(src, images_[2].data(), index(2));
            const Exact old = get(dst, images_[0].data(), index(0));
            const Exact got = get(dst, result, index(0));
            const Exact want = oracle(a, b, old);
            ASSERT_TRUE(matches(dst, got, want, places))
                << a << ", " << b << " and " << old << " give " << got << ", not " << want << ", in lane " << lane
                << " of repeat " << repeat;
            const size_t first = index(0) * bitsOf(dst) / 8;
            std::memcpy(&expected[first], result + first, bytesOf(dst));
        }
        ASSERT_EQ(std::memcmp(result, expected.data(), kOperandBytes), 0) << "a lane that is off was written";
    }

    std::vector<uint8_t> images_[3] = {};
    std::mt19937_64 random_{7};

private:
    void fillImages() {
        // Drawing values is the slow part, so each type has one stock.
        static std::vector<Exact> stocks[isa::kElementTypes];
        for (size_t i = 0; i < 3; ++i) {
            const Type type = i == 0 ? dst : src;
            std::vector<Exact>& stock = stocks[static_cast<size_t>(type)];
            while (stock.size() < 1021) stock.push_back(someValue(type, random_));
            images_[i].resize(kOperandBytes);
            for (size_t k = 0; k < std::min(kOperandBytes * 8 / bitsOf(type), 768U); ++k) {
                const Exact value = stock[(k * (i + 1) + 300 * i) % stock.size()];
                put(type, images_[i].data(), k, i == 2 ? second(value) : value);
            }
        }
    }

    static std::vector<std::pair<size_t, size_t>> lanesOf(const Layout& layout, size_t perRepeat) {
        const Form form = layout.lanes.form;
        const uint64_t* mask = form == Form::MaskInRegister ? layout.maskRegister : layout.lanes.mask;
        const bool counted = form == Form::Count || layout.counter;
        std::vector<std::pair<size_t, size_t>> lanes;
        for (size_t i = 0; i < (counted ? mask[0] : layout.lanes.repeats * perRepeat); ++i) {
            const size_t lane = i % perRepeat;
            if (counted || (form == Form::Prefix ? lane < mask[0] : (mask[lane / 64] >> (lane % 64) & 1) != 0)) {
                lanes.emplace_back(i / perRepeat, lane);
            }
        }
        return lanes;
    }
};

template <typename T>
LocalTensor<T> tensorAt(uint64_t address, uint32_t size = Sweep::kOperandBytes / sizeof(T)) {
    return {AscendC::TPosition::VECCALC, static_cast<uint32_t>(address), size};
}

// The mask argument that a layout stands for.
inline device::MaskArgument maskOf(const device::VectorCall& call) {
    return call.lanes.form == Form::Bits ? device::MaskArgument(call.lanes.mask)
                                         : device::MaskArgument(call.lanes.mask[0]);
}

inline AscendC::UnaryRepeatParams unaryParams(const device::VectorCall& call) {
    const device::Strides* strides = call.strides;
    return {strides[0].block, strides[1].block, static_cast<uint8_t>(strides[0].repeat),
            static_cast<uint8_t>(strides[1].repeat)};
}

// Runs the test with the kernels of each SIMD target that this machine has.
inline void withEveryKernelSet(const std::function<void()>& test) {
    forEachSimdTarget([&] {
        isa::chooseVectorKernels();
        test();
    });
    isa::chooseVectorKernels();
}

inline Device unwatched(Arch arch) {
    Device device(arch);
    device.audit = false;
    device.autoSync = false;
    return device;
}

}  // namespace belay::test
