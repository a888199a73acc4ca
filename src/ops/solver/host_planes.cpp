#include "ops/solver/host_planes.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "numeric/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/solver/host_planes.cpp"
#include <hwy/foreach_target.h>

#include "ops/solver/complex-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::ops::HWY_NAMESPACE {
namespace {

// The loops over a column run on into its padding, which stays zero unless the matrix is singular or not finite.

// The first row from k on with the largest re^2 + im^2.
template <bool complex>
int64_t findPivot(const float* column, int64_t pitch, int64_t k, int64_t rows) {
    const LaneTag d;
    const hn::RebindToSigned<LaneTag> di;
    Slot largestPart = hn::Zero(d);
    for (int64_t i = k; i < rows; i += kLanes) {
        largestPart = hn::Max(largestPart, hn::Abs(hn::LoadU(d, column + i)));
        if (complex) largestPart = hn::Max(largestPart, hn::Abs(hn::LoadU(d, column + pitch + i)));
    }
    const Slot scale = normalisingScale(hn::MaxOfLanes(d, largestPart));
    Slot largest = hn::Zero(d);
    auto index = hn::Iota(di, 0);
    auto chosen = hn::Zero(di);
    for (int64_t i = k; i < rows; i += kLanes, index = hn::Add(index, hn::Set(di, kLanes))) {
        const Slot re = hn::Mul(hn::LoadU(d, column + i), scale);
        const Slot im = complex ? hn::Mul(hn::LoadU(d, column + pitch + i), scale) : hn::Zero(d);
        const Slot square = hn::MulAdd(re, re, hn::Mul(im, im));
        const auto larger = hn::Gt(square, largest);
        chosen = hn::IfThenElse(hn::RebindMask(di, larger), index, chosen);
        largest = hn::IfThenElse(larger, square, largest);
    }
    const auto best = hn::RebindMask(di, hn::Eq(largest, hn::MaxOfLanes(d, largest)));
    const int64_t row = k + hn::GetLane(hn::MinOfLanes(di, hn::IfThenElse(best, chosen, hn::Set(di, INT32_MAX))));
    return row < rows ? row : k;
}

// target = (accumulate ? target : 0) + source * (re + i im), from row `first` on.
template <bool complex, bool accumulate>
void addMultiple(const Planes& planes, int64_t first, const float* source, float re, float im, float* target) {
    const LaneTag d;
    const int64_t pitch = planes.pitch;
    const int64_t rows = planes.rows;
    const Slot factorRe = hn::Set(d, re);
    const Slot factorIm = hn::Set(d, im);
    for (int64_t i = first; i < rows; i += kLanes) {
        const Slot sourceRe = hn::LoadU(d, source + i);
        Slot sumRe = hn::MulAdd(sourceRe, factorRe, accumulate ? hn::LoadU(d, target + i) : hn::Zero(d));
        if constexpr (complex) {
            const Slot sourceIm = hn::LoadU(d, source + pitch + i);
            const Slot sumIm =
                hn::MulAdd(sourceIm, factorRe, accumulate ? hn::LoadU(d, target + pitch + i) : hn::Zero(d));
            hn::StoreU(hn::MulAdd(sourceRe, factorIm, sumIm), d, target + pitch + i);
            sumRe = hn::NegMulAdd(sourceIm, factorIm, sumRe);
        }
        hn::StoreU(sumRe, d, target + i);
    }
}

// The factor is a pivot's reciprocal, which for a subnormal pivot is too large for a float and is applied in two steps.
template <bool complex>
void scaleColumn(const Planes& planes, int64_t first, double re, double im, float* column) {
    constexpr float kStep = 0x1p32F;
    if (std::max(std::abs(re), std::abs(im)) > FLT_MAX) {
        addMultiple<complex, false>(planes, first, column, kStep, 0, column);
        re /= kStep;
        im /= kStep;
    }
    addMultiple<complex, false>(planes, first, column, static_cast<float>(re), static_cast<float>(im), column);
}

template <bool complex>
int32_t eliminate(Elimination kind, const Planes& planes, int64_t first, int64_t end, int32_t* pivots) {
    const int64_t pitch = planes.pitch;
    const auto set = [&](float* element, double re, double im) {
        element[0] = static_cast<float>(re);
        if (complex) element[pitch] = static_cast<float>(im);
    };
    int32_t info = 0;
    for (int64_t k = first; k < end; ++k) {
        float* own = planes.column(k);
        const int64_t pivot = findPivot<complex>(own, pitch, k, planes.rows);
        pivots[k] = static_cast<int32_t>(pivot);
        for (float* plane = planes.column(first); plane < planes.column(end); plane += pitch)
            std::swap(plane[k], plane[pivot]);

        // A double holds the square of any float.
        const double re = own[k];
        const double im = complex ? own[pitch + k] : 0;
        const double square = re * re + im * im;
        if (square == 0 && info == 0) info = static_cast<int32_t>(k + 1);
        if (kind == Elimination::Lu) {
            if (square == 0) continue;
            scaleColumn<complex>(planes, k + 1, re / square, -im / square, own);
            for (int64_t j = k + 1; j < end; ++j) {
                float* other = planes.column(j);
                addMultiple<complex, true>(planes, k + 1, own, -other[k], complex ? -other[pitch + k] : 0, other);
            }
            continue;
        }
        set(own + k, -1, 0);
        scaleColumn<complex>(planes, 0, -re / square, im / square, own);
        for (int64_t j = first; j < end; ++j) {
            if (j == k) continue;
            float* other = planes.column(j);
            const float weightRe = other[k];
            const float weightIm = complex ? other[pitch + k] : 0;
            set(other + k, 0, 0);
            addMultiple<complex, true>(planes, 0, own, weightRe, weightIm, other);
        }
    }
    return info;
}

}  // namespace

int32_t eliminateEither(Elimination kind, const Planes& planes, int64_t first, int64_t end, int32_t* pivots) {
    return (planes.parts == 2 ? eliminate<true> : eliminate<false>)(kind, planes, first, end, pivots);
}

void transposeIn(const Matrix& matrix, const Planes& planes) {
    const int64_t count = matrix.columns * matrix.parts;
    const int64_t wholeRows = matrix.rows / kLanes * kLanes;
    const int64_t wholePlanes = count / kLanes * kLanes;
    const int64_t pitch = planes.pitch;
    for (int64_t i = 0; i < wholeRows; i += kLanes) {
        for (int64_t p = 0; p < wholePlanes; p += kLanes) {
            Slot square[kLanes];
            simd::loadTransposed(matrix.data + i * matrix.pitch + p, matrix.pitch, square);
            float* target = planes.data + p * pitch + i;
            BELAY_UNROLL
            for (int64_t j = 0; j < kLanes; ++j) hn::Store(square[j], LaneTag(), target + j * pitch);
        }
    }
    for (int64_t p = 0; p < count; ++p) {
        float* plane = planes.data + p * pitch;
        for (int64_t i = p < wholePlanes ? wholeRows : 0; i < matrix.rows; ++i)
            plane[i] = matrix.data[i * matrix.pitch + p];
        std::fill(plane + matrix.rows, plane + pitch, 0.0F);
    }
}

void transposeOut(const Planes& planes, const int32_t* order, const Matrix& matrix) {
    const int64_t count = matrix.columns * matrix.parts;
    const int64_t wholePlanes = count / kLanes * kLanes;
    const int shift = planes.parts - 1;
    const auto planeOf = [&](int64_t p) { return planes.column(order[p >> shift]) + (p & shift) * planes.pitch; };
    for (int64_t i = 0; i < matrix.rows; i += kLanes) {
        const int64_t height = std::min(kLanes, matrix.rows - i);
        const int64_t pitch = matrix.pitch;
        float* rows = matrix.data + i * pitch;
        for (int64_t p = 0; p < wholePlanes; p += kLanes) {
            Slot square[kLanes];
            BELAY_UNROLL
            for (int64_t j = 0; j < kLanes; ++j) square[j] = hn::Load(LaneTag(), planeOf(p + j) + i);
            simd::transposeSquare(square);
            BELAY_UNROLL
            for (int64_t j = 0; j < kLanes; ++j) {
                if (j < height) hn::StoreU(square[j], LaneTag(), rows + j * pitch + p);
            }
        }
        for (int64_t p = wholePlanes; p < count; ++p) {
            for (int64_t j = 0; j < height; ++j) rows[j * pitch + p] = planeOf(p)[i + j];
        }
    }
}

}  // namespace belay::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::ops {

HWY_EXPORT(transposeIn);
HWY_EXPORT(transposeOut);
HWY_EXPORT(eliminateEither);

void loadPlanes(const Matrix& matrix, const Planes& planes) { HWY_DYNAMIC_DISPATCH(transposeIn)(matrix, planes); }

void storePlanes(const Planes& planes, const int32_t* order, const Matrix& matrix) {
    HWY_DYNAMIC_DISPATCH(transposeOut)(planes, order, matrix);
}

int32_t eliminateColumns(Elimination kind, const Planes& planes, int64_t first, int64_t end, int32_t* pivots) {
    return HWY_DYNAMIC_DISPATCH(eliminateEither)(kind, planes, first, end, pivots);
}

}  // namespace belay::ops
#endif
