// Every way to hand arguments to a kernel.
#include "fixture.h"

namespace belay::test {
namespace {

// The parameters of `gather`, aligned as the vendor's generated launchers align them, and a placeholder's data.
struct GatherArguments {
    alignas(4) uint8_t tiny = 3;
    alignas(4) uint16_t small = 500;
    uint32_t word = 70000;
    int64_t* out = nullptr;
    int32_t pair[2] = {-11, 13};
    int32_t* table = nullptr;
    int32_t tableData[2] = {17, 19};
};

constexpr size_t kGatherBytes = offsetof(GatherArguments, tableData);

class Launches : public Binaries {
protected:
    void SetUp() override {
        Binaries::SetUp();
        if (HasFatalFailure()) return;
        gather = function("gather");
        given.out = deviceArray<int64_t>(6);
        given.table = deviceArray<int32_t>(2);
        aclrtMemcpy(given.table, 8, given.tableData, 8, ACL_MEMCPY_HOST_TO_DEVICE);
    }

    void expectGathered(aclError launched, int64_t word = 70000) {
        EXPECT_EQ(launched, 0) << recentError();
        EXPECT_EQ(aclrtSynchronizeStream(stream), 0) << recentError();
        EXPECT_EQ(std::vector(given.out, given.out + 6), (std::vector<int64_t>{3, 500, word, -11, 13, 19}));
        aclrtMemset(given.out, 48, 0, 48);
    }

    aclrtFuncHandle gather = nullptr;
    GatherArguments given;
};

TEST_F(Launches, AKernelTellsItsLayoutAndType) {
    const std::pair<size_t, size_t> expected[] = {{0, 1}, {4, 2}, {8, 4}, {16, 8}, {24, 8}, {32, 8}};
    size_t count = 0;
    ASSERT_EQ(aclrtFunctionGetParamCount(gather, &count), 0);
    ASSERT_EQ(count, 6U);
    for (size_t index = 0; index < count; ++index) {
        std::pair<size_t, size_t> slot;
        EXPECT_EQ(aclrtFunctionGetParamInfo(gather, index, &slot.first, &slot.second), 0);
        EXPECT_EQ(slot, expected[index]);
    }
    const auto attribute = [&](const char* symbol, aclrtFuncAttribute which) {
        int64_t value = -1;
        EXPECT_EQ(aclrtGetFunctionAttribute(function(symbol), which, &value), 0);
        return value;
    };
    EXPECT_EQ(attribute("gather", ACL_FUNC_ATTR_KERNEL_TYPE), ACL_KERNEL_TYPE_VECTOR);
    EXPECT_EQ(attribute("mixed", ACL_FUNC_ATTR_KERNEL_TYPE), ACL_KERNEL_TYPE_MIX);
    EXPECT_EQ(attribute("mixed", ACL_FUNC_ATTR_KERNEL_RATIO), 1 << 16 | 2);
    EXPECT_EQ(attribute("mixed", ACL_FUNC_ATTR_KERNEL_SCHED_MODE), 1);
    char name[7];
    EXPECT_EQ(aclrtGetFunctionName(gather, 6, name), 107000);
    EXPECT_EQ(aclrtGetFunctionName(gather, 7, name), 0);
    EXPECT_STREQ(name, "gather");
    aclrtFuncHandle missing = nullptr;
    EXPECT_EQ(aclrtBinaryGetFunction(binary, "ramp", &missing), 107000);
    EXPECT_TRUE(mentions(recentError(), kRampSymbol));
}

TEST_F(Launches, ArgumentsComeFromAnArrayOrABuffer) {
    const uint64_t findings = runtime::session().verdict.reported();
    void* array[] = {&given.tiny, &given.small, &given.word, &given.out, &given.pair, &given.table};
    expectGathered(aclrtLaunchKernelWithArgsArray(gather, 1, stream, nullptr, array));
    expectGathered(aclrtLaunchKernelWithHostArgs(gather, 1, stream, nullptr, &given, kGatherBytes, nullptr, 0));

    // Device memory is read when the kernel's turn comes.
    auto* onDevice = deviceArray<uint8_t>(kGatherBytes);
    aclrtMemcpy(onDevice, kGatherBytes, &given, kGatherBytes, ACL_MEMCPY_HOST_TO_DEVICE);
    expectGathered(aclrtLaunchKernel(gather, 1, onDevice, kGatherBytes, stream));
    Gate gate(stream);
    aclrtMemsetAsync(onDevice + offsetof(GatherArguments, word), 4, 1, 4, stream);
    const aclError launched = aclrtLaunchKernelV2(gather, 1, onDevice, kGatherBytes, nullptr, stream);
    gate.open();
    expectGathered(launched, 0x01010101);

    given.table = nullptr;
    aclrtPlaceHolderInfo placeholder = {offsetof(GatherArguments, table), kGatherBytes};
    expectGathered(aclrtLaunchKernelWithHostArgs(gather, 1, stream, nullptr, &given, sizeof given, &placeholder, 1));
    EXPECT_EQ(runtime::session().verdict.reported(), findings);
}

TEST_F(Launches, AListStartsEachValueAtAMultipleOfEight) {
    size_t bytes = 0;
    ASSERT_EQ(aclrtKernelArgsGetHandleMemSize(gather, &bytes), 0);
    std::vector<char> handleMemory(bytes);
    ASSERT_EQ(aclrtKernelArgsGetMemSize(gather, sizeof given, &bytes), 0);
    std::vector<char> argumentMemory(bytes);
    aclrtArgsHandle lists[] = {nullptr, handleMemory.data()};
    ASSERT_EQ(aclrtKernelArgsInit(gather, &lists[0]), 0);
    ASSERT_EQ(aclrtKernelArgsInitByUserMem(gather, lists[1], argumentMemory.data(), bytes), 0);
    aclrtParamHandle word = nullptr;
    aclrtParamHandle item = nullptr;
    for (aclrtArgsHandle list : lists) {
        void* data = nullptr;
        EXPECT_EQ(aclrtKernelArgsAppend(list, &given.tiny, 6, &item), 0);
        EXPECT_EQ(aclrtKernelArgsAppend(list, &given.word, 4, &word), 0);
        EXPECT_EQ(aclrtKernelArgsAppend(list, &given.out, 8, &item), 0);
        EXPECT_EQ(aclrtKernelArgsAppend(list, &given.pair, 8, &item), 0);
        EXPECT_EQ(aclrtKernelArgsAppendPlaceHolder(list, &item), 0);
        ASSERT_EQ(aclrtKernelArgsGetPlaceHolderBuffer(list, item, 8, &data), 0);
        std::memcpy(data, given.tableData, 8);
        EXPECT_EQ(aclrtKernelArgsAppend(list, &given.word, 4, &item), 207000);
        EXPECT_EQ(aclrtKernelArgsFinalize(list), 0);
        expectGathered(aclrtLaunchKernelWithConfig(gather, 1, stream, nullptr, list, nullptr));

        uint32_t changed = 23;
        EXPECT_EQ(aclrtKernelArgsParaUpdate(list, word, &changed, 2), 107000);
        EXPECT_EQ(aclrtKernelArgsParaUpdate(list, word, &changed, 4), 0);
        EXPECT_EQ(aclrtLaunchKernelWithConfig(gather, 1, stream, nullptr, list, nullptr), 107000);
        EXPECT_EQ(aclrtKernelArgsFinalize(list), 0);
        expectGathered(aclrtLaunchKernelWithConfig(gather, 1, stream, nullptr, list, nullptr), 23);
    }

    aclrtArgsHandle apart = nullptr;
    ASSERT_EQ(aclrtKernelArgsInit(function(kRampSymbol), &apart), 0);
    aclrtKernelArgsAppend(apart, &given.out, 8, &item);
    for (int i = 0; i < 2; ++i) aclrtKernelArgsAppend(apart, &given.word, 4, &item);
    aclrtKernelArgsFinalize(apart);
    EXPECT_EQ(aclrtLaunchKernelWithConfig(function(kRampSymbol), 1, stream, nullptr, apart, nullptr), 107000);
    EXPECT_TRUE(mentions(recentError(), "reads 4 bytes at offset 12 for parameter 2"));
    EXPECT_EQ(aclrtKernelArgsFinalize(lists[0]), 107017);
}

TEST_F(Launches, BadLaunchesAreRefusedAtOnce) {
    const auto launch = [&](uint32_t blocks, size_t bytes, aclrtLaunchKernelAttr attribute) {
        aclrtLaunchKernelCfg config = {&attribute, 1};
        return aclrtLaunchKernelWithHostArgs(gather, blocks, stream, &config, &given, bytes, nullptr, 0);
    };
    const aclrtLaunchKernelAttr batched = {ACL_RT_LAUNCH_KERNEL_ATTR_SCHEM_MODE, {1}};
    expectGathered(launch(1, kGatherBytes, batched));
    EXPECT_EQ(launch(1, kGatherBytes - 1, batched), 107000);
    EXPECT_TRUE(mentions(recentError(), "have 39 bytes, but the 6 parameters of gather take 40"));
    EXPECT_EQ(launch(0, kGatherBytes, batched), 107000);
    EXPECT_EQ(launch(1, kGatherBytes, {ACL_RT_LAUNCH_KERNEL_ATTR_SCHEM_MODE, {2}}), 107000);
    EXPECT_EQ(launch(1, kGatherBytes, {ACL_RT_LAUNCH_KERNEL_ATTR_TIMEOUT, {9}}), 207000);
    EXPECT_EQ(aclrtLaunchKernel(gather, 1, &given, kGatherBytes, stream), 107000);
    EXPECT_EQ(aclrtLaunchSIMTKernelWithHostArgs(gather, 1, 32, 0, stream, nullptr, &given, kGatherBytes, nullptr, 0),
              107000);
    EXPECT_EQ(aclrtLaunchKernelWithArgsArray(&given, 1, stream, nullptr, nullptr), 107017);
}

TEST_F(Launches, AModelReplaysALaunchUntilItsBinaryIsUnloaded) {
    int32_t* out = deviceArray<int32_t>(48);
    uint32_t count = 24;
    uint32_t first = 3;
    void* array[] = {&out, &count, &first};
    aclrtFuncHandle ramp = function(kRampSymbol);
    aclmdlRI model = nullptr;
    aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
    EXPECT_EQ(aclrtLaunchKernelWithArgsArray(ramp, 2, stream, nullptr, array), 0);
    first = 0;
    aclmdlRICaptureEnd(stream, &model);
    aclmdlRIExecuteAsync(model, stream);
    EXPECT_EQ(aclrtSynchronizeStream(stream), 0);
    for (int i = 0; i < 48; ++i) EXPECT_EQ(out[i], 30 + i % 24);

    EXPECT_EQ(aclrtBinaryUnLoad(std::exchange(binary, nullptr)), 0);
    EXPECT_EQ(aclrtLaunchKernelWithArgsArray(ramp, 2, stream, nullptr, array), 107017);
    aclmdlRIExecuteAsync(model, stream);
    EXPECT_EQ(aclrtSynchronizeStream(stream), 507011);
    EXPECT_TRUE(mentions(recentError(), "the binary of ramp has been unloaded"));
    aclmdlRIDestroy(model);
}

}  // namespace
}  // namespace belay::test
