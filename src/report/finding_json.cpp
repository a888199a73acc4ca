#include <nlohmann/json.hpp>

#include "report/located_finding.h"
#include "report/source_text.h"

namespace belay::report {
namespace {

using Json = nlohmann::ordered_json;

Json locationJson(const SourceLocation& location) {
    Json json;
    json["file"] = shortPath(location.file);
    json["line"] = location.line;
    json["function"] = location.function;
    return json;
}

Json siteJson(const machine::Site& site, const std::vector<SourceLocation>& calls) {
    Json json = locationJson(calls.empty() ? SourceLocation() : calls[0]);
    json["api"] = site.api;
    json["core"] = site.core;
    json["pipe"] = site.pipe;
    if (!site.note.empty()) json["note"] = site.note;
    for (size_t caller = 1; caller < calls.size(); ++caller) json["callers"].push_back(locationJson(calls[caller]));
    return json;
}

Json findingJson(const LocatedFinding& located) {
    const machine::Finding& finding = located.finding;
    Json json;
    json["kind"] = nameOf(finding.kind);
    json["severity"] = nameOf(finding.severity);
    json["kernel"] = finding.kernel;
    json["count"] = finding.count;
    json["message"] = finding.message;
    json["fix"] = fixOf(located);
    json["sites"] = Json::array();
    for (size_t site = 0; site < finding.sites.size(); ++site) {
        json["sites"].push_back(siteJson(finding.sites[site], located.calls[site]));
    }
    if (located.launch) json["launch"] = locationJson(*located.launch);
    return json;
}

}  // namespace

std::string toJson(std::span<const LocatedFinding> findings) {
    Json json;
    json["version"] = 1;
    json["findings"] = Json::array();
    for (const LocatedFinding& located : findings) json["findings"].push_back(findingJson(located));
    return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace belay::report
