// Cast: the kernel of each conversion.
#include "isa/vector/cast.h"
#include "chip/cast_types.h"
#include "isa/vector/cast_dequant.h"
#include "isa/vector/cast_scalar.h"
#include "isa/vector/elementwise.h"
#include "numeric/tiny_float.h"

namespace belay::isa {
namespace {

using AscendC::int4b_t;
using AscendC::RoundMode;
using namespace chip::cast_types;

constexpr const char* kModeNames[] = {"CAST_NONE",  "CAST_RINT", "CAST_FLOOR",  "CAST_CEIL", "CAST_ROUND",
                                      "CAST_TRUNC", "CAST_ODD",  "CAST_HYBRID", "CAST_EVEN", "CAST_ZERO"};

template <typename To>
void fromInt4(void* dst, const void* src, const void*, size_t count, const uint64_t*) {
    static constexpr To kValues[16] = {0, 1, 2, 3, 4, 5, 6, 7, -8, -7, -6, -5, -4, -3, -2, -1};
    for (size_t i = 0; i < count; ++i)
        storeElement(kValues[(loadElement<uint8_t>(src, i / 2) >> (i % 2 * 4)) & 15], dst, i);
}

template <typename From>
void toInt4(void* dst, const void* src, const void*, size_t count, const uint64_t* scalars) {
    const KernelMode mode = KernelMode::of(scalars);
    const auto nibble = [&](size_t i) {
        return toInteger(roundToIntegral(loadElement<From>(src, i), mode.rounding), -8, 7, mode.saturates) & 15;
    };
    for (size_t i = 0; i < count / 2; ++i)
        storeElement(static_cast<uint8_t>(nibble(2 * i) | nibble(2 * i + 1) << 4), dst, i);
}

template <typename To, typename From>
void bothParts(void* dst, const void* src, const void*, size_t count, const uint64_t* scalars) {
    castKernel<To, From>(dst, src, nullptr, 2 * count, scalars);
}

void fromTinyFloat(void* dst, const void* src, const void*, size_t count, const uint64_t* scalars) {
    const KernelMode mode = KernelMode::of(scalars);
    numeric::decodeTinyFloats(mode.src, src, mode.dst, dst, count);
}

numeric::Overflow overflowOf(const KernelMode& mode) {
    using enum numeric::Overflow;
    return !mode.saturates ? ToInfinity : mode.keepsNan ? SaturateKeepingNan : Saturate;
}

void toTinyFloat(void* dst, const void* src, const void*, size_t count, const uint64_t* scalars) {
    const KernelMode mode = KernelMode::of(scalars);
    numeric::encodeTinyFloats(mode.src, src, mode.dst, dst, count, mode.rounding, overflowOf(mode));
}

void toHiFloatHybrid(void* dst, const void* src, const void*, size_t count, const uint64_t* scalars) {
    const KernelMode mode = KernelMode::of(scalars);
    numeric::encodeHiFloatsHybrid(mode.src, src, dst, count, overflowOf(mode));
}

struct Conversion {
    chip::PerArch<ModeSet> modes = {kAbsent, kAbsent};
    LaneKernel kernel = nullptr;
};

struct Row {
    ElementType src;
    ElementType dst;
    Conversion conversion;
};

template <typename From, typename To>
constexpr Row row(LaneKernel kernel = castKernel<To, From>) {
    return {kElementType<From>, kElementType<To>, {modesOf(kElementType<From>, kElementType<To>), kernel}};
}

constexpr Row kCastRows[] = {
    row<int4b_t, int16_t>(fromInt4<int16_t>),
    row<int4b_t, Half>(fromInt4<Half>),
    row<int4b_t, BFloat16>(fromInt4<BFloat16>),
    row<int8_t, int16_t>(),
    row<int8_t, int32_t>(),
    row<int8_t, Half>(),
    row<uint8_t, uint16_t>(),
    row<uint8_t, uint32_t>(),
    row<uint8_t, Half>(),
    row<fp4x2_e2m1_t, BFloat16>(fromTinyFloat),
    row<fp4x2_e1m2_t, BFloat16>(fromTinyFloat),
    row<hifloat8_t, Half>(fromTinyFloat),
    row<hifloat8_t, float>(fromTinyFloat),
    row<Fp8E4M3, float>(fromTinyFloat),
    row<Fp8E5M2, float>(fromTinyFloat),
    row<int16_t, int4b_t>(toInt4<int16_t>),
    row<int16_t, uint8_t>(),
    row<int16_t, int32_t>(),
    row<int16_t, uint32_t>(),
    row<int16_t, Half>(),
    row<int16_t, float>(),
    row<uint16_t, uint8_t>(),
    row<uint16_t, uint32_t>(),
    row<Half, int4b_t>(toInt4<Half>),
    row<Half, int8_t>(),
    row<Half, uint8_t>(),
    row<Half, hifloat8_t>(toTinyFloat),
    row<Half, int16_t>(),
    row<Half, int32_t>(),
    row<Half, BFloat16>(),
    row<Half, float>(),
    row<BFloat16, fp4x2_e2m1_t>(toTinyFloat),
    row<BFloat16, fp4x2_e1m2_t>(toTinyFloat),
    row<BFloat16, int32_t>(),
    row<BFloat16, Half>(),
    row<BFloat16, float>(),
    row<int32_t, uint8_t>(),
    row<int32_t, int16_t>(),
    row<int32_t, uint16_t>(),
    row<int32_t, int64_t>(),
    row<int32_t, Half>(nullptr),
    row<int32_t, float>(),
    row<uint32_t, uint8_t>(),
    row<uint32_t, int16_t>(),
    row<uint32_t, uint16_t>(),
    row<float, hifloat8_t>(toTinyFloat),
    row<float, Fp8E4M3>(toTinyFloat),
    row<float, Fp8E5M2>(toTinyFloat),
    row<float, int16_t>(),
    row<float, int32_t>(),
    row<float, int64_t>(),
    row<float, Half>(),
    row<float, BFloat16>(),
    row<float, float>(),
    row<int64_t, int32_t>(),
    row<int64_t, float>(),
    row<int64_t, double>(),
    row<double, int32_t>(),
    row<double, int64_t>(),
    row<double, BFloat16>(),
    row<double, float>(),
    row<complex32, complex64>(bothParts<float, Half>),
    row<complex64, complex32>(bothParts<Half, float>),
    row<complex64, complex64>(bothParts<float, float>),
};

constexpr auto kConversions = [] {
    ByTypes<Conversion> conversions{};
    for (const Row& each : kCastRows) at(conversions, each.dst, each.src) = each.conversion;
    return conversions;
}();

constexpr TypeSet kFloat8 = {ElementType::Fp8E4M3, ElementType::Fp8E5M2};
ByTypes<LaneKernel> simdKernels;

[[noreturn]] void refuseMode(Core& core, ElementType dst, ElementType src, ModeSet modes, RoundMode mode) {
    if (modes == kAbsent) core.unsupported(fmt::format("{} to {}", nameOf(src), nameOf(dst)));
    core.requireRange("roundMode", static_cast<int64_t>(mode), 0, std::ssize(kModeNames) - 1);
    std::string fix;
    for (size_t i = 0; i < std::size(kModeNames); ++i) {
        if (((modes >> i) & 1) != 0) fix += fmt::format("{}{}", fix.empty() ? "use " : " or ", kModeNames[i]);
    }
    core.unsupported(fmt::format("{} from {} to {}", kModeNames[static_cast<size_t>(mode)], nameOf(src), nameOf(dst)),
                     fix);
}

}  // namespace

void chooseCastKernels() { simdKernels = describeSimdCasts(); }

CastPlan planCast(Core& core, ElementType dst, ElementType src, RoundMode roundMode, const Saturation& saturation) {
    const Conversion& conversion = at(kConversions, dst, src);
    const ModeSet modes = conversion.modes[core.arch().id];
    if (roundMode > RoundMode::CAST_HYBRID || ((modes >> static_cast<int>(roundMode)) & 1) == 0) [[unlikely]]
        refuseMode(core, dst, src, modes, roundMode);
    const bool toInteger = isInteger(dst);
    const bool hybrid = roundMode == RoundMode::CAST_HYBRID;
    const KernelMode mode{.dst = dst,
                          .src = src,
                          .rounding = hybrid ? Rounding::NearestAway : roundingOf(roundMode),
                          .saturates = toInteger ? saturation.casts : saturation.narrowFloats,
                          .keepsNan = kFloat8.contains(dst) && !saturation.float8Nan};
    if (hybrid) return {toHiFloatHybrid, mode};
    const LaneKernel simd = at(simdKernels, dst, src);
    const bool needsScalar = simd == nullptr || mode.rounding == Rounding::ToOdd || (toInteger && !mode.saturates);
    return {needsScalar && conversion.kernel != nullptr ? conversion.kernel : simd, mode};
}

bool castRounds(const Core& core, ElementType dst, ElementType src) {
    return (at(kConversions, dst, src).modes[core.arch().id] & ~kNone) != 0;
}

bool castScales(ElementType dst, ElementType src) { return at(kConversions, dst, src).kernel == nullptr; }

}  // namespace belay::isa
