#error "Belay does not support the SIMT API (simt_api/asc_bf16.h) yet"
