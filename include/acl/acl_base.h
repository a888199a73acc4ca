#include "belay/acl/base.h"
