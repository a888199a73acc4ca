// Changes to preprocessed text, made so that every token stays on its own file, line and column.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "compiler/tokens.h"

namespace belay::compiler {

class Edits {
public:
    explicit Edits(const Tokens& tokens) : tokens_(tokens) {}

    void insertBefore(size_t index, const std::string& text);
    void insertAfter(size_t index, const std::string& text);
    void replace(size_t index, std::string text) { edits_[index].replacement = std::move(text); }
    void erase(size_t first, size_t last);

    // The edited tokens from `first` to `last`, ready to be inserted elsewhere.
    std::string copy(size_t first, size_t last) const;
    std::string apply() const;

private:
    struct Edit {
        std::string before;
        std::optional<std::string> replacement;
        std::string after;
    };

    std::string render(const char* from, const char* to, size_t first, size_t last) const;
    std::string returnTo(size_t index, size_t columnsPast) const;

    const Tokens& tokens_;
    std::map<size_t, Edit> edits_;
};

}  // namespace belay::compiler
