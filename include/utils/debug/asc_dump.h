#pragma once

#include "belay/ascendc/dump.h"
