#pragma once

#include "belay/tiling/normalization.h"
