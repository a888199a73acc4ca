#pragma once

#include "belay/project/rounding.h"
