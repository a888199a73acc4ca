#include "belay/project/function_lookup.h"
