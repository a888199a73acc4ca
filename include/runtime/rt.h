#include "belay/acl/lower_runtime.h"
