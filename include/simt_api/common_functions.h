#include "belay/ascendc/print.h"
#include "belay/clock.h"
#include "belay/simt/base.h"
#include "belay/simt/call.h"
