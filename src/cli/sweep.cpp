#include "cli/sweep.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/table.h"
#include "compiler/error.h"
#include "compiler/files.h"
#include "compiler/process.h"

namespace belay::cli {
namespace {

using Summary = nlohmann::ordered_json;
using Point = std::vector<std::pair<std::string, std::string>>;

constexpr size_t kMostPoints = 4096;

std::vector<Point> pointsOf(const Words& sweeps) {
    std::vector<Point> points = {{}};
    for (const std::string& text : sweeps) {
        const size_t equals = text.find('=');
        const std::string name = text.substr(0, equals);
        const bool isName = !name.empty() &&
                            std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
        if (equals == std::string::npos || !isName || equals + 1 == text.size() || text.ends_with(',') ||
            compiler::contains(text, ",,"))
            throw compiler::Error("--sweep is '{}'; it must be a macro and its values, such as TILE=1024,4096", text);
        if (std::ranges::count(points[0], name, &Point::value_type::first) != 0)
            throw compiler::Error("--sweep names {} twice", name);
        std::vector<Point> longer;
        for (const Point& point : points) {
            for (const std::string_view value : compiler::split(std::string_view(text).substr(equals + 1), ','))
                longer.emplace_back(point).emplace_back(name, value);
        }
        if (longer.size() > kMostPoints) throw compiler::Error("the sweep has more than {} points", kMostPoints);
        points = std::move(longer);
    }
    return points;
}

Summary readSummary(const std::string& path) {
    return Summary::parse(compiler::tryReadFile(path).value_or(""), nullptr, false);
}

// Empty if the point ran well.
std::string failureIn(const std::string& folder, int status, bool mayFailItsCheck) {
    if (const Summary file = readSummary(folder + "/findings.json"); file.is_object()) {
        for (const Summary& finding : file.at("findings")) {
            if (finding.at("severity") != "warning")
                return finding.value("kind", "") + ": " + finding.value("message", "");
        }
    }
    return status == 0 || mayFailItsCheck ? "" : fmt::format("exits with {}; see {}/output.txt", status, folder);
}

Summary runPoint(const Request& request, const Point& point, const std::string& folder,
                 const std::function<Words(const Words&)>& build) {
    Summary row = {{"macros", Summary::object()}, {"folder", folder}, {"launches", Summary::array()}};
    Words macros;
    for (const auto& [name, value] : point) {
        row["macros"][name] = value;
        macros += {"-U" + name, fmt::format("-D{}={}", name, value)};
    }
    Words command;
    try {
        command = build(macros);
    } catch (const compiler::ToolFailure&) {
        row["failure"] = "does not compile";
        return row;
    }
    std::filesystem::create_directories(folder);
    for (const char* name : {"/summary.json", "/findings.json"}) std::filesystem::remove(folder + name);
    setenv("BELAY_PROFILE", folder.c_str(), 1);
    setenv("BELAY_FINDINGS", std::filesystem::absolute(folder + "/findings.json").c_str(), 1);
    // The shell turns a crash into a status, so that the sweep goes on.
    const compiler::ToolResult result =
        compiler::runToolForOutput(Words{"sh", "-c", R"("$@" 2>&1; exit)", "sh"} + command);
    compiler::writeFile(folder + "/output.txt", result.text);
    if (const Summary summary = readSummary(folder + "/summary.json"); summary.is_object())
        row["launches"] = summary.at("launches");
    if (const std::string failure = failureIn(folder, result.status, request.timingOnly); !failure.empty()) {
        row["failure"] = failure;
    } else if (row["launches"].empty()) {
        row["failure"] = "launches no kernel";
    }
    return row;
}

double timeOf(const Summary& row) {
    double sum = 0;
    for (const Summary& launch : row.at("launches")) sum += launch.at("microseconds").get<double>();
    return sum;
}

}  // namespace

void sweep(const Request& request, const std::function<Words(const Words& macros)>& build) {
    if (request.countsLines || !request.sarif.empty() || request.valueOf("--findings"))
        throw compiler::Error(
            "each point of a sweep has its own findings.json, so --findings, --sarif and --coverage do not go with it");
    const std::vector<Point> points = pointsOf(request.sweeps);
    const std::string out = request.valueOf("--out").value_or("");
    if (!request.valueOf("--trace-limit")) setenv("BELAY_PROFILE_LAYOUT", "summary", 1);
    Summary file = {{"version", 1}, {"launches", Summary::array()}, {"points", Summary::array()}};
    std::optional<double> best;
    for (const Point& point : points) {
        Summary row = runPoint(request, point, fmt::format("{}/point-{}", out, file["points"].size()), build);
        if (!row.contains("failure")) best = std::min(timeOf(row), best.value_or(timeOf(row)));
        if (!row.contains("failure")) row["microseconds"] = timeOf(row);
        for (Summary& launch : row["launches"]) {
            launch["macros"] = row["macros"];
            file["launches"].push_back(launch);
        }
        row["bound"] = row["launches"].empty() ? "" : row["launches"].back().value("bound", "");
        row.erase("launches");
        file["points"].push_back(std::move(row));
    }
    std::filesystem::create_directories(out);
    compiler::writeFile(out + "/summary.json", file.dump(1, ' ', true, Summary::error_handler_t::replace) + '\n');

    std::vector<Words> table(1);
    for (const auto& [name, value] : points[0]) table[0].push_back(name);
    table[0] += {"predicted", "of the best", "busiest pipe"};
    for (const Summary& row : file["points"]) {
        Words& cells = table.emplace_back();
        for (const Summary& value : row.at("macros")) cells.push_back(value);
        const double time = row.value("microseconds", 0.0);
        cells += row.contains("failure")
                     ? Words{row.value("failure", "")}
                     : Words{fmt::format("{:.2f} us", time),
                             time == best ? "best" : fmt::format("{:.2f}x", time / best.value_or(1)),
                             row.value("bound", "")};
    }
    printTable(table);
    std::fflush(stdout);
    if (!best) throw compiler::Error("no point of the sweep ran well");
    fmt::print(stderr, "belay: the sweep is in {}\n", out);
}

}  // namespace belay::cli
