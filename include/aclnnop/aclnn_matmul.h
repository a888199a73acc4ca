#pragma once

#include "belay/ops/matmul.h"
