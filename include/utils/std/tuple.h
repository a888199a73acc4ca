#pragma once

#include "belay/ascendc/std.h"
