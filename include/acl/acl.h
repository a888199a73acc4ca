#include "belay/acl/device.h"
#include "belay/acl/memory.h"
#include "belay/acl/stream.h"
