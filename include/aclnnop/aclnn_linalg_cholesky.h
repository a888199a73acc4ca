#include "belay/ops/cholesky.h"
