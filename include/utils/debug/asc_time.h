#include "belay/clock.h"
