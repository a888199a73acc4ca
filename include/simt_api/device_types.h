#error "Belay does not support the SIMT API (simt_api/device_types.h) yet"
