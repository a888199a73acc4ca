#include "belay/library/filter.h"
