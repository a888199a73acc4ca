#error "Belay does not support the C API (c_api/atomic/atomic.h) yet"
