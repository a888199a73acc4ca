#include "report/anchor.h"

#include <algorithm>
#include <climits>
#include <vector>

#include "report/source_text.h"

namespace belay::report {
namespace {

using Lines = std::vector<std::string>;

// The length of the string literal at the start of the text.
size_t literalLength(std::string_view text) {
    size_t end = 1;
    while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
}

std::string codeOf(std::string_view text, bool& inComment) {
    std::string code;
    while (!text.empty() && (inComment || !text.starts_with("//"))) {
        size_t length = 1;
        if (text.starts_with(inComment ? "*/" : "/*")) {
            inComment = !inComment;
            length = 2;
        } else if (!inComment && text[0] != ' ' && text[0] != '\t') {
            if (text[0] == '"') length = literalLength(text);
            code += text.substr(0, length);
        }
        text.remove_prefix(length);
    }
    return code;
}

// The last line of the definition that starts at a line. Empty for a call or a declaration.
std::optional<size_t> endOfDefinition(const Lines& lines, size_t first) {
    int depth = 0;
    for (size_t index = first; index < lines.size(); ++index) {
        for (const char c : lines[index]) {
            if (c == ';' && depth == 0) return std::nullopt;
            depth += c == '{' ? 1 : c == '}' ? -1 : 0;
        }
        if (depth <= 0 && lines[index].ends_with('}')) return index;
    }
    return std::nullopt;
}

// The source around one line, and the lines of its function that read the same.
class Copies {
public:
    explicit Copies(const SourceLocation& location) : lines_(sourceLines(location.file, 1, INT_MAX)) {
        bool inComment = false;
        for (std::string& line : lines_) line = codeOf(line, inComment);
        const size_t own = static_cast<size_t>(location.line) - 1;
        if (own >= lines_.size() || lines_[own].empty()) return;
        const auto [first, last] = functionAround(own, location.function);
        for (size_t index = first; index <= last; ++index) {
            if (index == own) own_ = found_.size();
            if (lines_[index] == lines_[own]) found_.push_back(index);
        }
    }

    size_t count() const { return found_.size(); }
    size_t own() const { return own_; }

    Anchor anchor(size_t copy) const {
        const auto line = lines_.begin() + static_cast<ptrdiff_t>(found_[copy]);
        const auto holdsCode = [](const std::string& text) { return !text.empty(); };
        const auto before = std::find_if(std::make_reverse_iterator(line), lines_.rend(), holdsCode);
        const auto after = std::find_if(line + 1, lines_.end(), holdsCode);
        return {*line, before != lines_.rend() ? *before : "", after != lines_.end() ? *after : "", copy + 1, count()};
    }

private:
    // The whole file when the definition cannot be found.
    std::pair<size_t, size_t> functionAround(size_t line, const std::string& function) const {
        const std::string head = function.substr(0, function.find('<')) + '(';
        for (size_t first = line + 1; first-- > 0;) {
            if (lines_[first].find(head) == std::string::npos) continue;
            if (const auto last = endOfDefinition(lines_, first); last && *last >= line) return {first, *last};
        }
        return {0, lines_.size() - 1};
    }

    Lines lines_;
    std::vector<size_t> found_;
    size_t own_ = 0;
};

}  // namespace

std::optional<Anchor> anchorOf(const SourceLocation& location) {
    const Copies copies(location);
    return copies.count() != 0 ? std::optional(copies.anchor(copies.own())) : std::nullopt;
}

bool standsFor(const Anchor& anchor, const SourceLocation& location) {
    const Copies copies(location);
    if (copies.count() == 0 || copies.anchor(copies.own()).code != anchor.code) return false;
    if (copies.count() == anchor.copies) return copies.own() + 1 == anchor.copy;

    // Copies have come or gone, so the neighbours decide. Of two with the same, the one in the old place wins.
    const auto likeness = [&](size_t copy) {
        const Anchor other = copies.anchor(copy);
        return std::pair((other.before == anchor.before ? 1 : 0) + (other.after == anchor.after ? 1 : 0),
                         other.copy == anchor.copy);
    };
    const auto own = likeness(copies.own());
    for (size_t copy = 0; copy < copies.count(); ++copy) {
        if (copy != copies.own() && likeness(copy) >= own) return false;
    }
    return own.first != 0;
}

}  // namespace belay::report
