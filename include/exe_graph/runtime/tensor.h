#include "belay/project/tensor.h"
