#error "Belay does not support the SIMT API (simt_api/device_functions.h) yet"
