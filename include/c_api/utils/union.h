#error "Belay does not support the C API (c_api/utils/union.h) yet"
