#include "matrices.h"

#include "support/tiny_codes.h"

namespace belay::test {
namespace {

template <typename Visit>
void withType(ElementType type, Visit visit) {
    switch (type) {
        case ElementType::Half:
            return visit(half{});
        case ElementType::BFloat16:
            return visit(bfloat16_t{});
        case ElementType::Fp8E4M3:
            return visit(fp8_e4m3fn_t{});
        case ElementType::Fp8E5M2:
            return visit(fp8_e5m2_t{});
        case ElementType::Float:
            return visit(float{});
        case ElementType::Int32:
            return visit(int32_t{});
        case ElementType::Int8:
            return visit(int8_t{});
        default:
            return visit(uint8_t{});
    }
}

}  // namespace

Matrix Matrix::transposed() const {
    Matrix result(columns, rows);
    for (int i = 0; i < rows * columns; ++i) result.at(i % columns, i / columns) = values[i];
    return result;
}

Matrix Matrix::inFractals(int width) const {
    Matrix result(1, rows * columns);
    for (int i = 0; i < rows * columns; ++i)
        result.values[i] = at(i / width % rows, i / width / rows * width + i % width);
    return result;
}

Matrix Matrix::part(int row, int column, int height, int width) const {
    Matrix result(height, width);
    for (int i = 0; i < height * width; ++i) result.values[i] = at(row + i / width, column + i % width);
    return result;
}

void Matrix::put(int row, int column, const Matrix& block) {
    for (int i = 0; i < block.rows * block.columns; ++i) {
        at(row + i / block.columns, column + i % block.columns) = block.values[i];
    }
}

Matrix product(const Matrix& a, const Matrix& b, const Matrix* bias) {
    Matrix c(a.rows, b.columns);
    for (int i = 0; i < c.rows; ++i) {
        double* row = &c.at(i, 0);
        if (bias != nullptr) std::copy_n(bias->values.data(), c.columns, row);
        for (int k = 0; k < a.columns; ++k) {
            const double factor = a.at(i, k);
            const double* from = b.values.data() + ptrdiff_t{k} * b.columns;
            for (int j = 0; j < c.columns; ++j) row[j] += factor * from[j];
        }
    }
    return c;
}

std::vector<uint8_t> encode(const std::vector<double>& values, ElementType type) {
    std::vector<uint8_t> bytes(bytesOf(type, values.size()));
    if (bitsOf(type) == 4) {
        for (size_t i = 0; i < values.size(); ++i) {
            const int code = type == ElementType::Int4 ? static_cast<int>(values[i]) & 15 : float4Code(type, values[i]);
            bytes[i / 2] |= code << (i % 2 * 4);
        }
        return bytes;
    }
    if (type == ElementType::HiFloat8) {
        std::ranges::transform(values, bytes.begin(), hiFloatCode);
        return bytes;
    }
    withType(type, [&]<typename T>(T) {
        std::ranges::transform(values, reinterpret_cast<T*>(bytes.data()), [](double v) { return static_cast<T>(v); });
    });
    return bytes;
}

std::vector<double> decode(const std::vector<uint8_t>& bytes, ElementType type) {
    std::vector<double> values(bytes.size() / bytesOf(type));
    withType(type, [&]<typename T>(T) {
        const auto* first = reinterpret_cast<const T*>(bytes.data());
        std::transform(first, first + values.size(), values.begin(), [](T v) { return static_cast<double>(v); });
    });
    return values;
}

void Dice::chooseBuffering(TCubeTiling& t) {
    t.stepM = between(1, 2);
    t.stepN = between(1, 3);
    t.stepKa = between(1, 5);
    t.stepKb = between(1, 5);
    t.depthA1 = t.stepM * t.stepKa * between(1, 2);
    t.depthB1 = t.stepN * t.stepKb * between(1, 2);
    t.dbL0A = t.dbL0B = between(1, 2);
    t.dbL0C = between(1, 2);
    t.iterateOrder = between(0, 1);
    t.isBias = between(0, 1);
}

TCubeTiling plainTiling(int m, int n, int k, int baseM, int baseN, int baseK) {
    TCubeTiling t{1, m, n, k, k, m, n, k, baseM, baseN, baseK};
    t.depthA1 = t.depthB1 = t.stepM = t.stepN = t.stepKa = t.stepKb = t.dbL0A = t.dbL0B = t.dbL0C = 1;
    return t;
}

}  // namespace belay::test
