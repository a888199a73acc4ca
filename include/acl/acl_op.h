#include "acl/acl_rt.h"
#include "belay/acl/single_op.h"
