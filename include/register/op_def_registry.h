#include "belay/project/definition.h"
