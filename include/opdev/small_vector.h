#include "belay/opdev/opdev.h"
