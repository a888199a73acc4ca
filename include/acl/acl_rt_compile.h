#include "belay/acl/compile.h"
