#include "report/finding_json.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <stdexcept>
#include <unordered_map>

#include "report/source_text.h"

namespace belay::report {
namespace {

using Json = nlohmann::ordered_json;
using machine::Severity;

constexpr int kVersion = 1;

std::string textOf(const Json& json) { return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n'; }

Json locationJson(const SourceLocation& location) {
    Json json;
    json["file"] = shortPath(location.file);
    json["line"] = location.line;
    json["function"] = location.function;
    return json;
}

Json callJson(const SourceLocation& location) {
    Json json = locationJson(location);
    if (const std::optional<Anchor> anchor = anchorOf(location)) {
        Json& fields = json["anchor"];
        fields["code"] = anchor->code;
        fields["before"] = anchor->before;
        fields["after"] = anchor->after;
        fields["copy"] = anchor->copy;
        fields["copies"] = anchor->copies;
    }
    return json;
}

Json siteJson(const machine::Site& site, const std::vector<SourceLocation>& calls) {
    Json json = callJson(calls.empty() ? SourceLocation() : calls[0]);
    json["api"] = site.api;
    json["core"] = site.core;
    json["pipe"] = site.pipe;
    if (!site.note.empty()) json["note"] = site.note;
    if (site.isContext) json["context"] = true;
    for (size_t caller = 1; caller < calls.size(); ++caller) json["callers"].push_back(callJson(calls[caller]));
    return json;
}

Json findingJson(const LocatedFinding& located, const std::string& id) {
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
    if (located.launchingScript) json["launch"]["callers"].push_back(locationJson(*located.launchingScript));
    json["id"] = id;
    return json;
}

const Json& listIn(const Json& json, const char* name) {
    if (!json.at(name).is_array()) throw std::invalid_argument(fmt::format("\"{}\" is not a list", name));
    return json.at(name);
}

RecordedCall readCall(const Json& json) {
    RecordedCall call = {{json.at("file"), json.at("line"), json.at("function")}, {}};
    if (json.contains("anchor")) {
        const Json& anchor = json.at("anchor");
        call.anchor = {anchor.at("code"), anchor.at("before"), anchor.at("after"), anchor.at("copy"),
                       anchor.at("copies")};
    }
    return call;
}

RecordedSite readSite(const Json& json) {
    RecordedSite site = {json.at("api"), json.at("core"), json.at("pipe"), {readCall(json)}};
    if (site.calls[0].location.file.empty()) site.calls.clear();
    if (!json.contains("callers")) return site;
    for (const Json& caller : listIn(json, "callers")) site.calls.push_back(readCall(caller));
    return site;
}

Severity readSeverity(const std::string& name) {
    for (const Severity severity : {Severity::Fault, Severity::Error, Severity::Warning}) {
        if (name == nameOf(severity)) return severity;
    }
    throw std::invalid_argument(fmt::format("'{}' is not a severity", name));
}

RecordedFinding readFinding(const Json& json) {
    RecordedFinding finding = {
        json.at("kind"), readSeverity(json.at("severity")), json.at("kernel"), json.at("message"), {}};
    for (const Json& site : listIn(json, "sites")) {
        if (!site.contains("context")) finding.sites.push_back(readSite(site));
    }
    return finding;
}

// Only what this release has written can be added to.
Json readOwnFile(std::string_view text) {
    Json file = Json::parse(text, nullptr, false);
    const auto isOwn = [](const Json& finding) {
        return finding.contains("id") && finding.contains("count") && finding["id"].is_string() &&
               finding["count"].is_number();
    };
    const auto hasList = [&](const char* name) { return file.contains(name) && file[name].is_array(); };
    if (hasList("findings") && hasList("runs") && std::ranges::all_of(file["findings"], isOwn)) return file;
    return {{"version", kVersion}, {"findings", Json::array()}, {"runs", Json::array()}};
}

bool namesRun(const Json& file, const std::string& run) {
    return std::find(file["runs"].begin(), file["runs"].end(), run) != file["runs"].end();
}

}  // namespace

std::string toJson(const LocatedFinding& located, const std::string& id) { return textOf(findingJson(located, id)); }

std::string toJsonWithText(const LocatedFinding& located, const std::string& id) {
    Json json = findingJson(located, id);
    json["text"] = toText(located, false);
    return textOf(json);
}

std::string withFindings(std::string_view text, std::span<const Contribution> contributions, const std::string& run) {
    Json file = readOwnFile(text);
    Json& findings = file["findings"];
    std::unordered_map<std::string, size_t> indexById;
    for (size_t index = 0; index < findings.size(); ++index) indexById.emplace(findings[index]["id"], index);
    for (const Contribution& contribution : contributions) {
        Json finding = Json::parse(contribution.json);
        if (const auto known = indexById.find(finding["id"]); known != indexById.end()) {
            Json& count = findings[known->second]["count"];
            count = count.get<uint64_t>() + contribution.count - contribution.saved;
        } else {
            finding["count"] = contribution.count;
            findings.push_back(std::move(finding));
        }
    }
    if (findings.empty()) {
        file.erase("runs");
    } else if (!namesRun(file, run)) {
        file["runs"].push_back(run);
    }
    return textOf(file);
}

bool holdsFindingsOf(std::string_view text, const std::string& run) { return namesRun(readOwnFile(text), run); }

std::vector<RecordedFinding> parseFindings(std::string_view text) try {
    const Json file = Json::parse(text);
    if (file.at("version") != kVersion)
        throw std::invalid_argument(fmt::format("its version is {}, not {}", file.at("version").dump(), kVersion));
    std::vector<RecordedFinding> findings;
    for (const Json& finding : listIn(file, "findings")) findings.push_back(readFinding(finding));
    return findings;
} catch (const Json::exception& error) {
    // The text starts with the library's number for the error, in brackets.
    const std::string_view what = error.what();
    throw std::invalid_argument(std::string(what.substr(what.find(' ') + 1)));
}

}  // namespace belay::report
