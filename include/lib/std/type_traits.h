#include "utils/std/type_traits.h"
