#include "chip/thread_timing.h"

namespace belay::chip {

constinit const ThreadTiming kThreadTiming = {
    .start = {150, Basis::Assumed, "not published"},
    .instruction = {1, Basis::Fitted, "simd_simt_matrix_transpose"},
    .barrier = {50, Basis::Assumed, "not published"},
    .access = {2.5, Basis::Fitted, "aligned_types"},
    .request = {2.3, Basis::Fitted, "matrix_transpose_practice and grid_dim_config"},
    .conflict = {1.75, Basis::Fitted, "the two matrix_transpose samples"},
    .atomicInUb = {1.5, Basis::Fitted, "atomic_add_perf"},
    .atomicInGlobal = {130, Basis::Fitted, "atomic_add_perf"},
    .atomicInGlobalWithResult = {320, Basis::Fitted, "atomic_add_perf"},
};

}  // namespace belay::chip
