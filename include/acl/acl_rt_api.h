#include "acl/acl.h"
#include "belay/acl/overloads.h"
