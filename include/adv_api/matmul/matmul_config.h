#include "belay/matmul/config.h"
