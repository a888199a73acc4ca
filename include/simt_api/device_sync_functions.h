#error "Belay does not support the SIMT API (simt_api/device_sync_functions.h) yet"
