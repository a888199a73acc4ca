// The pure functions of the SIMT API, in their C spellings.
#pragma once

#include "belay/simt/vector_types.h"
