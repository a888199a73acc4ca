#error "Belay does not support the SIMT API (simt_api/cpp/kernel_simt_bessel_intf.h) yet"
