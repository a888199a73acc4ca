#include "acl/acl.h"
#include "belay/ops/solver_handle.h"
