// LU factorisation and inversion, with partial pivoting. Matrices are row-major and in host memory, and a call returns
// with its result finished. `info` gets 0, or the 1-based index of the first zero pivot, for each matrix.
#pragma once

#include <complex>
#include <cstdint>

#include "belay/ops/solver_handle.h"

// A = P * L * U in place. Row i was exchanged with row ipiv[i], both counted from 1.
aclError aclsolverSgetrf(aclsolverHandle_t handle, int64_t m, int64_t n, float* A, int64_t lda, int32_t* ipiv,
                         int32_t* info);
aclError aclsolverCgetrf(aclsolverHandle_t handle, int64_t m, int64_t n, std::complex<float>* A, int64_t lda,
                         int32_t* ipiv, int32_t* info);

// Inverts in place. A is the matrix itself, not its factors.
aclError aclsolverSgetri(aclsolverHandle_t handle, int64_t n, float* A, int64_t lda, int32_t* info);
aclError aclsolverCgetri(aclsolverHandle_t handle, int64_t n, std::complex<float>* A, int64_t lda, int32_t* info);

// Up to 3000 matrices, with n from 1 to 256.
aclError aclsolverCmatinvBatched(aclsolverHandle_t handle, int64_t n, std::complex<float>* A, int64_t lda,
                                 std::complex<float>* Ainv, int64_t lda_inv, int32_t* info, int64_t batchSize);
// The same, with n from 32 to 256.
aclError aclsolverCgetriBatched(aclsolverHandle_t handle, int64_t n, std::complex<float>* A, int64_t lda,
                                std::complex<float>* Ainv, int64_t lda_inv, int32_t* info, int64_t batchSize);
