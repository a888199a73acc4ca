#include "belay/project/log.h"
