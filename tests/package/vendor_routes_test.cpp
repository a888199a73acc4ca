// The commands and CMake functions by which projects are built for the vendor's toolkit.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "support/workspace.h"

namespace belay::test {
namespace {

class VendorRoute : public testing::Test, public Workspace {
protected:
    // Packages go to a folder of the test's own.
    static std::string inEnvironment(const std::string& command) {
        return R"sh(eval "$(belay env)" && export ASCEND_OPP_PATH="$PWD/opp" && )sh" + command;
    }
};

TEST_F(VendorRoute, MsopgenBuildScriptAndInstallerLeadToACall) {
    copyFrom("tests/package/fixtures");
    write("mix.json", R"([{"op": "Mix", "input_desc": [{"name": "x", "type": ["fp32"], "format": ["ND"]}],
                           "attr": [{"name": "offset", "type": "int64"}],
                           "output_desc": [{"name": "out", "type": ["fp32"], "format": ["ND"]}]}])");
    const std::string generate = "msopgen gen -i mix.json -c ai_core-Ascend910B2 -lan cpp -out project";
    outputOf(inEnvironment(generate + " && cp -r mix/* project && cd project && ./build.sh"));
    EXPECT_TRUE(mentions(errorOf(inEnvironment(generate)), "never overwrites"));

    outputOf(
        inEnvironment(R"(project/build_out/custom_opp_*.run && project/build_out/*.run --install-path="$PWD/own")"));
    EXPECT_EQ(outputOf("cat opp/vendors/config.ini"), "load_priority=customize\n");
    const std::string output = outputOf(inEnvironment(
        "rm -r project opp && . own/vendors/customize/bin/set_env.bash && api=own/vendors/customize/op_api && "
        "g++ -std=c++11 -D_GLIBCXX_USE_CXX11_ABI=0 call_mix.cpp -I\"$ASCEND_HOME_PATH/include\" -I$api/include "
        "-L$api/lib -lcust_opapi -lnnopbase -lascendcl && ./a.out"));
    EXPECT_TRUE(mentions(output, "int with bias: 1119 2231 4345\n"));
}

TEST_F(VendorRoute, KernelLibrariesHaveLaunchHeadersAndCpuModeHasTikicpulib) {
    write("fill.cpp", R"(
#include "kernel_operator.h"
struct Steps { int32_t first, step; };
extern "C" __global__ __aicore__ void fill(GM_ADDR out, Steps steps, uint32_t count) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    for (uint32_t i = 0; i < count; ++i) reinterpret_cast<__gm__ int32_t*>(out)[i] = FACTOR * (steps.first + i * steps.step);
})");
    write("main.cpp", R"(
#include <cstdio>
#include "acl/acl.h"
struct Steps { int32_t first, step; } steps = {5, 3};
#ifdef ASCENDC_CPU_DEBUG
#include "tikicpulib.h"
extern "C" __global__ __aicore__ void fill(GM_ADDR out, Steps steps, uint32_t count);
int main() {
    auto* values = static_cast<int32_t*>(AscendC::GmAlloc(12));
    ICPU_RUN_KF(fill, 1, reinterpret_cast<uint8_t*>(values), steps, 3);
#else
#include "aclrtlaunch_fill.h"
int main() {
    int32_t values[3];
    void* memory;
    aclrtSetDevice(0);
    aclrtMalloc(&memory, 12, ACL_MEM_MALLOC_HUGE_FIRST);
    ACLRT_LAUNCH_KERNEL(fill)(1, nullptr, memory, &steps, 3);
    aclrtSynchronizeDevice();
    aclrtMemcpy(values, 12, memory, 12, ACL_MEMCPY_DEVICE_TO_HOST);
#endif
    std::printf("%d %d %d\n", values[0], values[1], values[2]);
})");
    write("CMakeLists.txt", R"(
cmake_minimum_required(VERSION 3.16)
project(demo CXX)
add_executable(demo main.cpp)
if(RUN_MODE STREQUAL cpu)
    find_package(tikicpulib REQUIRED PATHS $ENV{ASCEND_HOME_PATH}/tools/tikicpulib/lib/cmake)
    add_library(kernels SHARED fill.cpp)
    target_link_libraries(kernels PUBLIC tikicpulib::${SOC_VERSION})
    target_compile_definitions(kernels PRIVATE FACTOR=10)
else()
    include($ENV{ASCEND_HOME_PATH}/tools/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
    ascendc_library(kernels STATIC fill.cpp)
    ascendc_compile_definitions(kernels PRIVATE FACTOR=2)
endif()
target_link_libraries(demo PRIVATE kernels)
)");
    for (const auto& [mode, expected] : {std::pair("npu", "10 16 22\n"), std::pair("cpu", "50 80 110\n")}) {
        outputOf(inEnvironment(
            fmt::format("cmake -B {0} -DRUN_MODE={0} -DSOC_VERSION=Ascend910B3 && cmake --build {0}", mode)));
        EXPECT_EQ(outputOf(inEnvironment(fmt::format("{}/demo", mode))), expected);
    }
    outputOf(inEnvironment("ccec -x cce --cce-aicore-arch=dav-c220-vec -DFACTOR=1 -c fill.cpp"));
}

TEST_F(VendorRoute, KernelsOfOneLibraryFileShareTheirCores) {
    write("kernels.asc", R"(
#include <cstdio>
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void onCube() {
    if ASCEND_IS_AIC InitConstValue(LocalTensor<half>(TPosition::A1, 0, 256), {1, 16, 0, half(0)});
}
extern "C" __global__ __aicore__ void onVector() {
    if ASCEND_IS_AIV {
        Duplicate(LocalTensor<float>(TPosition::VECCALC, 0, 8), 1.0F, 8);
        if (GetBlockIdx() == 0) AscendC::printf("%d for each block\n", int(GetTaskRation()));
    }
}
int main() { aclrtSetDevice(0); onVector<<<1, nullptr, nullptr>>>(); return aclrtSynchronizeDevice(); })");
    EXPECT_TRUE(mentions(outputOf("belay cc kernels.asc -o apart && ./apart"), "1 for each block"));
    EXPECT_TRUE(mentions(outputOf("belay cc kernels.asc --launch-stubs=. -o shared && ./shared"), "2 for each block"));
}

// Those of opdev need C++17, as the vendor's do.
TEST_F(VendorRoute, HostHeadersAreCpp11) {
    outputOf(inEnvironment(R"(cd "$ASCEND_HOME_PATH/include" &&
        find -L acl aclnn exe_graph graph register tiling -name opdev -prune -o -name '*.h' -print | sed 's/.*/#include "&"/' |
        g++ -x c++ - -I. -std=c++11 -D_GLIBCXX_USE_CXX11_ABI=0 -pedantic-errors -Wall -Wextra -Werror -fsyntax-only)"));
}

TEST_F(VendorRoute, LinksNeverCoverARealInstallAndCanBeUndone) {
    outputOf("belay link --root fresh");
    const std::string output = outputOf(
        "bash -c '. fresh/usr/local/Ascend/ascend-toolkit/set_env.sh && "
        ". fresh/usr/local/Ascend/ascend-toolkit/latest/bin/setenv.bash && cat fresh/etc/Ascend/* && npu-smi info'");
    EXPECT_TRUE(mentions(output, "Install_Path="));
    EXPECT_TRUE(mentions(output, "910B1"));
    EXPECT_EQ(outputOf("belay link --root fresh --undo >log && find fresh -type l"), "");

    write("real/etc/Ascend/ascend_cann_install.info", "real");
    EXPECT_TRUE(mentions(errorOf("belay link --root real"), "nothing was changed"));
    EXPECT_EQ(outputOf("belay link --root real --undo >log && find real ! -type d"),
              "real/etc/Ascend/ascend_cann_install.info\n");
}

}  // namespace
}  // namespace belay::test
