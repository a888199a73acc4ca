#include "belay/acl/base.h"
#include "belay/acl/data_buffer.h"
