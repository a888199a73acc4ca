#include "cli/package/template_tables.h"

#include <fmt/format.h>

#include <cstring>

namespace belay::cli {
namespace {

constexpr std::string_view kDeclared = "kBelayDeclaredArguments";
constexpr std::string_view kSelected = "kBelaySelectedArguments";
constexpr std::string_view kArgument = "::belay::project::TemplateArgument(";
constexpr std::string_view kSelection = "::belay::project::TemplateArguments({";

// Of the last place in preprocessed text that has this name.
std::string namespacesAround(std::string_view text, std::string_view name) {
    text = text.substr(0, text.rfind(name));
    std::vector<std::string_view> open;
    for (size_t at = 0, start = 0; at < text.size(); ++at) {
        const char c = text[at];
        // A quote after a digit separates thousands.
        if (c == '"' || (c == '\'' && at != 0 && std::isdigit(static_cast<unsigned char>(text[at - 1])) == 0)) {
            for (++at; at < text.size() && text[at] != c; ++at) at += text[at] == '\\' ? 1 : 0;
        }
        if (c == '{') open.push_back(text.substr(start, at - start));
        if (c == '}' && !open.empty()) open.pop_back();
        if (c == '{' || c == '}' || c == ';') start = at + 1;
    }
    std::string scope;
    for (const std::string_view head : open) {
        const size_t keyword = head.rfind("namespace");
        std::string own(keyword != std::string::npos ? head.substr(keyword + std::strlen("namespace")) : "");
        std::erase_if(own, [](unsigned char letter) { return std::isspace(letter) != 0; });
        if (!own.empty()) scope += own + "::";
    }
    return scope;
}

// Up to the semicolon.
std::string_view tableCalled(std::string_view text, std::string_view name) {
    const size_t place = text.find(name);
    if (place == text.npos) return {};
    const size_t start = std::min(text.find('{', place), text.size());
    return text.substr(start, text.find(';', start) - start);
}

std::string withoutSpaces(std::string_view text) {
    std::string dense(text);
    std::erase_if(dense, [](unsigned char letter) { return std::isspace(letter) != 0; });
    return dense;
}

// Without the values that are names which occur nowhere before the table.
std::string argumentAt(std::string_view rest, std::string_view before) {
    size_t end = kArgument.size();
    for (int depth = 1; depth != 0 && end < rest.size(); ++end) depth += (rest[end] == '(') - (rest[end] == ')');
    std::string argument(rest.substr(0, end));
    const size_t list = argument.find('{');
    if (list == argument.npos) return argument;
    const std::string values = argument.substr(list + 1, argument.rfind('}') - list - 1);
    std::vector<std::string_view> kept = compiler::split(values, ',');
    std::erase_if(kept, [&](std::string_view value) {
        const std::string name = withoutSpaces(value);
        return !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
               name.find_first_of(":(<|+-*") == name.npos && !compiler::contains(before, name);
    });
    return fmt::format("{}{{{}}})", argument.substr(0, list), fmt::join(kept, ","));
}

std::string mended(std::string_view table, std::string_view text) {
    std::string result;
    const char* closing = "";
    for (size_t at = 0; at < table.size(); ++at) {
        if (table.substr(at).starts_with(kSelection)) {
            result += fmt::format("{}{}{}", std::exchange(closing, "})"), result.empty() ? "" : ",", kSelection);
        } else if (table.substr(at).starts_with(kArgument)) {
            result += result.empty() || result.ends_with('{') ? "" : ",";
            result += argumentAt(table.substr(at), text.substr(0, table.data() - text.data()));
        }
    }
    std::ranges::replace(result, '\n', ' ');
    return result + closing;
}

// A comma before a closing brace changes nothing.
std::string inPlainForm(std::string_view table) {
    std::string plain;
    for (const char c : withoutSpaces(table)) {
        if (c == '}' && plain.ends_with(',')) plain.pop_back();
        plain += c;
    }
    return plain;
}

}  // namespace

bool hasTemplateTables(std::string_view text) { return compiler::contains(text, kSelected); }

compiler::Words templateTableFlags(std::string_view text) {
    compiler::Words flags = {"-DBELAY_TEMPLATE_SCOPE=" + namespacesAround(text, kSelected)};
    const std::string_view tables[] = {tableCalled(text, kDeclared), tableCalled(text, kSelected)};
    if (tables[0].empty() || tables[1].empty()) return flags;
    const std::string again[] = {mended(tables[0], text), mended(tables[1], text)};
    if (inPlainForm(tables[0]) != inPlainForm('{' + again[0] + '}') ||
        inPlainForm(tables[1]) != inPlainForm('{' + again[1] + '}'))
        flags.insert(flags.end(), {"-DBELAY_MENDED_ARGUMENTS=" + again[0], "-DBELAY_MENDED_SELECTIONS=" + again[1]});
    return flags;
}

}  // namespace belay::cli
