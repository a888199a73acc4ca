// What the vendor's compiler refuses, from its guide's appendix on C++ and from its recorded errors.
#include <fmt/core.h>

#include <sstream>

#include "kernel_program.h"

namespace belay::test {
namespace {

using Rules = KernelProgram;

struct Breach {
    const char* rule;
    const char* line;
    const char* says;
};

#define KERNEL(name) "__global__ __vector__ void " #name "(__gm__ float* out, uint32_t n)"

const Breach kBreaches[] = {
    {"unsigned-float-cast", KERNEL(a) "{ *out = n; }",
     "cannot cast uint32_t to float on dav-2201; cast to int32_t first"},
    {"unsigned-float-cast",
     "template <class T> __aicore__ T to(float x) { return T(x); }" KERNEL(b) "{ out[to<uint64_t>(*out)] = 0; }",
     "cannot cast float to uint64_t"},
    {"double", KERNEL(c) "{ double x = *out; *out = x * x; }", "use float"},
    {"half-arithmetic", KERNEL(d) "{ half x = *out; *out = x * x; }", "cast the operands to float"},
    {"bfloat16-scalar", KERNEL(e) "{ *out = *(__gm__ bfloat16_t*)out; }", "AscendC::ToFloat"},
    {"recursion", "__aicore__ int down(int x) { return x > 0 ? down(x - 1) : 0; }", "write a loop"},
    {"allocation", KERNEL(f) "{ *out = *new float(1); }", "no heap"},
    {"virtual", "struct V { __aicore__ virtual int f() { return 1; } };" KERNEL(g) "{ V v; *out = v.f(); }",
     "template argument"},
    {"kernel-call", KERNEL(h) "{}" KERNEL(i) "{ h(out, n); }", "cannot call the kernel 'h'"},
    {"kernel-parameter", "__global__ __vector__ void j(const int& n) {}", "take it by value"},
    {"vector-function-parameter", "__simd_vf__ inline void k(__gm__ float* x) {}", "reaches only UB"},
    {"cube-buffer-access", KERNEL(l) "{ *(__ca__ float*)0 = *out; }", "__ca__ pointer"},
    {"stack-size", KERNEL(m) "{ float x[8193]; x[n] = 1; *out = x[0]; }", "needs 32772 bytes of stack"},
    {"element-type", KERNEL(o) "{ LocalTensor<int8_t> x; Exp(x, x, 32); }", "Exp does not take int8"},
    {"element-type",
     KERNEL(p) "{ LocalTensor<int8_t> x; LocalTensor<float> y; if (n > 99) Cast(y, x, RoundMode::CAST_NONE, 8); }",
     "cast in two steps"},
    {"host-call", "int onHost() { return 1; }" KERNEL(q) "{ *out = onHost(); }", "declare it __aicore__"},
    {"host-variable", "float onHostToo = 1;" KERNEL(r) "{ *out = onHostToo; }", "pass its value"},
};

std::string allBreaches() {
    std::string code;
    for (const Breach& breach : kBreaches) code.append(breach.line).push_back('\n');
    return code;
}

std::string errorsAt(const std::string& output, int line) {
    std::string found;
    std::istringstream lines(output);
    for (std::string text; std::getline(lines, text);) {
        if (text.starts_with(fmt::format("k.asc:{}:", line)) && mentions(text, " error: ")) found += text + "\n";
    }
    return found;
}

TEST_F(Rules, EachIsRefusedAtItsLineWithTheFixAndCanBeWaived) {
    writeProgram(allBreaches());
    const std::string output = errorOf("belay cc -ferror-limit=0 -fsyntax-only k.asc");
    std::string waivers;
    int line = 0;
    for (const Breach& breach : kBreaches) {
        const std::string errors = errorsAt(output, ++line);
        EXPECT_TRUE(mentions(errors, breach.says)) << breach.line;
        EXPECT_TRUE(mentions(errors, fmt::format("[-Wbelay-{}]", breach.rule))) << breach.line;
        waivers += fmt::format(" -Wno-belay-{}", breach.rule);
    }
    EXPECT_EQ(outputOf("belay cc -w -fsyntax-only k.asc" + waivers), "");
}

TEST_F(Rules, FollowTheChipAndTheFlags) {
    writeProgram(fmt::format("{}\n{}", kBreaches[0].line, kBreaches[12].line));
    EXPECT_EQ(outputOf("belay cc -fsyntax-only --npu-arch=dav-3510 -mllvm -cce-aicore-stack-size=0x9000 k.asc"), "");
    EXPECT_TRUE(
        mentions(outputOf("belay cc -fsyntax-only -Wno-error=belay-unsigned-float-cast -Wno-belay-stack-size k.asc"),
                 "warning: a kernel cannot cast"));
    EXPECT_TRUE(mentions(errorOf("belay cc -Wno-belay-doubles k.asc"), "names no rule; the choices are host-call"));
}

TEST_F(Rules, LeaveConstantsAndHostCodeAlone) {
    writeProgram(R"(
template <int N> __aicore__ int sumTo() { if constexpr (N == 0) return 0; else return N + sumTo<N - 1>(); }
__global__ __vector__ void k(__gm__ int* out) {
    constexpr uint32_t kCount = 8;
    const float scale = 1.0 / kCount;
    out[0] = static_cast<int>(scale * 800) + sumTo<4>();
}
double onHost(uint32_t n) { return n < 2 ? 1.0 : n * onHost(n - 1); })",
                 R"(SHOW("sum", 1, k<<<1>>>(out)); std::printf("%g\n", onHost(4));)");
    EXPECT_EQ(outputOf("belay run -Wall -Wextra -Werror k.asc"), "sum: 110\n24\n");
}

TEST_F(Rules, AnOperatorMayMixFloatAndUnsigned) {
    writeProgram(R"(
__global__ __vector__ void k(__gm__ int* out, uint32_t n) {
    float share = 1.0f / n;
    share *= n + 92;
    out[0] = static_cast<int>(share < n ? n : share * 2);
})",
                 R"(SHOW("share", 1, k<<<1>>>(out, 8));)");
    EXPECT_EQ(outputOf("belay run k.asc"), "share: 25\n");
}

TEST_F(Rules, AVectorFunctionPrintsFromUb) {
    writeProgram(R"(
__simd_vf__ inline void show(__ubuf__ float* x) {
    __ubuf__ const char* format = "is %d\n";
    printf(format, 7);
    asc_dump<float>(x, 5, 8);
})");
    EXPECT_EQ(outputOf("belay cc -fsyntax-only --npu-arch=dav-3510 k.asc"), "");
}

TEST_F(Rules, ASecondDefinitionIsAnError) {
    for (const std::string twice : {"constexpr int kTile = 1;", "int f() { return 1; }", "struct S {};"}) {
        writeProgram("namespace n {" + twice + "\n" + twice + "}" KERNEL(a) "{}");
        EXPECT_TRUE(mentions(errorsAt(errorOf("belay cc -c k.asc"), 2), "redefinition")) << twice;
    }
}

TEST_F(Rules, SidesAndAddressSpacesDoNotMix) {
    writeProgram("__aicore__ inline int onDevice() { return 1; } int f() { return onDevice(); }\n"
                 KERNEL(a) "{ __ubuf__ float* x = out; }\n"
                 KERNEL(b) "{ float* x = out; }\n"
                 KERNEL(c) "{ LocalTensor<float> x; LocalTensor<half> y; Add(x, x, y, 8); }\n");
    const std::string output = errorOf("belay cc -fsyntax-only k.asc");
    EXPECT_TRUE(mentions(errorsAt(output, 1), "host code cannot call 'onDevice'"));
    EXPECT_TRUE(mentions(errorsAt(output, 2), "__ubuf__ float *"));
    EXPECT_TRUE(mentions(errorsAt(output, 3), "__gm__ float *"));
    EXPECT_TRUE(mentions(errorsAt(output, 4), "'Add'"));
    EXPECT_LT(std::ranges::count(output, '\n'), 30);
}

}  // namespace
}  // namespace belay::test
