#pragma once

#include "belay/ops/cast.h"
