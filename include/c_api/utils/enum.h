#error "Belay does not support the C API (c_api/utils/enum.h) yet"
