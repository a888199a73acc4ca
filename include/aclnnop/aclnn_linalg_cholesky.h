#pragma once

#include "belay/ops/cholesky.h"
