#error "Belay does not support the SIMT API (simt_api/cpp/kernel_simt_common_intf.h) yet"
