#pragma once

#include "belay/graph/types.h"
