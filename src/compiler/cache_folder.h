// Where `belay run` keeps what it builds: a private folder of bounded size, with a subfolder for each command line.
#pragma once

#include <string>

#include "compiler/files.h"

namespace belay::compiler {

// One subfolder, locked against other processes until this ends or the process execs.
class CacheEntry {
public:
    // Makes the entry if need be, and waits for its lock. Different keys may share an entry.
    explicit CacheEntry(const std::string& key);

    const std::string& path() const { return path_; }
    std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

    void markUsed() const;
    // Changes go between these two. They remove the entries that were used longest ago, down to the cache's size.
    void beginChange() const;
    void endChange() const;

private:
    uint64_t limit_;
    std::string path_;
    Descriptor lock_;
};

}  // namespace belay::compiler
