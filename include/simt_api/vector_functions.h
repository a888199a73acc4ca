#include "belay/simt/base.h"
#include "belay/simt/vector_functions.h"
