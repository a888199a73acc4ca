// The findings of an earlier run, which the user has accepted.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "report/finding_json.h"

namespace belay::report {

class Baseline {
public:
    Baseline() = default;
    // Throws std::invalid_argument, saying why the file cannot serve.
    explicit Baseline(const std::filesystem::path& path);

    // Whether an entry holds the finding. To be asked once for each different finding.
    bool accepts(const LocatedFinding& located);
    // The entries that no finding of this process, or of one below it, has matched.
    std::vector<const RecordedFinding*> unmatched() const;

private:
    struct Entry {
        RecordedFinding finding;
        // How far its lines were found to have moved. Without anchors, nothing else tells two copies apart.
        std::optional<int> shift = {};
    };

    std::filesystem::path path_;
    std::vector<Entry> entries_;
};

}  // namespace belay::report
