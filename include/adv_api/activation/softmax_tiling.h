#pragma once

#include "belay/tiling/softmax.h"
