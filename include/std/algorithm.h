#include "utils/std/algorithm.h"
