// Launches whose values someone wants to see: NaNs, the making of one element, or what a line writes.
#pragma once

#include "report/source_location.h"
#include "runtime/settings.h"
#include "trace/history.h"
#include "trace/not_finite.h"
#include "trace/watcher.h"

namespace belay::runtime {

struct WatchedLine {
    report::SourceLocation place;  // the end of a path is enough
    std::vector<trace::Sighting> sightings = {};
};

// Follows one launch while it lives.
class InspectedLaunch {
public:
    static bool isWanted();
    explicit InspectedLaunch(machine::LaunchRequest& request);

    // After the launch.
    std::optional<machine::Finding> conclude();

private:
    std::optional<trace::NotFiniteTracer> notFinite_;
    std::optional<trace::History> history_;
    std::optional<trace::Arguments::Tensor> explained_;
    uint64_t index_ = 0;
    std::vector<std::pair<std::shared_ptr<WatchedLine>, std::unique_ptr<trace::Watcher>>> watchers_;
};

// None of these while work is queued.

// Launches add to it for as long as anyone keeps it.
std::shared_ptr<WatchedLine> watchLine(report::SourceLocation place);
// For a script: explanations are kept and not printed, until they are taken.
void keepExplanationsOf(OutputElement element);
std::string takeExplanations();
// At the end of the process: says so if no launch had what was to be explained.
void finishInspection();

}  // namespace belay::runtime
