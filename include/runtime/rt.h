#include "belay/acl/cross_core.h"
