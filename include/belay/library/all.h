// The kernel side of the high-level library, one header for each family.
#pragma once

#include "belay/library/activation.h"
#include "belay/library/filter.h"
#include "belay/library/math.h"
#include "belay/library/normalization.h"
#include "belay/library/quantize.h"
#include "belay/library/reduce.h"
#include "belay/library/sequence.h"
#include "belay/library/shape.h"
#include "belay/library/softmax.h"
#include "belay/library/sort.h"
#include "belay/library/temporary.h"
