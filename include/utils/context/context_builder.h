#include "belay/project/tiling_trial.h"
