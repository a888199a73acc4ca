#include "report/profile/folder.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "report/profile/formats.h"
#include "report/whole_file.h"

namespace belay::report {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFiles[] = {"OpBasicInfo.csv", "PipeUtilization.csv", "trace.json", "report.html"};
constexpr const char* kSummaryFile = "summary.json";
constexpr const char* kSimulatorFolder = "simulator";
constexpr size_t kLongestName = 100;

[[noreturn]] void fail(const fs::path& path, const std::string& cause) {
    throw std::runtime_error(fmt::format("cannot write the profile to {}: {}", path.string(), cause));
}

void makeFolder(const fs::path& path) {
    std::error_code error;
    fs::create_directories(path, error);
    if (error) fail(path, error.message());
}

void write(const fs::path& path, const std::string& text) {
    const std::error_code error = writeWholeFile(path, text);
    if (!error) return;
    if (std::error_code ignored; fs::is_regular_file(fs::symlink_status(path, ignored))) fs::remove(path, ignored);
    fail(path, error.message());
}

void moveIfPresent(const fs::path& from, const fs::path& to) {
    std::error_code error;
    fs::rename(from, to, error);
    if (error && error != std::errc::no_such_file_or_directory) fail(to, error.message());
}

// A folder is taken for a profile's only if it has the first file.
bool removeProfile(const fs::path& folder) {
    std::error_code ignored;
    if (!fs::exists(folder / kFiles[0], ignored)) return false;
    for (const char* name : kFiles) fs::remove(folder / name, ignored);
    return true;
}

std::vector<fs::path> foldersIn(const fs::path& path) {
    std::vector<fs::path> folders;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(path, ignored)) {
        if (entry.is_directory(ignored) && !entry.is_symlink(ignored)) folders.push_back(entry.path());
    }
    return folders;
}

}  // namespace

void ProfileFolder::prepare() const {
    makeFolder(path_);
    if (access(path_.c_str(), W_OK | X_OK) != 0) fail(path_, std::strerror(errno));
    std::error_code ignored;
    bool hadProfile = removeProfile(path_);
    for (const fs::path& kernel : foldersIn(path_)) {
        for (const fs::path& launch : foldersIn(kernel)) {
            const bool numbered = launch.filename().string().find_first_not_of("0123456789") == std::string::npos;
            if (!numbered || !removeProfile(launch)) continue;
            hadProfile = true;
            // These fail for a folder that holds anything else.
            rmdir(launch.c_str());
            rmdir(kernel.c_str());
        }
    }
    if (hadProfile) fs::remove(path_ / kSummaryFile, ignored);
}

void ProfileFolder::list(const timing::Profile& profile) { summaries_ += ",\n" + briefJson(profile); }

void ProfileFolder::writeSummary() const {
    if (!summaries_.empty())
        write(path_ / kSummaryFile,
              fmt::format("{{\"version\": 1, \"launches\": [{}\n]}}\n", std::string_view(summaries_).substr(1)));
}

fs::path ProfileFolder::nextFolderFor(const std::string& kernel) {
    std::string name = kernel.substr(0, kLongestName);
    std::ranges::replace_if(
        name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    return path_ / name / std::to_string(launches_[name]++);
}

void ProfileFolder::add(const Summary& summary) {
    summaries_ += ",\n" + summaryJson(summary);
    fs::path folder = nextFolderFor(summary.profile.kernel);
    if (++added_ == 1) {
        firstFolder_ = std::exchange(folder, path_);
    } else if (added_ == 2) {
        makeFolder(firstFolder_);
        for (const char* name : kFiles) moveIfPresent(path_ / name, firstFolder_ / name);
        std::error_code ignored;
        if (layout_ == ProfileLayout::Simulator)
            fs::rename(path_ / kSimulatorFolder, firstFolder_ / kSimulatorFolder, ignored);
    }
    makeFolder(folder);
    write(folder / kFiles[0], basicInfoCsv(summary, getpid()));
    write(folder / kFiles[1], pipeUtilizationCsv(summary));
    if (layout_ == ProfileLayout::Summary) return;
    const std::string trace = traceJson(summary);
    write(folder / kFiles[2], trace);
    write(folder / kFiles[3], reportHtml(summary));
    if (layout_ != ProfileLayout::Simulator) return;
    const std::string core =
        summary.profile.cores.front().kind == device::CoreKind::Cube ? "core0.cubecore0" : "core0.veccore0";
    makeFolder(folder / kSimulatorFolder / core);
    write(folder / kSimulatorFolder / kFiles[2], trace);
    write(folder / kSimulatorFolder / core / (core + "_instr_exe.csv"), instructionsCsv(summary));
}

}  // namespace belay::report
