#include <fmt/core.h>

#include "report/located_finding.h"
#include "report/source_text.h"

namespace belay::report {
namespace {

constexpr const char* kBold = "1";
constexpr const char* kFaint = "2";
constexpr const char* kRed = "1;31";
constexpr const char* kGreen = "1;32";
constexpr const char* kYellow = "1;33";

struct Painter {
    bool colour;

    std::string operator()(const char* style, const std::string& text) const {
        return colour ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : text;
    }
};

std::string paragraph(std::string_view text) {
    std::string result;
    for (const char c : printable(text.substr(0, text.find_last_not_of('\n') + 1))) {
        result += c;
        if (c == '\n') result += "  ";
    }
    return result;
}

std::string placeOf(const SourceLocation& location) {
    const std::string file = printable(shortPath(location.file));
    return location.line == 0 ? file : fmt::format("{}:{}", file, location.line);
}

std::string functionOf(const SourceLocation& location) {
    // Template arguments can run to pages.
    const std::string& name = location.function;
    return name.empty() ? ""
                        : " in " + printable(name.starts_with("operator") ? name : name.substr(0, name.find('<', 1)));
}

std::string siteText(const machine::Site& site, const std::vector<SourceLocation>& calls, Painter paint) {
    std::string role = site.api;
    const auto add = [&](const char* separator, const char* label, const std::string& part) {
        if (!part.empty()) role += (role.empty() ? "" : separator) + (label + part);
    };
    if (site.core != "host") add(" ", "on ", site.core);
    add(", ", "pipe ", site.pipe);
    add(": ", "", site.note);
    role = role.empty() ? "" : ": " + paragraph(role);
    if (calls.empty()) return fmt::format("  (no source line){}\n", role);

    std::string text = fmt::format("  {}{}{}\n", paint(kBold, placeOf(calls[0])), functionOf(calls[0]), role);
    if (const std::string source = sourceLine(calls[0].file, calls[0].line); !source.empty()) {
        text += fmt::format("  {} {}\n", paint(kFaint, fmt::format("{:5} |", calls[0].line)), source);
    }
    for (const SourceLocation& caller : std::span(calls).subspan(1)) {
        text += fmt::format("          called from {}{}\n", placeOf(caller), functionOf(caller));
    }
    return text;
}

}  // namespace

std::string siteText(const machine::Site& site) { return siteText(site, userCalls(site.frames), {false}); }

std::string toText(const LocatedFinding& located, bool colour) {
    const machine::Finding& finding = located.finding;
    const Painter paint = {colour};
    std::string text = "belay: " + paint(finding.severity == machine::Severity::Warning ? kYellow : kRed,
                                         fmt::format("{}: {}", nameOf(finding.severity), nameOf(finding.kind)));
    if (!finding.kernel.empty()) text += " in kernel " + paint(kBold, printable(finding.kernel));
    if (finding.count > 1) text += fmt::format(" ({} times)", finding.count);
    text += fmt::format("\n  {}\n", paragraph(finding.message));
    for (size_t site = 0; site < finding.sites.size(); ++site) {
        text += siteText(finding.sites[site], located.calls[site], paint);
    }
    if (located.launch)
        text += fmt::format("  launched at {}{}\n", placeOf(*located.launch), functionOf(*located.launch));
    if (const auto& script = located.launchingScript)
        text += fmt::format("          called from {}{}\n", placeOf(*script), functionOf(*script));
    if (!finding.fix.empty()) text += fmt::format("  {} {}\n", paint(kGreen, "fix:"), paragraph(fixOf(located)));
    return text;
}

}  // namespace belay::report
