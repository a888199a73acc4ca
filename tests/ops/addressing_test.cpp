#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_linalg_cholesky.h"
#include "aclnnop/aclnn_mm.h"
#include "belay/narrow_float.h"
#include "harness.h"

namespace belay::test {
namespace {

using Addressing = EngineTest;
BELAY_ON_EVERY_ENGINE(Addressing);

// Only the pages at the two ends of the allocation are ever touched.
TEST_P(Addressing, StridesMayExceed32Bits) {
    constexpr int64_t kFar = (int64_t{1} << 31) + 16;
    void* data = nullptr;
    if (aclrtMalloc(&data, (kFar + 4) * sizeof(Half), ACL_MEM_MALLOC_HUGE_FIRST) != ACL_SUCCESS)
        GTEST_SKIP() << aclGetRecentErrMsg();
    const Half matrices[2][4] = {{4, 2, 2, 10}, {16, 8, 8, 5}};
    for (int i = 0; i < 2; ++i) {
        aclrtMemcpy(static_cast<Half*>(data) + i * kFar, sizeof(matrices[i]), matrices[i], sizeof(matrices[i]),
                    ACL_MEMCPY_HOST_TO_DEVICE);
    }
    const auto viewOf = [&](const Dims& shape, const Dims& strides) {
        return aclCreateTensor(shape.data(), shape.size(), ACL_FLOAT16, strides.data(), 0, ACL_FORMAT_ND, shape.data(),
                               shape.size(), data);
    };
    aclTensor* batch = viewOf({2, 2, 2}, {kFar, 2, 1});
    aclTensor* rows = viewOf({2, 4}, {kFar, 1});
    aclTensor* columns = viewOf({4, 2}, {1, kFar});
    const DeviceTensor factors({ACL_FLOAT, {2, 4}}), gram({ACL_FLOAT, {2, 2}});

    ASSERT_EQ(run([&](auto... plan) { return aclnnLinalgCholeskyGetWorkspaceSize(batch, false, batch, plan...); },
                  aclnnLinalgCholesky),
              ACLNN_SUCCESS);
    ASSERT_EQ(
        run([&](auto... plan) { return aclnnCastGetWorkspaceSize(rows, ACL_FLOAT, factors, plan...); }, aclnnCast),
        ACLNN_SUCCESS);
    ASSERT_EQ(run([&](auto... plan) { return aclnnMmGetWorkspaceSize(rows, columns, gram, 0, plan...); }, aclnnMm),
              ACLNN_SUCCESS);
    EXPECT_EQ(factors.values(), (Values{2, 0, 1, 3, 4, 0, 2, 1}));
    EXPECT_EQ(gram.values(), (Values{14, 13, 13, 21}));
    for (const aclTensor* tensor : {batch, rows, columns}) aclDestroyTensor(tensor);
    aclrtFree(data);
}

TEST_P(Addressing, ARepeatedPlanFollowsANewAddress) {
    const DeviceTensor self({ACL_FLOAT, {1, 2}}, {1, 2}), other({ACL_FLOAT, {1, 2}}, {3, 5});
    const DeviceTensor mat2({ACL_FLOAT, {2, 1}}, {10, 100}), out({ACL_FLOAT, {1, 1}});
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    ASSERT_EQ(aclnnMmGetWorkspaceSize(self, mat2, out, 0, &size, &executor), ACLNN_SUCCESS);
    ASSERT_EQ(aclSetAclOpExecutorRepeatable(executor), ACLNN_SUCCESS);
    for (const double expected : {210, 530}) {
        ASSERT_EQ(aclnnMm(nullptr, size, executor, nullptr), ACLNN_SUCCESS);
        ASSERT_EQ(aclrtSynchronizeStream(nullptr), ACL_SUCCESS);
        EXPECT_EQ(out.values(), Values{expected});
        aclSetInputTensorAddr(executor, 0, self, other.data());
    }
    aclDestroyAclOpExecutor(executor);
}

TEST_P(Addressing, TheIndexOfANewAddressMustNameItsTensor) {
    const DeviceTensor self({ACL_FLOAT, {1, 2}}, {1, 2}), mat2({ACL_FLOAT, {2, 1}}, {10, 100}),
        out({ACL_FLOAT, {1, 1}});
    const DeviceTensor other({ACL_FLOAT, {2, 1}}, {7, 1000}), result({ACL_FLOAT, {1, 1}});
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    ASSERT_EQ(aclnnMmGetWorkspaceSize(self, mat2, out, 0, &size, &executor), ACLNN_SUCCESS);
    ASSERT_EQ(aclSetAclOpExecutorRepeatable(executor), ACLNN_SUCCESS);
    EXPECT_TRUE(refused(aclSetTensorAddr(executor, 3, self, other.data()), 161002, "aclnnMm has 3 tensors"));
    EXPECT_TRUE(refused(aclSetInputTensorAddr(executor, 2, out, other.data()), 161002, "has 2 inputs"));
    EXPECT_TRUE(refused(aclSetOutputTensorAddr(executor, 2, out, other.data()), 161002, "has 1 output"));
    EXPECT_TRUE(refused(aclSetInputTensorAddr(executor, 1, self, other.data()), 161002, "input 1 of aclnnMm is mat2"));
    EXPECT_TRUE(refused(aclSetTensorAddr(executor, 0, other, other.data()), 161002, "tensor 0 of aclnnMm is self"));
    EXPECT_EQ(aclSetTensorAddr(executor, 2, out, out.data()), ACLNN_SUCCESS);
    EXPECT_EQ(aclSetInputTensorAddr(executor, 1, mat2, other.data()), ACLNN_SUCCESS);
    EXPECT_EQ(aclSetOutputTensorAddr(executor, 0, out, result.data()), ACLNN_SUCCESS);
    ASSERT_EQ(aclnnMm(nullptr, size, executor, nullptr), ACLNN_SUCCESS);
    ASSERT_EQ(aclrtSynchronizeStream(nullptr), ACL_SUCCESS);
    EXPECT_EQ(result.values(), Values{2007});
    aclDestroyAclOpExecutor(executor);
}

}  // namespace
}  // namespace belay::test
