// Operators and device memory that nobody has written.
#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_linalg_cholesky.h"
#include "aclnnop/aclnn_matmul.h"
#include "harness.h"

namespace belay::test {
namespace {

using NewTensors = EngineTest;
BELAY_ON_EVERY_ENGINE(NewTensors);

// A float matrix in a new allocation, with `pitch` elements from row to row.
class NewMatrix {
public:
    NewMatrix(int64_t rows, int64_t columns, int64_t pitch) : rows_(rows), pitch_(pitch) {
        EXPECT_EQ(aclrtMalloc(&data_, rows * pitch * sizeof(float), ACL_MEM_MALLOC_HUGE_FIRST), 0);
        const Dims shape = {rows, columns};
        const Dims strides = {pitch, 1};
        const int64_t storage = rows * pitch;
        tensor_ = aclCreateTensor(shape.data(), 2, ACL_FLOAT, strides.data(), 0, ACL_FORMAT_ND, &storage, 1, data_);
    }
    NewMatrix(const NewMatrix&) = delete;
    NewMatrix& operator=(const NewMatrix&) = delete;
    ~NewMatrix() {
        aclDestroyTensor(tensor_);
        aclrtFree(data_);
    }

    operator aclTensor*() const { return tensor_; }

    void set(int64_t row, int64_t column, float value) {
        aclrtMemcpy(data_ + row * pitch_ + column, sizeof(value), &value, sizeof(value), ACL_MEMCPY_HOST_TO_DEVICE);
    }
    void setAll(int64_t columns, const std::function<float(int64_t, int64_t)>& valueAt) {
        for (int64_t i = 0; i < rows_ * columns; ++i) set(i / columns, i % columns, valueAt(i / columns, i % columns));
    }
    std::vector<float> download(int64_t columns) const {
        std::vector<float> values(rows_ * columns);
        aclrtMemcpy2d(values.data(), columns * sizeof(float), data_, pitch_ * sizeof(float), columns * sizeof(float),
                      rows_, ACL_MEMCPY_DEVICE_TO_HOST);
        return values;
    }

private:
    int64_t rows_;
    int64_t pitch_;
    float* data_ = nullptr;
    aclTensor* tensor_;
};

aclnnStatus copy(aclTensor* self, aclTensor* out) {
    return run([&](auto... plan) { return aclnnCastGetWorkspaceSize(self, ACL_FLOAT, out, plan...); }, aclnnCast);
}

TEST_P(NewTensors, AnUnwrittenElementIsAFindingAndAGapIsNot) {
    NewMatrix in(3, 5, 7);
    const NewMatrix out(3, 5, 6);
    in.setAll(4, [](int64_t row, int64_t column) { return static_cast<float>(row * 5 + column); });
    in.set(0, 4, 4);
    in.set(2, 4, 14);
    EXPECT_EQ(copy(in, out), 0);
    expectFinding();
    in.set(1, 4, 9);
    EXPECT_EQ(copy(in, out), 0);
    EXPECT_EQ(out.download(5), (std::vector<float>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14}));
    out.download(6);
    expectFinding();
}

TEST_P(NewTensors, ARaggedProductReadsNoPadding) {
    for (const auto [m, k, n, gap] : {std::array<int64_t, 4>{19, 37, 21, 0}, {3, 5, 70, 3}, {1, 131, 9, 0}}) {
        NewMatrix a(m, k, k + gap);
        NewMatrix b(k, n, n + gap);
        const NewMatrix out(m, n, n + gap);
        a.setAll(k, [](int64_t row, int64_t) { return static_cast<float>(row + 1); });
        b.setAll(n, [](int64_t, int64_t column) { return static_cast<float>(column - 2); });
        EXPECT_EQ(run([&](auto... plan) { return aclnnMatmulGetWorkspaceSize(a, b, out, 0, plan...); }, aclnnMatmul),
                  0);
        const std::vector<float> product = out.download(n);
        for (int64_t i = 0; i < m * n; ++i) ASSERT_EQ(product[i], (i / n + 1) * (i % n - 2) * k);
    }
}

TEST_P(NewTensors, CholeskyNeedsOnlyItsTriangle) {
    for (const bool upper : {false, true}) {
        NewMatrix in(2, 2, 2);
        const NewMatrix out(2, 2, 2);
        in.set(0, 0, 4);
        in.set(upper ? 0 : 1, upper ? 1 : 0, 6);
        in.set(1, 1, 25);
        const auto first = [&](auto... plan) { return aclnnLinalgCholeskyGetWorkspaceSize(in, upper, out, plan...); };
        EXPECT_EQ(run(first, aclnnLinalgCholesky), 0);
        const std::vector<float> factor = out.download(2);
        const float expected[] = {2, upper ? 3.0F : 0.0F, upper ? 0.0F : 3.0F, 4};
        for (size_t i = 0; i < factor.size(); ++i) EXPECT_NEAR(factor[i], expected[i], 1e-5);
    }
}

}  // namespace
}  // namespace belay::test
