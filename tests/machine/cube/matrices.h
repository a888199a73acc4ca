// Plain matrices, and their bytes in the cube's layouts, for tests that loop over element types at run time.
#pragma once

#include <random>

#include "belay/ascendc/core_info.h"
#include "belay/ascendc/mmad.h"
#include "support/compare.h"
#include "support/device.h"
#include "support/tiny_codes.h"

namespace belay::test {

using AscendC::TPosition;
using Bytes = std::vector<uint8_t>;

constexpr int blocks(int count, int size) { return (count + size - 1) / size; }
constexpr int c0Of(ElementType type) { return static_cast<int>(256 / bitsOf(type)); }
constexpr ElementType sumTypeOf(ElementType type) {
    return type == ElementType::Int8 || type == ElementType::Int4 ? ElementType::Int32 : ElementType::Float;
}

struct Matrix {
    int rows;
    int columns;
    std::vector<double> values = std::vector<double>(static_cast<size_t>(rows) * columns);

    double& operator()(int row, int column) { return values[static_cast<size_t>(row) * columns + column]; }
    double operator()(int row, int column) const { return values[static_cast<size_t>(row) * columns + column]; }

    template <typename Element>
    static Matrix of(int rows, int columns, Element element) {
        Matrix matrix{rows, columns};
        for (int i = 0; i < rows * columns; ++i) matrix.values[i] = element(i / columns, i % columns);
        return matrix;
    }
    // Integers that the type holds exactly, so that products are exact in any order.
    static Matrix random(int rows, int columns, ElementType type, unsigned seed) {
        const unsigned span = bitsOf(type) > 8 || type == ElementType::Int8 ? 256 : 16;
        std::mt19937 generator(seed);
        return of(rows, columns, [&](int, int) { return static_cast<double>(generator() % span) - span / 2.0; });
    }

    Matrix transposed() const {
        return of(columns, rows, [&](int row, int column) { return (*this)(column, row); });
    }
    Matrix operator*(const Matrix& other) const {
        return of(rows, other.columns, [&](int row, int column) {
            double sum = 0;
            for (int i = 0; i < columns; ++i) sum += (*this)(row, i) * other(i, column);
            return sum;
        });
    }
};

inline uint64_t bitsFor(ElementType type, double value) {
    switch (type) {
        case ElementType::Half:
            return Half(value).bits;
        case ElementType::BFloat16:
            return BFloat16(value).bits;
        case ElementType::Fp8E4M3:
            return Fp8E4M3(value).bits;
        case ElementType::Fp8E5M2:
            return Fp8E5M2(value).bits;
        case ElementType::HiFloat8:
            return hiFloatCode(value);
        case ElementType::Fp4E2M1:
        case ElementType::Fp4E1M2:
            return float4Code(type, value);
        case ElementType::Float:
            return device::scalarBits(static_cast<float>(value));
        default:
            return static_cast<uint64_t>(static_cast<int64_t>(value)) & ((uint64_t{1} << bitsOf(type)) - 1);
    }
}

// Each element goes to index(row, column). Every other bit is set, which as a float is NaN.
template <typename Index>
Bytes layOut(const Matrix& matrix, ElementType type, Index index) {
    Bytes bytes;
    for (int i = 0; i < matrix.rows * matrix.columns; ++i) {
        const size_t bit = static_cast<size_t>(index(i / matrix.columns, i % matrix.columns)) * bitsOf(type);
        bytes.resize(std::max(bytes.size(), (bit + bitsOf(type) + 7) / 8), 0xFF);
        const uint64_t bits = bitsFor(type, matrix.values[i]);
        if (bitsOf(type) == 4) {
            bytes[bit / 8] &= static_cast<uint8_t>(~((~bits & 0xF) << (bit % 8)));
        } else {
            std::memcpy(&bytes[bit / 8], &bits, bitsOf(type) / 8);
        }
    }
    return bytes;
}

// Fractals of 16 rows by `width` elements, `down` and `across` fractals apart.
inline Bytes inFractals(const Matrix& matrix, ElementType type, int down, int across, int width = 0) {
    const int c0 = width != 0 ? width : c0Of(type);
    return layOut(matrix, type, [&](int row, int column) {
        return ((row / 16 * down + column / c0 * across) * 16 + row % 16) * c0 + column % c0;
    });
}

inline Bytes inNz(const Matrix& matrix, ElementType type) {
    return inFractals(matrix, type, 1, blocks(matrix.rows, 16));
}

inline Bytes inL0A(const Matrix& matrix, ElementType type, Arch arch) {
    return arch == Arch::Dav3510 ? inNz(matrix, type) : inFractals(matrix, type, blocks(matrix.columns, c0Of(type)), 1);
}

inline device::Operand operandAt(TPosition position, ElementType type, int fractal = 0) {
    device::Operand operand = AscendC::LocalTensor<uint8_t>(position, fractal * 512, 0).operand();
    operand.type = type;
    return operand;
}

inline void put(const device::Operand& at, const Bytes& bytes) {
    std::memcpy(onChip(at.space, at.address, bytes.size()), bytes.data(), bytes.size());
}

inline Bytes get(const device::Operand& at, size_t size) {
    const auto* first = reinterpret_cast<const uint8_t*>(onChip(at.space, at.address, size));
    return {first, first + size};
}

// The m by n sums at the start of L0C.
inline std::vector<double> sumsOf(int m, int n, ElementType type) {
    const auto sum = [&](int row, int column) -> double {
        const void* at = onChip(Space::L0C, 4UL * ((column / 16 * blocks(m, 16) * 16 + row) * 16 + column % 16), 4);
        if (type == ElementType::Float) return *static_cast<const float*>(at);
        return *static_cast<const int32_t*>(at);
    };
    return Matrix::of(m, n, sum).values;
}

inline AscendC::MmadParams shapeOf(int m, int n, int k) {
    return {static_cast<uint16_t>(m), static_cast<uint16_t>(n), static_cast<uint16_t>(k), 0, false, true};
}

// Multiplies what lies at the start of L0A and L0B.
inline std::vector<double> multiplyL0(ElementType type, const AscendC::MmadParams& params) {
    device::mmad(operandAt(TPosition::CO1, sumTypeOf(type)), operandAt(TPosition::A2, type),
                 operandAt(TPosition::B2, type), nullptr, params);
    return sumsOf(params.m, params.n, sumTypeOf(type));
}

inline Device cubeOf(Arch arch) { return Device(arch, KernelType::Cube); }

struct Refusal {
    Arch arch;
    Kind kind;
    const char* text;
    std::function<void()> kernel;
};

inline void expectRefusals(std::initializer_list<Refusal> refusals) {
    for (const Refusal& refusal : refusals) {
        EXPECT_TRUE(cubeOf(refusal.arch).faults(refusal.kind, refusal.text, refusal.kernel)) << refusal.text;
    }
}

inline std::string describe(Arch arch, ElementType type) {
    return std::string(nameOf(type)) + " on " + chip::architecture(arch).name;
}

}  // namespace belay::test
