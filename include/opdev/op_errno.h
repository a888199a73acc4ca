#include "belay/acl/operator_codes.h"
