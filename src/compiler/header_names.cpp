#include "compiler/header_names.h"

#include "compiler/text.h"

namespace belay::compiler {
namespace {

// Drops blanks and comments from the front.
std::string_view trimmed(std::string_view text) {
    while (true) {
        text.remove_prefix(std::min(text.find_first_not_of(" \t\r\f\v"), text.size()));
        const size_t end = text.starts_with("/*") ? text.find("*/", 2) : text.npos;
        if (end == text.npos) return text;
        text.remove_prefix(end + 2);
    }
}

bool take(std::string_view& text, std::string_view word) {
    if (!text.starts_with(word)) return false;
    text = trimmed(text.substr(word.size()));
    return true;
}

void addName(std::string_view text, bool isNext, HeaderNames& names) {
    const bool isQuoted = text.starts_with('"');
    const size_t end = isQuoted || text.starts_with('<') ? text.find(isQuoted ? '"' : '>', 1) : text.npos;
    if (end == text.npos) {
        names.hasOthers = true;
    } else {
        names.spelled.push_back({std::string(text.substr(1, end - 1)), isQuoted, isNext});
    }
}

void addTests(std::string_view text, bool isDefinition, HeaderNames& names) {
    constexpr std::string_view kTest = "__has_include";
    // Headers define it for compilers that lack it.
    if (isDefinition && text.starts_with(kTest)) return;
    for (size_t at = text.find(kTest); at != text.npos; at = text.find(kTest)) {
        text = trimmed(text.substr(at + kTest.size()));
        const bool isNext = take(text, "_next");
        if (take(text, "(")) addName(text, isNext, names);
        // A macro may stand for the test, or put its argument into the name.
        names.hasOthers |= isDefinition;
    }
}

}  // namespace

HeaderNames headerNamesIn(std::string_view source) {
    HeaderNames names;
    const std::string joined = replaced(replaced(replaced(source, "\xEF\xBB\xBF", ""), "\\\r\n", ""), "\\\n", "");
    for (std::string_view line : split(joined, '\n')) {
        line = trimmed(line);
        if (!take(line, "#")) continue;
        if (take(line, "include") || take(line, "import")) {
            const bool isNext = take(line, "_next");
            addName(line, isNext, names);
        } else {
            names.hasOthers |= line.starts_with("embed") || contains(line, "__has_embed");
            const bool isDefinition = take(line, "define");
            addTests(line, isDefinition, names);
        }
    }
    return names;
}

}  // namespace belay::compiler
