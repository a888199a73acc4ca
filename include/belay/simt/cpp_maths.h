// The pure functions of AscendC::Simt.
#pragma once

#include "belay/simt/vector_types.h"
