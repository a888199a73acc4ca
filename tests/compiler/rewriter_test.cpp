#include "compiler/rewriter.h"

#include <gtest/gtest.h>

#include "compiler/error.h"
#include "compiler/text.h"

namespace belay::compiler {
namespace {

// Stands in for the preprocessor, with short names for the macros.
TranslationUnit unitOf(const std::string& source, std::optional<KernelType> kernelType = std::nullopt,
                       const std::string& file = "k.asc") {
    constexpr std::pair<std::string_view, std::string_view> kMacros[] = {
        {"GLOBAL", "__belay_global(ASCENDC_CUBE_ONLY)"},
        {"CUBE_ONLY_KERNEL", "__belay_global()"},
        {"DEVICE", "__belay_device"},
        {"CORES", "__belay_cores"},
        {"TASK", "__belay_task_type"},
        {"g_coreType", "__belay_core_type"}};
    std::string text = source;
    for (const auto& [name, value] : kMacros) text = replaced(text, name, value);
    return {"# 1 \"" + file + "\"\n" + text, {"/belay/", kernelType, [=](const std::string&) { return source; }}};
}

std::string spelled(const std::string& text) {
    const Tokens tokens(text, TextForm::Preprocessed);
    std::string result;
    for (size_t i = 0; i < tokens.size(); ++i) result.append(tokens[i].text).append(" ");
    return result;
}

std::string rewritten(const std::string& source, const RewriteOptions& options = {}) {
    return spelled(replaced(rewrite(unitOf(source), options), "::belay::device::configureLaunch", "LAUNCH"));
}

TEST(Rewriter, AnchorsLoopsThatMayDoNothing) {
    constexpr std::pair<const char*, const char*> kCases[] = {
        {"while (true) { ++i; }", "while (true) { @ ++i; }"},
        {"for (;;);", "for (;;) { @ }"},
        {"if (a) {} while (*p == 0); while (f()) {}", "if (a) {} while (*p == 0) { @ } while (f()) { @ }"},
        {"while (i < 9) { ++i; }", "while (i < 9) { ++i; }"},
        {"do { f(); } while (1); do f(); while (true);", "do { f(); } while (1); do f(); while (true);"}};
    for (const auto& [before, after] : kCases) {
        const std::string plain = fmt::format("void f() {{ {} }}", before);
        const std::string anchored = replaced(after, "@", R"(__asm__ __volatile__("" :);)");
        EXPECT_EQ(rewritten("DEVICE " + plain), spelled(fmt::format("void f() {{ {} }}", anchored)));
        EXPECT_EQ(rewritten("constexpr DEVICE " + plain), spelled("constexpr " + plain));
        EXPECT_EQ(rewritten(plain), spelled(plain));
    }
}

TEST(Rewriter, OpensAScopeInEachVectorFunction) {
    const std::string declaration = "inline void f(int n);";
    EXPECT_EQ(rewritten("DEVICE __belay_vector_function " + declaration), spelled(declaration));
    EXPECT_EQ(rewritten("template <class T> static DEVICE __belay_vector_function void f(T* p) { g(p); }"),
              spelled("template <class T> static void f(T* p) { const ::belay::device::VectorScope __scope; "
                      "if (!__scope.runs) return; g(p); }"));
}

TEST(Rewriter, MovesTheConfigurationBeforeTheCallee) {
    const std::pair<const char*, const char*> cases[] = {
        {"k<<<1, 0, s>>>(a, b);", "(LAUNCH(1, 0, s), k(a, b));"},
        {"k << <1>> > ();", "(LAUNCH(1), k());"},
        {"return ::a::b<T>::template k<A<B>, (1 > 2)><<<n>>>();",
         "return (LAUNCH(n), ::a::b<T>::template k<A<B>, (1 > 2)>());"},
        {"k<1 << 4, N <= 2><<<n >> 1>>>(x);", "(LAUNCH(n >> 1), k<1 << 4, N <= 2>(x));"},
        {"k<<<f<A<B<C>>>(x), 0>>>(y);", "(LAUNCH(f<A<B<C>>>(x), 0), k(y));"},
        {"k<<<size<A<B>>>>>(y);", "(LAUNCH(size<A<B>>), k(y));"},
        {"k<<<a < b ? 1 : 2>>>(y);", "(LAUNCH(a < b ? 1 : 2), k(y));"},
        {"if (c) (*p)<<<1>>>(); else ::k<<<2>>>();", "if (c) (LAUNCH(1), (*p)()); else (LAUNCH(2), ::k());"},
        {"if (c) ::k<<<1>>>();", "if (c) (LAUNCH(1), ::k());"},
        {"(void)t->all[i].k<<<1>>>();", "(void)(LAUNCH(1), t->all[i].k());"},
        {"pick(1)<<<1>>>(), j<<<2>>>();", "(LAUNCH(1), pick(1)()), (LAUNCH(2), j());"},
        {"k<<<(j<<<1>>>(), 2)>>>();", "(LAUNCH(((LAUNCH(1), j()), 2)), k());"},
        {"k<<<1'0, '>'>>>(\">>>\");", "(LAUNCH(1'0, '>'), k(\">>>\"));"},
        {"inline static __inline__ [host, aicore] __fp16 f();", "inline static half f();"},
        {"x = c ? 1:g_coreType;", "x = c ? 1 : ::belay::device::coreType();"},
    };
    for (const auto& [source, expected] : cases) EXPECT_EQ(rewritten(source), spelled(expected));
}

TEST(Rewriter, LeavesPlainCppAlone) {
    for (const std::string source :
         {"friend Out& operator<<<T>(Out&, A<B<C<T>>>(x));",
          "f(u8R\"(\")k<<<1>>>()\n# 9 \"x\"\n)\", '\"', \"\\\"<<<\");", "int[host x = , aicore] i;",
          "x = table[aicore] + table[aicore] and 1'000;", "#pragma k<<<1\nint x;"}) {
        EXPECT_EQ(rewrite(unitOf(source), {}), "# 1 \"k.asc\"\n" + source);
    }
}

TEST(Rewriter, KeepsEveryTokenOnItsLine) {
    const std::string text =
        rewrite(unitOf("GLOBAL\nvoid k(int l2) { l2;\n#pragma x\nl4 = __func__; }\nl5<<<l5,\n# 40 \"k.asc\" 3\n"
                       "l40\n>>>(R\"(\n)\", l42);\nl43"),
                {});
    const Tokens tokens(text, TextForm::Preprocessed);
    int checked = 0;
    for (size_t i = 0; i < tokens.size(); ++i) {
        if (!tokens[i].text.starts_with('l') || tokens[i] == "launchKernel") continue;
        EXPECT_EQ("l" + std::to_string(tokens[i].line), tokens[i].text);
        ++checked;
    }
    EXPECT_EQ(checked, 8);
}

TEST(Rewriter, NamesEveryParameterForTwoBuilds) {
    const std::string text = rewritten(
        "GLOBAL void k(const ns::Type, unsigned long, unsigned a, Map<int, Box<T>> const& b, T* __restrict c = f(1, "
        "2), "
        "void (*d)(int no), float (&e)[N], typename T::template X<1>::Y f, [[maybe_unused]] struct S g, "
        "decltype(a) h, Tiling, int i[4], Rest&&... j) {}",
        {.core = CoreKind::Cube, .hasTwoBuilds = true});
    EXPECT_TRUE(contains(text, spelled("[a, b, c, d, e, f, g, h, i, j...]"))) << text;
}

TEST(Rewriter, RefusesMalformedLaunchesAtTheirLine) {
    for (const char* source : {"\n<<<1>>>();", "\nk<<<1();", "\nk<<<>>>();", "\nk<<<1>>>;", "\nk<<<1>>>(",
                               "\nGLOBAL int x;", "\nGLOBAL void k() {"}) {
        try {
            ADD_FAILURE() << source << " became " << rewritten(source);
        } catch (const SourceError& error) {
            EXPECT_TRUE(std::string(error.what()).starts_with("k.asc:2: error: ")) << error.what();
        }
    }
}

TEST(KernelTypes, AreStatedOrGuessedFromWhatTheKernelReaches) {
    const std::string classes =
        "namespace n { template <class T> struct Cube { DEVICE void Process(); };"
        "template <class T> DEVICE void Cube<T>::Process() { Mmad(c, a, b); }"
        "struct Vector { TQue<TPosition::VECIN, 1> q; DEVICE void Process() {} }; }"
        "using Product = AscendC::Matmul<A, B, C>;";
    const std::pair<const char*, KernelType> cases[] = {
        {"GLOBAL CORES(1, 1) void k() {}", KernelType::Mixed1To1},
        {"CORES(1, 0) GLOBAL void k(); GLOBAL void k() {}", KernelType::Cube},
        {"GLOBAL void j() { TASK(KERNEL_TYPE_AIC_ONLY); } GLOBAL void k() {}", KernelType::Vector},
        {"DEVICE void f() { TASK(KERNEL_TYPE_MIX_AIC_1_2); } GLOBAL void k() {}", KernelType::Mixed1To2},
        {"GLOBAL void k() { n::Vector v; v.Process(); }", KernelType::Vector},
        {"GLOBAL void k() { n::Cube<int> c; c.Process(); }", KernelType::Cube},
        {"template <class Op> GLOBAL void k() {} void f() { k<n::Cube<int>><<<1>>>(); }", KernelType::Cube},
        {"GLOBAL void k() { n::Cube<int> c; n::Vector v; }", KernelType::Mixed1To2},
        {"GLOBAL void k() { Product p; }", KernelType::Mixed1To2},
        {"CUBE_ONLY_KERNEL void k() { Product p; }", KernelType::Cube},
        {"template <class T> struct Matmul : n::Cube<T> {}; GLOBAL void k() { Matmul<int> m; }", KernelType::Cube},
    };
    for (const auto& [source, expected] : cases)
        EXPECT_EQ(unitOf(classes + source).kernels().back().type, expected) << source;
    EXPECT_EQ(unitOf("GLOBAL void k() {}", KernelType::Cube).kernels()[0].type, KernelType::Cube);
    EXPECT_EQ(unitOf("GLOBAL CORES(0, 1) void k() {}", KernelType::Cube).kernels()[0].type, KernelType::Vector);
}

TEST(DeviceFunctions, AreOutOfLineWhenTheLinkerAllowsOneDefinition) {
    const TranslationUnit unit = unitOf(
        "DEVICE inline void a() {} DEVICE void declared(); struct S : T { void f() {} DEVICE void b() {} };"
        "template <class T> DEVICE void c() {} namespace n { DEVICE S::S() : x{1} {} } template <> DEVICE void "
        "c<int>() {}"
        "int* DEVICE d(int) {} void g() { call([&] DEVICE () {}); }");
    EXPECT_EQ(unit.outOfLineDeviceFunctions(), (Words{"S", "c", "d"}));
}

TEST(SecondBuild, IsOnlyForCodeThatNeedsIt) {
    const std::pair<const char*, bool> cases[] = {
        {"#if defined(__DAV_C310_VEC__)\n#endif", true},
        {"#ifndef SPLIT_CORE_CUBE\n#endif", true},
        {"#define SPLIT_CORE_CUBE\n// __DAV_CUBE__\n#ifdef __DAV_C310__\n#endif", false},
        {"void f() { if (ready() && (g_coreType != AIV)) {} if (AIC == g_coreType) {} }", false},
        {"void f() { if constexpr (g_coreType == AIC) {} }", true},
        {"void f() { if (Is<g_coreType == AIC>::value) {} }", true},
        {"Role<g_coreType> role;", true},
    };
    for (const auto& [source, expected] : cases) {
        EXPECT_EQ(unitOf(source).dependsOnCoreKind(), expected) << source;
        EXPECT_FALSE(unitOf(source, std::nullopt, "/belay/own.h").dependsOnCoreKind()) << source;
    }
}

}  // namespace
}  // namespace belay::compiler
