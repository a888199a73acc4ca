// Where a program's profiles go: the first into the folder itself, and with several, each into <kernel>/<n>.
#pragma once

#include <filesystem>
#include <map>

#include "report/profile/layout.h"
#include "report/profile/summary.h"

namespace belay::report {

// Its functions throw std::runtime_error with the path and the cause.
class ProfileFolder {
public:
    ProfileFolder(std::filesystem::path path, ProfileLayout layout) : path_(std::move(path)), layout_(layout) {}

    // Makes the folder, and removes the profiles of an earlier run but nothing else.
    void prepare() const;
    void add(const Summary& summary);
    // A launch that gets no files of its own is still in summary.json.
    void list(const timing::Profile& profile);
    void writeSummary() const;

private:
    std::filesystem::path nextFolderFor(const std::string& kernel);

    std::filesystem::path path_;
    ProfileLayout layout_;
    std::map<std::string, uint32_t> launches_;  // by the name of the kernel's folder
    std::filesystem::path firstFolder_;         // where the first profile goes when there is a second
    uint64_t added_ = 0;
    std::string summaries_;
};

}  // namespace belay::report
