#pragma once

#include <memory>

#include "runtime/stream.h"

namespace belay::embedding {

// Gives the thread a context if it has none.
uint32_t currentCard();
std::shared_ptr<runtime::Stream> currentStream();

}  // namespace belay::embedding
