#error "Belay does not support the SIMT API (simt_api/device_warp_functions.h) yet"
