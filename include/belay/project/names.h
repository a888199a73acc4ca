// How the names of an operator's files and of its kernel follow from its type.
#pragma once

#include <cctype>
#include <string>
#include <string_view>

namespace belay::project {

// A capital starts a word after a small letter or a digit, and before a small letter.
inline std::string inSnakeCase(std::string_view name) {
    const auto is = [&](int (*test)(int), size_t i) {
        return i < name.size() && test(static_cast<unsigned char>(name[i])) != 0;
    };
    std::string result;
    for (size_t i = 0; i < name.size(); ++i) {
        if (i != 0 && is(std::isupper, i) && name[i - 1] != '_' &&
            (!is(std::isupper, i - 1) || is(std::islower, i + 1)))
            result += '_';
        result += static_cast<char>(std::tolower(static_cast<unsigned char>(name[i])));
    }
    return result;
}

}  // namespace belay::project
