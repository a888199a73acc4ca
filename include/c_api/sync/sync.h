#error "Belay does not support the C API (c_api/sync/sync.h) yet"
