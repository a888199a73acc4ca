#include "compiler/syntax.h"

#include "compiler/text.h"

namespace belay::compiler {
namespace {

constexpr size_t kNone = Tokens::kNone;

// Words whose parentheses hold no parameters.
bool takesParentheses(const Token& token) {
    return token.text.starts_with(marker::kPrefix) ||
           isOneOf(token.text, {"__attribute__", "__attribute", "alignas", "decltype", "noexcept", "throw", "requires",
                                "sizeof", "asm", "__asm__", "__typeof__"});
}

bool isBuiltInType(const Token& token) {
    return isOneOf(token.text, {"void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double",
                                "auto", "wchar_t", "char16_t", "char32_t", "__int128", "_Float16"});
}

bool isTypeQualifier(const Token& token) {
    return token.text.starts_with(marker::kPrefix) ||
           isOneOf(token.text, {"const", "volatile", "struct", "class", "enum", "union", "typename", "register",
                                "restrict", "__restrict", "__restrict__"});
}

bool isName(const Token& token) {
    return token.isWord() && !isOneOf(token.text, {"return", "else", "do", "if", "while", "for", "switch", "constexpr",
                                                   "co_return", "throw", marker::kConstexpr});
}

// The start of the name that ends at `last`, template arguments included, or kNone.
size_t startOfName(const Tokens& tokens, size_t last) {
    if (tokens[last] == ">") {
        const size_t angle = tokens.openingAngle(last);
        return angle == kNone ? kNone : angle - 1;
    }
    return isName(tokens[last]) ? last : kNone;
}

// The start of the postfix expression that ends at `last`, or kNone.
size_t startOfExpression(const Tokens& tokens, size_t last) {
    size_t start = kNone;
    for (size_t at = last;;) {
        if (tokens[at] == ")" || tokens[at] == "]") {
            const size_t opening = tokens.partner(at);
            const Token& before = tokens[opening - 1];
            const bool isCondition = tokens[at] == ")" && before.isWord() && !isName(before) && before != "return";
            const bool isCastOrAttribute = tokens[opening + 1] == "void" || tokens[opening + 1] == "[";
            if (opening == kNone || (start != kNone && (isCondition || isCastOrAttribute))) return start;
            start = opening;
            at = opening - 1;
            continue;
        }
        const size_t name = startOfName(tokens, at);
        if (name == kNone) return start;
        start = tokens[name - 1] == "template" ? name - 1 : name;
        const Token& joint = tokens[start - 1];
        if (!isOneOf(joint.text, {"::", ".", "->"})) return start;
        at = --start - 1;
        if (joint == "::" && tokens[at] == ")") return start;
    }
}

// A >>> before a parenthesis may also close three templates, so one that leaves no template open is preferred.
size_t findClosingChevrons(const Tokens& tokens, size_t from) {
    size_t fallback = kNone;
    int openAngles = 0;
    for (size_t i = from; i < tokens.size() && tokens[i] != ";" && !tokens[i].closesGroup(); i = tokens.after(i)) {
        if (opensLaunch(tokens, i)) break;
        if (tokens[i] == ">" && tokens[i + 1] == ">" && tokens[i + 2] == ">" && tokens[i + 3] == "(") {
            if (openAngles == 0) return i;
            fallback = i;
        }
        if (tokens[i] == "<" && tokens[i - 1].isWord() && tokens[i + 1] != "<") ++openAngles;
        if (tokens[i] == ">" && openAngles > 0) --openAngles;
    }
    return fallback;
}

std::optional<Parameter> parseParameter(const Tokens& tokens, size_t first, size_t end) {
    Parameter parameter = {first, kNone, false};
    bool hasType = false;
    for (size_t i = first; i < end && tokens[i] != "="; i = tokens.after(i)) {
        const Token& token = tokens[i];
        if (token == "<") {
            for (int depth = 1; depth > 0 && i < end; depth += (tokens[i] == "<") - (tokens[i] == ">")) {
                i = tokens.after(i);
            }
        } else if (token == "(" && (tokens[i + 1] == "*" || tokens[i + 1] == "&") && !takesParentheses(tokens[i - 1])) {
            const size_t last = tokens.after(i) - 2;
            if (tokens[last].isWord() && !isTypeQualifier(tokens[last])) parameter.name = last;
        } else if (token == "...") {
            parameter.isPack = true;
        } else if (token.isWord() && !isTypeQualifier(token) && token != "__attribute__" && token != "template") {
            if (hasType && !isBuiltInType(token) && tokens[i - 1] != "::" && tokens[i + 1] != "::") parameter.name = i;
            hasType = true;
        }
    }
    return parameter.name == kNone ? std::nullopt : std::optional(parameter);
}

}  // namespace

std::optional<Function> findFunction(const Tokens& tokens, size_t qualifier) {
    Function function = {qualifier, kNone, kNone, qualifier};
    while (function.first > 0 && !tokens[function.first - 1].opensGroup() &&
           !isOneOf(tokens[function.first - 1].text, {";", "}"})) {
        const size_t previous = function.first - 1;
        function.first = tokens[previous].closesGroup() ? std::min(tokens.partner(previous), previous) : previous;
    }
    for (size_t& i = function.end; i < tokens.size() && !tokens[i].closesGroup(); i = tokens.after(i)) {
        if (tokens[i] == ";" || (tokens[i] == "{" && function.name != kNone)) {
            return function.name == kNone ? std::nullopt : std::optional(function);
        }
        if (function.name != kNone) continue;
        if (tokens[i] == "operator") {
            function.name = i;
            function.parameters = findToken(tokens, i + 2, tokens.size(), "(");
        } else if (tokens[i] == "(" && !takesParentheses(tokens[i - 1])) {
            function.name = startOfName(tokens, i - 1);
            function.parameters = i;
        }
    }
    return std::nullopt;
}

bool opensLaunch(const Tokens& tokens, size_t index) {
    return tokens[index] == "<" && tokens[index + 1] == "<" && tokens[index + 2] == "<" && tokens[index - 1] != "<" &&
           tokens[index - 1] != "operator";
}

Launch parseLaunch(const Tokens& tokens, size_t opening) {
    const size_t callee = startOfExpression(tokens, opening - 1);
    if (callee == kNone) tokens.refuse(opening, "expected a kernel before <<<");
    const size_t closing = findClosingChevrons(tokens, opening + 3);
    if (closing == kNone) tokens.refuse(opening, "expected >>> and the kernel's arguments after this <<<");
    if (closing == opening + 3) tokens.refuse(opening, "expected the number of blocks between <<< and >>>");
    if (tokens.partner(closing + 3) == kNone) tokens.refuse(closing, "expected ) after the kernel's arguments");
    return {callee, opening, closing, closing + 3};
}

std::vector<Parameter> namedParameters(const Tokens& tokens, const Function& function) {
    std::vector<Parameter> parameters;
    const size_t end = tokens.after(function.parameters) - 1;
    size_t first = function.parameters + 1;
    int openAngles = 0;
    for (size_t i = first; i <= end; i = tokens.after(i)) {
        openAngles = std::max(0, openAngles + (tokens[i] == "<" && tokens[i - 1].isWord()) - (tokens[i] == ">"));
        if (i < end && (tokens[i] != "," || openAngles > 0)) continue;
        if (const auto parameter = parseParameter(tokens, first, i)) parameters.push_back(*parameter);
        first = i + 1;
    }
    return parameters;
}

size_t findToken(const Tokens& tokens, size_t from, size_t to, std::string_view spelling) {
    for (size_t i = from; i < to; ++i) {
        if (tokens[i] == spelling) return i;
    }
    return kNone;
}

std::string spellInside(const Tokens& tokens, size_t opening) {
    std::string text;
    for (size_t i = opening + 1; i + 1 < tokens.after(opening); ++i) {
        if (!text.empty() && tokens[i - 1].text.end() != tokens[i].text.begin()) text += ' ';
        text += tokens[i].text;
    }
    tokens.countSteps(opening, text.size());
    return text;
}

}  // namespace belay::compiler
