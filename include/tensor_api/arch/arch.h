#include "belay/tensor/all.h"
