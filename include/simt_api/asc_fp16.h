#include "belay/simt/half_functions.h"
#include "simt_api/asc_simt.h"
