#include <vector>

#include "belay/tiling/platform.h"

// Tiling code counts on these.
using std::map;
using std::string;
using std::vector;
