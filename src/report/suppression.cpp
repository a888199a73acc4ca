#include "report/suppression.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

namespace belay::report {
namespace {

// Removes the text up to the separator, and that, from `rest`.
std::string_view take(std::string_view& rest, char separator) {
    std::string_view part = rest.substr(0, rest.find(separator));
    rest.remove_prefix(std::min(rest.size(), part.size() + 1));
    while (part.starts_with(' ')) part.remove_prefix(1);
    while (part.ends_with(' ')) part.remove_suffix(1);
    return part;
}

Suppression parseEntry(std::string_view entry) {
    Suppression suppression;
    suppression.text = entry;
    std::string_view rest = entry;
    if (const std::string_view kind = take(rest, ':'); kind != "*") {
        const auto names = kindNames();
        const auto name = std::find(names.begin(), names.end(), kind);
        if (name == names.end()) {
            throw std::invalid_argument(
                fmt::format("'{}' is not a kind of finding; the kinds are {} and *", kind, fmt::join(names, ", ")));
        }
        suppression.kind = static_cast<machine::Kind>(name - names.begin());
    }
    suppression.file = take(rest, ':');
    if (rest.empty() || rest == "*") {
        if (suppression.file == "*") suppression.file.clear();
        return suppression;
    }
    const char* end = rest.data() + rest.size();
    if (std::from_chars(rest.data(), end, suppression.line).ptr != end || suppression.line < 1 ||
        suppression.file.empty()) {
        throw std::invalid_argument(fmt::format("'{}' is not of the form KIND[:FILE[:LINE]]", entry));
    }
    return suppression;
}

}  // namespace

bool Suppression::matches(const LocatedFinding& located) const {
    if (located.finding.severity == machine::Severity::Fault || (kind && *kind != located.finding.kind)) return false;
    if (file.empty()) return true;
    const std::string pattern = file.starts_with('/') ? file : "*/" + file.substr(file.starts_with("./") ? 2 : 0);
    const auto isPlace = [&](const SourceLocation& call) {
        return (line == 0 || line == call.line) && fnmatch(pattern.c_str(), call.file.c_str(), 0) == 0;
    };
    return std::ranges::any_of(located.calls, [&](const auto& calls) { return std::ranges::any_of(calls, isPlace); });
}

std::vector<Suppression> parseSuppressions(std::string_view text) {
    std::vector<Suppression> suppressions;
    while (!text.empty()) {
        if (const std::string_view entry = take(text, ','); !entry.empty()) suppressions.push_back(parseEntry(entry));
    }
    return suppressions;
}

}  // namespace belay::report
