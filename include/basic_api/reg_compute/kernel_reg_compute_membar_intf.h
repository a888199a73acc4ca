#pragma once
#include "belay/ascendc/all.h"
