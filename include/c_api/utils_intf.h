#error "Belay does not support the C API (c_api/utils_intf.h) yet"
