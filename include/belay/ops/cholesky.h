// The Cholesky factorisation of a batch of matrices.
#pragma once

#include "belay/acl/tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

// Reads one triangle of self, writes the factor to the same triangle of out, and zeroes the other.
aclnnStatus aclnnLinalgCholeskyGetWorkspaceSize(const aclTensor* self, bool upper, aclTensor* out,
                                                uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnLinalgCholesky(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif
