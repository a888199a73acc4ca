// Rows of text with their columns lined up.
#pragma once

#include <fmt/core.h>

#include "compiler/text.h"

namespace belay::cli {

inline void printTable(const std::vector<compiler::Words>& rows) {
    std::vector<size_t> widths;
    for (const compiler::Words& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        // A row's last cell may run on.
        for (size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    for (const compiler::Words& row : rows) {
        std::string line;
        for (size_t i = 0; i < row.size(); ++i) line += fmt::format("{:<{}}  ", row[i], widths[i]);
        fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
    }
}

}  // namespace belay::cli
