// C++ text as tokens that remember the file and line they came from.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace belay::compiler {

enum class TokenKind : uint8_t { Word, Literal, Punctuation, End };

// Punctuation is one character, except for "::", "->" and "...". So `>>` is two tokens.
struct Token {
    std::string_view text;
    uint32_t file = 0;  // index into Tokens::files()
    uint32_t line = 0;
    TokenKind kind = TokenKind::End;
    bool inSystemText = false;  // where the compiler gives no warnings

    bool isWord() const { return kind == TokenKind::Word; }
    bool operator==(std::string_view spelling) const { return text == spelling; }
    bool opensGroup() const { return text == "(" || text == "[" || text == "{"; }
    bool closesGroup() const { return text == ")" || text == "]" || text == "}"; }
};

struct SourceFile {
    std::string path;
    std::string_view quoted;  // as the line marker spells it
    bool wasRead = false;     // false for a name that only #line or the compiler gave
    bool isSystem = false;
};

// In Preprocessed text, a line that starts with # is a line marker or a pragma. In Raw text it is tokens like any
// other.
enum class TextForm : uint8_t { Preprocessed, Raw };

class Tokens {
public:
    static constexpr size_t kNone = SIZE_MAX;

    // `text` must outlive the tokens.
    Tokens(std::string_view text, TextForm form);

    // Any index is valid: one outside the text, kNone included, gives an End token.
    const Token& operator[](size_t index) const {
        countSteps(index, 1);
        return index < tokens_.size() ? tokens_[index] : end_;
    }
    size_t size() const { return tokens_.size(); }
    std::string_view text() const { return text_; }
    const std::vector<SourceFile>& files() const { return files_; }

    // The bracket that pairs with the (, [, {, ), ] or } at `index`, or kNone.
    size_t partner(size_t index) const { return index < partners_.size() ? partners_[index] : kNone; }
    // The index after the token at `index`, or after the whole group if it opens one.
    size_t after(size_t index) const;
    // The < that pairs with the > at `index`, or kNone.
    size_t openingAngle(size_t index) const;

    [[noreturn]] void refuse(size_t index, std::string_view reason) const;

    // A step is a token read or a byte written. Programs take a few for each token; text such as launches nested
    // thousands deep would take their square, and is refused at a limit in proportion to its size.
    void countSteps(size_t index, size_t steps) const {
        if ((steps_ += steps) > stepLimit_) refuseAsTangled(index);
    }
    size_t steps() const { return steps_; }

private:
    friend class Lexer;

    [[noreturn]] void refuseAsTangled(size_t index) const;

    std::string_view text_;
    size_t stepLimit_;
    mutable size_t steps_ = 0;
    std::vector<Token> tokens_;
    std::vector<size_t> partners_;
    std::vector<SourceFile> files_;
    Token end_;
};

}  // namespace belay::compiler
