#pragma once

#include "belay/tiling/shape.h"
