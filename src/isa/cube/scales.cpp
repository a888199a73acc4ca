#include "isa/cube/scales.h"

#include <vector>

#include "numeric/tiny_float.h"

namespace belay::isa::cube {
namespace {

// An element times a scale in this range is a normal float.
constexpr float kLeastSafeScale = 0x1p-109F;
constexpr float kGreatestSafeScale = 0x1p111F;

struct ScaledRows {
    float* values;
    int64_t pitch;
    int64_t rows;
    int64_t groups;
    const uint8_t* codes;
    int64_t codesAcross;
    const float* scaleByCode = numeric::tinyFloatValues(ElementType::Fp8E8M0).data();

    float* groupAt(int64_t row, int64_t group) const { return values + row * pitch + group * kScaleGroup; }
    float scaleOf(int64_t row, int64_t group) const {
        return scaleByCode[codes[row / kRows * groups * kRows + group / 2 * codesAcross + row % kRows * 2 + group % 2]];
    }

    // The rows that would overflow or underflow a float, although the other factor's scale may make up for it.
    std::vector<int64_t> extremeRows() const {
        std::vector<int64_t> found;
        for (int64_t row = 0; row < rows; ++row) {
            bool extreme = false;
            for (int64_t group = 0; group < groups && !extreme; ++group) {
                const float scale = scaleOf(row, group);
                extreme = (scale < kLeastSafeScale || scale > kGreatestSafeScale) &&
                          std::any_of(groupAt(row, group), groupAt(row, group + 1), [](float x) { return x != 0; });
            }
            if (extreme) found.push_back(row);
        }
        return found;
    }

    void applyScales() const {
        for (int64_t row = 0; row < rows; ++row) {
            for (int64_t group = 0; group < groups; ++group) {
                const float scale = scaleOf(row, group);
                float* elements = groupAt(row, group);
                for (int64_t i = 0; i < kScaleGroup; ++i) elements[i] *= scale;
            }
        }
    }
};

double dotProduct(const ScaledRows& a, int64_t row, const ScaledRows& b, int64_t column) {
    double sum = 0;
    for (int64_t group = 0; group < a.groups; ++group) {
        double partial = 0;
        for (int64_t i = 0; i < kScaleGroup; ++i)
            partial += double{a.groupAt(row, group)[i]} * b.groupAt(column, group)[i];
        sum += partial * a.scaleOf(row, group) * b.scaleOf(column, group);
    }
    return sum;
}

}  // namespace

// The scales go into the factors, so that this is an ordinary product. The rare sums where that would lose the value
// are worked out in doubles beforehand.
void multiplyScaled(const CubeProduct& product, Core& core, const numeric::Product& floats, float* a, float* b,
                    int64_t pitch) {
    const int64_t groups = product.k / kScaleGroup;
    const ScaledRows left{
        a, pitch, product.m, groups, core.at<const uint8_t>(Space::L0AMx, product.a.scales), product.a.scalesAcross};
    const ScaledRows right{
        b, pitch, product.n, groups, core.at<const uint8_t>(Space::L0BMx, product.b.scales), product.b.scalesAcross};
    std::vector<std::pair<float*, float>> exact;
    const auto workOut = [&](int64_t row, int64_t column) {
        float* sum = core.at<float>(Space::L0C, product.sums + column / kSumColumns * product.sumsAcross()) +
                     row * kSumColumns + column % kSumColumns;
        const float start = product.start == numeric::Start::Sums   ? *sum
                            : product.start == numeric::Start::Bias ? floats.bias[column]
                                                                    : 0;
        exact.emplace_back(sum, static_cast<float>(start + dotProduct(left, row, right, column)));
    };
    for (const int64_t row : left.extremeRows()) {
        for (int64_t column = 0; column < product.n; ++column) workOut(row, column);
    }
    for (const int64_t column : right.extremeRows()) {
        for (int64_t row = 0; row < product.m; ++row) workOut(row, column);
    }
    left.applyScales();
    right.applyScales();
    numeric::multiply(floats);
    for (const auto& [sum, value] : exact) *sum = value;
}

}  // namespace belay::isa::cube
