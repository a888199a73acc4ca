#include <nlohmann/json.hpp>

#include "report/profile/formats.h"
#include "report/source_text.h"

namespace belay::report {
namespace {

using Json = nlohmann::ordered_json;

Json briefOf(const timing::Profile& profile) {
    return {{"kernel", profile.kernel},
            {"microseconds", profile.microseconds(profile.cycles)},
            {"soc", profile.soc->name},
            {"blocks", profile.blocks}};
}

std::string dump(const Json& json) { return json.dump(-1, ' ', true, Json::error_handler_t::replace); }

}  // namespace

std::string briefJson(const timing::Profile& profile) { return dump(briefOf(profile)); }

std::string summaryJson(const Summary& summary) {
    const timing::Profile& profile = summary.profile;
    Json json = briefOf(profile);
    json.update({{"bound", nameOf(summary.bound)},
                 {"pipes", Json::array()},
                 {"lines", Json::array()},
                 {"advice", summary.advice},
                 {"text", textOf(summary)}});
    json["range"] = {summary.range.low, summary.range.high};
    json["clock_mhz"] = profile.clockMhz;
    json["tflops"] = summary.teraOperationsPerSecond(profile.cubeOperations != 0 ? device::CoreKind::Cube
                                                                                 : device::CoreKind::Vector);
    json["savings"] = Json::array();
    for (const timing::Remedy& remedy : profile.remedies) json["savings"].push_back(profile.microseconds(remedy.saved));
    for (const PipeSummary& pipe : summary.pipes)
        json["pipes"].push_back(
            {{"core", nameOf(pipe.kind)}, {"pipe", machine::nameOf(pipe.pipe)}, {"busy", pipe.busy}});
    for (const LineSummary& line : summary.lines) {
        std::vector<std::string> callers;
        for (const SourceLocation& caller : line.callers) callers.push_back(placeOf(caller));
        json["lines"].push_back({{"file", shortPath(line.location.file)},
                                 {"line", line.location.line},
                                 {"api", line.api},
                                 {"core", nameOf(line.kind)},
                                 {"pipe", machine::nameOf(line.pipe)},
                                 {"count", line.count},
                                 {"busy", line.busy},
                                 {"waited", line.waited},
                                 {"critical", line.critical},
                                 {"callers", callers},
                                 {"estimate", line.isEstimate}});
    }
    return dump(json);
}

}  // namespace belay::report
