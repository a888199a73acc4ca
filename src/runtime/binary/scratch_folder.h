#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "belay/acl/base.h"

namespace belay::runtime {

// A new folder under $TMPDIR that only its owner can open, and that is removed with all in it. What cannot be done is
// refused with the code.
class ScratchFolder {
public:
    explicit ScratchFolder(aclError code);
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    std::string operator/(const std::filesystem::path& name) const { return path_ / name; }
    // Makes the folders on the way too, and returns the whole path.
    std::string write(const std::filesystem::path& name, std::string_view contents) const;

private:
    aclError code_;
    std::filesystem::path path_;
};

// Nothing unless it is a regular file that can be read.
std::optional<std::string> contentsOf(const std::string& path);

}  // namespace belay::runtime
