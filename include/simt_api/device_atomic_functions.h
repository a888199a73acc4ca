#error "Belay does not support the SIMT API (simt_api/device_atomic_functions.h) yet"
