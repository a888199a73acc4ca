// Collects what the calls at some lines write.
#pragma once

#include <mutex>

#include "trace/step.h"

namespace belay::trace {

// One call, on one core.
struct Sighting {
    struct Tensor {
        ElementType type;
        Image bytes;
    };

    CallSite site;
    std::string core;
    std::tuple<uint32_t, device::CoreKind, uint32_t> order;
    // Results before scratch, and the largest first.
    std::vector<Tensor> tensors;
};

class Watcher : public machine::Observer {
public:
    // `isWatched` is called from any thread.
    explicit Watcher(std::function<bool(CallSite)> isWatched) : isWatched_(std::move(isWatched)) {}

    std::unique_ptr<machine::CoreObserver> attach(Core& core) override;
    // After the launch: core by core, each in the order of its calls.
    std::vector<Sighting> take();

private:
    friend class CoreWatcher;

    std::function<bool(CallSite)> isWatched_;
    std::mutex mutex_;
    std::vector<Sighting> sightings_;
};

}  // namespace belay::trace
