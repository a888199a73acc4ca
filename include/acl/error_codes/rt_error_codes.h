#include "belay/acl/error_codes.h"
