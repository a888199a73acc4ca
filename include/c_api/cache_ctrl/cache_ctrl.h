#error "Belay does not support the C API (c_api/cache_ctrl/cache_ctrl.h) yet"
