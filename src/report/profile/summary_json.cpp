#include <nlohmann/json.hpp>

#include "report/profile/formats.h"
#include "report/source_text.h"

namespace belay::report {

std::string summaryJson(const Summary& summary) {
    using Json = nlohmann::ordered_json;
    const timing::Profile& profile = summary.profile;
    Json json = {{"kernel", profile.kernel}, {"microseconds", summary.time},   {"soc", profile.soc->name},
                 {"blocks", profile.blocks}, {"bound", nameOf(summary.bound)}, {"pipes", Json::array()},
                 {"lines", Json::array()},   {"advice", summary.advice},       {"text", textOf(summary)}};
    for (const PipeSummary& pipe : summary.pipes)
        json["pipes"].push_back(
            {{"core", nameOf(pipe.kind)}, {"pipe", machine::nameOf(pipe.pipe)}, {"busy", pipe.busy}});
    for (const LineSummary& line : summary.lines) {
        json["lines"].push_back({{"file", shortPath(line.location.file)},
                                 {"line", line.location.line},
                                 {"api", line.api},
                                 {"core", nameOf(line.kind)},
                                 {"pipe", machine::nameOf(line.pipe)},
                                 {"count", line.count},
                                 {"busy", line.busy},
                                 {"waited", line.waited}});
    }
    return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

}  // namespace belay::report
