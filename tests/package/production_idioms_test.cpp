// What production kernels count on, and the vendor's compiler lets pass.
#include <gtest/gtest.h>

#include "belay/acl/device.h"
#include "support/workspace.h"

namespace belay::test {
namespace {

// Runs the kernel `k` on eight floats, and prints them.
std::string programOf(const std::string& kernel) {
    return R"(#include <cmath>
        #include <cstdio>
        #include "acl/acl.h"
        #include "lib/matmul_intf.h"
        using namespace AscendC;
        )" +
           kernel + R"(
        int main() {
            float values[8] = {-2.5F}, *device;
            aclInit(nullptr), aclrtSetDevice(0);
            aclrtMalloc((void**)&device, 1024, ACL_MEM_MALLOC_HUGE_FIRST);
            aclrtMemcpy(device, 32, values, 32, ACL_MEMCPY_HOST_TO_DEVICE);
            k<<<1, nullptr, nullptr>>>(device);
            aclrtSynchronizeDevice();
            aclrtMemcpy(values, 32, device, 32, ACL_MEMCPY_DEVICE_TO_HOST);
            for (float value : values) std::printf("%g ", value);
            aclrtFree(device);
        })";
}

TEST(ProductionIdioms, CompileAndRun) {
    const Workspace folder;
    folder.write("k.asc", programOf(R"(
        namespace limits {
        constexpr uint32_t kBits = 0xFF800000;
        const float kLeast = *(float*)(&kBits);
        }
        template <typename T>
        __aicore__ inline void Copy(const LocalTensor<T>& to, const LocalTensor<T>&, uint32_t) { to.SetValue(0, 49); }
        template <bool isRare>
        struct Roots {
            static constexpr SqrtConfig kExact = {SqrtAlgo::PRECISION_0ULP_FTZ_FALSE};
            LocalTensor<float> tile{TPosition::VECCALC, 0, 8};
            float rope = 1;
            __aicore__ inline float run() {
                if constexpr (isRare) return this->ropes;
                Copy(tile, tile, 1);
                Sqrt<float, kExact>(tile, tile, 1);
                if (rope == 0) Cast(tile.ReinterpretCast<int32_t>(), tile.ReinterpretCast<int32_t>(), RoundMode::CAST_NONE, 8);
                return tile.GetValue(0);
            }
        };
        __global__ __vector__ void k(__gm__ float* x) {
            x[1] = std::abs(x[0]), x[2] = limits::kLeast, x[3] = Roots<RARE>().run();
        })"));
    EXPECT_EQ(folder.outputOf("belay run --arch dav-3510 -DRARE=false k.asc"), "-2.5 2.5 -inf 7 0 0 0 0 ");
    EXPECT_TRUE(mentions(folder.errorOf("belay run --arch dav-3510 -DRARE=true k.asc"), "no member named 'ropes'"));
}

TEST(ProductionIdioms, ADiscardedCacheLosesOnlyUnflushedStores) {
    const Workspace folder;
    folder.write("k.asc", programOf(R"(__global__ __vector__ void k(__gm__ float* x) {
            x[1] = 4;
            dcci(x, SINGLE_CACHE_LINE, CACHELINE_OUT);
            AGAIN;
        })"));
    const std::string run = "belay run --arch dav-3510 k.asc ";
    EXPECT_EQ(folder.outputOf(run + "--cce-no-dcache-flush '-DAGAIN=dci()'"), "-2.5 4 0 0 0 0 0 0 ");
    EXPECT_TRUE(mentions(folder.errorOf(run + "'-DAGAIN=x[2] = 1, dci()'"), "which dci discards"));
}

TEST(ProductionIdioms, SumsWithoutABufferStartAtZero) {
    const Workspace folder;
    folder.write("k.asc", programOf(R"(__global__ __cube__ void k(__gm__ float* x) {
            LocalTensor<half> a(TPosition::A2, 0, 256), b(TPosition::B2, 0, 256);
            LocalTensor<float> sums;
            GlobalTensor<float> out;
            out.SetGlobalBuffer(x);
            InitConstValue(a, InitConstValueParams<half>(1, 1, 0, 2));
            InitConstValue(b, InitConstValueParams<half>(1, 1, 0, 3));
            PipeBarrier<PIPE_ALL>();
            Mmad(sums, a, b, MmadParams(16, 16, 16, 0, false, true));
            PipeBarrier<PIPE_ALL>();
            Fixpipe(out, sums, FixpipeParamsV220(16, 16, 16, 16, false));
        })"));
    const std::string output = folder.outputOf("belay run k.asc 2>&1");
    EXPECT_TRUE(mentions(output, "96 96 96 96 96 96 96 96"));
    EXPECT_TRUE(mentions(output, "dst was never given a buffer"));
}

TEST(ProductionIdioms, AMatmulPolicyWithItsOwnModuleIsRefusedWhereItIsUsed) {
    const Workspace folder;
    folder.write("k.asc", programOf(R"(
        template <typename IMPL>
        struct Out {
            MATMUL_USE_MODULE(Context);
            __aicore__ int rows() { return MATMUL_MODULE(Context)->rows; }
        };
        template <const auto& config, typename IMPL, typename... Types>
        struct Own : Impl::Detail::MatmulPolicy<config, IMPL, Types...> {
            using CopyCubeOut = Out<IMPL>;
        };
        using Matrix = MatmulType<TPosition::GM, CubeFormat::ND, float>;
        __global__ __cube__ void k(__gm__ float*) {
            MatmulImpl<Matrix, Matrix, Matrix, Matrix, CFG_NORM, MatmulCallBackFunc<>, POLICY> product;
        })"));
    folder.outputOf("belay cc -c -DPOLICY=Impl::Detail::MatmulPolicy k.asc");
    EXPECT_TRUE(mentions(folder.errorOf("belay cc -c -DPOLICY=Own k.asc"), "replaces one of the vendor's modules"));
}

// The reference gives major * 10000000 + minor * 100000 + patch * 1000.
TEST(ProductionIdioms, TheToolkitHasAVersionButNoDriver) {
    std::string name = "ge_compiler";
    char text[ACL_PKG_VERSION_MAX_SIZE] = {};
    int32_t number = 0;
    EXPECT_EQ(aclsysGetVersionStr(name.data(), text), ACL_SUCCESS);
    EXPECT_STREQ(text, "9.1.0");
    EXPECT_EQ(aclsysGetVersionNum(name.data(), &number), ACL_SUCCESS);
    EXPECT_EQ(number, 90100000);
    name = "driver";
    EXPECT_EQ(aclsysGetVersionNum(name.data(), &number), ACL_ERROR_INVALID_FILE);
}

}  // namespace
}  // namespace belay::test
