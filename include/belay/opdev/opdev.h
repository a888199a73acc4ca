// All of opdev: most of the vendor's headers bring in the others.
#pragma once

#include "belay/opdev/launch.h"
#include "belay/opdev/platform.h"
