#include "report/profile/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/profile/advice.h"
#include "report/profile/confidence.h"
#include "report/source_text.h"

namespace belay::report {
namespace {

using device::CoreKind;
using timing::kCauseCount;
using timing::kPipeCount;

void summarisePipes(Summary& summary, CoreKind kind) {
    const timing::Profile& profile = summary.profile;
    std::vector<std::array<double, kPipeCount>> busyBySlot;
    PipeSummary sums[kPipeCount] = {};
    for (const timing::CoreProfile& core : profile.cores) {
        if (core.kind != kind) continue;
        if (core.slot >= busyBySlot.size()) busyBySlot.resize(core.slot + 1);
        for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
            sums[pipe].busy += core.pipes[pipe].busy;
            sums[pipe].busiest = std::max(sums[pipe].busiest, busyBySlot[core.slot][pipe] += core.pipes[pipe].busy);
            for (size_t cause = 0; cause < kCauseCount; ++cause)
                sums[pipe].waits[cause] += core.pipes[pipe].waits[cause];
        }
    }
    summary.cores[static_cast<size_t>(kind)] = static_cast<uint32_t>(busyBySlot.size());
    for (size_t index = 0; index < kPipeCount && !busyBySlot.empty(); ++index) {
        PipeSummary pipe{kind, static_cast<Pipe>(index), summary.meanTime(sums[index].busy, kind),
                         profile.microseconds(sums[index].busiest)};
        if (pipe.busy == 0 && pipe.pipe != Pipe::S) continue;
        for (size_t cause = 0; cause < kCauseCount; ++cause) {
            pipe.waits[cause] = summary.meanTime(sums[index].waits[cause], kind);
        }
        summary.pipes.push_back(pipe);
    }
}

void summariseLines(Summary& summary) {
    // Ordered by what users see, since addresses differ from run to run.
    using Key = std::tuple<std::vector<std::pair<std::string, int>>, std::string, CoreKind, Pipe>;
    std::map<Key, LineSummary> lines;
    std::vector<const LineSummary*> lineOfCall;
    for (const timing::Call& call : summary.profile.calls) {
        std::vector<machine::CallSite> frames = call.callers;
        frames.insert(frames.begin(), call.site);
        std::vector<SourceLocation> calls = userCalls(frames);
        // Past the kernel, the stack has only frames without lines.
        while (!calls.empty() && calls.back().line == 0) calls.pop_back();
        if (calls.empty()) calls.push_back(locationOf(call.site));
        std::tuple_element_t<0, Key> places;
        for (const SourceLocation& each : calls) places.emplace_back(each.file, each.line);
        const auto lineOf = [&](const char* api, Pipe pipe) -> LineSummary& {
            const LineSummary first{calls[0], api, call.kind, pipe, {calls.begin() + 1, calls.end()}, call.isComposed};
            return lines.try_emplace({places, api, call.kind, pipe}, first).first->second;
        };
        LineSummary& line = lineOf(call.api, call.pipe);
        line.count += call.count;
        line.busy += summary.meanTime(call.busy, call.kind);
        line.waited += summary.meanTime(call.waited, call.kind);
        line.critical += summary.profile.microseconds(call.critical);
        lineOfCall.push_back(&line);
        if (call.lead == 0) continue;
        LineSummary& lead = lineOf(timing::kScalarCode, Pipe::S);
        lead.busy += summary.meanTime(call.lead, call.kind);
        lead.critical += summary.profile.microseconds(call.criticalLead);
    }
    std::vector<const LineSummary*> order;
    for (const auto& [key, line] : lines) order.push_back(&line);
    std::ranges::stable_sort(order, std::greater(),
                             [](const LineSummary* line) { return std::pair(line->critical, line->busy); });
    std::map<const LineSummary*, uint32_t> rank;
    for (const LineSummary* line : order) {
        rank[line] = static_cast<uint32_t>(summary.lines.size());
        summary.lines.push_back(*line);
    }
    for (const LineSummary* line : lineOfCall) summary.lineOfCall.push_back(rank[line]);
}

std::string withUnit(double value, double step, std::initializer_list<const char*> units) {
    const auto* unit = units.begin();
    for (; value >= 10 * step && unit + 1 != units.end(); ++unit) value /= step;
    return fmt::format("{:.{}f} {}", value, value < 10 ? 2 : value < 1000 ? 1 : 0, *unit);
}

}  // namespace

Summary::Summary(const timing::Profile& predicted)
    : profile(predicted), time(predicted.microseconds(predicted.cycles)) {
    summarisePipes(*this, CoreKind::Cube);
    summarisePipes(*this, CoreKind::Vector);
    bound = *std::ranges::max_element(pipes, {}, &PipeSummary::busiest);
    summariseLines(*this);
    range = rangeOf(*this);
    advice = adviceFor(*this);
    caveats = caveatsFor(*this);
}

const PipeSummary* Summary::find(CoreKind kind, Pipe pipe) const {
    const auto found =
        std::ranges::find_if(pipes, [&](const PipeSummary& p) { return p.kind == kind && p.pipe == pipe; });
    return found != pipes.end() ? &*found : nullptr;
}

double Summary::hbmShare() const {
    const auto bytes = static_cast<double>(profile.traffic.fromHbm + profile.traffic.toHbm);
    return bytes / timing::hbmRateOf(*profile.soc, profile.clockMhz) / profile.cycles;
}

double Summary::teraOperationsPerSecond(CoreKind kind) const {
    return (kind == CoreKind::Cube ? profile.cubeOperations : profile.vectorOperations) / time / 1e6;
}

const char* nameOf(CoreKind kind) { return kind == CoreKind::Cube ? "cube" : "vector"; }

std::string nameOf(const PipeSummary& pipe) {
    return fmt::format("{} of the {} cores", nameOf(pipe.pipe), nameOf(pipe.kind));
}

std::string nameOfCause(size_t cause) {
    constexpr const char* kOthers[] = {"barriers", "other cores", "full queues"};
    return cause < kPipeCount ? nameOf(static_cast<Pipe>(cause)) : kOthers[cause - kPipeCount];
}

std::string placeOf(const SourceLocation& location) {
    if (location.file.empty()) return "(library)";
    const std::string file = printable(shortPath(location.file));
    return location.line != 0 ? fmt::format("{}:{}", file, location.line) : file;
}

SourceLocation locationOf(machine::CallSite site) {
    const std::vector<SourceLocation> calls = userCalls({&site, 1});
    return calls.empty() ? SourceLocation{} : calls.front();
}

std::string formatTime(double microseconds) { return withUnit(microseconds, 1000, {"us", "ms", "s"}); }

std::string formatBytes(double bytes) {
    return bytes < 10 * 1024 ? fmt::format("{:.0f} B", bytes) : withUnit(bytes / 1024, 1024, {"KiB", "MiB", "GiB"});
}

}  // namespace belay::report
