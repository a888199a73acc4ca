#include "belay/acl/tensor.h"
