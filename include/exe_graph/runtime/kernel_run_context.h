#include "belay/project/context.h"
