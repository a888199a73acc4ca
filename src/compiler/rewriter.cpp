#include "compiler/rewriter.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <gnu/lib-names.h>

#include "compiler/edits.h"
#include "compiler/text.h"

namespace belay::compiler {
namespace {

constexpr size_t kNone = Tokens::kNone;
constexpr const char* kAnchor = R"(__asm__ __volatile__("" :);)";

bool isInCLibrary(std::string_view name) {
    // Looking in libm also searches libc, on which it depends.
    static void* const library = dlopen(LIBM_SO, RTLD_LAZY);
    return library != nullptr && dlsym(library, std::string(name).c_str()) != nullptr;
}

bool isInline(const Token& token) { return isOneOf(token.text, {"inline", "__inline__", "__inline"}); }

class Rewriter {
public:
    Rewriter(const TranslationUnit& unit, const RewriteOptions& options)
        : unit_(unit), tokens_(unit.tokens()), options_(options), edits_(tokens_) {}

    std::string run() {
        std::vector<size_t> launches;
        for (size_t i = 0; i < tokens_.size(); ++i) {
            if (tokens_[i].text.starts_with(marker::kPrefix)) {
                rewriteMarker(i);
            } else if (opensLaunch(tokens_, i)) {
                launches.push_back(i);
            } else if (unit_.isUserCode(i)) {
                rewriteDialect(i);
            }
        }
        for (const Kernel& kernel : unit_.kernels()) {
            keepApartFromCLibrary(kernel.function);
            if (tokens_[kernel.function.end] == "{") wrapBody(kernel);
            anchorLoops(kernel.function);
        }
        // Last first, so that a launch inside another's configuration is complete when that is moved.
        for (auto opening = launches.rbegin(); opening != launches.rend(); ++opening) {
            rewriteLaunch(parseLaunch(tokens_, *opening));
        }
        return edits_.apply();
    }

private:
    void rewriteMarker(size_t i) {
        const Token& token = tokens_[i];
        // Belay's own inline functions are the same in every build.
        const bool coreIsConstant = options_.core && unit_.isUserCode(i);
        if (token == marker::kGlobal || token == marker::kCores) {
            if (tokens_[i + 1] != "(" || tokens_.partner(i + 1) == kNone) {
                tokens_.refuse(i, "expected the arguments of this qualifier in parentheses");
            }
            edits_.erase(i, tokens_.partner(i + 1));
        } else if (token == marker::kCoreType) {
            // The space keeps a colon before it from joining the two that follow.
            edits_.replace(i, !coreIsConstant                   ? " ::belay::device::coreType()"
                              : options_.core == CoreKind::Cube ? " ::AscendC::AIC"
                                                                : " ::AscendC::AIV");
        } else if (token == marker::kConstexpr && coreIsConstant) {
            edits_.replace(i, "constexpr");
        } else if (token == marker::kVectorFunction) {
            openVectorScope(i);
        } else if (token == marker::kAiCpu) {
            tokens_.refuse(i, "Belay does not support AI CPU kernels (__aicpu__)");
        } else if (isOneOf(token.text, {marker::kDevice, marker::kTaskType, marker::kWorkspace, marker::kConstexpr})) {
            edits_.erase(i, i);
            if (token != marker::kDevice || !unit_.isUserCode(i) || i < anchoredUpTo_) return;
            if (const std::optional<Function> function = findFunction(tokens_, i)) anchorLoops(*function);
        }
    }

    // Optimised, a loop that does nothing is a jump without a source line, or is gone. An empty asm statement costs
    // nothing and keeps both, for the report of a timeout.
    void anchorLoops(const Function& function) {
        const size_t close = tokens_.partner(function.end);
        if (tokens_[function.end] != "{" || close == kNone) return;
        anchoredUpTo_ = close;
        if (findToken(tokens_, function.first, function.name, "constexpr") != kNone) return;
        bool afterDo = false;
        for (size_t i = function.end; i < close; ++i) {
            afterDo |= tokens_[i] == "do" && tokens_[i + 1] != "{";
            if (!isOneOf(tokens_[i].text, {"while", "for"}) || tokens_[i + 1] != "(") continue;
            const size_t body = tokens_.after(i + 1);
            const bool isEndless = tokens_[i] == "while" ? body == i + 4 && isOneOf(tokens_[i + 2].text, {"true", "1"})
                                                         : tokens_[i + 2] == ";" && tokens_[i + 3] == ";";
            const bool mayEndDo = afterDo || (tokens_[i - 1] == "}" && tokens_[tokens_.partner(i - 1) - 1] == "do");
            if (tokens_[body] == "{" && (isEndless || tokens_[body + 1] == "}")) {
                edits_.insertAfter(body, kAnchor);
            } else if (tokens_[body] == ";" && (tokens_[i] == "for" || !mayEndDo)) {
                edits_.replace(body, fmt::format("{{ {} }}", kAnchor));
            }
        }
    }

    // A vector function may be called like any other, so it has to announce itself.
    void openVectorScope(size_t qualifier) {
        edits_.erase(qualifier, qualifier);
        const std::optional<Function> function = findFunction(tokens_, qualifier);
        if (!function || tokens_[function->end] != "{") return;
        const bool returnsNothing = findToken(tokens_, qualifier, function->name, "void") != kNone;
        edits_.insertAfter(function->end, fmt::format("const ::belay::device::VectorScope __scope; {}",
                                                      returnsNothing ? "if (!__scope.runs) return; " : ""));
    }

    // Spellings that the vendor's compiler takes and g++ does not.
    void rewriteDialect(size_t i) {
        const Token& token = tokens_[i];
        if (token == "__fp16") {
            edits_.replace(i, "half");
        } else if (token == "__bf16") {
            edits_.replace(i, "bfloat16_t");
        } else if (token == "__simt_vf__" || token == "__simt_callee__") {
            tokens_.refuse(i, "Belay does not support SIMT functions (__simt_vf__, __simt_callee__) yet");
        } else if (token == "[" && isOneOf(tokens_[i + 1].text, {"aicore", "host"})) {
            const size_t next = tokens_.after(i);
            const bool isList = next == i + 5 && tokens_[i + 2] == ",";
            if ((next == i + 3 || isList) && tokens_[next].isWord() && tokens_[next - 2] == "aicore" &&
                !isOneOf(tokens_[next].text, {"and", "or", "xor", "bitand", "bitor", "not_eq", "mutable"})) {
                edits_.erase(i, next - 1);
            }
        } else if (token == "false" && tokens_[i - 2] == "static_assert" && isOneOf(tokens_[i + 1].text, {",", ")"})) {
            // In a template, a lambda is not evaluated before its branch is instantiated.
            edits_.replace(i, "[] { return false; }()");
        } else if (isInline(token) && followsInline(i)) {
            edits_.erase(i, i);
        }
    }

    bool followsInline(size_t i) const {
        for (--i; tokens_[i].isWord() || tokens_[i] == ")" || tokens_[i] == "]"; --i) {
            if (isInline(tokens_[i])) return true;
            if (!tokens_[i].isWord()) i = std::min(i, tokens_.partner(i));
        }
        return false;
    }

    // With C linkage, a kernel named `select` would clash with the C library's function, or replace it for the
    // whole process. As a C++ function it is one more overload.
    void keepApartFromCLibrary(const Function& kernel) {
        if (tokens_[kernel.first] == "template" || !isInCLibrary(tokens_[kernel.name].text)) return;
        const size_t linkage = findToken(tokens_, kernel.first, kernel.name, "\"C\"");
        const auto has = [&](auto word) { return findToken(tokens_, kernel.first, kernel.name, word) != kNone; };
        if (linkage != kNone) {
            edits_.replace(linkage, "\"C++\"");
        } else if (!has("static") && !has("extern")) {
            edits_.insertBefore(kernel.first, "extern \"C++\" ");
        }
    }

    // Two builds of a body may use different parameters, but must agree on the closure's layout.
    std::string captures(const Function& kernel) const {
        if (!options_.hasTwoBuilds) return "=";
        return listNames(namedParameters(tokens_, kernel), [&](const Parameter& parameter) {
            return std::string(tokens_[parameter.name].text) + (parameter.isPack ? "..." : "");
        });
    }

    // Inside the lambda, __func__ would say "operator()".
    std::string keepFunctionNames(size_t open, size_t close) {
        std::string declarations;
        for (const std::string_view name : {"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"}) {
            size_t use = findToken(tokens_, open, close, name);
            if (use == kNone) continue;
            declarations += fmt::format("[[maybe_unused]] static constexpr auto& __kernel{0} = {0}; ", name);
            for (; use != kNone; use = findToken(tokens_, use + 1, close, name)) {
                edits_.replace(use, fmt::format("__kernel{}", name));
            }
        }
        return declarations;
    }

    // The parameter marked __kfc_workspace__ is what GetSysWorkSpacePtr() returns.
    std::string adoptWorkspace(const Function& kernel) const {
        for (const Parameter& parameter : namedParameters(tokens_, kernel)) {
            if (findToken(tokens_, parameter.first, parameter.name, marker::kWorkspace) == kNone) continue;
            return fmt::format("::belay::device::setSystemWorkspace((unsigned char*){});",
                               tokens_[parameter.name].text);
        }
        return "";
    }

    void wrapBody(const Kernel& kernel) {
        const size_t open = kernel.function.end;
        const size_t close = tokens_.partner(open);
        if (close == kNone) tokens_.refuse(open, "expected } at the end of this kernel");
        edits_.insertAfter(
            open,
            fmt::format("struct __Kernel; {}::belay::device::launchKernel<__Kernel, {}>({{__func__, {}, {}, {}}}, "
                        "[{}]() mutable -> void {{ {}",
                        keepFunctionNames(open, close), options_.hasTwoBuilds, kernel.typeExpression, options_.arch,
                        options_.autoSync, captures(kernel.function), adoptWorkspace(kernel.function)));
        edits_.insertAfter(close, "); }");
    }

    void rewriteLaunch(const Launch& launch) {
        const std::string configuration = edits_.copy(launch.opening + 3, launch.closing - 1);
        edits_.erase(launch.opening, launch.arguments - 1);
        edits_.insertBefore(launch.callee, "(::belay::device::configureLaunch(" + configuration + "), ");
        edits_.insertAfter(tokens_.partner(launch.arguments), ")");
    }

    const TranslationUnit& unit_;
    const Tokens& tokens_;
    const RewriteOptions& options_;
    Edits edits_;
    size_t anchoredUpTo_ = 0;
};

}  // namespace

std::string rewrite(const TranslationUnit& unit, const RewriteOptions& options) {
    return Rewriter(unit, options).run();
}

}  // namespace belay::compiler
