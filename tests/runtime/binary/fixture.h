// One binary, compiled at run time, for all tests.
#pragma once

#include <numeric>

#include "../fixture.h"
#include "acl/acl_rt_compile.h"
#include "runtime/session.h"
#include "support/workspace.h"

namespace belay::test {

inline constexpr const char* kKernels = R"(#include "kernel_operator.h"
#include "../shared/limits.h"
struct Pair { int32_t a, b; };
extern "C" __global__ __vector__ void gather(uint8_t tiny, uint16_t small, uint32_t word, __gm__ int64_t* out,
                                             Pair pair, __gm__ int32_t* table) {
    const int64_t values[] = {tiny, small, word, pair.a, pair.b, table[1]};
    for (int i = 0; i < 6; ++i) out[i] = values[i];
}
namespace fills {
template <typename T>
__global__ __vector__ void ramp(__gm__ T* out, uint32_t count, uint32_t first) {
    AscendC::GlobalTensor<T> global;
    global.SetGlobalBuffer(out + AscendC::GetBlockIdx() * count);
    AscendC::LocalTensor<T> local(AscendC::TPosition::VECCALC, 0, kMostValues);
    AscendC::CreateVecIndex(local, static_cast<T>(first * SCALE), count);
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::DataCopy(global, local, count);
}
}
extern "C" __global__ __mix__(1, 2) __schedmode__(1) void mixed() {}
void onHost() {}
)";

struct Compiled {
    aclError code;
    std::string log;
    std::string image;
    aclrtcProg program;
};

inline Compiled compile(const char* source, std::vector<const char*> options,
                        const std::vector<const char*>& expressions = {}) {
    const char* header = "constexpr int kMostValues = 64;";
    const char* includeName = "../shared/limits.h";
    Compiled result{};
    EXPECT_EQ(aclrtcCreateProg(&result.program, source, "my \"kernels\".asc", 1, &header, &includeName), 0);
    for (const char* expression : expressions) EXPECT_EQ(aclrtcAddNameExpr(result.program, expression), 0);
    result.code = aclrtcCompileProg(result.program, static_cast<int>(options.size()), options.data());
    size_t bytes = 0;
    EXPECT_EQ(aclrtcGetCompileLogSize(result.program, &bytes), 0);
    result.log.assign(bytes, '?');
    EXPECT_EQ(aclrtcGetCompileLog(result.program, result.log.data()), 0);
    EXPECT_EQ(result.log.back(), '\0');
    if (aclrtcGetBinDataSize(result.program, &bytes) != 0) return result;
    result.image.resize(bytes);
    EXPECT_EQ(aclrtcGetBinData(result.program, result.image.data()), 0);
    return result;
}

class Binaries : public Runtime {
protected:
    // By the Itanium ABI.
    static constexpr const char* kRampSymbol = "_ZN5fills4rampIiEEvPT_jj";

    static const Compiled& kernels() {
        static const Compiled compiled =
            compile(kKernels, {"--npu-arch=dav-2201", "-DSCALE=10"}, {"fills::ramp<int32_t>", "&gather", "onHost"});
        return compiled;
    }

    void SetUp() override {
        Runtime::SetUp();
        ASSERT_EQ(kernels().code, 0) << kernels().log;
        ASSERT_EQ(load(kernels().image, &binary), 0) << recentError();
    }
    void TearDown() override {
        EXPECT_TRUE(binary == nullptr || aclrtBinaryUnLoad(binary) == 0);
        Runtime::TearDown();
    }

    static aclError load(const std::string& image, aclrtBinHandle* handle) {
        return aclrtBinaryLoadFromData(image.data(), image.size(), nullptr, handle);
    }
    aclrtFuncHandle function(const char* symbol) const {
        aclrtFuncHandle handle = nullptr;
        EXPECT_EQ(aclrtBinaryGetFunction(binary, symbol, &handle), 0) << recentError();
        return handle;
    }

    aclrtBinHandle binary = nullptr;
};

}  // namespace belay::test
