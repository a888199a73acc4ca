#error "Belay does not support the SIMT API (simt_api/asc_fp8.h) yet"
