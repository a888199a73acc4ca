#include <gtest/gtest.h>

#include "support/workspace.h"

namespace belay::test {
namespace {

TEST(NewMemoryOption, ChoosesTheValueAndWhetherRelyingOnItIsAnError) {
    const Workspace workspace;
    workspace.write("count.asc", R"(#include <cstdio>
#include "acl/acl.h"
#include "kernel_operator.h"
__global__ __vector__ void count(GM_ADDR to) {
    AscendC::GlobalTensor<int32_t> counts;
    counts.SetGlobalBuffer((__gm__ int32_t*)to);
    AscendC::LocalTensor<int32_t> threes(AscendC::TPosition::VECCALC, 0, 8);
    AscendC::Duplicate(threes, 3, 8);
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::SetAtomicAdd<int32_t>();
    AscendC::DataCopy(counts, threes, 8);
    AscendC::SetAtomicNone();
}
int main() {
    aclrtSetDevice(0);
    uint8_t* device = nullptr;
    aclrtMalloc((void**)&device, 300 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
    count<<<5, nullptr, nullptr>>>(device);
    aclrtSynchronizeDevice();
    int32_t host[11];
    aclrtMemcpy(host, 44, device, 44, ACL_MEMCPY_DEVICE_TO_HOST);
    printf("got %d and %d\n", host[7], host[10]);
}
)");
    const Outcome poison = workspace.run("belay run count.asc");
    EXPECT_EQ(poison.status, 66);
    EXPECT_TRUE(mentions(poison.output, "got 14 and -1"));
    EXPECT_TRUE(mentions(poison.output, "error: uninitialized"));
    EXPECT_TRUE(mentions(poison.output, "aclrtMemcpy downloads 12 bytes"));
    EXPECT_TRUE(mentions(poison.output, "reads bytes 32 to 43 of the allocation"));
    EXPECT_TRUE(mentions(poison.output, "count.asc:21"));
    EXPECT_TRUE(mentions(workspace.outputOf("belay run --check off count.asc"), "got 14 and -1"));
    const std::string zero = workspace.outputOf("belay run --new-memory zero count.asc");
    EXPECT_TRUE(mentions(zero, "got 15 and 0"));
    EXPECT_TRUE(mentions(zero, "accumulates onto 32 bytes"));
    // No file in memory can be had under this limit.
    EXPECT_TRUE(mentions(workspace.outputOf("ulimit -f 8000; belay run --check off count.asc"), "got 14 and -1"));
}

}  // namespace
}  // namespace belay::test
