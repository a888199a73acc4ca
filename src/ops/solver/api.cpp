#include "belay/ops/solver.h"

#include "belay/acl/stream.h"
#include "framework/overlap.h"
#include "ops/common/arguments.h"
#include "ops/solver/handle.h"
#include "ops/solver/host.h"
#include "ops/solver/kernel.h"
#include "ops/solver/npu.h"
#include "runtime/memory.h"
#include "runtime/session.h"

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
    const auto address = reinterpret_cast<uint64_t>(device::withoutTag(data));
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
    return {reinterpret_cast<float*>(device::withoutTag(data)), rows, columns, pitch * kFloats, kFloats};
}

Tensor floatsOf(const Matrix& matrix, int64_t count = 1) {
    return {.dataType = ACL_FLOAT,
            .viewShape = {count * matrix.rows, matrix.columns * matrix.parts},
            .strides = {matrix.pitch, 1},
            .data = matrix.data};
}

// Leaves the pointer as one that the host can follow.
Tensor integersArgument(const char* name, int32_t*& data, int64_t count) {
    requireBuffer(name, data, count * sizeof(int32_t));
    data = device::withoutTag(data);
    return framework::bytesAt(data, count * sizeof(int32_t));
}

void requireApart(const Argument& a, const Argument& b) {
    requireOr(ACL_ERROR_INVALID_PARAM, !framework::overlap(a.tensor, b.tensor),
              "{} shares memory with {}, but they must not overlap", a.name, b.name);
}

// The vendor's solver has all of A on the device before it writes, so there Ainv may lie anywhere in A.
void invertFromCopy(const Matrix& in, const Matrix& out, int64_t count, int32_t* info) {
    const int64_t rowFloats = in.columns * in.parts;
    std::vector<float> copy(count * in.rows * rowFloats);
    for (int64_t row = 0; row < count * in.rows; ++row)
        std::copy_n(in.data + row * in.pitch, rowFloats, &copy[row * rowFloats]);
    invertOnHost({copy.data(), in.rows, in.columns, rowFloats, in.parts}, out, count, info);
}

// `check` returns the work, which starts once the stream is idle. The solver also prints its refusals.
template <typename Check>
aclError solverCall(const char* api, aclsolverHandle_t handle, const Check& check) {
    const auto prepare = [&] {
        try {
            return std::pair(check(), streamOf(handle));
        } catch (const runtime::Failure& failure) {
            fmt::print(stderr, "belay: {}\n", failure.what());
            throw;
        }
    };
    aclError result = ACL_SUCCESS;
    const auto run = [&] {
        const auto [work, stream] = prepare();
        runtime::session().verdict.noteOperator();
        result = aclrtSynchronizeStream(stream);
        if (result == ACL_SUCCESS) result = work();
    };
    const aclError refusal = guardedAclnn(run, api);
    return refusal != ACL_SUCCESS ? refusal : result;
}

template <typename T>
aclError factor(const char* api, aclsolverHandle_t handle, int64_t m, int64_t n, T* a, int64_t lda, int32_t* ipiv,
                int32_t* info) {
    return solverCall(api, handle, [&] {
        requireRange("m", m, 1, kMaxOrder);
        requireRange("n", n, 1, kMaxOrder);
        const Matrix matrix = matrixArgument("A", a, 1, m, n, "lda", lda);
        const Tensor pivots = integersArgument("ipiv", ipiv, std::min(m, n));
        const Tensor status = integersArgument("info", info, 1);
        requireApart({"ipiv", pivots}, {"A", floatsOf(matrix)});
        requireApart({"info", status}, {"A", floatsOf(matrix)});
        requireApart({"info", status}, {"ipiv", pivots});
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
        requireApart({"info", integersArgument("info", info, 1)}, {"A", floatsOf(matrix)});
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
        const Tensor status = integersArgument("info", info, count);
        requireApart({"info", status}, {"A", floatsOf(in, count)});
        requireApart({"info", status}, {"Ainv", floatsOf(out, count)});
        const bool shifted = a != inverse && framework::overlap(floatsOf(in, count), floatsOf(out, count));
        return [=] {
            if (runsOnNpu(api)) return invertOnNpu(api, in, out, count, info, streamOf(handle));
            (shifted ? invertFromCopy : invertOnHost)(in, out, count, info);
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
