// Device tensors and operator calls, through the public API.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <random>
#include <vector>

#include "acl/acl.h"
#include "aclnn/acl_meta.h"
#include "chip/chip.h"
#include "runtime/session.h"
#include "support/compare.h"
#include "support/simd_sweep.h"

namespace belay::test {

using Dims = std::vector<int64_t>;
using Values = std::vector<double>;
using Bytes = std::vector<uint8_t>;

struct View {
    aclDataType type;
    Dims shape;
    Dims strides = {};  // row-major when empty
    int64_t offset = 0;
    aclFormat format = ACL_FORMAT_ND;
    Dims storage = {};      // the shape when empty
    int64_t allocated = 0;  // in elements; what the view or the tiled storage needs when 0
};

// Starts with every bit set, which is NaN in each float type.
class DeviceTensor {
public:
    explicit DeviceTensor(View view, const Values& values = {});
    DeviceTensor(const DeviceTensor&) = delete;
    DeviceTensor& operator=(const DeviceTensor&) = delete;
    ~DeviceTensor();

    operator aclTensor*() const { return tensor_; }
    void* data() const { return data_; }
    // The whole allocation.
    Bytes bytes() const;
    void setBytes(const Bytes& bytes);
    // Row-major, for the three float types. Fails the test if anything outside the view was written.
    Values values() const;

private:
    std::vector<int64_t> offsets() const;

    View view_;
    size_t bytes_;
    void* data_ = nullptr;
    aclTensor* tensor_;
};

using FirstPhase = std::function<aclnnStatus(uint64_t* workspaceSize, aclOpExecutor** executor)>;
using SecondPhase = aclnnStatus (*)(void*, uint64_t, aclOpExecutor*, aclrtStream);

// Both phases and the synchronise. Gives the first code that is not success.
aclnnStatus run(const FirstPhase& first, SecondPhase second);

// The code is `expected`, and the pending message holds `text`.
testing::AssertionResult refused(aclError code, aclError expected, const std::string& text);

int64_t countOf(const Dims& shape);
// Uniform in [-1, 1].
Values randomValues(int64_t count, std::mt19937& random);
double roundedTo(aclDataType type, double value);
// The strides of a tensor whose last two axes are stored transposed.
Dims transposedStrides(Dims shape);
// Strides with a gap after every element of every axis.
Dims gappedStrides(const Dims& shape);

class OperatorTest : public testing::Test {
protected:
    void SetUp() override;
    void TearDown() override;
    static void useArchitecture(chip::Arch arch);

    std::mt19937 random_{1};

private:
    int threads_ = 0;
};

struct EngineCase {
    const char* name;
    runtime::Engine engine;
    const char* soc;
    bool autoSync;

    friend std::ostream& operator<<(std::ostream& out, const EngineCase& each) { return out << each.name; }
};
// The host engine, and the npu engine on both architectures with auto-sync off and on.
std::vector<EngineCase> engineCases();

// Fails unless the test ends with as many findings as it expects.
class EngineTest : public OperatorTest, public testing::WithParamInterface<EngineCase> {
protected:
    void SetUp() override;
    void TearDown() override;
    static bool onNpu() { return GetParam().engine == runtime::Engine::Npu; }
    static bool on3510() { return runtime::currentSoc().arch->id == chip::Arch::Dav3510; }
    // The host engine is built once for each SIMD target.
    static void forEachBuild(const std::function<void()>& body) { onNpu() ? body() : forEachSimdLevel(body); }
    void expectFinding() { ++findings_; }

private:
    uint64_t findings_ = 0;
};

#define BELAY_ON_EVERY_ENGINE(Suite) \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(engineCases()), testing::PrintToStringParamName())

}  // namespace belay::test
