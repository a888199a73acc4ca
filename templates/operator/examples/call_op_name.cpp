// Calls the operator as any program would, through the aclnn functions of its package.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnn_op_name.h"

static void Check(int status) {
    if (status == 0) return;
    std::printf("FAILED with %d: %s\n", status, aclGetRecentErrMsg());
    std::exit(1);
}

int main() {
    constexpr int64_t kLength = 5003;
    constexpr size_t kBytes = kLength * sizeof(float);
    constexpr double kAlpha = -1.5;
    std::vector<std::vector<float>> values(3, std::vector<float>(kLength));  // x, y and z
    for (int64_t i = 0; i < kLength; ++i) {
        values[0][i] = std::sin(i);
        values[1][i] = std::cos(i);
    }

    aclrtStream stream = nullptr;
    Check(aclInit(nullptr));
    Check(aclrtSetDevice(0));
    Check(aclrtCreateStream(&stream));
    void* memory[3] = {};
    aclTensor* tensors[3] = {};
    for (int i = 0; i < 3; ++i) {
        const int64_t stride = 1;
        Check(aclrtMalloc(&memory[i], kBytes, ACL_MEM_MALLOC_HUGE_FIRST));
        if (i < 2) Check(aclrtMemcpy(memory[i], kBytes, values[i].data(), kBytes, ACL_MEMCPY_HOST_TO_DEVICE));
        tensors[i] = aclCreateTensor(&kLength, 1, ACL_FLOAT, &stride, 0, ACL_FORMAT_ND, &kLength, 1, memory[i]);
    }

    // The first phase tiles and says how much workspace is needed. The second queues the kernel.
    uint64_t workspaceBytes = 0;
    aclOpExecutor* executor = nullptr;
    void* workspace = nullptr;
    Check(aclnnOpNameGetWorkspaceSize(tensors[0], tensors[1], kAlpha, tensors[2], &workspaceBytes, &executor));
    if (workspaceBytes != 0) Check(aclrtMalloc(&workspace, workspaceBytes, ACL_MEM_MALLOC_HUGE_FIRST));
    Check(aclnnOpName(workspace, workspaceBytes, executor, stream));
    Check(aclrtSynchronizeStream(stream));
    Check(aclrtMemcpy(values[2].data(), kBytes, memory[2], kBytes, ACL_MEMCPY_DEVICE_TO_HOST));

    int64_t wrong = 0;
    for (int64_t i = 0; i < kLength; ++i) {
        const double expected = kAlpha * values[0][i] + values[1][i];
        // Written so that a NaN is wrong.
        if (!(std::fabs(values[2][i] - expected) <= 1e-6)) ++wrong;
    }
    std::puts(wrong == 0 ? "passed" : "FAILED");

    for (int i = 0; i < 3; ++i) {
        aclDestroyTensor(tensors[i]);
        aclrtFree(memory[i]);
    }
    if (workspace != nullptr) aclrtFree(workspace);
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
    aclFinalize();
    return wrong == 0 ? 0 : 1;
}
