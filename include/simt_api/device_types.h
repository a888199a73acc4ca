#include "belay/simt/base.h"
