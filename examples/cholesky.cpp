// Calls a ready-made operator in its two phases: plan, then queue on a stream.
//   belay run examples/cholesky.cpp
#include <cstdio>

#include "acl/acl.h"
#include "aclnnop/aclnn_linalg_cholesky.h"

int main() {
    const int64_t shape[] = {3, 3};
    const float matrix[3][3] = {{4, 12, -16}, {12, 37, -43}, {-16, -43, 98}};
    float factor[3][3];

    aclrtStream stream = nullptr;
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
    void* data[2];
    aclTensor* tensors[2];
    for (int i = 0; i < 2; ++i) {
        aclrtMalloc(&data[i], sizeof(matrix), ACL_MEM_MALLOC_HUGE_FIRST);
        tensors[i] = aclCreateTensor(shape, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, shape, 2, data[i]);
    }
    aclrtMemcpy(data[0], sizeof(matrix), matrix, sizeof(matrix), ACL_MEMCPY_HOST_TO_DEVICE);

    uint64_t workspaceBytes = 0;
    void* workspace = nullptr;
    aclOpExecutor* executor = nullptr;
    int status = aclnnLinalgCholeskyGetWorkspaceSize(tensors[0], false, tensors[1], &workspaceBytes, &executor);
    if (status == 0 && workspaceBytes > 0) status = aclrtMalloc(&workspace, workspaceBytes, ACL_MEM_MALLOC_HUGE_FIRST);
    if (status == 0) status = aclnnLinalgCholesky(workspace, workspaceBytes, executor, stream);
    if (status == 0) status = aclrtSynchronizeStream(stream);
    if (status != 0) {
        std::fprintf(stderr, "error %d: %s\n", status, aclGetRecentErrMsg());
        return 1;
    }

    aclrtMemcpy(factor, sizeof(factor), data[1], sizeof(factor), ACL_MEMCPY_DEVICE_TO_HOST);
    for (const auto& row : factor) std::printf("%4g %4g %4g\n", row[0], row[1], row[2]);

    for (aclTensor* tensor : tensors) aclDestroyTensor(tensor);
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
}
