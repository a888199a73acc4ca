// Users' text, made safe to show.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace belay::report {

// Valid UTF-8 with no control character but tab and newline. Other bytes become \xNN.
std::string printable(std::string_view text);

// A line of a file, printable and trimmed, converted if it is in GBK. Empty when it cannot be read.
std::string sourceLine(const std::string& path, int line);
// The same for as many of those lines as there are, with their indentation.
std::vector<std::string> sourceLines(const std::string& path, int first, int last);

// The text of a file that exists only in memory. While a name has two different texts, it has no lines.
void addSourceText(const std::string& name, const std::string& text);
void removeSourceText(const std::string& name, const std::string& text);

// Relative to the current folder when it lies under that.
std::string shortPath(const std::string& path);

}  // namespace belay::report
