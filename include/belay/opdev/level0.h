// The basic steps of aclnn layers that Belay runs on the host, since most have no public kernel. Each gives null if
// it refuses.
#pragma once

#include "belay/opdev/types.h"

namespace l0op {

// These only describe the same memory in another way.
const aclTensor* Reshape(const aclTensor* x, const op::Shape& shape, aclOpExecutor* executor);
const aclTensor* Reshape(const aclTensor* x, const aclIntArray* shape, aclOpExecutor* executor);
// Without an executor, it changes x itself.
const aclTensor* ReFormat(const aclTensor* x, const op::Format& format, aclOpExecutor* executor = nullptr);
const aclTensor* SqueezeNd(const aclTensor* x, const aclIntArray* axes, aclOpExecutor* executor);
const aclTensor* SqueezeNd(const aclTensor* x, int64_t axis, aclOpExecutor* executor);
const aclTensor* UnsqueezeNd(const aclTensor* x, const aclIntArray* axes, aclOpExecutor* executor);
const aclTensor* UnsqueezeNd(const aclTensor* x, int64_t axis, aclOpExecutor* executor);
const aclTensor* PickViewAsContiguous(const aclTensor* x, aclOpExecutor* executor);

const aclTensor* Contiguous(const aclTensor* x, aclOpExecutor* executor);
const aclTensor* ViewCopy(const aclTensor* x, const aclTensor* y, aclOpExecutor* executor);
const aclTensor* ReViewToOut(const aclTensor* x, const aclTensor* y, aclOpExecutor* executor);
const aclTensor* TensorMove(const aclTensor* x, const aclTensor* y, aclOpExecutor* executor);
const aclTensor* Cast(const aclTensor* x, op::DataType type, aclOpExecutor* executor);
const aclTensor* Transpose(const aclTensor* x, const aclIntArray* order, aclOpExecutor* executor);
const aclTensor* Slice(const aclTensor* x, const aclIntArray* offsets, const aclIntArray* sizes,
                       aclOpExecutor* executor);
const aclTensor* Pad(const aclTensor* x, const aclTensor* paddings, aclOpExecutor* executor);
const aclTensor* BroadcastTo(const aclTensor* x, const aclIntArray* shape, aclOpExecutor* executor);
const aclTensor* BroadcastTo(const aclTensor* x, const aclTensor* y, const aclTensor* shape, aclOpExecutor* executor);
const aclTensor* Expand(const aclTensor* x, const aclIntArray* shape, aclOpExecutor* executor);
const aclTensor* Fill(const aclTensor* dims, const aclTensor* value, const aclIntArray* shape, aclOpExecutor* executor);
const aclTensor* ZerosLike(const aclTensor* x, aclOpExecutor* executor);
const aclTensor* OnesLike(const aclTensor* x, aclOpExecutor* executor);
// Between ND and FRACTAL_NZ.
const aclTensor* TransData(const aclTensor* x, op::Format format, int64_t groups, aclOpExecutor* executor);

}  // namespace l0op
