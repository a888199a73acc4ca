// The timing model. It records every core's instructions while the launch runs, and then replays all of them against
// one clock, so its prediction does not depend on the host's threads.
#pragma once

#include <memory>
#include <optional>

#include "machine/launch.h"
#include "machine/observer.h"
#include "timing/launch_replay.h"

namespace belay::timing {

class Profiler : public machine::Observer {
public:
    static constexpr uint64_t kMostInstructions = uint64_t{1} << 26;

    // A clock of 0 is the SoC's.
    explicit Profiler(const machine::LaunchRequest& request, uint32_t clockMhz = 0,
                      uint64_t mostInstructions = kMostInstructions);
    ~Profiler() override;

    std::unique_ptr<machine::CoreObserver> attach(machine::Core& core) override;

    // After a launch that did not fault. Empty if it had too many instructions. It leaves its lines in `cache`,
    // and without one L2 starts empty.
    std::optional<Profile> predict(Detail detail, L2Cache* cache = nullptr);
    // For a profile with a critical path.
    std::vector<Remedy> remediesFor(const Profile& profile) const;

    // For any thread, at any time.
    struct Progress {
        uint64_t instructions;
        uint32_t coresEnded;
        uint32_t cores;
    };
    Progress progress() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace belay::timing
