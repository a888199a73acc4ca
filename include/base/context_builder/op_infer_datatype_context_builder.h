#include "belay/project/context_builders.h"
