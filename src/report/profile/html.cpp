// Fills page.html with the data that its script draws.
#include <fmt/compile.h>

#include <map>
#include <nlohmann/json.hpp>

#include "report/profile/formats.h"
#include "report/source_text.h"

namespace belay::report {
namespace {

using device::CoreKind;
using nlohmann::json;

constexpr std::string_view kPage =
#include "profile_page.inc"
    ;
constexpr std::string_view kDataMark = "@DATA@";

json pipesOf(const Summary& summary) {
    json pipes = json::array();
    for (const PipeSummary& pipe : summary.pipes) {
        json waits = json::array();
        for (size_t cause = 0; cause < timing::kCauseCount; ++cause) {
            if (pipe.waits[cause] > 0) waits.push_back({{"cause", nameOfCause(cause)}, {"time", pipe.waits[cause]}});
        }
        pipes.push_back(
            {{"kind", nameOf(pipe.kind)}, {"pipe", nameOf(pipe.pipe)}, {"busy", pipe.busy}, {"waits", waits}});
    }
    return pipes;
}

json linesOf(const Summary& summary) {
    json lines = json::array();
    for (const LineSummary& line : summary.lines) {
        lines.push_back({{"file", printable(shortPath(line.location.file))},
                         {"line", line.location.line},
                         {"place", placeOf(line.location)},
                         {"api", printable(line.api)},
                         {"pipe", nameOf(line.pipe)},
                         {"count", line.count},
                         {"busy", line.busy},
                         {"waited", line.waited},
                         {"critical", line.critical},
                         {"estimate", line.isEstimate}});
    }
    return lines;
}

json sourcesOf(const Summary& summary) {
    std::map<std::string, int> lastLines;
    for (const LineSummary& line : summary.lines) {
        if (line.location.line == 0) continue;
        lastLines[line.location.file] = std::max(lastLines[line.location.file], line.location.line);
    }
    constexpr int kLinesAfter = 8;
    json sources = json::object();
    for (const auto& [file, last] : lastLines)
        sources[printable(shortPath(file))] = sourceLines(file, 1, last + kLinesAfter);
    return sources;
}

json memoriesOf(const timing::Profile& profile) {
    json memories = json::array();
    for (const Space space : {Space::UB, Space::L1}) {
        json buffers = json::array();
        for (const timing::Buffer& buffer : profile.buffers) {
            if (buffer.space == space)
                buffers.push_back(
                    {{"begin", buffer.begin}, {"end", buffer.end}, {"place", placeOf(locationOf(buffer.site))}});
        }
        if (!buffers.empty())
            memories.push_back(
                {{"name", belay::nameOf(space)}, {"size", profile.soc->arch->capacityOf(space)}, {"buffers", buffers}});
    }
    return memories;
}

// Rates are per microsecond.
json rooflineOf(const Summary& summary) {
    const timing::Profile& profile = summary.profile;
    const chip::Soc& soc = *profile.soc;
    json units = json::array();
    const auto addUnit = [&](CoreKind kind, double operations, double cycles, uint32_t cores) {
        if (cycles == 0) return;
        units.push_back({{"name", nameOf(kind)},
                         {"operations", operations},
                         {"peak", operations / cycles * cores * profile.clockMhz}});
    };
    addUnit(CoreKind::Cube, profile.cubeOperations, profile.cubeCycles, soc.cubeCores);
    addUnit(CoreKind::Vector, profile.vectorOperations, profile.vectorCycles, soc.vectorCores);
    const timing::Traffic& traffic = profile.traffic;
    return {{"units", units},
            {"memories",
             {{{"name", "HBM"},
               {"bytes", traffic.fromHbm + traffic.toHbm},
               {"rate", timing::hbmRateOf(soc, profile.clockMhz) * profile.clockMhz}},
              {{"name", "L2"},
               {"bytes", traffic.read + traffic.written},
               {"rate", timing::l2RateOf(soc) * profile.clockMhz}}}}};
}

// Five numbers a slice: core, pipe, line (negative for a wait), start and length in cycles.
std::string slicesOf(const Summary& summary) {
    fmt::memory_buffer text;
    for (const timing::Slice& slice : summary.profile.slices) {
        const auto line = static_cast<int64_t>(summary.lineOfCall[slice.call]);
        const int64_t start = std::llround(slice.start);
        fmt::format_to(fmt::appender(text), FMT_COMPILE("{},{},{},{},{},"), slice.core, indexOf(slice.pipe),
                       slice.waits ? -1 - line : line, start, std::llround(slice.end) - start);
    }
    return {text.data(), text.size() - (text.size() != 0 ? 1 : 0)};
}

}  // namespace

std::string reportHtml(const Summary& summary) {
    const timing::Profile& profile = summary.profile;
    json tracks = json::array();
    for (const timing::CoreProfile& core : profile.cores) tracks.push_back(trackOf(core));
    const json data = {{"kernel", printable(profile.kernel)},
                       {"soc", profile.soc->name},
                       {"blocks", profile.blocks},
                       {"clockMhz", profile.clockMhz},
                       {"time", summary.time},
                       {"range", {summary.range.low, summary.range.high}},
                       {"memories", memoriesOf(profile)},
                       {"bound", {{"name", nameOf(summary.bound)}, {"time", summary.bound.busiest}}},
                       {"hbmShare", summary.hbmShare()},
                       {"advice", summary.advice},
                       {"caveats", summary.caveats},
                       {"pipes", pipesOf(summary)},
                       {"lines", linesOf(summary)},
                       {"sources", sourcesOf(summary)},
                       {"roofline", rooflineOf(summary)},
                       {"tracks", tracks},
                       {"slicesLeftOut", profile.slicesLeftOut}};
    const size_t mark = kPage.find(kDataMark);
    std::string page(kPage.substr(0, mark));
    page += fmt::format(R"({{"slices":[{}],)", slicesOf(summary));
    // Without a "<", no text of the user's can end the script element.
    for (const char c : data.dump().substr(1)) c == '<' ? page += "\\u003c" : page += c;
    return page.append(kPage.substr(mark + kDataMark.size()));
}

}  // namespace belay::report
