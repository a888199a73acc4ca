#include "belay/simt/fp8_functions.h"
#include "simt_api/asc_bf16.h"
