#include "belay/simt/base.h"
#include "belay/simt/memory.h"
