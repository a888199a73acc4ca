#include "compiler/fuzz/rewriter_fuzzer.h"

#include <fmt/core.h>

#include <cstdlib>
#include <set>
#include <tuple>

#include "compiler/error.h"
#include "compiler/rewriter.h"
#include "compiler/text.h"

namespace belay::compiler {
namespace {

constexpr size_t kRepeats = 300;
constexpr size_t kLongestRepeated = 48;
constexpr size_t kMostRepeatedParts = 3;

constexpr std::pair<std::string_view, std::string_view> kMacros[] = {
    {"__global__", "__belay_global(ASCENDC_CUBE_ONLY)"},
    {"__aicore__", "__belay_device"},
    {"__vector__", "__belay_cores(0, 1)"},
    {"__cube__", "__belay_cores(1, 0)"},
    {"__mix__", "__belay_cores"},
    {"__simd_vf__", "__belay_device __belay_vector_function"},
    {"__kfc_workspace__", "__belay_workspace"},
    {"KERNEL_TASK_TYPE_DEFAULT", "__belay_task_type"},
    {"ASCEND_IS_AIC", "__belay_constexpr(g_coreType == 1)"},
    {"g_coreType", "__belay_core_type"}};

// The rewriter may replace or drop these words. It must keep all others.
bool isDialect(const Token& token) {
    return startsWithOneOf(token.text, {"__belay_", "__simt_", "__inline"}) ||
           isOneOf(token.text, {"__fp16", "__bf16", "aicore", "host", "inline", "false", "__func__", "__FUNCTION__",
                                "__PRETTY_FUNCTION__"});
}

bool isPlainCpp(const Tokens& tokens) {
    for (size_t i = 0; i < tokens.size(); ++i) {
        if (isDialect(tokens[i]) || (tokens[i] == "<" && tokens[i + 1] == "<" && tokens[i + 2] == "<")) return false;
    }
    return true;
}

// The compiler refuses such a line whatever becomes of it.
bool hasUnclosedQuote(const Tokens& tokens) {
    const auto isUnclosed = [](std::string_view text) {
        const size_t quote = text.find_first_of("\"'");
        if (quote == text.npos) return false;
        const size_t backslashes = text.size() - 2 - text.find_last_not_of('\\', text.size() - 2);
        return quote + 1 == text.size() || text.back() != text[quote] || backslashes % 2 == 1;
    };
    for (size_t i = 0; i < tokens.size(); ++i) {
        if (startsWithOneOf(tokens[i].text, {"\"", "'", "R", "L", "u", "U"}) && isUnclosed(tokens[i].text)) return true;
    }
    return std::ranges::any_of(tokens.files(), [&](const SourceFile& file) { return isUnclosed(file.quoted); });
}

bool isBalanced(const Tokens& tokens) {
    std::string expected;
    for (size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i].opensGroup()) expected += tokens[i] == "(" ? ')' : tokens[i] == "[" ? ']' : '}';
        if (!tokens[i].closesGroup()) continue;
        if (!expected.ends_with(tokens[i].text)) return false;
        expected.pop_back();
    }
    return expected.empty();
}

// The first word that is no longer on its line of its file. Qualifiers vanish with their arguments.
std::string firstWordMoved(const Tokens& before, const Tokens& after) {
    const auto placeOf = [](const Tokens& tokens, size_t i) {
        return std::tuple(tokens[i].line, tokens[i].text, tokens.files()[tokens[i].file].quoted);
    };
    std::set<std::tuple<uint32_t, std::string_view, std::string_view>> kept;
    for (size_t i = 0; i < after.size(); ++i) {
        if (after[i].isWord()) kept.insert(placeOf(after, i));
    }
    for (size_t i = 0; i < before.size(); ++i) {
        if (isOneOf(before[i].text, {"__belay_global", "__belay_cores"})) {
            i = before.after(i + 1) - 1;
        } else if (before[i].isWord() && !isDialect(before[i]) && !kept.contains(placeOf(before, i))) {
            return fmt::format("{} is no longer on line {}", before[i].text, before[i].line);
        }
    }
    return "";
}

}  // namespace

std::string expandedForFuzzing(std::string_view input) {
    std::string text;
    size_t index = 0;
    for (const std::string_view part : split(input, '`')) {
        const bool repeats = index % 2 == 1 && index < 2 * kMostRepeatedParts && part.size() <= kLongestRepeated;
        for (size_t copy = 0; copy < (repeats ? kRepeats : 1); ++copy) text += part;
        ++index;
    }
    for (const auto& [name, value] : kMacros) text = replaced(text, name, value);
    return "# 1 \"k.asc\"\n" + text + "\nlastLine";
}

std::string brokenPromise(std::string_view input) {
    const std::string text = expandedForFuzzing(input);
    const Tokens before(text, TextForm::Preprocessed);
    const RewriteOptions builds[] = {{}, {.core = CoreKind::Vector}, {.core = CoreKind::Cube, .hasTwoBuilds = true}};
    std::string result;
    try {
        const TranslationUnit unit(text, {"/belay/", std::nullopt, [&](const std::string& path) {
                                              return std::string(path == "k.asc" ? input : "");
                                          }});
        result = rewrite(unit, builds[input.size() % std::size(builds)]);
    } catch (const SourceError& error) {
        return isPlainCpp(before) ? fmt::format("plain C++ is refused: {}", error.what()) : "";
    } catch (const std::exception& error) {
        return fmt::format("an error that names no line: {}", error.what());
    }
    if (isPlainCpp(before)) return result == text ? "" : "plain C++ is changed";
    if (hasUnclosedQuote(before)) return "";
    const Tokens after(result, TextForm::Preprocessed);
    if (isBalanced(before) && !isBalanced(after)) return "the brackets no longer balance";
    return firstWordMoved(before, after);
}

}  // namespace belay::compiler

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    const std::string broken = belay::compiler::brokenPromise({reinterpret_cast<const char*>(data), size});
    if (broken.empty()) return 0;
    fmt::print(stderr, "broken promise: {}\n", broken);
    std::abort();
}
