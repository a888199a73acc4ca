// The kernel side of the high-level library, one header for each family.
#pragma once

#include "belay/library/normalization.h"
#include "belay/library/reduce.h"
#include "belay/library/softmax.h"
#include "belay/library/temporary.h"
