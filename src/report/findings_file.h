// The findings file, which all processes of a run add to.
#pragma once

#include <span>
#include <string>
#include <system_error>

#include "report/finding_json.h"

namespace belay::report {

class FindingsFile {
public:
    FindingsFile(std::string path, std::string run);

    // Empties the file, unless it holds findings of the same run or another process is still using it.
    std::error_code join() const;
    std::error_code add(std::span<const Contribution> contributions) const;

    // False for a pipe or a device, which cannot be read back and so is added to only once.
    bool isRewritable() const { return rewritable_; }

private:
    std::string path_;
    std::string run_;
    bool rewritable_;
};

}  // namespace belay::report
