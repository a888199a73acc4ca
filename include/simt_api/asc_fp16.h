#error "Belay does not support the SIMT API (simt_api/asc_fp16.h) yet"
