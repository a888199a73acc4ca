#include "belay/simt/bfloat16_functions.h"
#include "simt_api/asc_fp16.h"
