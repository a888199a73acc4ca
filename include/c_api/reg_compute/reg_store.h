#error "Belay does not support the C API (c_api/reg_compute/reg_store.h) yet"
