#error "Belay does not support the C API (c_api/cube_compute/cube_compute.h) yet"
