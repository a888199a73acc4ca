#include "compiler/tokens.h"

#include <charconv>
#include <unordered_map>

#include "compiler/error.h"
#include "compiler/text.h"

namespace belay::compiler {
namespace {

constexpr size_t kStepsForAnyText = 1 << 20;
constexpr size_t kStepsPerByte = 64;

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isOctalDigit(char c) { return c >= '0' && c <= '7'; }
bool isBlank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v'; }

bool isWordCharacter(char c) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || isDigit(c) || c == '_' || c == '$' || (c & 0x80) != 0;
}

std::string unquotePath(std::string_view quoted) {
    std::string path;
    for (size_t i = 1; i + 1 < quoted.size(); ++i) {
        if (quoted[i] != '\\') {
            path += quoted[i];
        } else if (i + 4 < quoted.size() && std::all_of(&quoted[i + 1], &quoted[i + 4], isOctalDigit)) {
            path += static_cast<char>((quoted[i + 1] - '0') * 64 + (quoted[i + 2] - '0') * 8 + (quoted[i + 3] - '0'));
            i += 3;
        } else {
            ++i;
            path += quoted[i] == 'n' ? '\n' : quoted[i] == 't' ? '\t' : quoted[i];
        }
    }
    return path;
}

}  // namespace

class Lexer {
public:
    Lexer(Tokens& result, TextForm form) : result_(result), text_(result.text_), form_(form) {
        result_.files_.push_back({.path = "<input>", .quoted = "\"<input>\""});
        result_.tokens_.reserve(text_.size() / 5);
    }

    void run() {
        while (at_ < text_.size()) {
            const char c = text_[at_];
            if (isBlank(c)) {
                ++at_;
            } else if (c == '\n') {
                ++at_;
                ++line_;
            } else if (c == '#' && form_ == TextForm::Preprocessed && (at_ == 0 || text_[at_ - 1] == '\n')) {
                readDirective();
            } else if (c == '/' && peek(1) == '/') {
                at_ = endOfLine();
            } else if (c == '/' && peek(1) == '*') {
                skipPast("*/", at_ + 2);
            } else {
                readToken();
            }
        }
    }

private:
    char peek(size_t ahead) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
    size_t endOfLine() const { return std::min(text_.find('\n', at_), text_.size()); }

    void skipPast(std::string_view terminator, size_t from) {
        const size_t found = text_.find(terminator, from);
        const size_t end = found == text_.npos ? text_.size() : found + terminator.size();
        line_ += std::count(text_.begin() + at_, text_.begin() + end, '\n');
        at_ = end;
    }

    // An unclosed quote ends with its line, as it does in text that #if skips.
    void skipQuoted() {
        const char quote = text_[at_++];
        while (at_ < text_.size() && text_[at_] != quote && text_[at_] != '\n') {
            const bool escapes = text_[at_] == '\\' && at_ + 1 < text_.size();
            at_ += escapes && (peek(1) != '\n' || form_ == TextForm::Raw) ? 2 : 1;
        }
        if (peek(0) == quote) ++at_;
    }

    void skipRawString() {
        constexpr size_t kLongestDelimiter = 16;
        const size_t length = text_.substr(at_, kLongestDelimiter + 2).find('(');
        if (length == text_.npos) return skipQuoted();
        const size_t open = at_ + length;
        skipPast(")" + std::string(text_.substr(at_ + 1, open - at_ - 1)) + "\"", open);
    }

    void skipNumber() {
        for (++at_;; ++at_) {
            const char c = peek(0);
            const bool isExponentSign = (c == '+' || c == '-') && contains("eEpP", text_.substr(at_ - 1, 1));
            const bool isSeparator = c == '\'' && isWordCharacter(peek(1));
            if (!isWordCharacter(c) && c != '.' && !isExponentSign && !isSeparator) return;
        }
    }

    TokenKind skipToken() {
        const size_t start = at_;
        const char c = text_[at_];
        if (isDigit(c) || (c == '.' && isDigit(peek(1)))) {
            skipNumber();
            return TokenKind::Literal;
        }
        if (c == '"' || c == '\'') {
            skipQuoted();
            return TokenKind::Literal;
        }
        if (isWordCharacter(c)) {
            while (isWordCharacter(peek(0))) ++at_;
            if (peek(0) != '"' || !isOneOf(text_.substr(start, at_ - start), {"R", "LR", "uR", "UR", "u8R"})) {
                return TokenKind::Word;
            }
            skipRawString();
            return TokenKind::Literal;
        }
        const bool isPair = (c == ':' && peek(1) == ':') || (c == '-' && peek(1) == '>');
        at_ += isPair ? 2 : c == '.' && peek(1) == '.' && peek(2) == '.' ? 3 : 1;
        return TokenKind::Punctuation;
    }

    void readToken() {
        const size_t start = at_;
        const uint32_t line = line_;
        const TokenKind kind = skipToken();
        const Token token = {text_.substr(start, at_ - start), file_, line, kind, inSystemText_};
        const size_t index = result_.tokens_.size();
        result_.tokens_.push_back(token);
        result_.partners_.push_back(Tokens::kNone);
        if (token.opensGroup()) {
            openGroups_.push_back(index);
        } else if (token.closesGroup() && !openGroups_.empty()) {
            result_.partners_[index] = openGroups_.back();
            result_.partners_[openGroups_.back()] = index;
            openGroups_.pop_back();
        }
    }

    // A line marker is `# line "file" flags`, where flag 1 enters a file and flag 3 begins system text.
    void readDirective() {
        const size_t end = endOfLine();
        uint32_t line = 0;
        const size_t number = std::min(text_.find_first_not_of("# ", at_), end);
        const auto [afterNumber, error] = std::from_chars(text_.data() + number, text_.data() + end, line);
        const size_t quote = afterNumber - text_.data() + 1;
        if (error == std::errc() && quote < end && text_[quote] == '"') {
            at_ = quote;
            skipQuoted();
            const std::string_view flags = text_.substr(at_, end - std::min(at_, end));
            inSystemText_ = contains(flags, "3");
            enterFile(text_.substr(quote, at_ - quote), contains(flags, "1") || fileIndices_.empty());
            line_ = line - 1;
        }
        at_ = end;
    }

    void enterFile(std::string_view quoted, bool fromTheTop) {
        const auto [entry, isNew] = fileIndices_.emplace(quoted, result_.files_.size());
        if (isNew) result_.files_.push_back({.path = unquotePath(quoted), .quoted = quoted, .isSystem = inSystemText_});
        file_ = entry->second;
        SourceFile& file = result_.files_[file_];
        file.wasRead |= fromTheTop && !file.path.starts_with('<');
    }

    Tokens& result_;
    std::string_view text_;
    TextForm form_;
    size_t at_ = 0;
    uint32_t file_ = 0;
    uint32_t line_ = 1;
    bool inSystemText_ = false;
    std::vector<size_t> openGroups_;
    std::unordered_map<std::string_view, uint32_t> fileIndices_;
};

Tokens::Tokens(std::string_view text, TextForm form)
    : text_(text), stepLimit_(kStepsForAnyText + kStepsPerByte * text.size()) {
    Lexer(*this, form).run();
}

size_t Tokens::after(size_t index) const {
    if (!(*this)[index].opensGroup()) return index + 1;
    return partner(index) == kNone ? size() : partner(index) + 1;
}

size_t Tokens::openingAngle(size_t index) const {
    int depth = 0;
    const Tokens& tokens = *this;
    for (size_t i = index; i < size() && tokens[i] != ";" && !tokens[i].opensGroup(); --i) {
        if (tokens[i].closesGroup()) {
            i = partner(i);
            if (i == kNone) break;
        } else if (tokens[i] == ">") {
            ++depth;
        } else if (tokens[i] == "<" && tokens[i - 1].isWord() && tokens[i + 1] != "<" && tokens[i + 1] != "=") {
            if (--depth == 0) return i;
        }
    }
    return kNone;
}

void Tokens::refuse(size_t index, std::string_view reason) const {
    const Token& token = tokens_.empty() ? end_ : tokens_[std::min(index, size() - 1)];
    throw SourceError("{}:{}: error: {}", files_[token.file].path, token.line, reason);
}

void Tokens::refuseAsTangled(size_t index) const {
    refuse(index, fmt::format("launches or device qualifiers are nested or repeated so deeply here that rewriting "
                              "would take more than {} steps for each byte of the source",
                              kStepsPerByte));
}

}  // namespace belay::compiler
