#include "belay/opdev/log.h"
