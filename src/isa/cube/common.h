// What the cube's instructions share.
#pragma once

#include <algorithm>
#include <cmath>

#include "isa/control.h"
#include "numeric/nz_layout.h"

namespace belay::isa::cube {

// Signed, because strides are.
inline constexpr int64_t kRows = numeric::kFractalRows;
inline constexpr int64_t kRowBytes = numeric::kFractalRowBytes;
inline constexpr int64_t kFractal = numeric::kFractalBytes;
// L0C holds 32-bit sums in fractals of 16 by 16.
inline constexpr int64_t kSumBytes = 4;
inline constexpr int64_t kSumColumns = 16;
inline constexpr int64_t kSumRowBytes = kSumColumns * kSumBytes;
inline constexpr int64_t kSumFractal = kRows * kSumRowBytes;

constexpr int64_t blocksOf(int64_t count, int64_t blockSize) { return (count + blockSize - 1) / blockSize; }

// MX gives 32 elements along k one scale. A fractal of scales is 16 by 2, and their buffers follow L0A and L0B at a
// sixteenth of the address.
inline constexpr int64_t kScaleGroup = 32;
inline constexpr int64_t kScaleFractal = 32;
inline constexpr int64_t kScaleFractalDepth = 2 * kScaleGroup;

inline constexpr TypeSet kScaledTypes{ElementType::Fp4E2M1, ElementType::Fp4E1M2, ElementType::Fp8E4M3,
                                      ElementType::Fp8E5M2};
inline constexpr TypeSet kWideTypes{ElementType::Int16, ElementType::Uint16, ElementType::Half, ElementType::BFloat16,
                                    ElementType::Int32, ElementType::Uint32, ElementType::Float};

inline void requireFactorType(Core& core, ElementType type, const chip::PerArch<TypeSet>& supported) {
    if (type == ElementType::Int4) {
        core.require(Feature::Int4Products, nameOf(type), "Cast it to int8_t on a vector core, and copy that to L1");
    }
    core.requireType(type, supported);
}

// For a setting that the chip accepts and takes no notice of, although the program seems to rely on it.
inline void warnOfNoEffect(Core& core, const char* setting, const char* circumstance) {
    core.notice(Kind::BadParameter, Severity::Warning,
                fmt::format("{}: {} has no effect {}", core.api(), setting, circumstance));
}

inline void requireL0(Core& core, const Operand& dst) {
    if (dst.space != Space::L0A && dst.space != Space::L0B) [[unlikely]]
        core.refuse(Kind::BadParameter, "dst is in {}, but must be in L0A or L0B", nameOf(dst.space));
}

inline void saturate(float* values, int64_t count, float largest) {
    for (int64_t i = 0; i < count; ++i)
        values[i] = std::isnan(values[i]) ? 0 : std::clamp(values[i], -largest, largest);
}

constexpr Operand scalesBeside(const Operand& factor) {
    return Operand::raw(factor.space == Space::L0A ? Space::L0AMx : Space::L0BMx,
                        factor.address / (kFractal / kScaleFractal), ElementType::Fp8E8M0);
}

// The indices that LoadDataWithSparse keeps beside L0B, two bits for each of its bytes. They are written and read
// only together with those bytes, so they need no regions of their own.
struct SparseIndices {
    static constexpr int64_t kPerByte = 4;

    uint8_t* besideL0B(const Core& core, uint64_t address) {
        bytes.resize(core.memory().capacity(Space::L0B) / kPerByte, kPoison);
        return bytes.data() + address / kPerByte;
    }

    std::vector<uint8_t> bytes;
};

}  // namespace belay::isa::cube
