#include "utils/std/tuple.h"
