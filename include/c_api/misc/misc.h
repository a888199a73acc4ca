#error "Belay does not support the C API (c_api/misc/misc.h) yet"
