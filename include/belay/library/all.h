// The kernel side of the high-level library, one header for each family.
#pragma once

#include "belay/library/temporary.h"
