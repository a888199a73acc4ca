#include <cblas.h>

#include "cann_ops_solver.h"
#include "harness.h"

namespace belay::test {
namespace {

using Complex = std::complex<float>;

constexpr int kKinds = 7;
constexpr float kGap = 12345;

using Solver = OperatorTest;

// These calls have kernels, so their tests run on every engine.
class BatchedInverse : public EngineTest {
protected:
    struct Batch {
        int n;
        int count;
    };

    // So many matrices for each vector core, and one more for the first. The kernels use lanes from about 3n/4 on.
    static Batch forEachCore(int n, int each) {
        return {n, each * static_cast<int>(runtime::currentSoc().vectorCores) + 1};
    }
};
BELAY_ON_EVERY_ENGINE(BatchedInverse);

// Row-major floats, two to an element if complex, with kGap after each row up to the leading dimension.
struct Matrices {
    Matrices(int count, int rowCount, int columnCount, int lda, bool isComplex)
        : rows(rowCount),
          columns(columnCount),
          parts(isComplex ? 2 : 1),
          pitch(lda * parts),
          data(static_cast<size_t>(count) * rows * pitch, kGap) {}

    Complex* complex() { return reinterpret_cast<Complex*>(data.data()); }
    // Complex doubles, as pairs. Checks the gaps on the way.
    Values widened(int index) const {
        Values result(static_cast<size_t>(2) * rows * columns);
        double* next = result.data();
        for (int i = 0; i < rows; ++i) {
            const float* row = &data[(index * rows + i) * pitch];
            for (int j = 0; j < columns * parts; ++j, next += 3 - parts) *next = row[j];
            EXPECT_TRUE(std::all_of(row + columns * parts, row + pitch, [](float value) { return value == kGap; }));
        }
        return result;
    }

    int rows, columns, parts, pitch;
    std::vector<float> data;
};

Values multiplied(const Values& a, const Values& b, int m, int k, int n, double beta, Values c) {
    const double factors[] = {1, 0, beta, 0};
    cblas_zgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, factors, a.data(), k, b.data(), n, factors + 2,
                c.data(), n);
    return c;
}

// In turn: random, near a matrix of half the rank, scaled by rows, by columns, huge, tiny, and a noisy shift.
Matrices randomMatrices(int count, int m, int n, int lda, bool complex, std::mt19937& random) {
    Matrices result(count, m, n, lda, complex);
    const auto draw = [&](int elements) {
        Values values = randomValues(2 * elements, random);
        if (!complex) cblas_dscal(elements, 0, &values[1], 2);
        return values;
    };
    for (int index = 0; index < count; ++index) {
        const int kind = (index + n) % kKinds;
        const int rank = (n + 1) / 2;
        Values a = draw(m * n);
        if (kind == 1) a = multiplied(draw(m * rank), draw(rank * n), m, rank, n, 1e-3, a);
        const auto scale = [&] { return std::pow(10, 6 * randomValues(1, random)[0]); };
        for (int i = 0; i < m && kind == 2; ++i) cblas_zdscal(n, scale(), &a[2 * i * n], 1);
        for (int j = 0; j < n && kind == 3; ++j) cblas_zdscal(m, scale(), &a[2 * j], n);
        if (kind >= 4) cblas_zdscal(m * n, kind == 4 ? 1e30 : kind == 5 ? 1e-30 : 1e-9, a.data(), 1);
        for (int i = 0; i < m && kind == 6; ++i) a[2 * (i * n + (i + 1) % n)] = 1;
        const double* next = a.data();
        for (int i = 0; i < m; ++i) {
            float* row = &result.data[(index * m + i) * result.pitch];
            for (int j = 0; j < n * result.parts; ++j, next += 3 - result.parts) row[j] = static_cast<float>(*next);
        }
    }
    return result;
}

// The largest column sum. NaN if any element is.
double normOf(const Values& a, int m, int n) {
    double norm = 0;
    for (int j = 0; j < n; ++j) {
        const double sum = cblas_dzasum(m, &a[2 * j], n);
        if (std::isnan(sum)) return sum;
        norm = std::max(norm, sum);
    }
    return norm;
}

// LAPACK's ratio |I - X A| / (n |A| |X| eps).
double inverseResidual(const Values& a, const Values& x, int n) {
    Values identity(a.size());
    for (int i = 0; i < n; ++i) identity[2 * (i * n + i)] = 1;
    return normOf(multiplied(x, a, n, n, n, -1, identity), n, n) / (n * normOf(a, n, n) * normOf(x, n, n) * 0x1p-24);
}

// LAPACK's ratio |L U - P A| / (n |A| eps). Infinite unless the pivots are in range and were the largest.
double luResidual(Values a, const Values& lu, const std::vector<int32_t>& pivots, int m, int n) {
    const int k = std::min(m, n);
    Values l(static_cast<size_t>(2) * m * k), u(static_cast<size_t>(2) * k * n);
    for (int i = 0; i < m; ++i) std::copy_n(&lu[2 * i * n], 2 * std::min(i, k), &l[2 * i * k]);
    for (size_t i = 0; i < l.size(); i += 2) {
        if (l[i] * l[i] + l[i + 1] * l[i + 1] > 1.00001) return INFINITY;
    }
    for (int i = 0; i < k; ++i) {
        if (pivots[i] <= i || pivots[i] > m) return INFINITY;
        l[2 * (i * k + i)] = 1;
        std::copy_n(&lu[2 * (i * n + i)], 2 * (n - i), &u[2 * (i * n + i)]);
        cblas_zswap(n, &a[2 * i * n], 1, &a[2 * (pivots[i] - 1) * n], 1);
    }
    return normOf(multiplied(l, u, m, k, n, -1, a), m, n) / (n * normOf(a, m, n) * 0x1p-24);
}

void expectRefusal(aclError code, const char* text) { EXPECT_TRUE(refused(code, 100000, text)); }

TEST_P(BatchedInverse, HasASmallResidualAroundEveryBlockBoundary) {
    std::vector<Batch> batches = {{2, 3000}, {31, 9}, {32, 9}, {33, 7}, {65, 7}, {3, 1}, {9, 3}, {129, 3}, {256, 1}};
    if (onNpu()) {
        // In lanes of every width, and in strips, where a core takes a second turn.
        batches.insert(batches.end(), {forEachCore(1, 0), forEachCore(3, 20), forEachCore(5, 40), forEachCore(8, 6),
                                       forEachCore(11, 1), forEachCore(12, 9)});
        // This one nearly fills the UB of dav-2201.
        if (!on3510() && !GetParam().autoSync) batches.push_back({12, 3000});
    } else {
        batches.insert(batches.end(), {{63, 7}, {64, 8}, {96, 8}, {97, 4}, {33, 9}, {49, 5}});
        for (int n = 1; n <= 17; ++n) batches.push_back({n, 23});
    }
    for (const Batch& batch : batches) {
        const int n = batch.n, count = batch.count;
        SCOPED_TRACE(testing::Message() << count << " of order " << n);
        const int lda = n + (n % 3 == 0 ? 2 : 0);
        const int inverseLda = n % 5 == 0 ? n + 1 : lda;
        Matrices a = randomMatrices(count, n, n, lda, true, random_);
        const std::vector<float> before = a.data;
        forEachBuild([&] {
            Matrices x(count, n, n, inverseLda, true);
            std::vector<int32_t> info(count, -1);
            const auto invert = n >= 32 && n % 2 == 0 ? aclsolverCgetriBatched : aclsolverCmatinvBatched;
            ASSERT_EQ(invert(nullptr, n, a.complex(), lda, x.complex(), inverseLda, info.data(), count), ACL_SUCCESS);
            EXPECT_EQ(info, std::vector<int32_t>(count, 0));
            for (int i = 0; i < count; ++i)
                ASSERT_LT(inverseResidual(a.widened(i), x.widened(i), n), 30) << "matrix " << i;
        });
        EXPECT_TRUE(a.data == before);
    }
}

TEST_F(Solver, GetrfAndGetriHaveSmallResiduals) {
    const int shapes[][2] = {{1, 1},   {2, 2},     {7, 7},     {8, 8}, {9, 9}, {17, 17}, {32, 32}, {33, 33},
                             {48, 48}, {137, 137}, {263, 263}, {1, 9}, {9, 1}, {70, 19}, {19, 70}, {20, 300}};
    for (const auto& shape : shapes) {
        const int m = shape[0], n = shape[1], lda = n + n % 3;
        for (const bool complex : {false, true}) {
            SCOPED_TRACE(testing::Message() << m << " by " << n << " complex " << complex);
            const Matrices a = randomMatrices(1, m, n, lda, complex, random_);
            const Values original = a.widened(0);
            forEachSimdTarget([&] {
                Matrices x = a;
                std::vector<int32_t> pivots(std::min(m, n));
                int32_t info = -1;
                ASSERT_EQ(complex ? aclsolverCgetrf(nullptr, m, n, x.complex(), lda, pivots.data(), &info)
                                  : aclsolverSgetrf(nullptr, m, n, x.data.data(), lda, pivots.data(), &info),
                          ACL_SUCCESS);
                EXPECT_EQ(info, 0);
                EXPECT_LT(luResidual(original, x.widened(0), pivots, m, n), 30);
                if (m != n) return;
                x = a;
                info = -1;
                ASSERT_EQ(complex ? aclsolverCgetri(nullptr, n, x.complex(), lda, &info)
                                  : aclsolverSgetri(nullptr, n, x.data.data(), lda, &info),
                          ACL_SUCCESS);
                EXPECT_EQ(info, 0);
                EXPECT_LT(inverseResidual(original, x.widened(0), n), 30);
            });
        }
    }
}

TEST_F(Solver, GivesTheWorkedFactorsAndInverse) {
    const std::vector<float> a = {4, 3, 2, 1, 3, 4, 3, 2, 2, 3, 4, 3, 1, 2, 3, 4};
    std::vector<float> x = a;
    std::vector<int32_t> pivots(4);
    int32_t info = -1;
    ASSERT_EQ(aclsolverSgetrf(nullptr, 4, 4, x.data(), 4, pivots.data(), &info), ACL_SUCCESS);
    EXPECT_TRUE(near(
        x, Values{4, 3, 2, 1, .75, 1.75, 1.5, 1.25, .5, 6. / 7, 12. / 7, 10. / 7, .25, 5. / 7, 5. / 6, 5. / 3}, 1e-6));
    EXPECT_EQ(pivots, (std::vector<int32_t>{1, 2, 3, 4}));
    x = a;
    ASSERT_EQ(aclsolverSgetri(nullptr, 4, x.data(), 4, &info), ACL_SUCCESS);
    EXPECT_TRUE(near(x, Values{.6, -.5, 0, .1, -.5, 1, -.5, 0, 0, -.5, 1, -.5, .1, 0, -.5, .6}, 1e-6));
    // A subnormal pivot has no reciprocal in float.
    x = {0x1p-141F, 0x1p-140F};
    ASSERT_EQ(aclsolverSgetrf(nullptr, 2, 1, x.data(), 1, pivots.data(), &info), ACL_SUCCESS);
    EXPECT_EQ(x, (std::vector<float>{0x1p-140F, 0.5F}));
}

TEST_P(BatchedInverse, ASingularOrNonFiniteMatrixLeavesTheOthersAlone) {
    for (const Batch& batch : {Batch{3, 11}, Batch{10, 11}, Batch{70, 11}, forEachCore(4, 4)}) {
        const int n = batch.n, count = batch.count;
        SCOPED_TRACE(testing::Message() << count << " of order " << n);
        Matrices a = randomMatrices(count, n, n, n, true, random_);
        const auto matrix = [&](int index) { return a.complex() + index * n * n; };
        for (int i = 0; i < n; ++i) matrix(1)[i * n + n - 2] = 0;
        matrix(4)[1] = NAN;
        std::fill_n(matrix(5), n * n, Complex(-NAN, -NAN));
        matrix(7)[n + 2] = {1, -INFINITY};
        std::fill_n(matrix(9), n * n, 0);
        std::vector<int32_t> expected(count);
        expected[1] = n - 1;
        expected[9] = 1;
        forEachBuild([&] {
            Matrices x = a;
            std::vector<int32_t> info(count, -1);
            ASSERT_EQ(aclsolverCmatinvBatched(nullptr, n, x.complex(), n, x.complex(), n, info.data(), count),
                      ACL_SUCCESS);
            EXPECT_EQ(info, expected);
            for (int i = 0; i < count; ++i) {
                if (i == 4 || i == 5 || i == 7) {
                    EXPECT_TRUE(std::isnan(normOf(x.widened(i), n, n))) << "matrix " << i;
                } else if (expected[i] == 0) {
                    EXPECT_LT(inverseResidual(a.widened(i), x.widened(i), n), 30) << "matrix " << i;
                }
            }
        });
    }
}

// No element of the diagonal will do as a pivot, and every value is exact.
TEST_P(BatchedInverse, InvertsScaledPermutationsExactlyOnItsHandlesStream) {
    aclsolverHandle_t handle = nullptr;
    aclrtStream stream = nullptr;
    ASSERT_EQ(aclsolverCreate(&handle), 0);
    ASSERT_EQ(aclrtCreateStream(&stream), ACL_SUCCESS);
    ASSERT_EQ(aclsolverSetStream(handle, stream), 0);
    for (const auto [n, count] : {forEachCore(6, 4), Batch{37, 2}}) {
        std::vector<Complex> a(static_cast<size_t>(count) * n * n), expected(a.size()), x(a.size(), NAN);
        for (int row = 0; row < count * n; ++row) {
            const int index = row / n, i = row % n, j = (i + 1 + index % (n - 1)) % n;
            const float size = std::ldexp(1.0F, row % 41 - 20);
            a[row * n + j] = row % 2 == 0 ? Complex(size, 0) : Complex(0, size);
            expected[(index * n + j) * n + i] = row % 2 == 0 ? Complex(1 / size, 0) : Complex(0, -1 / size);
        }
        std::vector<int32_t> info(count, -1);
        EXPECT_EQ(aclsolverCmatinvBatched(handle, n, a.data(), n, x.data(), n, info.data(), count), ACL_SUCCESS);
        EXPECT_EQ(x, expected);
        EXPECT_EQ(info, std::vector<int32_t>(count, 0));
    }
    aclsolverDestroy(handle);
    aclrtDestroyStream(stream);
}

TEST_F(Solver, GetrfGoesOnPastAZeroPivot) {
    for (const int n : {3, 10, 70}) {
        Matrices a = randomMatrices(1, n, n, n, true, random_);
        for (int i = 0; i < n; ++i) a.complex()[i * n + n - 2] = 0;
        forEachSimdTarget([&] {
            Matrices x = a;
            std::vector<int32_t> pivots(n);
            int32_t info = -1;
            ASSERT_EQ(aclsolverCgetrf(nullptr, n, n, x.complex(), n, pivots.data(), &info), ACL_SUCCESS);
            EXPECT_EQ(info, n - 1);
            EXPECT_LT(luResidual(a.widened(0), x.widened(0), pivots, n, n), 30);
        });
    }
}

TEST_F(Solver, HandleBorrowsAStream) {
    aclsolverHandle_t handle = nullptr;
    aclrtStream stream = nullptr;
    aclrtStream held = &stream;
    EXPECT_EQ(aclsolverCreate(nullptr), 9);
    ASSERT_EQ(aclsolverCreate(&handle), 0);
    EXPECT_TRUE(refused(aclsolverCreate(&handle), 3, "must be null on entry"));
    EXPECT_EQ(aclsolverGetStream(handle, &held), 0);
    EXPECT_EQ(held, nullptr);
    ASSERT_EQ(aclrtCreateStream(&stream), ACL_SUCCESS);
    EXPECT_EQ(aclsolverSetStream(handle, stream), 0);
    EXPECT_EQ(aclsolverGetStream(handle, &held), 0);
    EXPECT_EQ(held, stream);
    float value = 4;
    int32_t info = -1;
    EXPECT_EQ(aclsolverSgetri(handle, 1, &value, 1, &info), ACL_SUCCESS);
    EXPECT_EQ(value, 0.25F);
    EXPECT_EQ(aclsolverGetStream(handle, nullptr), 3);
    EXPECT_EQ(aclsolverSetStream(nullptr, stream), 9);
    aclrtDestroyStream(stream);
    EXPECT_EQ(aclsolverDestroy(handle), 0);
    EXPECT_TRUE(refused(aclsolverDestroy(handle), 1, "not be destroyed"));
    EXPECT_EQ(aclsolverDestroy(nullptr), 9);
}

TEST_P(BatchedInverse, RefusesAndWritesNothing) {
    Complex a[4] = {1, 2, 3, 4};
    Complex x[4] = {};
    int32_t info = -1;
    const DeviceTensor small({ACL_COMPLEX64, {3}});
    testing::internal::CaptureStderr();
    expectRefusal(aclsolverCmatinvBatched(nullptr, 0, a, 2, x, 2, &info, 1), "n is 0, but must be 1 to 256");
    expectRefusal(aclsolverCmatinvBatched(nullptr, 257, a, 257, x, 257, &info, 1), "n is 257");
    expectRefusal(aclsolverCmatinvBatched(nullptr, 2, a, 2, x, 2, &info, 3001),
                  "batchSize is 3001, but must be 1 to 3000");
    expectRefusal(aclsolverCmatinvBatched(nullptr, 2, a, 1, x, 2, &info, 1), "lda is 1");
    expectRefusal(aclsolverCmatinvBatched(nullptr, 2, a, 2, x, INT64_MAX, &info, 1), "lda_inv is");
    expectRefusal(aclsolverCmatinvBatched(nullptr, 2, a, 2, nullptr, 2, &info, 1), "Ainv is null");
    expectRefusal(aclsolverCmatinvBatched(nullptr, 2, a, 2, x, 2, nullptr, 1), "info is null");
    expectRefusal(aclsolverCmatinvBatched(nullptr, 2, static_cast<Complex*>(small.data()), 2, x, 2, &info, 1),
                  "A takes 32 bytes");
    expectRefusal(aclsolverCgetriBatched(nullptr, 2, a, 2, x, 2, &info, 1), "n is 2, but must be 32 to 256");
    EXPECT_NE(testing::internal::GetCapturedStderr().find("aclsolverCgetriBatched: n is 2"), std::string::npos);
    EXPECT_EQ(info, -1);
    EXPECT_EQ(std::count(x, x + 4, Complex()), 4);
}

TEST_F(Solver, RefusesAndWritesNothing) {
    Complex x[4] = {};
    int32_t info = -1;
    testing::internal::CaptureStderr();
    expectRefusal(aclsolverCgetrf(nullptr, -1, 2, x, 2, &info, &info), "m is -1");
    expectRefusal(aclsolverCgetrf(nullptr, 2, 2, x, 2, nullptr, &info), "ipiv is null");
    expectRefusal(aclsolverSgetri(nullptr, 2, nullptr, 2, &info), "A is null");
    EXPECT_NE(testing::internal::GetCapturedStderr().find("aclsolverCgetrf: m is -1"), std::string::npos);
    EXPECT_EQ(info, -1);
    EXPECT_EQ(std::count(x, x + 4, Complex()), 4);
}

}  // namespace
}  // namespace belay::test
