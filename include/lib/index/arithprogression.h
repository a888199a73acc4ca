#include "belay/library/sequence.h"
