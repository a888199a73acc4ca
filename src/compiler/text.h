#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace belay::compiler {

// The words of a command line.
using Words = std::vector<std::string>;

inline Words& operator+=(Words& words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

inline Words operator+(Words words, const Words& more) { return std::move(words += more); }

inline bool isOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
    return std::find(choices.begin(), choices.end(), text) != choices.end();
}

inline bool startsWithOneOf(std::string_view text, std::initializer_list<std::string_view> prefixes) {
    return std::any_of(prefixes.begin(), prefixes.end(), [&](auto prefix) { return text.starts_with(prefix); });
}

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

inline std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    while (!text.empty()) {
        const size_t end = std::min(text.find(separator), text.size());
        parts.push_back(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return parts;
}

inline std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (size_t at = text.find(from); at != text.npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

// "a, b, c", for messages that list the allowed values.
template <typename Entries, typename NameOf>
std::string listNames(const Entries& entries, NameOf nameOf) {
    std::string list;
    for (const auto& entry : entries) list.append(list.empty() ? "" : ", ").append(nameOf(entry));
    return list;
}

}  // namespace belay::compiler
