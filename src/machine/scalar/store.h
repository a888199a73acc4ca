#pragma once

#include "machine/instruction.h"

namespace belay::machine {

// A scalar store to global memory that is made when the instruction runs. Other scalar accesses are made after it.
extern const Operation kScalarStore;

}  // namespace belay::machine
