#include <cblas.h>
#include <fmt/core.h>
#include <lapacke.h>

#include "aclnnop/aclnn_linalg_cholesky.h"
#include "harness.h"

namespace belay::test {
namespace {

using Cholesky = EngineTest;
BELAY_ON_EVERY_ENGINE(Cholesky);

const std::string kNotPositive =
    "The factorization could not be completed because the input is not positive-definite (the leading minor of order ";

aclnnStatus cholesky(const aclTensor* self, bool upper, aclTensor* out) {
    return run(
        [&](auto size, auto executor) { return aclnnLinalgCholeskyGetWorkspaceSize(self, upper, out, size, executor); },
        aclnnLinalgCholesky);
}

// In turn: well conditioned, ill conditioned, scaled by rows over 16 decades, huge and tiny.
Values positiveDefinite(int n, int kind, std::mt19937& random) {
    const int rank = kind % 5 == 1 ? (n + 1) / 2 : n;
    const Values g = randomValues(n * rank, random);
    Values a(static_cast<size_t>(n) * n);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, rank, 1, g.data(), rank, g.data(), rank, 0, a.data(), n);
    for (int i = 0; i < n; ++i) a[i * n + i] += n * (kind % 5 == 1 ? 1e-5 : 0.5);
    for (int i = 0; i < n && kind % 5 >= 2; ++i) {
        const double scale = kind % 5 == 2   ? std::pow(10, 8 * randomValues(1, random)[0])
                             : kind % 5 == 3 ? 1e15
                                             : 1e-15;
        cblas_dscal(n, scale, &a[i * n], 1);
        cblas_dscal(n, scale, &a[i], n);
    }
    return a;
}

// With NaN in the triangle that must not be read.
Values batchOf(int n, int count, bool upper, int kindStep, std::mt19937& random) {
    Values batch;
    for (int i = 0; i < count; ++i) {
        Values a = positiveDefinite(n, kindStep * (n + i), random);
        for (int row = 0; row < n; ++row)
            std::fill_n(&a[row * n] + (upper ? 0 : row + 1), upper ? row : n - row - 1, NAN);
        batch.insert(batch.end(), a.begin(), a.end());
    }
    return batch;
}

// LAPACK's ratio |L L' - A| / (n |A| eps), after scaling A to a unit diagonal so that small rows count too.
testing::AssertionResult factors(const double* a, const double* factor, int n, bool upper) {
    Values product(static_cast<size_t>(n) * n);
    cblas_dsyrk(CblasRowMajor, upper ? CblasUpper : CblasLower, upper ? CblasTrans : CblasNoTrans, n, n, 1, factor, n,
                0, product.data(), n);
    double worst = 0;
    for (int i = 0; i < n; ++i) {
        for (int j = 0; j < n; ++j) {
            const bool inside = upper ? j >= i : j <= i;
            const double value = factor[i * n + j];
            if (inside ? !std::isfinite(value) || (i == j && value <= 0) : value != 0) {
                return testing::AssertionFailure() << "element " << i << "," << j << " is " << value;
            }
            if (inside)
                worst = std::max(
                    worst, std::abs(product.data()[i * n + j] - a[i * n + j]) / std::sqrt(a[i * n + i] * a[j * n + j]));
        }
    }
    const double ratio = worst / (n * 0x1p-24);
    return ratio < 30 ? testing::AssertionSuccess() : testing::AssertionFailure() << "the residual is " << ratio;
}

TEST_P(Cholesky, ResidualIsSmallAroundEveryBlockBoundary) {
    std::vector<std::pair<int, int>> cases = {{4, 1003}, {31, 9},  {32, 8},  {33, 5},  {17, 1}, {22, 2},
                                              {23, 3},   {27, 1},  {28, 1},  {32, 3},  {64, 4}, {80, 4},
                                              {81, 5},   {129, 1}, {192, 1}, {193, 2}, {401, 1}};
    if (onNpu())
        cases = {{4, 2500}, {9, 130}, {33, 290}, {39, 2}, {63, 1}, {64, 9}, {65, 2}, {128, 1}, {201, 3}, {330, 1}};
    for (int n = 1; n <= 18; ++n) cases.emplace_back(n, onNpu() && n % 3 != 0 ? 150 : 19);
    for (const auto& each : cases) {
        const int n = each.first, count = each.second;
        for (const bool upper : {false, true}) {
            SCOPED_TRACE(testing::Message() << count << " of order " << n << " upper " << upper);
            const DeviceTensor self({ACL_FLOAT, {count, n, n}}, batchOf(n, count, upper, 1, random_));
            const Values a = self.values();
            forEachBuild([&] {
                const DeviceTensor out({ACL_FLOAT, {count, n, n}});
                ASSERT_EQ(cholesky(self, upper, out), ACLNN_SUCCESS) << aclGetRecentErrMsg();
                const Values result = out.values();
                for (int i = 0; i < count; ++i)
                    ASSERT_TRUE(factors(&a[i * n * n], &result[i * n * n], n, upper)) << "matrix " << i;
            });
        }
    }
}

TEST_P(Cholesky, MatchesLapackForEveryTypeAndView) {
    const std::pair<aclDataType, double> types[] = {{ACL_FLOAT, 1e-6}, {ACL_FLOAT16, 0x1p-11}, {ACL_BF16, 0x1p-8}};
    for (const Dims& shape : {Dims{2, 5, 7, 7}, onNpu() ? Dims{1, 1, 70, 70} : Dims{2, 1, 35, 35}}) {
        const auto n = static_cast<int>(shape.back());
        const auto count = static_cast<int>(shape[0] * shape[1]);
        const Dims strides[] = {{}, transposedStrides(shape), gappedStrides(shape)};
        for (const auto& [type, tolerance] : types) {
            for (int views = 0; views < 10; ++views) {
                SCOPED_TRACE(testing::Message() << "order " << n << " type " << type << " views " << views);
                const bool upper = views % 2 == 0;
                const DeviceTensor self({type, shape, strides[views % 3], 2}, batchOf(n, count, upper, 0, random_));
                Values expected = self.values();
                for (int i = 0; i < count; ++i)
                    ASSERT_EQ(LAPACKE_dpotrf(LAPACK_ROW_MAJOR, upper ? 'U' : 'L', n, &expected[i * n * n], n), 0);
                for (double& value : expected) value = std::isnan(value) ? 0 : value;
                const DeviceTensor separate({type, shape, strides[views / 3 % 3], 1});
                const DeviceTensor& out = views == 9 ? self : separate;
                ASSERT_EQ(cholesky(self, upper, out), ACLNN_SUCCESS) << aclGetRecentErrMsg();
                EXPECT_TRUE(near(out.values(), expected, 1e-5, tolerance));
            }
        }
    }
}

TEST_P(Cholesky, ReportsTheLowestBadMatrixAndFactorsTheOthers) {
    testing::internal::CaptureStderr();
    for (const auto& each : {std::pair(6, 143), std::pair(90, 4)}) {
        const int n = each.first, count = each.second;
        for (const double bad : {-1.0, 0.0, static_cast<double>(NAN)}) {
            Values a = batchOf(n, count, false, 0, random_);
            std::fill_n(&a[(2 * n + n - 2) * n], n - 2, 0.0);
            a[(2 * n + n - 2) * n + n - 2] = bad;
            a[(count - 1) * n * n] = bad;
            const DeviceTensor self({ACL_FLOAT, {count, n, n}}, a), out({ACL_FLOAT, {count, n, n}});
            forEachBuild([&] {
                expectFinding();
                EXPECT_TRUE(refused(
                    cholesky(self, false, out), 507035,
                    "(Batch element 2): " + kNotPositive + std::to_string(n - 1) + " is not positive-definite).\n"));
                const Values result = out.values();
                for (int i = 0; i < count - 1; ++i)
                    EXPECT_TRUE(i == 2 || factors(&a[i * n * n], &result[i * n * n], n, false));
            });
        }
    }
    const DeviceTensor single({ACL_FLOAT, {2, 2}}, {1, 2, 2, 1});
    expectFinding();
    EXPECT_EQ(cholesky(single, true, single), 507035);
    const std::string message = aclGetRecentErrMsg();
    EXPECT_NE(message.find(kNotPositive + "2 is"), std::string::npos);
    EXPECT_EQ(message.find("Batch"), std::string::npos);
    // A finding is printed only the first time.
    EXPECT_TRUE(testing::internal::GetCapturedStderr().find(kNotPositive) != std::string::npos || onNpu());
}

// The bad pivot of the lower matrix comes later, in another tile or lane, and the pivots after it are positive.
TEST_P(Cholesky, TheLowestMatrixCountsEvenIfAnotherFailsSooner) {
    for (const auto& [n, count] : {std::pair(12, 1100), std::pair(140, 11)}) {
        const int low = count - 9, order = n - 5;
        Values a = batchOf(n, count, true, 0, random_);
        a[(low * n + order - 1) * n + order - 1] = -3;
        a[(count - 1) * n * n] = 0;
        const DeviceTensor self({ACL_FLOAT, {count, n, n}}, a);
        testing::internal::CaptureStderr();
        expectFinding();
        EXPECT_TRUE(refused(cholesky(self, true, self), 507035,
                            fmt::format("(Batch element {}): ", low) + kNotPositive + fmt::format("{} is", order)));
        testing::internal::GetCapturedStderr();
    }
}

TEST_P(Cholesky, Refuses) {
    constexpr aclDataType f = ACL_FLOAT;
    const View square{f, {3, 3}}, nz{f, {3, 3}, {}, 0, ACL_FORMAT_FRACTAL_NZ, {1, 1, 16, 8}},
        huge{f, {8193, 8193}, {0, 0}};
    const std::tuple<View, View, const char*> cases[] = {
        {{ACL_DOUBLE, {3, 3}}, square, "self has type ACL_DOUBLE"},
        {square, {ACL_BF16, {3, 3}}, "out has type ACL_BF16"},
        {{f, {3}}, {f, {3}}, "rank 1"},
        {square, {f, {1, 3, 3}}, "out has shape [1, 3, 3]"},
        {{f, {3, 4}}, {f, {3, 4}}, "last two axes must be equal"},
        {nz, nz, "tiled"},
        {square, {f, {3, 3}, {}, 0, ACL_FORMAT_NCHW}, "out has format 0"},
        {huge, huge, "order 8193, but at most 8192"},
        {{.type = f, .shape = {3, 3}, .offset = 1, .allocated = 9}, square, "self takes 40 bytes"}};
    for (const auto& [selfView, outView, text] : cases) {
        const DeviceTensor self(selfView), out(outView);
        const Bytes before = out.bytes();
        EXPECT_TRUE(refused(cholesky(self, false, out), 161002, text));
        EXPECT_TRUE(out.bytes() == before);
    }
    const DeviceTensor empty({f, {0, 3, 4}});
    EXPECT_EQ(cholesky(empty, false, empty), ACLNN_SUCCESS);
    EXPECT_TRUE(refused(cholesky(empty, false, nullptr), 161001, "out is null"));
}

}  // namespace
}  // namespace belay::test
