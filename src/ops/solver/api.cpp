#include "belay/ops/solver.h"

#include "belay/acl/stream.h"
#include "ops/common/arguments.h"
#include "ops/solver/handle.h"
#include "ops/solver/host.h"
#include "ops/solver/kernel.h"
#include "ops/solver/npu.h"
#include "runtime/memory.h"

namespace belay::ops {
namespace {

constexpr int64_t kMaxBatch = 3000;
constexpr int64_t kLowestGetriOrder = 32;
constexpr int64_t kMaxOrder = INT32_MAX;  // what ipiv and info can name

void requireRange(const char* name, int64_t value, int64_t lowest, int64_t highest) {
    requireOr(ACL_ERROR_INVALID_PARAM, value >= lowest && value <= highest, "{} is {}, but must be {} to {}", name,
              value, lowest, highest);
}

// The size of plain heap memory is unknown, but that of a block from aclrtMallocHost or aclrtMalloc is not.
void requireBuffer(const char* name, const void* data, uint64_t bytes) {
    requireNonNull({{name, data}}, ACL_ERROR_INVALID_PARAM);
    const auto address = reinterpret_cast<uint64_t>(data);
    const auto block = runtime::findBlock(address);
    if (!block || address - block->allocation.begin >= block->allocation.requested) return;
    const uint64_t available = block->allocation.begin + block->allocation.requested - address;
    requireOr(ACL_ERROR_INVALID_PARAM, bytes <= available,
              "{} takes {} bytes, but its allocation has only {} from its address on", name, bytes, available);
}

template <typename T>
Matrix matrixArgument(const char* name, T* data, int64_t count, int64_t rows, int64_t columns, const char* pitchName,
                      int64_t pitch) {
    constexpr int kFloats = sizeof(T) == sizeof(float) ? 1 : kParts;
    constexpr int64_t kMaxElements = int64_t{1} << 56;
    requireRange(pitchName, pitch, columns, kMaxElements / (count * rows));
    requireBuffer(name, data, ((count * rows - 1) * pitch + columns) * sizeof(T));
    return {reinterpret_cast<float*>(data), rows, columns, pitch * kFloats, kFloats};
}

// `check` returns the work, which starts once the stream is idle. The solver also prints its refusals.
template <typename Check>
aclError solverCall(const char* api, aclsolverHandle_t handle, const Check& check) {
    return checked(api, [&] {
        try {
            const auto work = check();
            if (const aclError error = aclrtSynchronizeStream(streamOf(handle)); error != ACL_SUCCESS) return error;
            return work();
        } catch (const runtime::Failure& failure) {
            fmt::print(stderr, "belay: {}: {}\n", api, failure.message);
            throw;
        }
    });
}

template <typename T>
aclError factor(const char* api, aclsolverHandle_t handle, int64_t m, int64_t n, T* a, int64_t lda, int32_t* ipiv,
                int32_t* info) {
    return solverCall(api, handle, [&] {
        requireRange("m", m, 1, kMaxOrder);
        requireRange("n", n, 1, kMaxOrder);
        const Matrix matrix = matrixArgument("A", a, 1, m, n, "lda", lda);
        requireBuffer("ipiv", ipiv, std::min(m, n) * sizeof(int32_t));
        requireBuffer("info", info, sizeof(int32_t));
        return [=] {
            noteHostEngine(api);
            *info = factorOnHost(matrix, ipiv);
            return ACL_SUCCESS;
        };
    });
}

template <typename T>
aclError invert(const char* api, aclsolverHandle_t handle, int64_t n, T* a, int64_t lda, int32_t* info) {
    return solverCall(api, handle, [&] {
        requireRange("n", n, 1, kMaxOrder);
        const Matrix matrix = matrixArgument("A", a, 1, n, n, "lda", lda);
        requireBuffer("info", info, sizeof(int32_t));
        return [=] {
            noteHostEngine(api);
            invertOnHost(matrix, matrix, 1, info);
            return ACL_SUCCESS;
        };
    });
}

aclError invertBatch(const char* api, int64_t lowestOrder, aclsolverHandle_t handle, int64_t n, std::complex<float>* a,
                     int64_t lda, std::complex<float>* inverse, int64_t inverseLda, int32_t* info, int64_t count) {
    return solverCall(api, handle, [&] {
        requireRange("n", n, lowestOrder, kLargestInverse);
        requireRange("batchSize", count, 1, kMaxBatch);
        const Matrix in = matrixArgument("A", a, count, n, n, "lda", lda);
        const Matrix out = matrixArgument("Ainv", inverse, count, n, n, "lda_inv", inverseLda);
        requireOr(ACL_ERROR_INVALID_PARAM, a != inverse || lda == inverseLda,
                  "lda_inv is {}, but must equal lda, {}, when Ainv is A", inverseLda, lda);
        requireBuffer("info", info, count * sizeof(int32_t));
        return [=] {
            if (runsOnNpu(api)) return invertOnNpu(api, in, out, count, info, streamOf(handle));
            invertOnHost(in, out, count, info);
            return ACL_SUCCESS;
        };
    });
}

}  // namespace
}  // namespace belay::ops

using namespace belay::ops;

aclError aclsolverSgetrf(aclsolverHandle_t handle, int64_t m, int64_t n, float* A, int64_t lda, int32_t* ipiv,
                         int32_t* info) {
    return factor(__func__, handle, m, n, A, lda, ipiv, info);
}

aclError aclsolverCgetrf(aclsolverHandle_t handle, int64_t m, int64_t n, std::complex<float>* A, int64_t lda,
                         int32_t* ipiv, int32_t* info) {
    return factor(__func__, handle, m, n, A, lda, ipiv, info);
}

aclError aclsolverSgetri(aclsolverHandle_t handle, int64_t n, float* A, int64_t lda, int32_t* info) {
    return invert(__func__, handle, n, A, lda, info);
}

aclError aclsolverCgetri(aclsolverHandle_t handle, int64_t n, std::complex<float>* A, int64_t lda, int32_t* info) {
    return invert(__func__, handle, n, A, lda, info);
}

// These two never call each other: a program may replace either with its own.
aclError aclsolverCmatinvBatched(aclsolverHandle_t handle, int64_t n, std::complex<float>* A, int64_t lda,
                                 std::complex<float>* Ainv, int64_t lda_inv, int32_t* info, int64_t batchSize) {
    return invertBatch(__func__, 1, handle, n, A, lda, Ainv, lda_inv, info, batchSize);
}

aclError aclsolverCgetriBatched(aclsolverHandle_t handle, int64_t n, std::complex<float>* A, int64_t lda,
                                std::complex<float>* Ainv, int64_t lda_inv, int32_t* info, int64_t batchSize) {
    return invertBatch(__func__, kLowestGetriOrder, handle, n, A, lda, Ainv, lda_inv, info, batchSize);
}
