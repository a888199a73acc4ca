// What each remedy would do to the instructions of a launch.
#pragma once

#include "timing/draft.h"

namespace belay::timing {

// The drafts are in block order, and their number may change.
void apply(const Remedy& remedy, const Profile& profile, std::vector<Draft>& drafts);

}  // namespace belay::timing
