#error "Belay does not support the C API (c_api/scalar_compute/scalar_compute.h) yet"
