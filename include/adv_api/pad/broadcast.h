#include "belay/library/shape.h"
