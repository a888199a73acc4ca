#include "runtime/binary/scratch_folder.h"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "runtime/errors.h"

namespace belay::runtime {

ScratchFolder::ScratchFolder(aclError code) : code_(code) {
    const char* const chosen = std::getenv("TMPDIR");
    const std::filesystem::path parent = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
    // The loader knows a module by its path, so no two loads of a process may share one.
    static std::atomic<uint64_t> count = 0;
    std::string pattern = std::filesystem::absolute(parent / fmt::format("belay-{}-XXXXXX", ++count));
    if (mkdtemp(pattern.data()) == nullptr)
        refuse(code_, "cannot make a folder in {}: {}", parent.string(), std::strerror(errno));
    path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string ScratchFolder::write(const std::filesystem::path& name, std::string_view contents) const {
    const std::filesystem::path whole = path_ / name;
    std::error_code seenBelow;
    std::filesystem::create_directories(whole.parent_path(), seenBelow);
    std::ofstream file(whole, std::ios::binary);
    if (!(file << contents << std::flush)) refuse(code_, "cannot write {}: {}", whole.string(), std::strerror(errno));
    return whole;
}

std::optional<std::string> contentsOf(const std::string& path) {
    std::error_code error;
    const uintmax_t bytes = std::filesystem::file_size(path, error);
    if (error) return std::nullopt;
    std::string contents(bytes, '\0');
    std::ifstream file(path, std::ios::binary);
    if (!file || !file.read(contents.data(), static_cast<std::streamsize>(bytes))) return std::nullopt;
    return contents;
}

}  // namespace belay::runtime
