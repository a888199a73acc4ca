#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "report/profile/formats.h"
#include "report/source_text.h"

namespace belay::report {
namespace {

constexpr size_t kLinesShown = 5;
constexpr size_t kLongestSource = 60;
constexpr double kLeastRateShown = 0.0005;
// Smaller shares of the task's time are left out.
constexpr double kSmallestShare = 0.01;

std::string waitsOf(const PipeSummary& pipe, double time) {
    std::array<size_t, timing::kCauseCount> causes{};
    std::iota(causes.begin(), causes.end(), 0);
    std::ranges::stable_sort(causes, std::greater(), [&](size_t cause) { return pipe.waits[cause]; });
    std::vector<std::string> parts;
    for (const size_t cause : causes) {
        if (pipe.waits[cause] < kSmallestShare * time) break;
        parts.push_back(fmt::format("{} {:.0f}%", nameOfCause(cause), 100 * pipe.waits[cause] / time));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string pipeTable(const Summary& summary) {
    std::string text = fmt::format("  {:<13}{:>10}{:>6}   waits for\n", "pipe", "busy", "use");
    for (const PipeSummary& pipe : summary.pipes) {
        const std::string waits = waitsOf(pipe, summary.time);
        text += fmt::format("  {:<7}{:<6}{:>10}{:>5.0f}%{}{}\n", nameOf(pipe.kind), nameOf(pipe.pipe),
                            formatTime(pipe.busy), 100 * pipe.busy / summary.time, waits.empty() ? "" : "   ", waits);
    }
    for (const device::CoreKind kind : {device::CoreKind::Cube, device::CoreKind::Vector}) {
        if (const double rate = summary.teraOperationsPerSecond(kind); rate >= kLeastRateShown)
            text += fmt::format("  {:.{}f} TFLOP/s on the {} cores\n", rate,
                                rate < 1     ? 3
                                : rate < 100 ? 1
                                             : 0,
                                nameOf(kind));
    }
    const timing::Traffic& traffic = summary.profile.traffic;
    if (traffic.read + traffic.written == 0) return text;
    const auto moved = static_cast<double>(traffic.fromHbm + traffic.toHbm);
    return text + fmt::format("  {} read and {} written; {} through HBM, at {:.0f} GB/s or {:.0f}% of its bandwidth\n",
                              formatBytes(static_cast<double>(traffic.read)),
                              formatBytes(static_cast<double>(traffic.written)), formatBytes(moved),
                              moved / summary.time / 1000, 100 * summary.hbmShare());
}

std::string shortened(std::string source) {
    if (source.size() <= kLongestSource) return source;
    size_t end = kLongestSource - 3;
    while ((static_cast<unsigned char>(source[end]) & 0xC0) == 0x80) --end;
    return source.substr(0, end) + "...";
}

std::string lineTable(const Summary& summary) {
    std::span<const LineSummary> lines(summary.lines.data(), std::min(summary.lines.size(), kLinesShown));
    while (!lines.empty() && lines.back().critical < kSmallestShare * summary.time)
        lines = lines.first(lines.size() - 1);
    size_t width = 0;
    for (const LineSummary& line : lines) width = std::max(width, placeOf(line.location).size());
    std::string text = lines.empty() ? "" : "  costliest lines, on the critical path:\n";
    for (const LineSummary& line : lines) {
        const std::string source = sourceLine(line.location.file, line.location.line);
        text += fmt::format("  {:>4.0f}%  {:<5}{:<{}}  {}{}\n", 100 * line.critical / summary.time, nameOf(line.pipe),
                            placeOf(line.location), width, source.empty() ? line.api : shortened(source),
                            line.isEstimate ? "  (estimate)" : "");
        std::vector<std::string> callers;
        for (const SourceLocation& caller : line.callers) callers.push_back(placeOf(caller));
        if (!callers.empty()) text += fmt::format("{:14}called from {}\n", "", fmt::join(callers, ", from "));
    }
    return text;
}

}  // namespace

std::string headlineOf(const Summary& summary) {
    const timing::Profile& profile = summary.profile;
    return fmt::format("{}: {} predicted on {} with {} block{}; its busiest pipe, {}, needs {}",
                       printable(profile.kernel), formatTime(summary.time), profile.soc->name, profile.blocks,
                       profile.blocks == 1 ? "" : "s", nameOf(summary.bound), formatTime(summary.bound.busiest));
}

std::string textOf(const Summary& summary) {
    std::string text =
        fmt::format("belay: {}\n  likely range on the chip: {} to {}, going by published {} kernels\n{}{}",
                    headlineOf(summary), formatTime(summary.range.low), formatTime(summary.range.high),
                    summary.range.kind, pipeTable(summary), lineTable(summary));
    for (const std::string& advice : summary.advice) text += fmt::format("  advice: {}\n", advice);
    for (const std::string& caveat : summary.caveats) text += fmt::format("  caution: {}\n", caveat);
    return text;
}

}  // namespace belay::report
