// Runs one operator once and checks its result, for `belay profile --engine npu bench/npu_engine.cpp -- ARGUMENTS`.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_linalg_cholesky.h"
#include "aclnnop/aclnn_matmul.h"
#include "aclnnop/aclnn_npu_format_cast.h"
#include "cann_ops_solver.h"

namespace {

using Dims = std::vector<int64_t>;
using Vector = std::vector<double>;

constexpr const char* kUsage =
    "arguments: matmul M K N | pack ROWS COLUMNS | cholesky BATCH N lower|upper | inverse BATCH N";

void require(bool holds, const char* problem = nullptr) {
    if (holds) return;
    std::fprintf(stderr, "%s\n", problem != nullptr ? problem : aclGetRecentErrMsg());
    std::exit(1);
}

// In [-1, 1].
float randomValue() {
    static std::minstd_rand random(1);
    return static_cast<float>(random()) * 0x1p-30F - 1;
}

template <typename T>
class Tensor {
public:
    Tensor(std::vector<T> initial, const Dims& shape, const Dims& nzShape = {}) : values(std::move(initial)) {
        const Dims& storage = nzShape.empty() ? shape : nzShape;
        require(aclrtMalloc(&data_, bytes(), ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS);
        aclrtMemcpy(data_, bytes(), values.data(), bytes(), ACL_MEMCPY_HOST_TO_DEVICE);
        handle = aclCreateTensor(shape.data(), shape.size(), sizeof(T) == 2 ? ACL_FLOAT16 : ACL_FLOAT, nullptr, 0,
                                 nzShape.empty() ? ACL_FORMAT_ND : ACL_FORMAT_FRACTAL_NZ, storage.data(),
                                 storage.size(), data_);
    }
    void fetch() { aclrtMemcpy(values.data(), bytes(), data_, bytes(), ACL_MEMCPY_DEVICE_TO_HOST); }

    std::vector<T> values;
    aclTensor* handle;

private:
    size_t bytes() const { return values.size() * sizeof(T); }

    void* data_ = nullptr;
};

template <typename First, typename Second, typename... Arguments>
void call(First first, Second second, Arguments... arguments) {
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    void* workspace = nullptr;
    require(first(arguments..., &size, &executor) == ACLNN_SUCCESS);
    require(size == 0 || aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS);
    require(second(workspace, size, executor, nullptr) == ACLNN_SUCCESS);
    require(aclrtSynchronizeStream(nullptr) == ACL_SUCCESS);
}

// Results are checked by what they do to a random vector, which costs no more than reading them.
Vector probe(int64_t size) {
    Vector x(size);
    std::generate(x.begin(), x.end(), randomValue);
    return x;
}

template <typename Element>
Vector times(int64_t rows, const Element& at, const Vector& x) {
    Vector y(rows);
    for (int64_t row = 0; row < rows; ++row) {
        for (size_t column = 0; column < x.size(); ++column) y[row] += at(row, column) * x[column];
    }
    return y;
}

// The tolerance is relative to `size`, that of a typical element.
void requireClose(const Vector& actual, const Vector& expected, double size, double tolerance) {
    for (size_t i = 0; i < actual.size(); ++i) {
        require(std::abs(actual[i] - expected[i]) <= tolerance * size, "the result is wrong");
    }
}

Tensor<aclFloat16> randomHalves(const Dims& shape, bool nz = false) {
    const Dims fractals = {(shape[1] + 15) / 16, (shape[0] + 15) / 16, 16, 16};
    std::vector<aclFloat16> values(nz ? fractals[0] * fractals[1] * 256 : shape[0] * shape[1]);
    for (aclFloat16& value : values) value = aclFloatToFloat16(randomValue());
    return {std::move(values), shape, nz ? fractals : Dims()};
}

auto ndElements(const Tensor<aclFloat16>& tensor, int64_t columns) {
    return [&tensor, columns](int64_t r, int64_t c) { return aclFloat16ToFloat(tensor.values[r * columns + c]); };
}

auto nzElements(const Tensor<aclFloat16>& tensor, int64_t rows) {
    return [&tensor, height = (rows + 15) / 16 * 16](int64_t r, int64_t c) {
        return aclFloat16ToFloat(tensor.values[(c / 16 * height + r) * 16 + c % 16]);
    };
}

void matmul(int64_t m, int64_t k, int64_t n) {
    auto a = randomHalves({m, k}), b = randomHalves({k, n}, true), c = randomHalves({m, n});
    call(aclnnMatmulWeightNzGetWorkspaceSize, aclnnMatmulWeightNz, a.handle, b.handle, c.handle, 0);
    c.fetch();
    const Vector x = probe(n);
    requireClose(times(m, ndElements(c, n), x), times(m, ndElements(a, k), times(k, nzElements(b, k), x)),
                 std::sqrt(k * n / 27.0), 2e-3);
}

void pack(int64_t rows, int64_t columns) {
    auto nd = randomHalves({rows, columns}), nz = randomHalves({rows, columns}, true);
    call(aclnnNpuFormatCastGetWorkspaceSize, aclnnNpuFormatCast, nd.handle, nz.handle);
    nz.fetch();
    const Vector x = probe(columns);
    requireClose(times(rows, nzElements(nz, rows), x), times(rows, ndElements(nd, columns), x), 1, 0);
}

void cholesky(int64_t batch, int64_t n, bool upper) {
    std::vector<float> values(batch * n * n);
    for (int64_t first = 0; first < batch * n * n; first += n * n) {
        for (int64_t i = 0; i < n; ++i) {
            for (int64_t j = 0; j < i; ++j) values[first + i * n + j] = values[first + j * n + i] = randomValue();
            // The eigenvalues of the rest lie within 1.2 sqrt(n) of zero.
            values[first + i * n + i] = 2 * std::sqrt(static_cast<float>(n)) + 2;
        }
    }
    Tensor<float> a(values, {batch, n, n}), factor(values, {batch, n, n});
    call(aclnnLinalgCholeskyGetWorkspaceSize, aclnnLinalgCholesky, a.handle, upper, factor.handle);
    factor.fetch();
    for (int64_t first = 0; first < batch * n * n; first += n * n) {
        const auto original = [&](int64_t i, int64_t j) { return a.values[first + i * n + j]; };
        const auto l = [&](int64_t i, int64_t j) { return factor.values[first + (upper ? j * n + i : i * n + j)]; };
        const auto transposed = [&](int64_t i, int64_t j) { return l(j, i); };
        const Vector x = probe(n);
        requireClose(times(n, l, times(n, transposed, x)), times(n, original, x), original(0, 0), 2e-5);
    }
}

void inverse(int64_t batch, int64_t n) {
    using Complex = std::complex<float>;
    std::vector<Complex> a(batch * n * n), result(a.size());
    for (Complex& value : a) value = {randomValue(), randomValue()};
    // Large entries off the diagonal make it regular, and make it pivot.
    for (int64_t row = 0; row < batch * n; ++row) a[row * n + (row + 1) % n] += 4 * std::sqrt(static_cast<float>(n));
    std::vector<Complex> input = a;
    std::vector<int32_t> info(batch);
    aclsolverHandle_t handle = nullptr;
    require(aclsolverCreate(&handle) == ACL_SUCCESS);
    require(aclsolverCmatinvBatched(handle, n, input.data(), n, result.data(), n, info.data(), batch) == ACL_SUCCESS);
    aclsolverDestroy(handle);
    for (int64_t row = 0; row < batch * n; ++row) {
        Complex diagonal = 0;
        for (int64_t k = 0; k < n; ++k) diagonal += a[row * n + k] * result[(row / n * n + k) * n + row % n];
        require(std::abs(diagonal - 1.0F) <= 1e-4, "the result is wrong");
    }
}

}  // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    const auto is = [&](const char* name, size_t arguments) {
        return words.size() == arguments + 1 && words[0] == name;
    };
    const auto size = [&](size_t index) {
        const int64_t value = std::atoll(words[index].c_str());
        require(value > 0 && value < 1 << 20, kUsage);
        return value;
    };
    require(aclrtSetDevice(0) == ACL_SUCCESS);
    if (is("matmul", 3)) {
        matmul(size(1), size(2), size(3));
    } else if (is("pack", 2)) {
        pack(size(1), size(2));
    } else if (is("inverse", 2)) {
        inverse(size(1), size(2));
    } else {
        require(is("cholesky", 3) && (words[3] == "lower" || words[3] == "upper"), kUsage);
        cholesky(size(1), size(2), words[3] == "upper");
    }
    std::puts("the result is right");
}
