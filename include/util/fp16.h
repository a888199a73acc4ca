#include "belay/project/host_floats.h"
