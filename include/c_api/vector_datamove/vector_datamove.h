#error "Belay does not support the C API (c_api/vector_datamove/vector_datamove.h) yet"
