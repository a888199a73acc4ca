// A string with one layout under both of libstdc++'s ABIs. Operator packages build with the old one, so no std::string
// may cross the library's edge.
#pragma once

#include <cstring>
#include <string>
#include <vector>

namespace belay {

class Text {
public:
    Text() : bytes_(1) {}
    Text(const char* text) : Text(text, text != nullptr ? std::strlen(text) : 0) {}
    Text(const char* text, size_t length) : bytes_(text, text + length) { bytes_.push_back('\0'); }
    Text(const std::string& text) : Text(text.data(), text.size()) {}

    const char* data() const { return bytes_.empty() ? "" : bytes_.data(); }
    size_t size() const { return bytes_.empty() ? 0 : bytes_.size() - 1; }
    bool empty() const { return size() == 0; }
    std::string str() const { return {data(), size()}; }
#if __cplusplus >= 201703L
    operator std::string_view() const { return {data(), size()}; }
#endif

    friend bool operator==(const Text& a, const Text& b) { return a.bytes_ == b.bytes_; }
    friend bool operator!=(const Text& a, const Text& b) { return a.bytes_ != b.bytes_; }
    friend bool operator<(const Text& a, const Text& b) { return a.bytes_ < b.bytes_; }

private:
    std::vector<char> bytes_;  // with a closing zero
};

}  // namespace belay
