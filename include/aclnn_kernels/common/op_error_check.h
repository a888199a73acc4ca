#include "belay/opdev/checks.h"
