#include "belay/acl/profiler.h"
