// Address spaces, core types and the two sides of a source. Each expected value follows from the source.
#include "kernel_program.h"

namespace belay::test {
namespace {

using DeviceCode = KernelProgram;

TEST_F(DeviceCode, OverloadsTellSidesAndAddressSpacesApart) {
    writeProgram(R"(
__aicore__ inline int where(__gm__ int*) { return 1; }
__aicore__ inline int where(__ubuf__ int*) { return 2; }
__aicore__ inline int where(int*) { return 3; }
__aicore__ inline int side() { return 4; }
inline int side() { return 5; }
struct Choice {
    template <int N> __aicore__ int pick() { return 0; }
    template <> __aicore__ int pick<1>() { return 6; }
};
__global__ __vector__ void 核(__gm__ int* out) {
    int own = 0;
    out[0] = where(out) * 100 + where((__ubuf__ int*)0) * 10 + where(&own);
    out[1] = side() * 10 + Choice().pick<1>();
})",
                 R"(SHOW("found", 2, 核<<<1>>>(out)); std::printf("%d\n", side());)");
    EXPECT_EQ(outputOf("belay run k.asc"), "found: 123 46\n5\n");
}

TEST_F(DeviceCode, EachCoreStartsWithItsOwnBlockLocalVariables) {
    writeProgram(R"(
struct Tally { int calls, sum; };
__BLOCK_LOCAL__ __inline__ Tally tally;
__BLOCK_LOCAL__ int base = 7;
__aicore__ __attribute__((noinline)) inline void count(int value) { ++tally.calls; tally.sum += value; }
__global__ __vector__ void k(__gm__ int* out) {
    const int block = AscendC::GetBlockIdx();
    count(base++);
    AscendC::SyncAll();
    count(block);
    if (block == 2) { out[0] = tally.calls; out[1] = tally.sum; out[2] = base; }
})",
                 R"(SHOW("first", 3, k<<<3>>>(out)); SHOW("again", 3, k<<<3>>>(out));)");
    EXPECT_EQ(outputOf("belay run k.asc"), "first: 2 9 8\nagain: 2 9 8\n");
}

TEST_F(DeviceCode, TakesWhatProductionKernelsBorrowFromTheVendor) {
    writeProgram(R"(
struct Unqualified { Unqualified(int given) : value(given) {} int value; };
__host__ __aicore__ inline int throughBothSides(int given) { return Unqualified(given).value; }
__aicore__ inline int64_t CeilAlign(int64_t value, int64_t unit) { return (value + unit - 1) / unit * unit; }
using Tile = const LocalTensor<int32_t>&;
__aicore__ inline void apply(Tile x, void (*call)(Tile, Tile, Tile, uint64_t, uint8_t, const BinaryRepeatParams&)) {
    call(x, x, x, 8, 1, {});
}
__global__ __vector__ void k(__gm__ int* out) {
    TPipe first;
    first.Destroy();
    const TPipe copy = first;
    const LocalTensor<int32_t> tile = copy.GetAbsAddr<TPosition::VECCALC, int32_t>(64, 8);
    Duplicate(tile, 7, 8);
    apply(tile, Mul);
    GlobalTensor<int> whole, bare;
    whole.SetGlobalBuffer(out);
    bare.address_ = whole.address_ + 1;
    out[0] = tile.GetValue(7);
    bare.SetValue(0, throughBothSides(5));
    out[2] = CeilAlign(uint64_t{70001}, 16);
    out[3] = get_repeat_ceiling(65, 64) + float32_t{1};
})",
                 R"(SHOW("found", 4, k<<<1>>>(out));)");
    EXPECT_EQ(outputOf("belay run k.asc"), "found: 49 5 70016 3\n");
    write("bare.asc", R"(#include "kernel_operator.h"
inline __gm__ struct OpSystemRunCfg settings{std::max(3UL, 4UL)};
__global__ __vector__ void k(__gm__ uint64_t* out) { *out = settings.l2Cacheoffset; })");
    outputOf("belay cc -c bare.asc");
}

TEST_F(DeviceCode, ATemplatePassesItsOwnStaticConfigByReference) {
    writeProgram(R"(
struct Config { int first, second; };
__aicore__ __attribute__((noinline)) inline int digits(const Config& config) { return config.first * 10 + config.second; }
template <const Config& config> __aicore__ inline int use() { return digits(config); }
template <typename T> struct Worker {
    __aicore__ int run() { static constexpr Config config{3, 4}; return use<config>(); }
};
template <typename T> __aicore__ inline int alone() { static constexpr Config config{5, 6}; return use<config>(); }
__global__ __vector__ void k(__gm__ int* out) {
    out[0] = Worker<half>().run();
    out[1] = alone<float>();
})",
                 R"(SHOW("found", 2, k<<<1>>>(out));)");
    EXPECT_EQ(outputOf("belay run k.asc"), "found: 34 56\n");
}

TEST_F(DeviceCode, AssertionsThatTheChipNeverReadsNeedNotCompile) {
    writeProgram(R"(__global__ __vector__ void k(__gm__ int* out) {
    ASCENDC_ASSERT(renamedLongAgo > 0, { KERNEL_LOG(KERNEL_ERROR, "%d", renamedLongAgo); });
    out[0] = VALUE;
})",
                 R"(SHOW("found", 1, k<<<1>>>(out));)");
    EXPECT_EQ(outputOf("belay run -DVALUE=7 k.asc"), "found: 7\n");
    EXPECT_TRUE(mentions(errorOf("belay run -DVALUE=absent k.asc"), "1 error generated"));
}

TEST_F(DeviceCode, VariablesInGlobalMemoryCanBeCopiedAndHaveBounds) {
    writeProgram(R"(const static __gm__ int kPrimes[5] = {2, 3, 5, 7, 11};
__global__ __vector__ void k(__gm__ int* out, int count) {
    GlobalTensor<int> table;
    table.SetGlobalBuffer(const_cast<__gm__ int*>(kPrimes));
    LocalTensor<int> tile(TPosition::VECIN, 0, 64);
    DataCopy(tile, table, count);
    PipeBarrier<PIPE_ALL>();
    out[0] = tile(4) * 10 + tile(1);
})",
                 R"(SHOW("found", 1, k<<<1>>>(out, 8)); SHOW("beyond", 1, k<<<1>>>(out, 64));)");
    const std::string output = reportOf("belay run k.asc");
    EXPECT_TRUE(mentions(output, "found: 113\n"));
    EXPECT_TRUE(mentions(output, "reads bytes 0 to 255 of a device allocation of 20 bytes"));
}

TEST_F(DeviceCode, PointersIntoUbAreOffsetsAndArraysTakeRoom) {
    writeProgram(R"(__global__ __vector__ void offsets(__gm__ int* out, uint32_t at) {
    LocalTensor<int> tile(TPosition::VECCALC, 64, 8);
    tile.SetValue(3, 17);
    out[0] = reinterpret_cast<__ubuf__ int*>(at)[19];
    out[1] = static_cast<int>(reinterpret_cast<uint64_t>(tile.GetPhyAddr()));
}
__global__ __vector__ void arrays(__gm__ int* out, int index) {
    __ubuf__ int first[8];
    __ubuf__ int second[ROOM];
    first[index] = 5;
    second[index] = 7;
    out[0] = first[index] * 10 + second[index];
    out[1] = static_cast<int>(reinterpret_cast<uint64_t>(second) - reinterpret_cast<uint64_t>(first));
})",
                 R"(SHOW("offsets", 2, offsets<<<1>>>(out, 0)); SHOW("arrays", 2, arrays<<<1>>>(out, 3));
                    SHOW("beyond", 0, offsets<<<1>>>(out, 192 * 1024));)");
    const std::string output = reportOf("belay run -DROOM=8 k.asc");
    EXPECT_TRUE(mentions(output, "offsets: 17 64\narrays: 57 32\n"));
    EXPECT_TRUE(mentions(output, "k.asc:4 in offsets"));
    EXPECT_TRUE(mentions(errorOf("belay cc -DROOM=50000 -c k.asc"),
                         "k.asc:9:18: error: with this one, a kernel's __ubuf__ variables take 200032 bytes"));
}

TEST_F(DeviceCode, ArraysOfTheCubeLieInTheirBuffers) {
    writeProgram(R"(__global__ __cube__ void k(__gm__ int* out) {
    __cbuf__ half first[24], second[16];
    __ca__ half left[16], right[ROOM];
    out[0] = static_cast<int>(reinterpret_cast<uint64_t>(second) - reinterpret_cast<uint64_t>(first));
    out[1] = static_cast<int>(reinterpret_cast<uint64_t>(right) - reinterpret_cast<uint64_t>(left));
})",
                 R"(SHOW("apart", 2, k<<<1>>>(out));)");
    EXPECT_EQ(outputOf("belay run -DROOM=256 k.asc"), "apart: 64 512\n");
    EXPECT_TRUE(
        mentions(errorOf("belay cc -DROOM=32768 -c k.asc"), "__ca__ variables take 66048 bytes, but L0A has 65536"));
}

TEST_F(DeviceCode, AQuotientByZeroMattersOnlyWhenItIsUsed) {
    writeProgram(
        R"(__global__ __vector__ void k(__gm__ int* out, int divisor, bool isUsed) {
    const uint32_t rest = (AscendC::GetBlockIdx() + 17) % divisor;
    AscendC::LocalTensor<float> tile(AscendC::TPosition::VECCALC, 0, 64);
    if (isUsed) AscendC::Duplicate(tile, 1.0F, 8 * rest);
    *out = isUsed ? rest : 9;
})",
        R"(SHOW("unused", 1, k<<<1>>>(out, 0, false)); SHOW("right", 1, k<<<1>>>(out, 5, true)); SHOW("used", 0, k<<<1>>>(out, 0, true));)");
    for (const std::string level : {"-O0", "-O2"}) {
        const std::string output = reportOf("belay run k.asc " + level);
        EXPECT_TRUE(mentions(output, "unused: 9\nright: 2\n"));
        EXPECT_TRUE(mentions(output, "divided by zero"));
    }
}

TEST_F(DeviceCode, TheCoresFollowFromTheInstructionsReached) {
    writeProgram(
        R"(
template <bool kCube, bool kVector> __global__ void k(__gm__ int* out, bool works) {
    add(out + (g_coreType == AIC ? 0 : 1), 1);
    if (!works) return;
    LocalTensor<half> a, b;
    LocalTensor<float> c;
    if constexpr (kCube) Mmad(c, a, b, MmadParams());
    if constexpr (kVector) Add(c, c, c, 8);
}
__global__ void scalarOnly(__gm__ int* out) { *out = 1; })",
        R"(SHOW("cube", 2, k<true, false><<<3>>>(out, false)); SHOW("vector", 2, k<false, true><<<3>>>(out, false));
                    SHOW("both", 2, k<true, true><<<3>>>(out, false));)");
    const std::string output = outputOf("belay run k.asc");
    EXPECT_TRUE(mentions(output, "cube: 3 0\nvector: 0 3\nboth: 3 6\n"));
    EXPECT_TRUE(mentions(output, "warning: the kernel 'scalarOnly' has only scalar code"));
}

TEST_F(DeviceCode, MacrosMayBeForOneSide) {
    writeProgram(
        "#ifndef ON_HOST\n#define ON_HOST 0\n#endif\n#ifndef ON_DEVICE\n#define ON_DEVICE 0\n#endif\n__global__ "
        "__vector__ void k(__gm__ int* out) "
        "{ *out = ON_HOST + ON_DEVICE + ON_BOTH; }",
        R"(SHOW("device", 1, k<<<1>>>(out)); std::printf("host: %d\n", ON_HOST + ON_DEVICE + ON_BOTH);)");
    EXPECT_EQ(outputOf("belay run -DON_BOTH=100 -Xhost-start -DON_HOST=1 -Xhost-end -Xaicore-start -DON_DEVICE=20 "
                       "-Xaicore-end k.asc"),
              "device: 120\nhost: 101\n");
    EXPECT_TRUE(mentions(errorOf("belay cc -Xhost-start k.asc"), "-Xhost-start has no -Xhost-end"));
}

TEST_F(DeviceCode, HostFilesGoToTheHostCompilerAndHaveNoArchitecture) {
    write("kernel.cpp",
          "__global__ __vector__ void k(__gm__ int* out) { *out = __NPU_ARCH__; }\nvoid launch(void* out) { "
          "k<<<1>>>((int*)out); }\n");
    write(
        "main.cpp",
        "#include <cstdio>\n#include \"acl/acl.h\"\nvoid launch(void*);\nint main() {\n  int value; void* out;\n"
        "  aclrtSetDevice(0); aclrtMalloc(&out, 4, ACL_MEM_MALLOC_HUGE_FIRST); launch(out); aclrtSynchronizeDevice();\n"
        "  aclrtMemcpy(&value, 4, out, 4, ACL_MEMCPY_DEVICE_TO_HOST); std::printf(\"%d %d\\n\", value, __GNUC__ > "
        "4);\n}\n");
    outputOf("belay cc --npu-arch=dav-3510 -c kernel.cpp");
    EXPECT_EQ(outputOf("belay cc main.cpp kernel.o && ./a.out"), "3510 1\n");
    EXPECT_EQ(outputOf("BELAY_CXX=clang++-19 belay cc main.cpp kernel.o && ./a.out"), "3510 0\n");
}

TEST_F(DeviceCode, CoverageCountsTheLinesOfAKernel) {
    write("k.asc",
          "#include \"harness.h\"\n__global__ __vector__ void k(__gm__ int* out, int n) {\n  if (n > 5)\n    add(out, "
          "1);\n  add(out, 2);\n}\n"
          "int main() { SHOW(\"sum\", 1, k<<<3>>>(out, 1)); }\n");
    const std::string counts =
        outputOf("belay cc --coverage -O0 k.asc -o p && ./p && llvm-cov-19 gcov -t p-k.gcda | tr -d ' '");
    EXPECT_TRUE(mentions(counts, "#####:4:add(out,1);\n3:5:add(out,2);\n"));
    EXPECT_TRUE(mentions(outputOf("belay cc -MJ entry -c k.asc && cat entry"), "\"file\": \"k.asc\""));
}

TEST_F(DeviceCode, AddressSanitizerSeesAKernelsStack) {
    writeProgram(
        "__global__ __vector__ void k(__gm__ int* out, int index) {\n  int few[4] = {1, 2, 3, 4};\n  *out = "
        "few[index];\n}",
        R"(SHOW("inside", 1, k<<<1>>>(out, 3)); std::fflush(stdout); SHOW("outside", 1, k<<<1>>>(out, 4));)");
    const std::string output = errorOf("belay cc -g -fsanitize=address k.asc -o p && ./p");
    EXPECT_TRUE(output.starts_with("inside: 4\n")) << output;
    EXPECT_TRUE(mentions(output, "stack-buffer-overflow"));
    EXPECT_TRUE(mentions(output, "k.asc:3"));
}

}  // namespace
}  // namespace belay::test
