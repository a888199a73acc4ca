// Where a program's profiles go: the first into the folder itself, and with several, each into <kernel>/<n>.
#pragma once

#include <filesystem>
#include <map>

#include "report/profile/summary.h"

namespace belay::report {

// Its functions throw std::runtime_error with the path and the cause.
class ProfileFolder {
public:
    // `asSimulator` adds the file of instructions that the vendor's simulator writes.
    ProfileFolder(std::filesystem::path path, bool asSimulator) : path_(std::move(path)), asSimulator_(asSimulator) {}

    // Makes the folder, and removes the profiles of an earlier run but nothing else.
    void prepare() const;
    void add(const Summary& summary);

private:
    std::filesystem::path nextFolderFor(const std::string& kernel);

    std::filesystem::path path_;
    bool asSimulator_;
    std::map<std::string, uint32_t> launches_;  // by the name of the kernel's folder
    std::filesystem::path firstFolder_;         // where the first profile goes when there is a second
    uint64_t added_ = 0;
};

}  // namespace belay::report
