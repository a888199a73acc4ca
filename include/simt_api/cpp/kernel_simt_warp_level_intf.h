#error "Belay does not support the SIMT API (simt_api/cpp/kernel_simt_warp_level_intf.h) yet"
