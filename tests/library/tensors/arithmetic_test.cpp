// The calls that scale or filter elements: quantisation, Select and DropOut.
#include <algorithm>
#include <cmath>

#include "belay/library/filter.h"
#include "belay/library/quantize.h"
#include "belay/tiling/filter.h"
#include "belay/tiling/quantize.h"
#include "harness.h"
#include "numeric/arithmetic.h"

namespace belay::test {
namespace {

using namespace AscendC;
using device::Factor;
using device::QuantCall;
using enum ElementType;
using Values = std::vector<double>;

constexpr Arch k2201 = Arch::Dav2201;
constexpr Arch k3510 = Arch::Dav3510;
constexpr TypeSet kReals{Half, BFloat16, Float};

// The value of each code of a narrow type, from its definition. Of hifloat8_t, only 0 and the magnitudes from 1/8
// to 15.
double valueOfCode(ElementType type, uint32_t code) {
    const auto minifloat = [&](int exponentBits, int fractionBits, int bias) {
        const int exponent = code >> fractionBits & ((1 << exponentBits) - 1),
                  fraction = code & ((1 << fractionBits) - 1);
        const double size =
            std::ldexp(fraction + (exponent != 0 ? 1 << fractionBits : 0), std::max(exponent, 1) - bias - fractionBits);
        return code >> (exponentBits + fractionBits) != 0 ? -size : size;
    };
    if (type == Fp8E4M3) return (code & 127) == 127 ? NAN : minifloat(4, 3, 7);
    if (type == Fp8E5M2) return (code & 127) >= 124 ? NAN : minifloat(5, 2, 15);
    if (type == Fp4E2M1) return minifloat(2, 1, 1);
    if (type == Fp4E1M2) return minifloat(1, 2, 1);
    if (type == Fp8E8M0) return code == 255 ? NAN : std::ldexp(1, static_cast<int>(code) - 127);
    if (type != HiFloat8) return type == Int4 ? static_cast<int>(code ^ 8) - 8 : static_cast<int8_t>(code);
    constexpr int kExponents[] = {0, 0, 1, -1, 2, 3, -2, -3};
    const uint32_t field = code >> 3 & 15;
    if (field == 0 || field > 7) return code == 0 ? 0 : NAN;
    return std::ldexp(code >> 7 != 0 ? -8.0 - (code & 7) : 8.0 + (code & 7), kExponents[field] - 3);
}

// The code for a value within the type's range.
uint64_t codeOf(ElementType type, double value, RoundMode mode) {
    if (kReals.contains(type)) return bitsOfValue(type, value);
    if (type == Int8) {
        const double whole = mode == RoundMode::CAST_FLOOR ? std::floor(value) : std::nearbyint(value);
        return bitsOfValue(Int8, std::isnan(value) ? 0 : std::clamp(whole, -128.0, 127.0));
    }
    uint32_t best = 0;
    double nearest = INFINITY;
    for (uint32_t code = 0; code < 1U << bitsOf(type); ++code) {
        const double candidate = valueOfCode(type, code), distance = std::abs(candidate - value);
        if (std::signbit(candidate) != std::signbit(value)) continue;
        const bool winsTie = type == HiFloat8 ? std::abs(candidate) > std::abs(value) : code % 2 == 0;
        if (distance < nearest || (distance == nearest && winsTie)) best = code, nearest = distance;
    }
    return best;
}

struct Filled {
    Array array;
    Values values;
};

// Magnitudes from `low` to `high`, in no order.
Filled filled(ElementType type, size_t count, double low, double high, bool bothSigns) {
    Filled result{{type, {}}, {}};
    for (uint32_t i = 0, code = 0; i < count; ++i) {
        double value = (low + (high - low) * (i * 7919 % 1009) / 1009) * (bothSigns && i % 3 == 0 ? -1 : 1);
        if (bitsOf(type) > 8) {
            value = type == Int32 ? static_cast<int32_t>(value) : roundedTo(type, value);
            result.array.bits.push_back(type == Uint64 ? uint64_t{i} << 32 | bitsOfValue(Float, value)
                                                       : bitsOfValue(type, value));
        } else {
            do {
                code = type == Fp8E8M0 ? 120 + i * 5 % 13 : (code + 37) % (1 << bitsOf(type));
                value = valueOfCode(type, code);
            } while (!(std::abs(value) < 500));
            result.array.bits.push_back(code);
        }
        result.values.push_back(value);
    }
    return result;
}

void addSpecialValues(Filled& src) {
    const double specials[] = {NAN, INFINITY, -INFINITY, -0.0, 0x1p-24, 65504, -65504};
    for (size_t i = 0; i < std::size(specials); ++i) {
        src.values[2 * i] = roundedTo(src.array.type, specials[i]);
        src.array.bits[2 * i] = bitsOfValue(src.array.type, specials[i]);
    }
}

struct Problem {
    bool offsetFirst;
    bool hasOffset;
    ElementType dst, src, factor, arithmetic;
    uint32_t rows, columns;
    uint32_t groupRows, groupColumns;  // that share a factor
    RoundMode mode = RoundMode::CAST_RINT;
};

using Scaler = std::function<void(const device::QuantOperands&, const Tensors&)>;

Factor factorOf(const Tensors& tensors, size_t index, const Values& values) {
    Factor factor(values[0]);
    factor.tensor = tensors[index];
    if (values.size() > 1) factor.form = Factor::Form::Tensor;
    return factor;
}

testing::AssertionResult scales(Arch arch, const Problem& p, Room room, const Scaler& scaler) {
    const size_t width = ceilDiv(p.columns, p.groupColumns), factors = ceilDiv(p.rows, p.groupRows) * width;
    const bool tiny = bitsOf(p.dst) <= 8 && p.dst != Int8;
    Filled src = filled(p.src, size_t{p.rows} * p.columns, tiny ? 0.5 : 0,
                        tiny             ? 1.2
                        : p.src == Int32 ? 3e7
                                         : 150,
                        true);
    if (kReals.contains(p.src) && !tiny) addSpecialValues(src);
    const Filled scale = filled(p.factor, factors, p.src == Int32 ? 1e-4 : 0.7, p.src == Int32 ? 1e-3 : 1.4, true);
    const Filled offset = filled(p.factor, factors, 0.01, tiny ? 0.2 : 9, false);
    Array dst = Array::blank(p.dst, src.values.size() + 64);
    for (size_t i = 0; i < src.values.size(); ++i) {
        const size_t at = i / p.columns / p.groupRows * width + i % p.columns / p.groupColumns;
        const auto rounded = [&](double value) { return roundedTo(p.arithmetic, value); };
        double value = rounded(src.values[i]);
        if (p.hasOffset && p.offsetFirst) value = rounded(value + rounded(offset.values[at]));
        value = rounded(value * rounded(scale.values[at]));
        if (p.hasOffset && !p.offsetFirst) value = rounded(value + rounded(offset.values[at]));
        dst.bits[i] = codeOf(p.dst, bitsOf(p.dst) == 4 ? roundedTo(BFloat16, value) : value, p.mode);
    }
    const auto call = [&](const Tensors& t) {
        scaler({t[0], t[1], factorOf(t, 2, scale.values), p.hasOffset ? factorOf(t, 3, offset.values) : Factor()}, t);
    };
    return gives(arch, {Array::blank(p.dst, dst.bits.size()), src.array, scale.array, offset.array}, room, call, {dst})
           << " from " << nameOf(p.src) << " by " << nameOf(p.factor) << " in groups of " << p.groupRows << " by "
           << p.groupColumns;
}

Room onChip(Arch arch, Room room) { return arch == k2201 ? room : Room{}; }

TEST(AscendQuant, WorksInHalf) {
    for (const Arch arch : kArchs) {
        for (const ElementType src : {Half, Float}) {
            for (const auto& [rows, columns, shared] : {std::array{1U, 1021U, 1021U}, {7U, 96U, 1U}, {2U, 1120U, 1U}}) {
                Room room;
                const device::QuantCounts counts{rows * columns, columns, columns};
                GetAscendQuantMaxMinTmpSize(TensorShape({counts.elements}), bytesOf(src), room.maximum, room.minimum);
                EXPECT_TRUE(scales(arch, {false, true, Int8, src, src, Half, rows, columns, rows, shared},
                                   onChip(arch, room), [&](auto& operands, auto& t) {
                                       device::ascendQuant(operands, counts, ASCEND_QUANT_DEFAULT_CFG, t.tmp);
                                   }));
            }
        }
    }
    for (const auto& [dst, arithmetic] : {std::pair{Fp8E4M3, Float}, std::pair{HiFloat8, Half}}) {
        EXPECT_TRUE(scales(k3510, {false, true, dst, BFloat16, BFloat16, arithmetic, 3, 64, 3, 1}, {},
                           [](auto& operands, auto& t) {
                               device::ascendQuant(operands, {192, 64, 64}, ASCEND_QUANT_DEFAULT_CFG, t.tmp);
                           }));
    }
}

constexpr AscendQuantConfig kConstantCounts{64, 32, 32, 512};
constexpr AscendQuantConfig kByRows{true};
constexpr AscendQuantPolicy kQuantPerToken = AscendQuantPolicy::PER_TOKEN;
constexpr QuantizeConfig kWholeTensor{QuantizePolicy::PER_TENSOR, true};

TEST(AscendQuant, EveryFormPassesItsArgumentsOn) {
    using H = const LocalTensor<half>&;
    using Form = void (*)(const LocalTensor<int8_t>&, H, H, H, const LocalTensor<uint8_t>&);
#define FORM(...)                                                                                  \
    [](const LocalTensor<int8_t>& dst, H src, [[maybe_unused]] H scale, [[maybe_unused]] H offset, \
       [[maybe_unused]] const LocalTensor<uint8_t>& tmp) { __VA_ARGS__; }
    const Form forms[] = {FORM(AscendQuant(dst, src, 2, 3)),
                          FORM(AscendQuant<int8_t, half>(dst, src, tmp, 2, 3, 64)),
                          FORM(AscendQuant(dst, src, scale, half(3))),
                          FORM(AscendQuant(dst, src, tmp, scale, half(3), 32, 64)),
                          FORM(AscendQuant(dst, src, tmp, scale, offset)),
                          FORM(AscendQuant(dst, src, scale, offset, 32, 32, 64)),
                          FORM(AscendQuant<half, false, kConstantCounts>(dst, src, tmp, scale, offset, 0, 0, 0)),
                          FORM(AscendQuant<int8_t, half, half, false, kByRows, kQuantPerToken>(dst, src, tmp, scale,
                                                                                               half(3), {2, 32, 64})),
                          FORM(Quantize<kWholeTensor>(dst, src, tmp, half(2), half(3), {2, 32}))};
#undef FORM
    Values sources, results;
    for (int i = 0; i < 64; ++i) sources.push_back(i - 20), results.push_back(2 * (i - 20) + 3);
    const std::vector arrays{Array::blank(Int8, 64), Array::of(Half, sources), Array::of(Half, Values(32, 2)),
                             Array::of(Half, Values(32, 3))};
    for (const Form& form : forms) {
        const auto call = [&](const Tensors& t) {
            form(t.as<int8_t>(0), t.as<half>(1), t.as<half>(2), t.as<half>(3), t.tmp);
        };
        EXPECT_TRUE(gives(k3510, arrays, {}, call, {Array::of(Int8, results)})) << &form - forms;
    }
}

TEST(AscendDequant, ScalesColumns) {
    for (const Arch arch : kArchs) {
        for (const auto& [dst, factor] : {std::pair{Half, Uint64}, {Float, BFloat16}, {BFloat16, Float}}) {
            Room room;
            GetAscendDequantMaxMinTmpSize(TensorShape({23, 48}), 4, room.maximum, room.minimum);
            const Problem problem{false, false, dst, Int32, factor, Float, 23, 48, 23, 1};
            for (const DequantParams shape : {DequantParams{23, 48, 48}, DequantParams{1, 23 * 48, 48}}) {
                EXPECT_TRUE(scales(arch, problem, onChip(arch, room), [&](auto& operands, auto& t) {
                    device::ascendDequant(operands, shape, DeQuantMode::DEQUANT_WITH_SINGLE_ROW, t.tmp);
                }));
            }
        }
        // Rows of dst are padded to whole blocks, and only their first elements are written.
        const Filled src = filled(Int32, 3 * 8, 1, 100, true);
        const Array blank = Array::blank(BFloat16, 3 * 16);
        Array byScalar = blank, counted = blank;
        for (size_t i = 0; i < 3 * 8; ++i) {
            if (i % 8 < 5) byScalar.bits[i / 8 * 16 + i % 8] = bitsOfValue(BFloat16, src.values[i] * 2.5);
            if (i < 19) counted.bits[i / 8 * 16 + i % 8] = bitsOfValue(BFloat16, src.values[i] * (i % 8 + 1.0));
        }
        const std::vector arrays{blank, src.array, Array::of(Float, {1, 2, 3, 4, 5, 6, 7, 8})};
        EXPECT_TRUE(gives(arch, arrays, {},
                          [](const Tensors& t) {
                              AscendDequant(t.as<bfloat16_t>(0), t.as<int32_t>(1), 2.5F, {3, 8, 5});
                          },
                          {byScalar}));
        EXPECT_TRUE(
            gives(arch, arrays, {},
                  [](const Tensors& t) { AscendDequant(t.as<bfloat16_t>(0), t.as<int32_t>(1), t.as<float>(2), 19); },
                  {counted}));
    }
}

TEST(AscendAntiQuant, AddsThenScales) {
    struct Case {
        bool transposed;
        uint32_t groupRows, groupColumns;
    };
    constexpr uint32_t kRows = 64, kColumns = 192;
    const auto check = [](Arch arch, ElementType dst, ElementType src, ElementType factor, ElementType arithmetic,
                          Case c) {
        const AntiQuantShapeInfo info{0, 0, kRows / c.groupRows, kColumns / c.groupColumns};
        const bool fp4 = factor == Fp8E8M0;
        Room room;
        GetAscendAntiQuantMaxMinTmpSize(TensorShape({kRows, kColumns}),
                                        TensorShape({info.scaleHeight, info.scaleWidth}), c.transposed,
                                        fp4 ? ge::DT_FLOAT4_E2M1 : ge::DT_INT8,
                                        dst == Half ? ge::DT_FLOAT16 : ge::DT_BF16, room.maximum, room.minimum);
        EXPECT_TRUE(scales(arch,
                           {true, !fp4, dst, src, factor, arithmetic, kRows, kColumns, c.groupRows, c.groupColumns},
                           fp4 ? room : onChip(arch, room), [&](auto& operands, auto& t) {
                               device::ascendAntiQuant(operands, kRows * kColumns, c.transposed ? kColumns : kRows,
                                                       c.transposed, info, {}, t.tmp);
                           }));
    };
    for (const Case c :
         {Case{false, kRows, kColumns}, {false, kRows, 1}, {false, 16, 1}, {true, 1, kColumns}, {true, 1, 96}}) {
        for (const Arch arch : kArchs) check(arch, Half, Int8, Half, Half, c);
        check(k2201, BFloat16, Int4, BFloat16, Float, c);
        check(k3510, Half, Fp8E5M2, Half, Float, c);
    }
    check(k3510, Half, Fp4E2M1, Fp8E8M0, Half, {false, 32, 1});
    check(k3510, BFloat16, Fp4E1M2, Fp8E8M0, BFloat16, {true, 1, 32});
}

TEST(QuantisationPolicies, ShareFactorsAsTheySay) {
    struct Case {
        QuantCall call;
        ElementType dst, src, factor, arithmetic;
        int firstPolicy;
        RoundMode mode = RoundMode::CAST_RINT;
    };
    const Case cases[] = {{QuantCall::Quantize, Int8, Half, Half, Float, 0, RoundMode::CAST_FLOOR},
                          {QuantCall::Quantize, Fp8E5M2, BFloat16, Float, Float, 0},
                          {QuantCall::Quantize, HiFloat8, Float, Float, Float, 0},
                          {QuantCall::Quantize, Fp4E2M1, Half, Half, Float, 3},
                          {QuantCall::AscendQuant, Int8, BFloat16, BFloat16, BFloat16, 2},
                          {QuantCall::AscendQuant, Fp4E1M2, Half, Float, Float, 3},
                          {QuantCall::Dequantize, Float, Int32, Float, Float, 0},
                          {QuantCall::AscendDequant, Half, Float, Half, Float, 2},
                          {QuantCall::AntiQuantize, Half, HiFloat8, Half, Float, 0},
                          {QuantCall::AntiQuantize, BFloat16, Fp4E2M1, Fp8E8M0, BFloat16, 3},
                          {QuantCall::AscendAntiQuant, BFloat16, Int8, BFloat16, BFloat16, 2},
                          {QuantCall::AscendAntiQuant, Float, Fp8E4M3, Float, Float, 2}};
    for (const Case& c : cases) {
        // The last is PER_GROUP again, down the columns. Groups and tiles end at different places.
        for (int policy = c.firstPolicy; policy <= 4; ++policy) {
            const uint32_t rows = policy == 3 ? 2 : 37, columns = policy == 3 ? 736 : 32, group = policy == 3 ? 96 : 32;
            const uint32_t groups[][2] = {{rows, columns}, {rows, 1}, {1, columns}, {1, group}, {group, 1}};
            const bool anti = c.call == QuantCall::AntiQuantize || c.call == QuantCall::AscendAntiQuant;
            const bool hasOffset = (anti || bitsOf(c.dst) == 8) && bitsOf(c.src) != 4;
            const device::QuantScheme scheme{c.call, std::min(policy, 3) - (c.call == QuantCall::AscendDequant ? 2 : 0),
                                             hasOffset, policy == 4 ? 0 : 1, c.mode};
            EXPECT_TRUE(scales(k3510,
                               {anti, hasOffset, c.dst, c.src, c.factor, c.arithmetic, rows, columns, groups[policy][0],
                                groups[policy][1], c.mode},
                               {}, [&](auto& operands, auto&) {
                                   device::quantizeByPolicy(operands, scheme, QuantizeParams{rows, columns, group});
                               }));
        }
    }
}

constexpr AscendAntiQuantConfig kTransposed{false, true, 0};
constexpr AscendAntiQuantPolicy kPerToken = AscendAntiQuantPolicy::PER_TOKEN;
constexpr AntiQuantizeConfig kByGroups{AntiQuantizePolicy::PER_GROUP, false};

TEST(QuantisationPolicies, TransposedTokensAndExtremeExponents) {
    EXPECT_TRUE(scales(k3510, {true, false, Half, Int8, Half, Half, 5, 64, 5, 1}, {}, [](auto&, const Tensors& t) {
        AscendAntiQuant<half, int8_t, half, kTransposed, kPerToken>(t.as<half>(0), t.as<int8_t>(1), t.as<half>(2),
                                                                    t.as<half>(3), {5, 64, 320});
    }));
    Values twos;
    for (const double scale : {0x1p-127, 0x1p-126, 0x1p127, double{NAN}}) twos.insert(twos.end(), 32, 2 * scale);
    const auto call = [](const Tensors& t) {
        AntiQuantize<kByGroups>(t.as<bfloat16_t>(0), t.as<fp4x2_e2m1_t>(1), t.as<fp8_e8m0_t>(2), 0, {1, 128, 32});
    };
    const std::vector arrays{Array::blank(BFloat16, 128), Array{Fp4E2M1, std::vector<uint64_t>(128, 4)},
                             Array{Fp8E8M0, {0, 1, 254, 255}}};
    EXPECT_TRUE(gives(k3510, arrays, {}, call, {Array::of(BFloat16, twos)}));
    EXPECT_TRUE(refuses(k2201, Kind::Unsupported, "policy", arrays, call));
    EXPECT_TRUE(refuses(k3510, Kind::BadParameter, "groupSize is 0", arrays, [](const Tensors& t) {
        AntiQuantize<kByGroups>(t.as<bfloat16_t>(0), t.as<fp4x2_e2m1_t>(1), t.as<fp8_e8m0_t>(2), 0, {1, 128});
    }));
}

TEST(Select, TakesTheFirstWhereTheMaskIsZero) {
    for (const Arch arch : kArchs) {
        for (const auto& [type, maskType] : {std::pair{Half, Bool}, {Float, Int8}, {Half, Uint32}, {Float, Uint16}}) {
            for (const device::MaskedShape shape : {device::MaskedShape{27, 48, 64}, {2, 1072, 1088}, {9, 96, 96}}) {
                const auto [rows, columns, pitch] = shape;
                const device::MaskedChoice choice{bitsOfValue(type, -35.5), rows == 27, rows == 2};
                Filled src = filled(type, size_t{rows} * columns, 1, 99, true);
                addSpecialValues(src);
                Array mask = Array::counting(maskType, size_t{rows} * pitch), dst = src.array;
                for (size_t i = 0; i < mask.bits.size(); ++i)
                    mask.bits[i] = i * i % 7 < 2 ? 0 : uint64_t{1} << i % bitsOf(maskType);
                for (size_t i = 0; i < dst.bits.size(); ++i) {
                    if ((mask.bits[i / columns * pitch + i % columns] == 0) == choice.scalarWhereZero)
                        dst.bits[i] = choice.scalar;
                }
                Room room;
                GetSelectMaxMinTmpSize(TensorShape({rows, columns}), TensorShape({1}), bytesOf(type),
                                       TensorShape({rows, pitch}), bytesOf(maskType), choice.mayChangeMask,
                                       room.maximum, room.minimum);
                const auto call = [&](const Tensors& t) {
                    device::selectByElements("Select", t[0], t[0], t[1], choice, shape, t.tmp);
                };
                EXPECT_TRUE(gives(arch, {src.array, mask}, onChip(arch, room), call, {dst, mask}));
            }
        }
    }
}

TEST(DropOut, InfersEachMode) {
    for (const auto& [arch, type] : {std::pair{k2201, Half}, {k2201, Float}, {k3510, BFloat16}, {k3510, Float}}) {
        for (const uint32_t pitch : {320U, 272U, 34U, 64U}) {
            constexpr uint32_t kRows = 7, kColumns = 272;
            const bool ofBits = pitch < kColumns;
            Filled src = filled(type, kRows * kColumns, 1, 99, true);
            addSpecialValues(src);
            Array mask = Array::counting(Uint8, kRows * pitch), dst = src.array;
            for (uint64_t& byte : mask.bits) byte = ofBits ? byte : byte / 4 % 2;
            for (size_t i = 0; i < dst.bits.size(); ++i) {
                const size_t row = i / kColumns * pitch, column = i % kColumns;
                const double kept = ofBits ? (mask.bits[row + column / 8] >> column % 8 & 1) != 0 ? src.values[i] : 0
                                           : src.values[i] * static_cast<double>(mask.bits[row + column]);
                dst.bits[i] = bitsOfValue(type, kept * roundedTo(type, 1 / 0.7F));
            }
            Room room;
            GetDropOutMaxMinTmpSize(TensorShape({kRows, kColumns}), bytesOf(type), false, room.maximum, room.minimum);
            const auto call = [&](const Tensors& t) {
                device::dropOut(t[0], t[0], t[1], 0.7F, 0, {kRows, kColumns, pitch}, t.tmp);
            };
            EXPECT_TRUE(gives(arch, {src.array, mask}, onChip(arch, room), call, {dst})) << pitch;
        }
    }
    EXPECT_TRUE(refuses(k2201, Kind::BadParameter, "keepProb is 0", {Array::blank(Float, 8)},
                        [](const Tensors& t) { DropOut(t.as<float>(0), t.as<float>(0), t.as<uint8_t>(0), 0, {}); }));
}

}  // namespace
}  // namespace belay::test
