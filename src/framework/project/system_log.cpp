#include "belay/project/system_log.h"

#include <cstdio>

void DlogFlush() { std::fflush(stderr); }
