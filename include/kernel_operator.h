#pragma once
#include "belay/ascendc/all.h"
#include "belay/library/all.h"
#include "belay/project/kernel.h"
