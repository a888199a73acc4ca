#include "framework/overlap.h"

#include <complex>
#include <set>

#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_linalg_cholesky.h"
#include "aclnnop/aclnn_matmul.h"
#include "aclnnop/aclnn_npu_format_cast.h"
#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "cann_ops_solver.h"
#include "harness.h"

namespace belay::test {
namespace {

using Overlap = EngineTest;
BELAY_ON_EVERY_ENGINE(Overlap);

// Another view of a tensor's memory.
class Alias {
public:
    Alias(const DeviceTensor& owner, View view) {
        if (view.storage.empty()) view.storage = view.shape;
        tensor_.reset(aclCreateTensor(view.shape.data(), view.shape.size(), view.type,
                                      view.strides.empty() ? nullptr : view.strides.data(), view.offset, view.format,
                                      view.storage.data(), view.storage.size(), owner.data()));
    }
    operator aclTensor*() const { return tensor_.get(); }

private:
    std::unique_ptr<aclTensor, decltype(&aclDestroyTensor)> tensor_{nullptr, aclDestroyTensor};
};

aclnnStatus multiply(aclTensor* self, aclTensor* mat2, aclTensor* out) {
    return run([&](auto... plan) { return aclnnMatmulGetWorkspaceSize(self, mat2, out, 0, plan...); }, aclnnMatmul);
}

aclnnStatus factor(aclTensor* self, aclTensor* out) {
    return run([&](auto... plan) { return aclnnLinalgCholeskyGetWorkspaceSize(self, false, out, plan...); },
               aclnnLinalgCholesky);
}

aclnnStatus cast(aclTensor* self, aclTensor* out) {
    return run([&](auto... plan) { return aclnnCastGetWorkspaceSize(self, out->dataType, out, plan...); }, aclnnCast);
}

// The half bytes of every element, repeats included.
std::vector<int64_t> nibblesOf(const framework::Tensor& tensor) {
    const int64_t each = framework::bitsOf(tensor.dataType) / 4;
    std::vector<int64_t> nibbles;
    for (int64_t index = 0; index < countOf(tensor.viewShape); ++index) {
        int64_t at = tensor.offset;
        int64_t rest = index;
        for (size_t axis = 0; axis < tensor.rank(); rest /= tensor.viewShape[axis++])
            at += rest % tensor.viewShape[axis] * tensor.strides[axis];
        for (int64_t part = 0; part < each; ++part) nibbles.push_back(at * each + part);
    }
    return nibbles;
}

TEST(OverlapSearch, AgreesWithListingEveryElement) {
    std::mt19937 random(3);
    const auto below = [&](uint32_t limit) { return static_cast<int64_t>(random() % limit); };
    const auto anyView = [&] {
        constexpr aclDataType kTypes[] = {ACL_INT4, ACL_INT8, ACL_FLOAT16, ACL_FLOAT};
        framework::Tensor view{.dataType = kTypes[below(4)], .offset = below(20)};
        for (int64_t rank = below(4); rank > 0; --rank) {
            view.viewShape.push_back(1 + below(5));
            view.strides.push_back(below(24));
        }
        return view;
    };
    constexpr int kTrials = 20000;
    int overlapping = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
        const framework::Tensor a = anyView(), b = anyView();
        const std::vector<int64_t> listed = nibblesOf(a);
        const std::set<int64_t> used(listed.begin(), listed.end());
        const bool shared = std::ranges::any_of(nibblesOf(b), [&](int64_t at) { return used.contains(at); });
        ASSERT_EQ(framework::overlap(a, b), shared) << trial;
        ASSERT_EQ(framework::overlapsItself(a), used.size() < listed.size()) << trial;
        overlapping += shared;
    }
    EXPECT_GT(std::min(overlapping, kTrials - overlapping), kTrials / 10);
}

TEST_P(Overlap, AnOutputThatTouchesAnInputIsRefused) {
    const DeviceTensor memory({ACL_FLOAT16, {2048}});
    const Alias square(memory, {ACL_FLOAT16, {5, 5}, {}, 100});
    const Alias nz(memory, {ACL_FLOAT16, {5, 5}, {}, 512, ACL_FORMAT_FRACTAL_NZ, {1, 1, 16, 16}});
    for (const int64_t offset : {76, 101, 124}) {
        const Alias out(memory, {ACL_FLOAT16, {5, 5}, {}, offset});
        EXPECT_TRUE(refused(multiply(square, nz, out), 161002, "out shares memory with self"));
        EXPECT_TRUE(refused(factor(square, out), 161002, "out shares memory with self"));
        EXPECT_TRUE(refused(cast(square, out), 161002, "out shares memory with self"));
    }
    const Alias inPadding(memory, {ACL_FLOAT16, {5, 5}, {}, 767});
    EXPECT_TRUE(refused(multiply(square, nz, inPadding), 161002, "out shares memory with mat2"));
    const auto pack = [&](auto... plan) { return aclnnNpuFormatCastGetWorkspaceSize(inPadding, nz, plan...); };
    EXPECT_TRUE(refused(run(pack, aclnnNpuFormatCast), 161002, "dstTensor shares memory with srcTensor"));
    EXPECT_TRUE(refused(factor(square, Alias(memory, {ACL_FLOAT16, {5, 5}, {1, 5}, 100})), 161002, "coincide"));
    EXPECT_TRUE(refused(cast(square, Alias(memory, {ACL_FLOAT, {5, 5}, {}, 50})), 161002, "coincide"));
    EXPECT_TRUE(refused(cast(square, Alias(memory, {ACL_FLOAT16, {5, 5}, {4, 1}})), 161002, "elements of an output"));
}

TEST_P(Overlap, InterleavedViewsAreApart) {
    const DeviceTensor memory({ACL_FLOAT16, {2, 2, 3}}, {4, -1, -1, 2, -1, -1, 2, -1, -1, 10, -1, -1});
    const Alias first(memory, {ACL_FLOAT16, {2, 2}, {6, 3}, 0});
    const Alias second(memory, {ACL_FLOAT16, {2, 2}, {6, 3}, 1});
    const Alias third(memory, {ACL_FLOAT16, {2, 2}, {6, 3}, 2});
    ASSERT_EQ(factor(first, second), ACLNN_SUCCESS);
    ASSERT_EQ(multiply(first, second, third), ACLNN_SUCCESS);
    EXPECT_EQ(memory.values(), (Values{4, 2, 10, 2, 0, 6, 2, 1, 14, 10, 3, 30}));
}

TEST_P(Overlap, TheSecondPhaseSeesTheWorkspaceAndNewAddresses) {
    const DeviceTensor weight({.type = ACL_FLOAT16, .shape = {16, 16}, .allocated = 1024}, Values(256, 1));
    auto* const bytes = static_cast<std::byte*>(weight.data());
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    ASSERT_EQ(aclnnTransMatmulWeightGetWorkspaceSize(weight, &size, &executor), ACLNN_SUCCESS);
    EXPECT_TRUE(refused(aclnnTransMatmulWeight(bytes + 480, size, executor, nullptr), 161002,
                        "the workspace shares memory with mmWeightRef"));

    const DeviceTensor self({ACL_FLOAT, {40}}), out({ACL_FLOAT16, {40}});
    ASSERT_EQ(aclnnCastGetWorkspaceSize(self, ACL_FLOAT16, out, &size, &executor), ACLNN_SUCCESS);
    aclSetAclOpExecutorRepeatable(executor);
    ASSERT_EQ(aclSetOutputTensorAddr(executor, 0, out, static_cast<std::byte*>(self.data()) + 64), ACLNN_SUCCESS);
    EXPECT_TRUE(refused(aclnnCast(nullptr, size, executor, nullptr), 161002, "out shares memory with self"));
    aclDestroyAclOpExecutor(executor);
}

TEST_P(Overlap, AnInverseMayLieAnywhereInItsInput) {
    using Complex = std::complex<float>;
    constexpr int64_t kCount = 37, kMargin = 11;
    for (const int64_t shift : {-kMargin, int64_t{1}, kMargin}) {
        std::vector<Complex> memory(kCount * 4 + 2 * kMargin);
        Complex* const a = &memory[kMargin];
        // The inverse of [[1, z], [0, 2]] is [[1, -z/2], [0, 1/2]].
        const auto z = [](int64_t i) { return Complex(static_cast<float>(i), 3); };
        for (int64_t i = 0; i < kCount; ++i) std::ranges::copy(std::array<Complex, 4>{1, z(i), 0, 2}, a + 4 * i);
        std::vector<int32_t> info(kCount);
        ASSERT_EQ(aclsolverCmatinvBatched(nullptr, 2, a, 2, a + shift, 2, info.data(), kCount), ACL_SUCCESS);
        for (int64_t i = 0; i < kCount; ++i) {
            const Complex* const inverse = a + shift + 4 * i;
            EXPECT_EQ(std::vector(inverse, inverse + 4), (std::vector<Complex>{1, z(i) * -0.5F, 0, 0.5F})) << i;
        }
    }
}

TEST_P(Overlap, TheSolverKeepsItsOutputsApart) {
    std::vector<std::complex<float>> memory(8);
    auto* const integers = reinterpret_cast<int32_t*>(memory.data());
    EXPECT_TRUE(refused(aclsolverCmatinvBatched(nullptr, 2, memory.data(), 2, &memory[4], 2, integers + 15, 1), 100000,
                        "info shares memory with Ainv"));
    EXPECT_TRUE(refused(aclsolverCgetrf(nullptr, 2, 2, memory.data(), 2, integers + 7, integers + 12), 100000,
                        "ipiv shares memory with A"));
    EXPECT_TRUE(refused(aclsolverCgetrf(nullptr, 2, 2, memory.data(), 2, integers + 8, integers + 9), 100000,
                        "info shares memory with ipiv"));
    EXPECT_TRUE(refused(aclsolverCgetri(nullptr, 2, memory.data(), 2, integers), 100000, "info shares memory with A"));
}

}  // namespace
}  // namespace belay::test
