#include "cli/package/cmake_calls.h"

#include <fmt/format.h>

#include "compiler/files.h"

namespace belay::cli {
namespace {

using compiler::Words;
using Variables = std::map<std::string, std::string>;

constexpr size_t kLongestArgument = 1 << 16;

std::vector<CMakeCall> parseCalls(std::string_view text) {
    std::vector<CMakeCall> calls;
    std::string word;
    std::string name;
    int depth = 0;
    for (size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '"') {
            // CMake keeps those in the middle of a word, as in NAME="text".
            const std::string_view kept = word.empty() ? "" : "\"";
            word += kept;
            for (++at; at < text.size() && text[at] != '"'; ++at)
                word += text[text[at] == '\\' && at + 1 < text.size() ? ++at : at];
            word += kept;
            continue;
        }
        if (c != '#' && c != '(' && c != ')' && std::isspace(static_cast<unsigned char>(c)) == 0) {
            // A byte order mark is no part of a name.
            if (depth != 0 || static_cast<unsigned char>(c) < 128) word += c;
            continue;
        }
        if (!word.empty()) (depth == 0 ? name : calls.back().arguments.emplace_back()) = std::exchange(word, "");
        if (c == '#') at = std::min(text.size(), text.find(text.substr(at).starts_with("#[[") ? "]]" : "\n", at));
        if (c == '(' && depth++ == 0) calls.push_back({inLowerCase(name), {}});
        if (c == ')' && depth != 0) --depth;
    }
    return calls;
}

Words withValues(const Words& arguments, const Variables& variables) {
    Words result;
    for (std::string text : arguments) {
        for (size_t at = 0; (at = text.find("${", at)) != std::string::npos && text.size() < kLongestArgument; ++at) {
            const auto found = variables.find(text.substr(at + 2, text.find('}', at) - at - 2));
            if (found != variables.end()) text.replace(at, found->first.size() + 3, found->second);
        }
        for (const std::string_view item : compiler::split(text, ';')) result.emplace_back(item);
    }
    return result;
}

// Replaces $<IF:$<CONDITION>,FIRST,SECOND> with FIRST.
std::string withFirstChoice(std::string word) {
    const size_t start = word.find("$<IF:");
    const size_t condition = word.find(">,", start);
    if (condition == std::string::npos) return word;
    const size_t first = condition + 2;
    const size_t comma = word.find(',', first);
    const size_t end = word.find('>', comma);
    if (end == std::string::npos) return word;
    return word.substr(0, start) + word.substr(first, comma - first) + word.substr(end + 1);
}

}  // namespace

std::string inLowerCase(std::string_view text) {
    std::string lower;
    for (const unsigned char letter : text) lower += static_cast<char>(std::tolower(letter));
    return lower;
}

std::map<std::string, Words> CMakeCall::byKeyword(std::initializer_list<std::string_view> keywords) const {
    std::map<std::string, Words> parts;
    std::string keyword;
    for (const std::string& word : arguments)
        (compiler::isOneOf(word, keywords) ? keyword : parts[keyword].emplace_back()) = word;
    return parts;
}

std::vector<CMakeCall> cmakeCallsIn(const std::filesystem::path& folder,
                                    const std::function<bool(const Words&)>& holds) {
    enum class Branch : uint8_t { Awaited, Taken, Past };
    std::vector<Branch> branches;
    Variables variables = {{"CMAKE_CURRENT_SOURCE_DIR", folder}, {"CMAKE_CURRENT_LIST_DIR", folder}};
    std::vector<CMakeCall> reached;
    for (CMakeCall& call : parseCalls(compiler::tryReadFile(folder / "CMakeLists.txt").value_or(""))) {
        Words& words = call.arguments = withValues(call.arguments, variables);
        if (call.name == "if") branches.push_back(Branch::Awaited);
        if (compiler::isOneOf(call.name, {"if", "elseif", "else"}) && !branches.empty()) {
            Branch& branch = branches.back();
            if (branch != Branch::Awaited) branch = Branch::Past;
            if (branch == Branch::Awaited && (call.name == "else" || holds(words))) branch = Branch::Taken;
        } else if (call.name == "endif" && !branches.empty()) {
            branches.pop_back();
        } else if (std::ranges::count(branches, Branch::Taken) == std::ssize(branches)) {
            if (call.name == "set" && !words.empty())
                variables[words[0]] = fmt::format("{}", fmt::join(words.begin() + 1, words.end(), ";"));
            reached.push_back(std::move(call));
        }
    }
    return reached;
}

Words interfaceDefinitionsIn(const std::filesystem::path& folder) {
    Words definitions;
    for (const CMakeCall& call : cmakeCallsIn(folder, [](const Words&) { return true; })) {
        if (call.name != "target_compile_definitions") continue;
        for (const std::string& stated : Words(call.byKeyword({"INTERFACE", "PRIVATE", "PUBLIC"})["INTERFACE"])) {
            const std::string chosen = withFirstChoice(stated);
            if (!compiler::contains(chosen, "$"))
                definitions.push_back(chosen.starts_with("-D") ? chosen : "-D" + chosen);
        }
    }
    return definitions;
}

}  // namespace belay::cli
