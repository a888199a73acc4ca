#include "belay/library/sort.h"
