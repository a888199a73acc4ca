#include "report/baseline.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>
#include <stdexcept>

#include "os/tally.h"

namespace belay::report {
namespace {

namespace fs = std::filesystem;

os::Fact matchOf(const fs::path& baseline, size_t entry) {
    return os::factNamed(fmt::format("entry {} of {}", entry, baseline.filename().string()));
}

// The file under the folder that the path names, or else its longest tail. Empty if there is none.
fs::path lookUp(const fs::path& path, const fs::path& folder) {
    std::error_code ignored;
    const fs::path parts = path.relative_path();
    for (auto first = parts.begin(); first != parts.end(); ++first) {
        fs::path file = folder;
        std::for_each(first, parts.end(), [&](const fs::path& part) { file /= part; });
        if (fs::exists(file, ignored)) return file;
    }
    return {};
}

// The baseline may come from another checkout. A file of the same name is the same, unless the path leads to another.
bool isSameFile(const fs::path& recorded, const fs::path& file, const fs::path& baseline) {
    if (recorded.filename() != file.filename()) return false;
    std::error_code ignored;
    std::vector<fs::path> candidates = {lookUp(recorded, fs::current_path(ignored))};
    for (fs::path folder = baseline; folder.has_relative_path();) {
        folder = folder.parent_path();
        candidates.push_back(lookUp(recorded, folder));
    }
    std::erase(candidates, fs::path());
    return candidates.empty() ||
           std::ranges::any_of(candidates, [&](const fs::path& other) { return fs::equivalent(other, file, ignored); });
}

// Of an entry with a finding.
class Comparison {
public:
    Comparison(const RecordedFinding& entry, const LocatedFinding& located, const fs::path& baseline)
        : entry_(entry), located_(located), baseline_(baseline) {}

    // How far the lines that have no anchor have moved. Empty when the finding is a different one.
    std::optional<int> shift() {
        const machine::Finding& finding = located_.finding;
        if (entry_.kind != nameOf(finding.kind) || entry_.kernel != finding.kernel ||
            finding.severity < entry_.severity ||
            std::ssize(entry_.sites) != std::ranges::count(finding.sites, false, &machine::Site::isContext)) {
            return std::nullopt;
        }
        if (const std::optional<int> moved = shiftOfSites(false)) return moved;
        // Which of two cores comes first depends on the threads.
        const bool betweenCores = finding.sites.size() > 1 && finding.sites[0].core != finding.sites[1].core;
        return betweenCores ? shiftOfSites(true) : std::nullopt;
    }

private:
    std::optional<int> shiftOfSites(bool swapFirstTwo) {
        shifts_.clear();
        movedLines_.clear();
        for (size_t site = 0; site < entry_.sites.size(); ++site) {
            if (!isSameSite(entry_.sites[site], swapFirstTwo && site < 2 ? 1 - site : site)) return std::nullopt;
        }
        const bool sameMessage = entry_.message == located_.finding.message;
        // Without a line, only the message tells two findings apart.
        if (std::ranges::all_of(located_.calls, [](const auto& calls) { return calls.empty(); }) && !sameMessage)
            return std::nullopt;
        if (movedLines_.empty()) return 0;
        // Several lines that have all moved alike are the same code.
        const bool movedAsOne = shifts_.size() == 1 && movedLines_.size() > 1 && sameMessage;
        return movedAsOne ? std::optional(*shifts_.begin()) : std::nullopt;
    }

    bool isSameSite(const RecordedSite& recorded, size_t index) {
        const machine::Site& site = located_.finding.sites[index];
        const std::vector<SourceLocation>& calls = located_.calls[index];
        if (recorded.api != site.api || recorded.pipe != site.pipe || recorded.calls.empty() != calls.empty())
            return false;
        // How many of the callers are known depends on what the compiler has inlined.
        for (size_t call = 0; call < std::min(calls.size(), recorded.calls.size()); ++call) {
            if (!isSameCall(recorded.calls[call], calls[call])) return false;
        }
        return true;
    }

    bool isSameCall(const RecordedCall& recorded, const SourceLocation& call) {
        if (recorded.location.function != call.function || !isSameFile(recorded.location.file, call.file, baseline_))
            return false;
        if (recorded.anchor && anchorOf(call)) return standsFor(*recorded.anchor, call);
        shifts_.insert(call.line - recorded.location.line);
        if (call.line != recorded.location.line) movedLines_.insert(call.line);
        return true;
    }

    const RecordedFinding& entry_;
    const LocatedFinding& located_;
    const fs::path& baseline_;
    std::set<int> shifts_;
    std::set<int> movedLines_;
};

}  // namespace

Baseline::Baseline(const fs::path& path) : path_(path.lexically_normal()) {
    const std::ifstream file(path, std::ios::binary);
    if (std::error_code ignored; !file || fs::is_directory(path, ignored)) {
        throw std::invalid_argument(
            fmt::format("cannot read the baseline {}: {}", path.string(), std::strerror(file ? EISDIR : errno)));
    }
    std::ostringstream text;
    text << file.rdbuf();
    try {
        for (RecordedFinding& finding : parseFindings(text.str())) entries_.push_back({std::move(finding)});
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(
            fmt::format("the baseline {} is not a findings file: {}", path.string(), error.what()));
    }
}

bool Baseline::accepts(const LocatedFinding& located) {
    std::vector<std::pair<size_t, int>> matches;
    for (size_t index = 0; index < entries_.size(); ++index) {
        const Entry& entry = entries_[index];
        const std::optional<int> shift = Comparison(entry.finding, located, path_).shift();
        if (shift && entry.shift.value_or(*shift) == *shift) matches.emplace_back(index, *shift);
    }
    // An entry whose lines have moved is a last resort, and is left for other findings if another serves.
    std::ranges::stable_partition(matches, [](const auto& match) { return match.second == 0; });
    for (const auto& [index, shift] : matches) {
        if (shift != 0 && index != matches[0].first) break;
        entries_[index].shift = shift;
        os::tell(matchOf(path_, index));
    }
    return !matches.empty();
}

std::vector<const RecordedFinding*> Baseline::unmatched() const {
    std::vector<const RecordedFinding*> findings;
    for (size_t index = 0; index < entries_.size(); ++index) {
        if (!os::wasTold(matchOf(path_, index))) findings.push_back(&entries_[index].finding);
    }
    return findings;
}

}  // namespace belay::report
