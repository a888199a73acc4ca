#include "belay/project/system_log.h"
