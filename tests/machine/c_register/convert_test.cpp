// Every conversion of the C API does what its name says.
#include <cmath>

#include "belay/ascendc/system.h"
#include "c_api/reg_compute/reg_convert.h"
#include "machine/register/registers.h"
#include "support/tiny_codes.h"

namespace belay::test {
namespace {

using Real = long double;

struct Format {
    std::string_view name;
    int bits;
    Real highest;
    int fractionBits = -1;  // of a float
    int lowestExponent = 0;

    bool isInteger() const { return fractionBits < 0; }
    bool isSigned() const { return name[0] != 'u'; }

    Real valueOf(uint64_t code) const {
        const bool negative = isSigned() && (code >> (bits - 1)) != 0;
        if (isInteger()) return code - (negative ? std::ldexp(Real{1}, bits) : 0);
        if (name == "hif8") return hiFloatValueOf(code);
        const uint64_t fraction = code & ((uint64_t{1} << fractionBits) - 1);
        const int field = static_cast<int>((code & ((uint64_t{1} << (bits - 1)) - 1)) >> fractionBits);
        const Real size = std::ldexp(Real(fraction + (field != 0 ? uint64_t{1} << fractionBits : 0)),
                                     std::max(field - 1, 0) + lowestExponent - fractionBits);
        return size > highest ? NAN : negative ? -size : size;
    }

    // The largest value, and those from 1 to 15.
    Real hiFloatValueOf(uint64_t code) const {
        for (int eighths = -120; eighths <= 120; ++eighths) {
            const int step = std::abs(eighths) < 8 ? 0 : 1 << (std::ilogb(eighths) - 3);
            if (step != 0 && eighths % step == 0 && hiFloatCode(eighths / 8.0) == code) return eighths / Real{8};
        }
        return code == 0x6E ? highest : NAN;
    }

    Real rounded(Real value, std::string_view rounding) const {
        const Real unit =
            isInteger() ? 1 : std::ldexp(Real{1}, std::max(std::ilogb(value), lowestExponent) - fractionBits);
        const Real units = value / unit;
        if (rounding == "rn") return std::nearbyint(units) * unit;
        if (rounding == "rd") return std::floor(units) * unit;
        if (rounding == "ru") return std::ceil(units) * unit;
        if (rounding == "rz") return std::trunc(units) * unit;
        if (rounding == "ro")
            return (std::trunc(units / 2) * 2 == units ? units : std::floor(units / 2) * 2 + 1) * unit;
        // Below 16, hybrid rounding is rounding away from zero.
        return rounding.empty() ? value : std::round(units) * unit;
    }
};

constexpr Format kFormats[] = {{"int4x2", 4, 7},
                               {"int8", 8, INT8_MAX},
                               {"uint8", 8, UINT8_MAX},
                               {"int16", 16, INT16_MAX},
                               {"uint16", 16, UINT16_MAX},
                               {"int32", 32, INT32_MAX},
                               {"uint32", 32, UINT32_MAX},
                               {"int64", 64, INT64_MAX},
                               {"e2m1x2", 4, 6, 1, 0},
                               {"e1m2x2", 4, 1.75, 2, 0},
                               {"e4m3", 8, 448, 3, -6},
                               {"e5m2", 8, 57344, 2, -14},
                               {"hif8", 8, 32768, 3, -15},
                               {"half", 16, 65504, 10, -14},
                               {"bfloat16", 16, 0x1.FEp127, 7, -126},
                               {"float", 32, 0x1.FFFFFEp127, 23, -126}};

// What the name of a conversion promises.
struct Promise {
    explicit Promise(std::string_view name) {
        const auto takeFormat = [&](size_t after) {
            name.remove_prefix(after);
            const Format* format =
                std::ranges::find_if(kFormats, [&](auto& each) { return name.starts_with(each.name); });
            name.remove_prefix(format->name.size());
            return format;
        };
        from = takeFormat(std::strlen("asc_"));
        to = takeFormat(std::strlen("2"));
        if (name.starts_with("_r")) rounding = name.substr(1, name.find('_', 1) - 1);
        // The vendor's header departs from its reference here.
        if (from->name == "bfloat16" && to->name == "half" && rounding == "rn") rounding = "ru";
        saturates = name.find("_sat") != std::string_view::npos;
        part = name.find("_v") != std::string_view::npos ? name.back() - '1' : 0;
    }

    size_t count() const { return 2048 / std::max(from->bits, to->bits); }
    // The narrower side uses one lane of each group. Two elements of 4 bits share a lane.
    size_t firstBitOf(const Format* side, size_t element) const {
        const size_t wide = std::max(from->bits, to->bits);
        if (side->bits == 4) return element / 2 * 32 + part * 8 + element % 2 * 4;
        return element * wide + (static_cast<size_t>(side->bits) < wide ? part * side->bits : 0);
    }

    const Format* from;
    const Format* to;
    std::string_view rounding;
    bool saturates;
    size_t part;
};

// Many of them lie halfway between two results.
template <typename Wanted>
uint64_t randomCode(const Format& format, Wanted wanted) {
    for (;;) {
        uint64_t code = random()() >> (64 - format.bits);
        if (format.isInteger() && random()() % 2 == 0) code >>= random()() % format.bits;
        if (random()() % 2 == 0) code &= ~uint64_t{0} << random()() % format.bits;
        if (wanted(format.valueOf(code))) return code;
    }
}

using Conversion = void (*)(vector_u64& dst, const vector_u64& src, const vector_bool& mask);

template <typename To, typename From, void (*conversion)(To&, const From&, const vector_bool&)>
void onBits(vector_u64& dst, const vector_u64& src, const vector_bool& mask) {
    conversion(reinterpret_cast<To&>(dst), reinterpret_cast<const From&>(src), mask);
}

const std::map<std::string, Conversion>& conversions() {
    static constexpr std::pair<const char*, Conversion> kAll[] = {
#define BELAY_CONVERSION(name, To, From, ...) {#name, onBits<To, From, name>},
#include "belay/c/reg_conversions.def"
    };
    static const std::map<std::string, Conversion> byName(std::begin(kAll), std::end(kAll));
    return byName;
}

std::vector<Real> converted(Conversion conversion, const Promise& promise, const std::vector<uint64_t>& codes) {
    vector_u64 src = {};
    vector_u64 dst = {};
    for (size_t i = 0; i < codes.size(); ++i) {
        const size_t bit = promise.firstBitOf(promise.from, i);
        src.lanes[bit / 64] |= codes[i] << bit % 64;
    }
    conversion(dst, src, pset_b8(PAT_ALL));
    std::vector<Real> values;
    for (size_t i = 0; i < codes.size(); ++i) {
        const size_t bit = promise.firstBitOf(promise.to, i);
        values.push_back(
            promise.to->valueOf(dst.lanes[bit / 64] >> bit % 64 & ~uint64_t{0} >> (64 - promise.to->bits)));
    }
    return values;
}

TEST(CRegisterConversions, RoundAndPlaceAsNamed) {
    onVectorCore([] {
        for (const auto& [name, conversion] : conversions()) {
            const Promise promise(name);
            const Format& to = *promise.to;
            const Real least = to.name == "hif8" ? 1 : to.name == "half" ? 0x1p-24 : 0.125;
            const Real most = to.name == "hif8" ? 15 : to.highest;
            std::vector<uint64_t> codes(promise.count());
            std::vector<Real> expected;
            for (uint64_t& code : codes) {
                code = randomCode(*promise.from, [&](Real value) {
                    return std::abs(value) >= least && std::abs(value) <= most && (value > 0 || to.isSigned());
                });
                expected.push_back(to.rounded(promise.from->valueOf(code), promise.rounding));
            }
            EXPECT_TRUE(converted(conversion, promise, codes) == expected) << name;
        }
    });
}

TEST(CRegisterConversions, SaturateAsNamedOnceTheControlRegisterLetsThem) {
    size_t checked = 0;
    onVectorCore([&] {
        AscendC::SetCtrlSpr<60, 60>(0);
        for (const auto& [name, conversion] : conversions()) {
            const Promise promise(name);
            if (!promise.saturates) continue;
            const Format& from = *promise.from;
            const Real highest = promise.to->highest;
            // Directed rounding keeps a finite number finite in any case.
            const uint64_t code = promise.to->isInteger()
                                      ? randomCode(from, [&](Real x) { return x > highest + 1 && x < highest * 1.9; })
                                      : (uint64_t{1} << (from.bits - 1)) - (uint64_t{1} << from.fractionBits);
            EXPECT_TRUE(converted(conversion, promise, {code})[0] == highest) << name;
            const Conversion plain = conversions().at(std::string(name).erase(name.find("_sat"), 4));
            EXPECT_FALSE(converted(plain, promise, {code})[0] == highest) << name;
            ++checked;
        }
    });
    EXPECT_GT(checked, 100U);
}

TEST(CRegisterConversions, BuiltinsTakeTheirModesInAnyOrder) {
    onVectorCore([] {
        vector_f32 src;
        for (int i = 0; i < 64; ++i) src.lanes[i] = static_cast<float>(i - 30) * 1.25F;
        RegTensor<int16_t> dst;
        const vector_bool mask = pset_b32(PAT_M3);
        const auto floorOf = [&](size_t lane) { return static_cast<int>(std::floor(src.lanes[lane])); };
        vcvt(dst, src, mask, ROUND_F, RS_ENABLE, PART_ODD, MODE_ZEROING);
        EXPECT_TRUE(holds(dst, [&](size_t i) { return i % 6 == 1 ? floorOf(i / 2) : 0; }));
        vbr(dst, 7);
        vcvt(dst, src, mask, RS_ENABLE, ROUND_F, PART_EVEN, MODE_MERGING);
        for (size_t i = 0; i < 64; ++i) EXPECT_EQ(dst.reg[0].lanes[2 * i], i % 3 == 0 ? floorOf(i) : 7);

        vector_s4x2 nibbles;
        RegTensor<int16_t> back;
        for (int i = 0; i < 128; ++i) dst.reg[0].lanes[i] = static_cast<int16_t>(i % 23 - 11);
        vcvt_s162s4(nibbles, dst, pset_b8(PAT_ALL), RS_ENABLE, PART_P2, MODE_ZEROING);
        vcvt_s42s16(back, nibbles, pset_b8(PAT_ALL), PART_P2, MODE_ZEROING);
        EXPECT_TRUE(holds(back, [](size_t i) { return std::clamp(static_cast<int>(i % 23) - 11, -8, 7); }));
    });
}

}  // namespace
}  // namespace belay::test
