#error "Belay does not support the C API (c_api/cube_datamove/cube_datamove.h) yet"
