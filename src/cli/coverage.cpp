#include "cli/coverage.h"

#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <map>

#include "compiler/files.h"

namespace belay::cli {
namespace {

struct Share {
    uint64_t run = 0;
    uint64_t all = 0;

    void add(uint64_t count) {
        run += count != 0 ? 1 : 0;
        ++all;
    }
    template <typename Counts>
    Share addAll(const Counts& counts) {
        Share own;
        for (const auto& [key, count] : counts) {
            add(count);
            own.add(count);
        }
        return own;
    }
    std::string text(const char* what) const {
        // Rounded down, so that 100% means all.
        return fmt::format("{} of {} {} ({}%)", run, all, what, all == 0 ? 100 : 100 * run / all);
    }
};

struct CoveredFile {
    std::map<uint64_t, uint64_t> lines;
    std::map<std::array<uint64_t, 3>, uint64_t> branches;
    std::map<std::string, uint64_t> functions;
    std::map<std::string, uint64_t> functionLines;

    void add(std::string_view kind, std::string_view rest) {
        const std::vector<std::string_view> fields = compiler::split(rest, ',');
        const auto number = [&](size_t i) { return std::stoull(std::string(fields.at(i))); };
        const std::string name(rest.substr(rest.find(',') + 1));
        if (kind == "DA") lines[number(0)] += number(1);
        if (kind == "BRDA") branches[{number(0), number(1), number(2)}] += number(3);
        if (kind == "FN") functionLines[name] = number(0);
        if (kind == "FNDA") functions[name] += number(0);
    }

    // Such as "12, 30-34", where no line that has run lies within a range.
    std::string linesNotRun() const {
        constexpr size_t kMostShown = 12;
        std::vector<std::pair<uint64_t, uint64_t>> ranges;
        bool continues = false;
        for (const auto& [line, count] : lines) {
            if (count == 0 && !continues) ranges.emplace_back(line, line);
            if (count == 0) ranges.back().second = line;
            continues = count == 0;
        }
        std::vector<std::string> texts;
        for (const auto& [first, last] : ranges) {
            if (texts.size() == kMostShown) return fmt::format("{} and more", fmt::join(texts, ", "));
            texts.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
        }
        return fmt::format("{}", fmt::join(texts, ", "));
    }
};

std::map<std::string, CoveredFile> readTracefile(const std::string& path) {
    std::map<std::string, CoveredFile> files;
    CoveredFile* file = nullptr;
    const std::string text = compiler::readFile(path);
    for (const std::string_view line : compiler::split(text, '\n')) {
        const std::string_view kind = line.substr(0, line.find(':'));
        const std::string_view rest = line.substr(std::min(kind.size() + 1, line.size()));
        if (kind == "SF") file = &files[std::string(rest)];
        if (file != nullptr) file->add(kind, rest);
    }
    return files;
}

}  // namespace

void finishCoverage(const std::string& path) {
    std::string merged;
    std::string details;
    Share lines;
    Share branches;
    Share keys;
    for (const auto& [name, file] : readTracefile(path)) {
        const std::string shown = std::filesystem::proximate(name);
        merged += fmt::format("TN:\nSF:{}\n", name);
        for (const auto& [function, line] : file.functionLines) merged += fmt::format("FN:{},{}\n", line, function);
        for (const auto& [function, count] : file.functions) {
            merged += fmt::format("FNDA:{},{}\n", count, function);
            if (!function.starts_with("tiling key ")) continue;
            keys.add(count);
            if (count == 0) details += fmt::format("  {}: not run: {}\n", shown, function);
        }
        const Share functions = Share().addAll(file.functions);
        merged += fmt::format("FNF:{}\nFNH:{}\n", functions.all, functions.run);
        for (const auto& [key, count] : file.branches)
            merged += fmt::format("BRDA:{},{}\n", fmt::join(key, ","), count);
        const Share ownBranches = branches.addAll(file.branches);
        merged += fmt::format("BRF:{}\nBRH:{}\n", ownBranches.all, ownBranches.run);
        for (const auto& [line, count] : file.lines) merged += fmt::format("DA:{},{}\n", line, count);
        const Share ownLines = lines.addAll(file.lines);
        merged += fmt::format("LF:{}\nLH:{}\nend_of_record\n", ownLines.all, ownLines.run);
        if (ownLines.run != ownLines.all)
            details += fmt::format("  {}: {}; not run: {}\n", shown, ownLines.text("lines"), file.linesNotRun());
    }
    compiler::writeFile(path, merged);
    if (lines.all == 0)
        return fmt::print(
            stderr, "belay: there is no coverage, since no process had a kernel that was built to count its lines\n");
    fmt::print(stderr, "belay: coverage: {}, {}{}\n{}belay: the coverage is in {}\n", lines.text("kernel lines"),
               branches.text("branches"), keys.all != 0 ? ", " + keys.text("tiling keys") : "", details,
               std::filesystem::proximate(path).string());
}

}  // namespace belay::cli
