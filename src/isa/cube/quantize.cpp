#include "isa/cube/quantize.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "numeric/convert.h"
#include "numeric/tiny_float.h"

namespace belay::isa::cube {
namespace {

using enum ElementType;

struct Mode {
    const char* name;  // of the scalar form
    QuantMode_t scalar;
    QuantMode_t perColumn;  // the same as `scalar` in a mode that does not scale
    ElementType from;
    ElementType to;  // Int8 stands for both kinds of byte
    bool needsWideFixpipe = false;

    bool isOn(const Core& core) const { return !needsWideFixpipe || core.has(Feature::WideFixpipe); }
};

constexpr Mode kModes[] = {
    {"NoQuant", NoQuant, NoQuant, Float, Float},
    {"NoQuant", NoQuant, NoQuant, Int32, Int32},
    {"F322F16", F322F16, F322F16, Float, Half},
    {"F322BF16", F322BF16, F322BF16, Float, BFloat16},
    {"DEQF16", DEQF16, VDEQF16, Int32, Half},
    {"QF322B8_PRE", QF322B8_PRE, VQF322B8_PRE, Float, Int8},
    {"REQ8", REQ8, VREQ8, Int32, Int8},
    {"QS322BF16_PRE", QS322BF16_PRE, VQS322BF16_PRE, Int32, BFloat16, true},
    {"QF322F16_PRE", QF322F16_PRE, VQF322F16_PRE, Float, Half, true},
    {"QF322BF16_PRE", QF322BF16_PRE, VQF322BF16_PRE, Float, BFloat16, true},
    {"QF322F32_PRE", QF322F32_PRE, VQF322F32_PRE, Float, Float, true},
    {"QF322FP8_PRE", QF322FP8_PRE, VQF322FP8_PRE, Float, Fp8E4M3, true},
    {"QF322HIF8_PRE", QF322HIF8_PRE, VQF322HIF8_PRE, Float, HiFloat8, true},
    {"QF322HIF8_PRE_HYBRID", QF322HIF8_PRE_HYBRID, VQF322HIF8_PRE_HYBRID, Float, HiFloat8, true},
};

template <typename Format>
constexpr float kLargest = Format::decode(Format::kLargest);

// The fields of a 64-bit quantisation parameter.
struct Parameter {
    uint64_t bits;

    // The chip multiplies by the top 10 bits of the fraction.
    float scale() const { return std::bit_cast<float>(static_cast<uint32_t>(bits) & 0xFFFFE000); }
    int shift() const { return static_cast<int>((bits >> 32) & 0xF) + 1; }
    bool shiftsFirst() const { return ((bits >> 36) & 1) != 0; }
    int32_t offset() const { return static_cast<int32_t>(static_cast<int64_t>(bits << 18) >> 55); }
    bool isSigned() const { return ((bits >> 46) & 1) != 0; }
};

std::byte toByte(float value, Parameter parameter) {
    // Adding and taking away 1.5 * 2^23 rounds to the nearest even integer.
    constexpr float kRounder = 0x1.8p23F;
    const float rounded = std::isnan(value) ? 0 : std::clamp(value, -256.0F, 255.0F) + kRounder - kRounder;
    const int32_t lowest = parameter.isSigned() ? INT8_MIN : 0;
    return static_cast<std::byte>(
        std::clamp(static_cast<int32_t>(rounded) + parameter.offset(), lowest, lowest + UINT8_MAX));
}

// A NaN stays, so that sums that were never written still show.
template <typename T>
void clearNegatives(float* sums, int64_t columns) {
    for (int64_t first = 0; first < columns; first += kSumColumns) {
        T block[kSumColumns];
        std::memcpy(block, sums + first, sizeof(block));
        for (T& value : block) value = value < 0 ? 0 : value;
        std::memcpy(sums + first, block, sizeof(block));
    }
}

numeric::Overflow overflowOf(const Saturation& saturation) {
    using enum numeric::Overflow;
    return !saturation.narrowFloats ? ToInfinity : saturation.float8Nan ? Saturate : SaturateKeepingNan;
}

[[noreturn]] void refuseMode(Core& core, QuantMode_t mode, ElementType from, ElementType to, ElementType kind) {
    std::string given = fmt::format("{}", static_cast<int>(mode));
    std::string fix;
    for (const Mode& known : kModes) {
        if (known.scalar == mode || known.perColumn == mode)
            given = (known.scalar == mode ? "" : "V") + std::string(known.name);
        if (fix.empty() && known.from == from && known.to == kind && known.isOn(core)) {
            fix = fmt::format("set quantPre to QuantMode_t::{}", known.name);
        }
    }
    core.unsupported(fmt::format("{} to {} with quantPre {}", nameOf(from), nameOf(to), given), std::move(fix));
}

}  // namespace

Conversion Conversion::of(Core& core, QuantMode_t mode, ElementType from, ElementType to, bool relu, uint64_t scalar) {
    const ElementType kind = to == Uint8 ? Int8 : to;
    for (const Mode& known : kModes) {
        if ((known.scalar == mode || known.perColumn == mode) && known.from == from && known.to == kind &&
            known.isOn(core)) {
            return {from,
                    kind,
                    known.scalar != known.perColumn,
                    mode != known.scalar,
                    relu,
                    known.scalar == QF322HIF8_PRE_HYBRID,
                    !core.has(Feature::WideFixpipe),
                    scalar,
                    controlOf(core).saturation};
        }
    }
    refuseMode(core, mode, from, to, kind);
}

void Conversion::apply(float* sums, const uint64_t* table, std::byte* out, int64_t columns) const {
    const auto parameterOf = [&](int64_t column) { return Parameter{perColumn ? table[column] : scalar}; };
    const auto factorOf = [&](float sum, float scale) { return leaky && sum < 0 ? slope : scale; };
    if (relu) (from == Int32 ? clearNegatives<int32_t> : clearNegatives<float>)(sums, columns);
    if (scaled && from == Int32) {
        const float limit = to == Half ? kLargest<HalfFormat> : INFINITY;
        for (int64_t i = 0; i < columns; ++i) {
            const Parameter parameter = parameterOf(i);
            auto sum = std::bit_cast<int32_t>(sums[i]);
            if (shifts && parameter.shiftsFirst()) sum = std::clamp(sum >> parameter.shift(), INT16_MIN, INT16_MAX);
            const auto value = static_cast<float>(sum);
            sums[i] = std::clamp(value * factorOf(value, parameter.scale()), -limit, limit);
        }
    } else if (leaky) {
        for (int64_t i = 0; i < columns; ++i) sums[i] *= factorOf(sums[i], scaled ? parameterOf(i).scale() : 1);
    } else if (scaled) {
        for (int64_t i = 0; i < columns; ++i) sums[i] *= parameterOf(i).scale();
    }

    if (to == Int8) {
        for (int64_t i = 0; i < columns; ++i) out[i] = toByte(sums[i], parameterOf(i));
    } else if (hybrid) {
        numeric::encodeHiFloatsHybrid(Float, sums, out, columns, overflowOf(saturation));
    } else if (bitsOf(to) == 8) {
        numeric::encodeTinyFloats(Float, sums, to, out, columns,
                                  to == HiFloat8 ? Rounding::NearestAway : Rounding::NearestEven,
                                  overflowOf(saturation));
    } else if (bitsOf(to) == 16) {
        if (saturation.narrowFloats)
            saturate(sums, columns, to == Half ? kLargest<HalfFormat> : kLargest<BFloat16Format>);
        numeric::narrowFromFloat(to, sums, out, columns);
    } else {
        std::memcpy(out, sums, columns * kSumBytes);
    }
}

}  // namespace belay::isa::cube
