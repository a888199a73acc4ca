#error "Belay does not support the SIMT API (simt_api/math_constants.h) yet"
