#include "belay/simt/cooperative_groups.h"
#include "simt_api/asc_bf16.h"
