#error "Belay does not support the C API (c_api/asc_simd.h) yet"
