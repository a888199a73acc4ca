#include "adv_api/quantization/ascend_dequant.h"
