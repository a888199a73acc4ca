// Follows NaNs, infinities and saturated values from where they first appear to a launch's outputs.
#pragma once

#include "trace/origins.h"

namespace belay::trace {

class NotFiniteTracer : public machine::Observer {
public:
    explicit NotFiniteTracer(const machine::LaunchRequest& request) : origins_(request) {}

    std::unique_ptr<machine::CoreObserver> attach(Core& core) override;
    // After the launch.
    std::optional<machine::Finding> finding() const { return origins_.firstInOutputs(); }

private:
    Origins origins_;
};

}  // namespace belay::trace
