#include "belay/simt/atomic.h"
#include "belay/simt/base.h"
