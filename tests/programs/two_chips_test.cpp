#include "support/workspace.h"

namespace belay::test {
namespace {

constexpr const char* kLibrary = R"(
#include <cstdio>
#include "acl/acl.h"
#include "kernel_operator.h"
#include "tiling/platform/platform_ascendc.h"
__global__ __vector__ void stamp(__gm__ int* out) { *out = __NPU_ARCH__; }
static aclrtStream stream;
extern "C" int start() { return aclrtSetDevice(0) + aclrtCreateStream(&stream); }
extern "C" int show() {
    int *device, seen = 0;
    aclrtMalloc(&device, 4);
    stamp<<<1, nullptr, stream>>>(device);
    const int status = aclrtSynchronizeStream(stream) + aclrtMemcpy(&seen, 4, device, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("%d %s %u;", seen, aclrtGetSocName(), platform_ascendc::PlatformAscendC(nullptr).GetCoreNumAic());
    return status + aclrtFree(device);
}
extern "C" int stop() { return aclrtDestroyStream(stream) + aclrtResetDevice(0); }
)";

constexpr const char* kHost = R"(
#include <dlfcn.h>
int call(const char* file, const char* name) { return ((int (*)())dlsym(dlopen(file, RTLD_NOW), name))(); }
int main(int count, char** words) {
    for (int i = 1; i < count; i += 2) if (call(words[i], words[i + 1]) != 0) return i;
}
)";

TEST(TwoChips, EachLibrarySeesItsOwn) {
    const Workspace workspace;
    workspace.write("library.asc", kLibrary);
    workspace.write("host.cpp", kHost);
    workspace.outputOf(
        "belay cc -shared -fPIC library.asc -o a.so && g++ host.cpp -o host && "
        "belay cc -shared -fPIC --npu-arch=dav-3510 library.asc -o b.so");
    EXPECT_EQ(workspace.outputOf("./host ./a.so start ./b.so start ./a.so show ./b.so show ./b.so stop ./a.so show"),
              "2201 Ascend910B1 24;3510 Ascend950PR_9589 32;2201 Ascend910B1 24;");
    // The second library relies on the context of the first, and BELAY_SOC holds for its own architecture.
    EXPECT_EQ(workspace.outputOf("BELAY_SOC=Ascend910B4 ./host ./a.so start ./b.so show ./a.so show"),
              "3510 Ascend950PR_9589 32;2201 Ascend910B4 20;");
}

TEST(StatedSoc, IsTheDefaultUntilThereAreKernels) {
    const Workspace workspace;
    workspace.write("library.asc", kLibrary);
    workspace.write("host.cpp", kHost);
    workspace.outputOf(
        "belay cc -shared -fPIC library.asc -o any.so && g++ host.cpp -o host && "
        "belay cc -shared -fPIC --npu-soc=ascend910b4 library.asc -o b4.so");
    EXPECT_EQ(workspace.outputOf("./host ./b4.so start ./b4.so show"), "2201 Ascend910B4 20;");
    EXPECT_EQ(workspace.outputOf("BELAY_SOC=Ascend910B2 ./host ./b4.so start ./b4.so show"), "2201 Ascend910B2 24;");
    EXPECT_EQ(workspace.outputOf("./host ./any.so start ./b4.so show"), "2201 Ascend910B1 24;");
}

}  // namespace
}  // namespace belay::test
