#error "Belay does not support the C API (c_api/sys_var/sys_var.h) yet"
