#include "belay/acl/secure_c.h"
