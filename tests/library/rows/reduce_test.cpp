#include "belay/library/reduce.h"

#include <array>
#include <bit>

#include "belay/tiling/reduce.h"
#include "bench.h"

namespace belay::test {
namespace {

using namespace AscendC;
using device::AxisReduction;
using enum ElementType;

struct Reduction {
    AxisReduction which;
    decltype(&GetReduceSumMaxMinTmpSize) query;
    double (*combine)(double, double);
    std::vector<ElementType> types;
    std::vector<ElementType> newerTypes;
};

double larger(double a, double b) { return std::isnan(a) || a > b ? a : b; }
double smaller(double a, double b) { return std::isnan(a) || a < b ? a : b; }
double added(double a, double b) { return a + b; }

const std::vector<ElementType> kOrdered{Int8, Uint8, Int16, Uint16, BFloat16, Int32, Uint32, Int64, Uint64};
const Reduction kReductions[] = {
    {AxisReduction::Sum, GetReduceSumMaxMinTmpSize, added, {Float}, {Int32, Uint32, Int64, Uint64}},
    {AxisReduction::Mean, GetReduceMeanMaxMinTmpSize, added, {Float}, {}},
    {AxisReduction::Max, GetReduceMaxMaxMinTmpSize, larger, {Half, Float}, kOrdered},
    {AxisReduction::Min, GetReduceMinMaxMinTmpSize, smaller, {Half, Float}, kOrdered},
    {AxisReduction::Any, GetReduceAnyMaxMinTmpSize, larger, {Uint8, Float}, {}},
    {AxisReduction::All, GetReduceAllMaxMinTmpSize, smaller, {Uint8, Float}, {}},
    {AxisReduction::Prod, GetReduceProdMaxMinTmpSize, [](double a, double b) { return a * b; }, {Float}, {}},
};

TensorDataType dataTypeOf(ElementType type) {
    return type == Float   ? ge::DT_FLOAT
           : type == Half  ? ge::DT_FLOAT16
           : type == Int32 ? ge::DT_INT32
           : type == Uint8 ? ge::DT_UINT8
                           : ge::DT_INT8;
}

Buffer& termsFor(Bench& bench, AxisReduction which, ElementType type, size_t count, size_t terms) {
    if (which == AxisReduction::Any || which == AxisReduction::All) {
        // About half of the results are true.
        Buffer& x = bench.random(type, count, 0, static_cast<double>(terms) * 1.5);
        for (double& value : x.values) value = (value < 1) == (which == AxisReduction::Any) ? 1 : 0;
        return x;
    }
    const bool isUnsigned = TypeSet(Uint8, Uint16, Uint32, Uint64).contains(type);
    const double range = bitsOf(type) == 64 ? 0x1p40 : bitsOf(type) == 8 ? 127 : 30000;
    Buffer& x = which == AxisReduction::Prod
                    ? bench.random(type, count, 0.9, 1.1)
                    : bench.random(type, count, isUnsigned ? 0 : -range, isUnsigned ? 2 * range : range);
    if (TypeSet(Half, BFloat16, Float).contains(type) && count > 400) {
        x.values[0] = NAN;
        x.values[count / 2] = INFINITY;
    }
    return x;
}

void checkAxis(Arch arch, const Reduction& how, ElementType type, uint32_t rows, uint32_t columns, bool alongRows) {
    SCOPED_TRACE(fmt::format("reduction {} of {} by {} {}, {}", static_cast<int>(how.which), rows, columns,
                             nameOf(type), alongRows ? "AR" : "RA"));
    const size_t padded = (columns + perBlock(type) - 1) / perBlock(type) * perBlock(type);
    const size_t stride = arch == Arch::Dav2201 ? padded : columns;
    if (arch == Arch::Dav3510 && how.which >= AxisReduction::Any && padded != columns && rows != 1) return;
    Bench bench(arch);
    const size_t terms = alongRows ? columns : rows;
    const Buffer& x = termsFor(bench, how.which, type, rows * stride, terms);
    const Buffer& y = bench.output(type, alongRows ? rows : columns);
    Values expected;
    for (size_t i = 0; i < y.values.size(); ++i) {
        const auto term = [&](size_t j) { return alongRows ? x[i * stride + j] : x[j * stride + i]; };
        double total = term(0);
        for (size_t j = 1; j < terms; ++j) total = how.combine(total, term(j));
        expected.push_back(how.which == AxisReduction::Mean ? total / static_cast<double>(terms) : total);
    }
    const ReducePattern pattern = alongRows ? ReducePattern::AR : ReducePattern::RA;
    Sizes sizes;
    how.query(shapeOf({rows, columns}), dataTypeOf(type), pattern, true, false, sizes.most, sizes.least);
    sizes.most = 65536;
    const bool rounds = type == Float && how.combine != larger && how.combine != smaller;
    const bool inRegisters = (padded != stride && rows != 1) || (alongRows && bytesOf(type, columns) <= 256);
    const auto typed = [](const Buffer& buffer) {
        device::Operand operand = buffer.as<uint8_t>().operand();
        operand.type = buffer.type;
        operand.owner.size = (bytesOf(buffer.type, buffer.values.size()) + 31) / 32 * 32;
        return operand;
    };
    const uint32_t shape[] = {rows, columns};
    bench.check(
        sizes,
        [&](const auto& tmp) {
            device::reduceAxis(typed(y), typed(x), tmp, {how.which, pattern, shape, true, false});
        },
        [&] {
            EXPECT_TRUE(!rounds ? near(y.values, expected, 0)
                                : matches(y, expected, how.which == AxisReduction::Prod ? 0 : 3000 * std::sqrt(terms)));
        },
        arch == Arch::Dav2201 || !inRegisters);
}

TEST(Reduce, AlongEitherAxisInEveryType) {
    for (const Arch arch : kArchs) {
        for (const Reduction& how : kReductions) {
            std::vector<ElementType> types = how.types;
            if (arch == Arch::Dav3510) types.insert(types.end(), how.newerTypes.begin(), how.newerTypes.end());
            for (const ElementType type : types) {
                for (const auto& [rows, columns] : {std::pair{1, 3}, {37, 5}, {67, 32}, {7, 331}, {3, 1696}}) {
                    checkAxis(arch, how, type, rows, columns, true);
                    checkAxis(arch, how, type, rows, columns, false);
                }
            }
        }
    }
    checkAxis(Arch::Dav2201, kReductions[0], Float, 300, 72, true);
    checkAxis(Arch::Dav2201, kReductions[0], Float, 2, 9001, true);
}

TEST(Reduce, EachCallNamesItsOwnReduction) {
    Bench bench(Arch::Dav2201);
    const Buffer& x = bench.input(Float, {2, 3, 7, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0});
    const Buffer& y = bench.input(Float, Values(56));
    Values expected(56);
    for (size_t i = 0; const double value : {12, 4, 7, 2, 42, 1, 0}) expected[8 * i++] = value;
    bench.check(
        {256, 256},
        [&](const auto& tmp) {
            using AR = Pattern::Reduce::AR;
            const uint32_t shape[] = {1, 3};
            const auto to = y.as<float>();
            const auto from = x.as<float>();
            ReduceSum<float, AR>(to, from, tmp, shape, true);
            ReduceMean<float, AR>(to[8], from, tmp, shape, true);
            ReduceMax<float, AR>(to[16], from, tmp, shape, true);
            ReduceMin<float, AR>(to[24], from, tmp, shape, true);
            ReduceProd<float, AR, true>(to[32], from, tmp, shape, true);
            ReduceAny<float, AR>(to[40], from[8], tmp, shape, true);
            ReduceAll<float, AR>(to[48], from[8], tmp, shape, true);
        },
        [&] { EXPECT_TRUE(matches(y, expected)); });
}

// Neighbours first, with each sum rounded to T.
template <typename T>
double treeSum(const double* terms, size_t count) {
    if (count == 1) return *terms;
    const size_t left = std::bit_ceil(count) / 2;
    return static_cast<double>(T(treeSum<T>(terms, left) + treeSum<T>(terms + left, count - left)));
}

TEST(Sum, AddsNeighboursInItsOwnTypeAndMeanMayWiden) {
    forRealsOnBothChips([]<typename T>(Arch arch) {
        for (const SumParams params : {SumParams{1, 16, 1}, {270, 16, 11}, {5, 304, 299}, {1, 16496, 16490}}) {
            Bench bench(arch);
            Buffer& x = bench.random(kElementType<T>, size_t{params.outter} * params.inner, -1, 1);
            if (params.outter > 1) x.values[params.inner] = NAN;
            const Buffer& sum = bench.output(kElementType<T>, params.outter);
            const Buffer& mean = bench.output(kElementType<T>, params.outter);
            const Buffer& widened = bench.output(kElementType<T>, params.outter);
            Values sums;
            Values means;
            Values exactMeans;
            for (size_t row = 0; row < params.outter; ++row) {
                const double* terms = &x.values[row * params.inner];
                sums.push_back(treeSum<T>(terms, params.n));
                means.push_back(sums.back() * static_cast<double>(T(1.0 / params.n)));
                exactMeans.push_back(treeSum<double>(terms, params.n) / params.n);
            }
            Sizes sizes;
            GetMeanMaxMinTmpSize(params.n, sizeof(T), sizeof(float), false, sizes.most, sizes.least);
            Sizes sumSizes;
            GetSumMaxMinTmpSize(params.n, sizeof(T), false, sumSizes.most, sumSizes.least);
            sizes.least = std::max(sizes.least, sumSizes.least);
            bench.check(
                sizes,
                [&](const auto& tmp) {
                    Sum(sum.as<T>(), x.as<T>(), tmp, params);
                    Mean(mean.as<T>(), x.as<T>(), tmp, {params.outter, params.inner, params.n});
                    Mean<T, float>(widened.as<T>(), x.as<T>(), tmp, {params.outter, params.inner, params.n});
                },
                [&] {
                    EXPECT_TRUE(near(sum.values, sums, 0));
                    EXPECT_TRUE(matches(mean, means, 0));
                    EXPECT_TRUE(matches(widened, exactMeans, 0.01));
                });
        }
    });
}

TEST(ReduceXorSum, Saturates) {
    for (const Arch arch : kArchs) {
        for (const auto& limits : {std::array{37, -99, 99}, {2501, -9, 10}, {900, 0, 4000}}) {
            Bench bench(arch);
            const Buffer& a = bench.random(Int16, limits[0], limits[1], limits[2]);
            const Buffer& b = bench.random(Int16, limits[0], limits[1], limits[2]);
            const Buffer& y = bench.output(Int16, 1);
            double sum = 0;
            for (int i = 0; i < limits[0]; ++i) sum += static_cast<int>(a[i]) ^ static_cast<int>(b[i]);
            Sizes sizes;
            GetReduceXorSumMaxMinTmpSize(shapeOf({limits[0]}), 2, false, sizes.most, sizes.least);
            bench.check(
                sizes,
                [&](const auto& tmp) {
                    ReduceXorSum(y.as<int16_t>(), a.as<int16_t>(), b.as<int16_t>(), tmp, limits[0]);
                },
                [&] { EXPECT_EQ(y[0], std::min(sum, 32767.0)); }, arch == Arch::Dav2201);
        }
    }
}

TEST(Reduce, RefusesWhatTheChipCannotDo) {
    const auto refuses = [](Arch arch, Kind kind, const char* text, device::AxisRequest request, uint32_t columns = 5) {
        Bench bench(arch);
        const Buffer& x = bench.output(Float, 64);
        const uint32_t shape[] = {4, columns};
        request.shape = shape;
        return bench.refuses(kind, text, [&](const auto& tmp) {
            device::reduceAxis(x.as<float>().operand(), x.as<float>().operand(), tmp, request);
        });
    };
    using enum ReducePattern;
    EXPECT_TRUE(refuses(Arch::Dav2201, Kind::Unsupported, "srcInnerPad", {AxisReduction::Sum, AR, {}, false, false}));
    EXPECT_TRUE(refuses(Arch::Dav2201, Kind::Unsupported, "pattern", {AxisReduction::Sum, ARA, {}, true, false}));
    EXPECT_TRUE(refuses(Arch::Dav3510, Kind::Misaligned, "does not pad", {AxisReduction::Any, AR, {}, true, false}));
    EXPECT_TRUE(
        refuses(Arch::Dav3510, Kind::BadParameter, "srcShape[1]", {AxisReduction::Max, RA, {}, true, false}, 0));
}

}  // namespace
}  // namespace belay::test
