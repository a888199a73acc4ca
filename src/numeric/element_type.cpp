#include "belay/element_type.h"

#include <iterator>

namespace belay {

const char* nameOf(ElementType type) {
    static constexpr const char* kNames[] = {"bool",         "int4b_t",      "int8_t",       "uint8_t",    "int16_t",
                                             "uint16_t",     "int32_t",      "uint32_t",     "int64_t",    "uint64_t",
                                             "fp4x2_e2m1_t", "fp4x2_e1m2_t", "fp8_e4m3fn_t", "fp8_e5m2_t", "fp8_e8m0_t",
                                             "hifloat8_t",   "half",         "bfloat16_t",   "float",      "double",
                                             "complex32",    "complex64",    "a struct"};
    static_assert(std::size(kNames) == static_cast<size_t>(ElementType::Other) + 1);
    return kNames[static_cast<size_t>(type)];
}

}  // namespace belay
