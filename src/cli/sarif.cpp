#include "cli/sarif.h"

#include <nlohmann/json.hpp>
#include <set>

#include "cli/commands.h"
#include "compiler/error.h"
#include "compiler/files.h"

namespace belay::cli {
namespace {

using Tree = nlohmann::ordered_json;

constexpr const char* kSarifHelp = R"(Usage: belay sarif FINDINGS

Prints a findings file as SARIF 2.1.0, which code scanning services show at the lines of a change.

Examples:
  BELAY_FINDINGS=findings.json ctest; belay sarif findings.json >belay.sarif
  belay run --sarif belay.sarif pytest
)";

std::string uriOf(const std::string& path) {
    std::string uri = path.starts_with('/') ? "file://" : "";
    for (const unsigned char c : path) {
        const bool isPlain = std::isalnum(c) != 0 || compiler::contains("-._~/", std::string(1, static_cast<char>(c)));
        uri += isPlain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
    }
    return uri;
}

// Brackets would start a link, and braces a placeholder.
Tree messageOf(const std::string& text) {
    std::string escaped;
    for (const char c : text) {
        if (c == '[' || c == ']') escaped += '\\';
        escaped.append(c == '{' || c == '}' ? 2 : 1, c);
    }
    return {{"text", escaped}};
}

void addLocation(Tree& list, const Tree& place, const std::string& role) {
    if (place.value("line", 0) == 0) return;
    list.push_back(
        {{"physicalLocation",
          {{"artifactLocation", {{"uri", uriOf(place.at("file"))}}}, {"region", {{"startLine", place.at("line")}}}}},
         {"message", messageOf(role)}});
}

Tree resultOf(const Tree& finding) {
    Tree locations = Tree::array();
    for (const Tree& site : finding.at("sites")) {
        const std::string note = site.value("note", "");
        addLocation(
            locations, site,
            fmt::format("{} on {}{}{}", site.value("api", ""), site.value("core", ""), note.empty() ? "" : ": ", note));
    }
    if (finding.contains("launch")) addLocation(locations, finding.at("launch"), "launched here");
    const std::string kernel = finding.at("kernel");
    const std::string fix = finding.value("fix", "");
    Tree result = {{"ruleId", finding.at("kind")},
                   {"level", finding.at("severity") == "warning" ? "warning" : "error"},
                   {"message", messageOf(fmt::format("{}{}{}", finding.at("message").get<std::string>(),
                                                     kernel.empty() ? "" : " (kernel " + kernel + ")",
                                                     fix.empty() ? "" : ". Fix: " + fix))},
                   {"occurrenceCount", finding.value("count", uint64_t{1})},
                   {"locations", Tree::array()},
                   {"relatedLocations", Tree::array()}};
    for (size_t i = 0; i < locations.size(); ++i) {
        if (i != 0) locations[i]["id"] = i;
        result[i == 0 ? "locations" : "relatedLocations"].push_back(locations[i]);
    }
    return result;
}

}  // namespace

std::string sarifOf(const std::string& findingsPath) try {
    const Tree file = Tree::parse(compiler::readFile(findingsPath));
    if (file.at("version") != 1) throw compiler::Error("{} is a findings file of a later version than 1", findingsPath);
    Tree results = Tree::array();
    Tree rules = Tree::array();
    std::set<std::string> kinds;
    for (const Tree& finding : file.at("findings")) {
        results.push_back(resultOf(finding));
        if (kinds.insert(finding.at("kind").get<std::string>()).second) rules.push_back({{"id", finding.at("kind")}});
    }
    const Tree run = {{"tool", {{"driver", {{"name", "Belay"}, {"version", BELAY_VERSION}, {"rules", rules}}}}},
                      {"results", results}};
    const Tree log = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                      {"version", "2.1.0"},
                      {"runs", Tree::array({run})}};
    return log.dump(2) + '\n';
} catch (const Tree::exception& error) {
    throw compiler::Error("{} is not a findings file: {}", findingsPath, error.what());
}

void printSarif(const Words& words) {
    if (words.size() != 1) throw compiler::Error("the usage is `belay sarif FINDINGS`");
    compiler::writeStandardOutput(compiler::isOneOf(words[0], {"--help", "-h"}) ? kSarifHelp : sarifOf(words[0]));
}

}  // namespace belay::cli
