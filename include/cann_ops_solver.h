#include "acl/acl.h"
#include "belay/ops/solver.h"
