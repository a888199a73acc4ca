#include "compiler/edits.h"

#include <fmt/core.h>

#include <algorithm>

namespace belay::compiler {

void Edits::insertBefore(size_t index, const std::string& text) {
    std::string& before = edits_[index].before;
    tokens_.countSteps(index, before.insert(0, text).size());
}

void Edits::insertAfter(size_t index, const std::string& text) {
    tokens_.countSteps(index, text.size());
    edits_[index].after += text;
}

void Edits::erase(size_t first, size_t last) {
    for (size_t i = first; i <= last && i < tokens_.size(); ++i) {
        std::string blank(tokens_[i].text);
        tokens_.countSteps(i, blank.size());
        std::replace_if(
            blank.begin(), blank.end(), [](char c) { return c != '\n'; }, ' ');
        edits_[i] = {.before = "", .replacement = std::move(blank), .after = ""};
    }
}

// A line marker and the padding that put the compiler back at a token.
std::string Edits::returnTo(size_t index, size_t columnsPast) const {
    constexpr size_t kWidestPadding = 256;  // one macro can expand to a line of any length
    const Token& token = tokens_[index];
    const size_t offset = token.text.data() - tokens_.text().data();
    const size_t nearby = std::min(offset, kWidestPadding);
    const size_t column = nearby - (tokens_.text().substr(offset - nearby, nearby).rfind('\n') + 1);
    return fmt::format("\n# {} {}{}\n{}", token.line, tokens_.files()[token.file].quoted,
                       token.inSystemText ? " 3" : "", std::string(column + columnsPast, ' '));
}

std::string Edits::render(const char* from, const char* to, size_t first, size_t last) const {
    std::string result;
    result.reserve(static_cast<size_t>(to - from) * 9 / 8);
    for (auto entry = edits_.lower_bound(first); entry != edits_.end() && entry->first <= last; ++entry) {
        const auto& [index, edit] = *entry;
        const std::string_view original = tokens_[index].text;
        const std::string_view text = edit.replacement ? *edit.replacement : original;
        const size_t rendered = result.size();
        result.append(from, original.data());
        if (!edit.before.empty()) result.append(edit.before).append(returnTo(index, 0));
        result.append(text).append(edit.after);
        if (text.size() != original.size() || !edit.after.empty()) result += returnTo(index, original.size());
        from = original.end();
        tokens_.countSteps(index, result.size() - rendered);
    }
    tokens_.countSteps(last, to - from);
    return result.append(from, to);
}

std::string Edits::copy(size_t first, size_t last) const {
    return returnTo(first, 0) + render(tokens_[first].text.begin(), tokens_[last].text.end(), first, last);
}

std::string Edits::apply() const { return render(tokens_.text().begin(), tokens_.text().end(), 0, tokens_.size()); }

}  // namespace belay::compiler
