// One run of a model. It is a single task of the stream that it was given to, and its steps are that task's parts on
// the model's own streams. So the checker and the timing model see each as they would see a direct call.
#pragma once

#include "runtime/model/model.h"

namespace belay::runtime {

// For each external event, the record that the model makes or waits for.
using ExternalRecords = std::map<const Event*, Record>;

class Replay {
public:
    // From a task. Returns when every lane has stopped, and throws the first failure.
    static void run(Model& model, const ExternalRecords& externals = {});

    // These are for the steps. A lane comes after the running task, and starts at that step.
    void start(Lane& lane, size_t first = 0);
    // The model counts as done from here.
    void noteEnd();
    const Record* externalRecordOf(const Event& event) const;

private:
    Replay(Model& model, const ExternalRecords& externals);

    void perform(const Step& step);
    void awaitLanes() const;

    Model& model_;
    const ExternalRecords& externals_;
    const Task& whole_;
    std::optional<SharedKnowledge> knownAtEnd_;
};

// From a task that steers. The transfer is a task of the accessor, so the work that follows knows that it has ended.
void transferOn(Stream& accessor, const Transfer& transfer);

// Waits for the replays that have been queued, or refuses if the program has given up on one.
void awaitReplays(Model& model);

}  // namespace belay::runtime
