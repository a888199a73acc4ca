// What needs the compiler: address registers, builtins with no header of their own, and refusals.
#include "compiler/kernel_program.h"

namespace belay::test {
namespace {

using CRegisterProgram = KernelProgram;

TEST_F(CRegisterProgram, AddressRegistersFollowTheLoopsAroundThem) {
    writeProgram(R"(
__simd_vf__ inline void number(__ubuf__ int* ub, uint16_t rows) {
    Reg::RegTensor<int> value;
    vector_bool all = pset_b32(PAT_ALL);
    vbr(value, 0);
    for (uint16_t row = 0; row < rows; ++row) {
        for (uint16_t column = 0; column < 3; ++column) {
            vadds(value, value, 1, all, MODE_ZEROING);
            vst(value, ub, vag_b32(1, 2), ONEPT_B32, all);
        }
    }
}
#include "c_api/reg_compute/reg_store.h"
#include "c_api/reg_compute/reg_vector.h"
__simd_vf__ inline void sevens(__ubuf__ int* ub) {
    vector_float value;
    asc_duplicate_scalar(value, __builtin_bit_cast(float, 7));
    for (uint16_t pass = 0; pass < 2; ++pass) {
        for (uint16_t i = 0; i < 2; ++i) asc_storealign_1st(ub + pass, (vector_int32_t)value, asc_update_addr_reg_b16(4));
    }
}
__global__ __vector__ void k(__gm__ int* out) {
    __ubuf__ int ub[16];
    number(ub, 2);
    sevens(ub + 6);
    PipeBarrier<PIPE_ALL>();
    for (int i = 0; i < 10; ++i) out[i] = ub[i];
})",
                 R"(SHOW("found", 10, k<<<1>>>(out));)");
    EXPECT_EQ(outputOf("belay run --npu-arch=dav-3510 k.asc"), "found: 1 4 2 5 3 6 7 7 7 7\n");
}

TEST_F(CRegisterProgram, WhatAChipLacksStopsTheBuild) {
    write("k.asc", R"(#include "c_api/reg_compute/reg_convert.h"
#include "c_api/reg_compute/reg_vector.h"
__simd_vf__ void f() {
    vector_int32_t words;
    vector_float reals;
    vector_bool mask = {};
    asc_exp(words, words, mask);
    asc_float2int32_rn(words, reals, mask);
})");
    const std::string newer = errorOf("belay cc -fsyntax-only --npu-arch=dav-3510 k.asc");
    EXPECT_NE(newer.find("asc_exp does not take registers of this type"), std::string::npos) << newer;
    const std::string older = errorOf("belay cc -fsyntax-only --npu-arch=dav-2201 k.asc");
    EXPECT_NE(older.find("'asc_float2int32_rn' is unavailable: this chip has no vector registers"), std::string::npos)
        << older;
}

}  // namespace
}  // namespace belay::test
