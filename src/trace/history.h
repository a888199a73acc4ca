// Keeps every step of a launch, so that a result can be followed back to the inputs.
#pragma once

#include <deque>
#include <mutex>

#include "trace/arguments.h"
#include "trace/shadow.h"
#include "trace/step.h"

namespace belay::trace {

// One instruction on the way to a result.
struct Link {
    machine::Site site;  // its note has the values
    uint64_t number;
};

struct Explanation {
    std::string headline;
    std::vector<Link> links = {};  // the last to run comes first
};

class History : public machine::Observer {
public:
    static constexpr uint64_t kMostBytes = uint64_t{2} << 30;

    explicit History(const machine::LaunchRequest& request) : request_(request), arguments_(request) {}

    const Arguments& arguments() const { return arguments_; }
    std::unique_ptr<machine::CoreObserver> attach(Core& core) override;
    // After the launch.
    Explanation explain(const Arguments::Tensor& tensor, uint64_t index) const;

private:
    friend class HistoryWriter;
    friend class HistoryReader;

    // A byte that a step wrote: 1 more than the step's index, its part, and the position in that.
    using Writer = uint64_t;
    static constexpr int kPositionBits = 28;
    static constexpr int kPartBits = 4;

    // Bytes that were written one after another.
    struct Stretch {
        uint64_t position;
        Writer first;
    };
    struct Entry {
        Step step;
        std::vector<std::vector<Stretch>> writers;  // of what each part has read
        // The steps in which scalar code, or its thread, had last read values.
        std::vector<size_t> scalarReads;
        std::optional<size_t> reduction =
            {};  // an earlier step of this call, whose result was in a register of the core
    };

    const machine::LaunchRequest& request_;
    Arguments arguments_;
    std::mutex mutex_;
    std::deque<Entry> entries_;
    Shadow<Writer> global_;
    uint64_t bytes_ = 0;
};

}  // namespace belay::trace
