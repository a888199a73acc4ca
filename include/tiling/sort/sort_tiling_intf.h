#pragma once

#include "belay/tiling/sort.h"
