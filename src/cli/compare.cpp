#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/table.h"
#include "compiler/error.h"
#include "compiler/files.h"

namespace belay::cli {
namespace {

using Launch = nlohmann::ordered_json;

constexpr const char* kCompareHelp = R"(Usage: belay compare A B

Puts two profiles side by side: the time of each kernel, and of each of its pipes. Each is a folder that `belay profile`
wrote, or its summary.json. Kernels are paired by name, and otherwise in their order.

Examples:
  belay profile --out before add.asc && belay profile --out after -DBUFFERS=2 add.asc
  belay compare before after
)";

// All launches of one kernel.
struct KernelTimes {
    std::string name;
    uint64_t launches = 0;
    double time = 0;
    std::map<std::string, double> pipes = {};
};

std::vector<KernelTimes> kernelsOf(std::string path) try {
    if (std::filesystem::is_directory(path)) path += "/summary.json";
    const Launch file = Launch::parse(compiler::readFile(path));
    if (file.at("version") != 1) throw compiler::Error("{} is a summary of a later version than 1", path);
    if (file.contains("points")) throw compiler::Error("{} is of a whole sweep; name the folder of one point", path);
    std::vector<KernelTimes> kernels;
    for (const Launch& launch : file.at("launches")) {
        const std::string name = launch.at("kernel");
        auto kernel = std::ranges::find(kernels, name, &KernelTimes::name);
        if (kernel == kernels.end()) kernel = kernels.insert(kernel, {name});
        ++kernel->launches;
        kernel->time += launch.at("microseconds").get<double>();
        for (const Launch& pipe : launch.value("pipes", Launch::array()))
            kernel->pipes[fmt::format("  {} {}", pipe.value("core", ""), pipe.value("pipe", ""))] +=
                pipe.at("busy").get<double>();
    }
    return kernels;
} catch (const Launch::exception& error) {
    throw compiler::Error("{} is not the summary of a profile: {}", path, error.what());
}

Words rowOf(const std::string& name, double a, double b) {
    const auto cell = [](double time) { return time != 0 ? fmt::format("{:.2f} us", time) : "-"; };
    return {name, cell(a), cell(b), a != 0 && b != 0 ? fmt::format("{:+.1f}%", 100 * (b / a - 1)) : ""};
}

void addRows(std::vector<Words>& table, KernelTimes a, KernelTimes b) {
    std::string name = a.name.empty() || a.name == b.name ? b.name : b.name.empty() ? a.name : a.name + " / " + b.name;
    if (a.launches > 1 || b.launches > 1) name += fmt::format(" ({} and {} launches)", a.launches, b.launches);
    table.push_back(rowOf(name, a.time, b.time));
    for (const auto& [pipe, busy] : b.pipes) a.pipes.try_emplace(pipe, 0);
    for (const auto& [pipe, busy] : a.pipes) table.push_back(rowOf(pipe, busy, b.pipes[pipe]));
}

}  // namespace

void compareProfiles(const Words& words) {
    if (words.size() == 1 && compiler::isOneOf(words[0], {"--help", "-h"})) return fmt::print("{}", kCompareHelp);
    if (words.size() != 2) throw compiler::Error("the usage is `belay compare A B`, with two profiles");
    const std::vector<KernelTimes> first = kernelsOf(words[0]);
    std::vector<KernelTimes> second = kernelsOf(words[1]);
    const auto totalOf = [](const std::vector<KernelTimes>& kernels) {
        double sum = 0;
        for (const KernelTimes& kernel : kernels) sum += kernel.time;
        return sum;
    };
    const Words total = rowOf("in all", totalOf(first), totalOf(second));
    std::vector<Words> table = {{"", words[0], words[1], "change"}};
    for (const KernelTimes& kernel : first) {
        auto other = std::ranges::find(second, kernel.name, &KernelTimes::name);
        if (other == second.end())
            other = std::ranges::find_if(second, [&](const KernelTimes& each) {
                return std::ranges::count(first, each.name, &KernelTimes::name) == 0;
            });
        addRows(table, kernel, other != second.end() ? *other : KernelTimes());
        if (other != second.end()) second.erase(other);
    }
    for (const KernelTimes& kernel : second) addRows(table, {}, kernel);
    if (first.size() > 1 || !second.empty()) table.push_back(total);
    printTable(table);
}

}  // namespace belay::cli
