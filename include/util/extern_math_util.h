#include "belay/project/host_helpers.h"
