#include "harness.h"

#include <cblas.h>

#include "belay/narrow_float.h"
#include "framework/tensor.h"
#include "numeric/thread_pool.h"
#include "runtime/process.h"
#include "runtime/session.h"

namespace belay::test {
namespace {

template <typename Visitor>
void visitFloat(aclDataType type, const Visitor& visit) {
    type == ACL_FLOAT16 ? visit(Half{}) : type == ACL_BF16 ? visit(BFloat16{}) : visit(float{});
}

Dims stridesWithGap(const Dims& shape, int64_t gap) {
    Dims strides(shape.size(), 1 + gap);
    for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis] + gap;
    return strides;
}

}  // namespace

DeviceTensor::DeviceTensor(View view, const Values& values) : view_(std::move(view)) {
    if (view_.strides.empty()) view_.strides = stridesWithGap(view_.shape, 0);
    if (view_.storage.empty()) view_.storage = view_.shape;
    int64_t extent = view_.offset + 1;
    // Views that are to be refused have strides that wrap.
    for (size_t axis = 0; axis < view_.shape.size(); ++axis)
        extent = static_cast<int64_t>(extent + static_cast<uint64_t>(view_.shape[axis] - 1) * view_.strides[axis]);
    if (view_.format != ACL_FORMAT_ND) extent = view_.offset + countOf(view_.storage);
    bytes_ =
        (std::max<int64_t>(1, view_.allocated != 0 ? view_.allocated : extent) * framework::bitsOf(view_.type) + 7) / 8;
    EXPECT_EQ(aclrtMalloc(&data_, bytes_, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
    tensor_ = aclCreateTensor(view_.shape.data(), view_.shape.size(), view_.type, view_.strides.data(), view_.offset,
                              view_.format, view_.storage.data(), view_.storage.size(), data_);
    Bytes content(bytes_, 0xFF);
    visitFloat(view_.type, [&]<typename T>(T) {
        const auto at = values.empty() ? std::vector<int64_t>() : offsets();
        for (size_t i = 0; i < at.size(); ++i) reinterpret_cast<T*>(content.data())[at[i]] = T(values[i]);
    });
    setBytes(content);
}

DeviceTensor::~DeviceTensor() {
    aclDestroyTensor(tensor_);
    aclrtFree(data_);
}

Bytes DeviceTensor::bytes() const {
    Bytes content(bytes_);
    EXPECT_EQ(aclrtMemcpy(content.data(), bytes_, data_, bytes_, ACL_MEMCPY_DEVICE_TO_HOST), ACL_SUCCESS);
    return content;
}

void DeviceTensor::setBytes(const Bytes& bytes) {
    EXPECT_EQ(aclrtMemcpy(data_, bytes_, bytes.data(), bytes.size(), ACL_MEMCPY_HOST_TO_DEVICE), ACL_SUCCESS);
}

Values DeviceTensor::values() const {
    Bytes content = bytes();
    Values result(countOf(view_.shape));
    visitFloat(view_.type, [&]<typename T>(T) {
        double* next = result.data();
        for (const int64_t at : offsets()) {
            *next++ = static_cast<float>(reinterpret_cast<T*>(content.data())[at]);
            std::memset(content.data() + at * sizeof(T), 0xFF, sizeof(T));
        }
    });
    EXPECT_TRUE(content == Bytes(bytes_, 0xFF)) << "memory outside the view was written";
    return result;
}

std::vector<int64_t> DeviceTensor::offsets() const {
    std::vector<int64_t> result = {view_.offset};
    for (size_t axis = 0; axis < view_.shape.size(); ++axis) {
        const int64_t size = view_.shape[axis];
        const int64_t stride = view_.strides[axis];
        std::vector<int64_t> longer(result.size() * size);
        int64_t* next = longer.data();
        for (const int64_t start : result) {
            for (int64_t i = 0; i < size; ++i) *next++ = start + i * stride;
        }
        result = std::move(longer);
    }
    return result;
}

aclnnStatus run(const FirstPhase& first, SecondPhase second) {
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    if (const aclnnStatus status = first(&size, &executor); status != ACLNN_SUCCESS) return status;
    void* workspace = nullptr;
    if (size > 0) aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST);
    aclnnStatus status = second(workspace, size, executor, nullptr);
    if (status == ACLNN_SUCCESS) status = aclrtSynchronizeStream(nullptr);
    if (size > 0) aclrtFree(workspace);
    return status;
}

testing::AssertionResult refused(aclError code, aclError expected, const std::string& text) {
    const char* pending = aclGetRecentErrMsg();
    const std::string message = pending != nullptr ? pending : "";
    if (code == expected && message.find(text) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "got " << code << " \"" << message << "\", expected " << expected << " \""
                                       << text << "\"";
}

int64_t countOf(const Dims& shape) {
    int64_t count = 1;
    for (const int64_t size : shape) count *= size;
    return count;
}

Values randomValues(int64_t count, std::mt19937& random) {
    Values values(count);
    for (double& value : values) value = static_cast<double>(random()) * 0x1p-31 - 1;
    return values;
}

double roundedTo(aclDataType type, double value) {
    visitFloat(type, [&]<typename T>(T) { value = static_cast<float>(T(value)); });
    return value;
}

Dims transposedStrides(Dims shape) {
    std::swap(shape.back(), shape[shape.size() - 2]);
    Dims strides = stridesWithGap(shape, 0);
    std::swap(strides.back(), strides[strides.size() - 2]);
    return strides;
}

Dims gappedStrides(const Dims& shape) { return stridesWithGap(shape, 1); }

void OperatorTest::SetUp() {
    openblas_set_num_threads(1);
    threads_ = numeric::threadCount();
    // An odd number, so that work divides unevenly on any machine.
    numeric::setThreadCount(3);
    useArchitecture(chip::Arch::Dav2201);
    ASSERT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
}

void OperatorTest::TearDown() {
    aclrtResetDevice(0);
    numeric::setThreadCount(threads_);
}

void OperatorTest::useArchitecture(chip::Arch arch) { runtime::session().choose(chip::defaultSoc(arch)); }

std::vector<EngineCase> engineCases() {
    using runtime::Engine;
    // The last SoC has four cube cores, so each takes several turns even at small sizes.
    return {{"host", Engine::Host, "Ascend910B1", false},
            {"npu2201", Engine::Npu, "Ascend910B1", false},
            {"npu2201AutoSync", Engine::Npu, "Ascend910B4", true},
            {"npu3510AutoSync", Engine::Npu, "Ascend950PR_9589", true},
            {"npu3510", Engine::Npu, "Ascend950PR_950z", false}};
}

void EngineTest::SetUp() {
    OperatorTest::SetUp();
    runtime::session().choose(*chip::findSoc(GetParam().soc));
    runtime::session().settings.engine = GetParam().engine;
    runtime::session().settings.autoSyncInOperators = GetParam().autoSync;
    runtime::session().settings.check = true;
    findings_ = runtime::session().verdict.reported();
}

void EngineTest::TearDown() {
    OperatorTest::TearDown();
    runtime::session().settings.engine = runtime::Engine::Host;
    EXPECT_EQ(runtime::session().verdict.reported(), findings_) << "the findings are on standard error";
}

}  // namespace belay::test
