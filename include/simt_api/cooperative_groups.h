#error "Belay does not support the SIMT API (simt_api/cooperative_groups.h) yet"
