#pragma once

#include "belay/library/filter.h"
