#include "belay/simt/base.h"
#include "belay/simt/warp.h"
