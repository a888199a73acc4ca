#error "Belay does not support the C API (c_api/vector_compute/vector_compute.h) yet"
