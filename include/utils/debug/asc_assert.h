#pragma once

#include "belay/ascendc/print.h"
