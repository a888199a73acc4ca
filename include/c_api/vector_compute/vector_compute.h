#include "belay/c/vector_cast.h"
#include "belay/c/vector_math.h"
#include "belay/c/vector_rearrange.h"
#include "belay/c/vector_reduce.h"
