#include "belay/library/quantize.h"
