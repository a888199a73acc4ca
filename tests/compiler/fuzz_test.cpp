// The fuzzer's promises on its seeds, on what it has found, and on text that is very long or very deep.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "compiler/error.h"
#include "compiler/files.h"
#include "compiler/fuzz/rewriter_fuzzer.h"
#include "compiler/rewriter.h"
#include "compiler/text.h"

namespace belay::compiler {
namespace {

// The steps that rewriting takes. Throws SourceError.
size_t stepsFor(const std::string& source) {
    const TranslationUnit unit(expandedForFuzzing(source), {"/belay/", {}, [&](auto&) { return source; }});
    rewrite(unit, {.core = CoreKind::Cube, .hasTwoBuilds = true});
    return unit.tokens().steps();
}

// Each $ becomes the number of the copy, and each @ that of the copy before.
std::string repeated(std::string_view part, size_t count) {
    std::string text;
    for (size_t i = 1; i <= count; ++i)
        text += replaced(replaced(part, "$", std::to_string(i)), "@", std::to_string(i - 1));
    return text;
}

TEST(Fuzzer, SeedsKeepEveryPromise) {
    const std::string seeds = readFile(BELAY_SOURCE_DIR "/tests/compiler/fuzz/seeds.txt");
    for (const std::string_view seed : split(seeds, '\n')) EXPECT_EQ(brokenPromise(seed), "") << seed;
    int files = 0;
    for (const char* folder : {BELAY_SOURCE_DIR "/examples", BELAY_SOURCE_DIR "/tests/compiler/fixtures"}) {
        for (const auto& file : std::filesystem::directory_iterator(folder)) {
            if (file.path().extension() != ".asc") continue;
            EXPECT_EQ(brokenPromise(readFile(file.path())), "") << file;
            ++files;
        }
    }
    EXPECT_GT(files, 5);
}

TEST(Fuzzer, FindingsStayFixed) {
    for (const char* source : {
             "int[host x = , aicore] i",
             "f(__belay_cores)",
             "k<<<\"a\\\nb\">>>(x);",
         }) {
        // The length chooses the kind of build.
        for (const char* padding : {"", " ", "  "})
            EXPECT_EQ(brokenPromise(source + std::string(padding)), "") << source;
    }
}

TEST(Fuzzer, RandomTokensKeepEveryPromise) {
    const std::vector<std::string_view> pieces = split(
        "<<<|>>>|<|>|(|)|{|}|[|]|;|,|::|.|k|k(|void k(int a) {|k<<<1>>>(a)|__global__|__aicore__|__mix__|"
        "KERNEL_TASK_TYPE_DEFAULT|g_coreType|operator|template|inline|class|namespace|R\"(|\"|'|\n# 3 \"|\n|/*|=|"
        "[aicore]|__func__|__belay_global|__kfc_workspace__",
        '|');
    std::mt19937 random(1);
    for (int round = 0; round < 10000; ++round) {
        std::string source;
        for (size_t length = random() % 14; length > 0; --length)
            source.append(pieces[random() % pieces.size()]) += ' ';
        ASSERT_EQ(brokenPromise(source), "") << source;
    }
}

struct Shape {
    const char* opening;
    const char* middle = "";
    const char* closing = "";

    std::string times(size_t count) const { return repeated(opening, count) + middle + repeated(closing, count); }
};

TEST(Rewriting, IsLinearInLargePrograms) {
    const Shape shapes[] = {
        {"__global__ void k$(int a) { f(a); } void g$() { k$<<<1>>>(2); }\n"},
        {"__global__ void k$() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY); }\n"},
        {"__global__ __vector__ void k$(); __global__ void k$() { puts(__func__); }\n"},
        {"__aicore__ void f$() { f@(); } __global__ void k$() { f$(); }\n", "void f0() { Mmad(); }"},
        {"template <class T> __global__ void k$() {} void g$() { k$<A<B>><<<1>>>(); }\n"},
        {"if (g_coreType == 1) { ", "k<<<1>>>();", "}"},
        {"namespace n { __aicore__ void f() {} ", "__global__ void k() {}", "}"},
        {"(", "k<<<1>>>()", ")"},
    };
    for (const Shape& shape : shapes) {
        EXPECT_LT(stepsFor(shape.times(2000)), 11 * stepsFor(shape.times(200))) << shape.opening;
    }
}

TEST(Rewriting, TakesAnyDepthOfBrackets) {
    EXPECT_EQ(brokenPromise("__global__ void k() " + Shape{"{([", "k<<<1>>>()", "])}"}.times(30000)), "");
    EXPECT_NO_THROW(stepsFor(Shape{"k<<<(", "1", ")>>>()"}.times(10)));
}

TEST(Rewriting, RefusesTangledTextBeforeItTakesLong) {
    for (const Shape& shape : {Shape{"k<<<(", "1", ")>>>()"}, Shape{"__aicore__ "}, Shape{"__mix__(", "", ")"},
                               Shape{"__global__ void k() {", "", "}"}}) {
        try {
            ADD_FAILURE() << shape.opening << " took " << stepsFor(shape.times(2000));
        } catch (const SourceError& error) {
            EXPECT_TRUE(
                std::string(error.what()).starts_with("k.asc:1: error: launches or device qualifiers are nested"))
                << error.what();
        }
    }
}

}  // namespace
}  // namespace belay::compiler
