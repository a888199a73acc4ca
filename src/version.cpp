#include "belay/version.h"

const char* belay::version() { return BELAY_VERSION; }
