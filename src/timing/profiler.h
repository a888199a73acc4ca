// The timing model. It records every core's instructions while the launch runs, and then replays all of them against
// one clock, so its prediction does not depend on the host's threads.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "machine/launch.h"
#include "machine/observer.h"
#include "timing/profile.h"

namespace belay::timing {

class Profiler : public machine::Observer {
public:
    static constexpr uint64_t kMostInstructions = uint64_t{1} << 26;

    explicit Profiler(const machine::LaunchRequest& request, uint64_t mostInstructions = kMostInstructions);
    ~Profiler() override;

    std::unique_ptr<machine::CoreObserver> attach(machine::Core& core) override;

    // After a launch that did not fault. Empty if it had too many instructions. The timeline gets up to `slices`.
    std::optional<Profile> predict(size_t slices);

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
