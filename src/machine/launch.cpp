#include "machine/launch.h"
