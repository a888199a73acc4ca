// Errors go to standard error. Lower levels are off, as in the vendor's default set-up.
#pragma once

#include "belay/acl/log.h"

#define ASCEND_LOGE(...) BELAY_LOG(1, "ERROR", "torch_npu", __VA_ARGS__)
#define ASCEND_LOGW(...) BELAY_LOG(0, "WARNING", "torch_npu", __VA_ARGS__)
#define ASCEND_LOGI(...) BELAY_LOG(0, "INFO", "torch_npu", __VA_ARGS__)
#define ASCEND_LOGD(...) BELAY_LOG(0, "DEBUG", "torch_npu", __VA_ARGS__)
