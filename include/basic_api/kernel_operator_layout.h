#pragma once

#include "belay/ascendc/layout.h"
