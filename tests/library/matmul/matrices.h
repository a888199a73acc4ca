// Matrices of small integers, which every type holds exactly, and their bytes in any type and format.
#pragma once

#include <random>

#include "belay/ascendc/core_info.h"
#include "belay/matmul/registration.h"
#include "check/checked_device.h"

namespace belay::test {

struct Matrix {
    int rows = 0;
    int columns = 0;
    std::vector<double> values;

    Matrix(int height, int width, double value = 0)
        : rows(height), columns(width), values(size_t{1} * height * width, value) {}
    Matrix(int height, int width, std::mt19937& random) : Matrix(height, width) {
        for (double& value : values) value = static_cast<int>(random() % 15) - 7;
    }

    double& at(int row, int column) { return values[size_t{1} * row * columns + column]; }
    double at(int row, int column) const { return values[size_t{1} * row * columns + column]; }

    Matrix transposed() const;
    // In columns of fractals that are `width` wide, as one row.
    Matrix inFractals(int width) const;
    Matrix part(int row, int column, int height, int width) const;
    void put(int row, int column, const Matrix& block);
};

// Stands where a Matmul object does, with its template arguments chosen at run time.
struct AnyMatmul {
    using AType = void;
    matmul::Handle handle_;
};

class Dice {
public:
    explicit Dice(unsigned seed) : random_(seed) {}

protected:
    int between(int lowest, int highest) { return lowest + static_cast<int>(random_() % (highest - lowest + 1)); }
    bool oneIn(int odds) { return between(1, odds) == 1; }
    int ragged(int highest, int unit) {
        return static_cast<int>(matmul::roundUp(oneIn(8) ? 1 : between(1, highest), unit));
    }
    void chooseBuffering(TCubeTiling& t);

    std::mt19937 random_;
};

// `bias` is one row, or null.
Matrix product(const Matrix& a, const Matrix& b, const Matrix* bias = nullptr);

std::vector<uint8_t> encode(const std::vector<double>& values, ElementType type);
std::vector<double> decode(const std::vector<uint8_t>& bytes, ElementType type);

template <typename T>
AscendC::GlobalTensor<T> uploadAs(Device& device, const Matrix& matrix) {
    return device.upload(encode(matrix.values, kElementType<T>)).template ReinterpretCast<T>();
}

// One core, one buffer of each kind.
TCubeTiling plainTiling(int m, int n, int k, int baseM, int baseN, int baseK);

}  // namespace belay::test
