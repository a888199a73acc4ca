#pragma once

#include "belay/graph/shape.h"
