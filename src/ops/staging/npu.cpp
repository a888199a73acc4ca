#include "ops/staging/npu.h"

#include "ops/staging/tiling.h"

namespace belay::ops {
namespace {

using framework::Tensor;

int64_t countOf(const Tensor& tensor) { return *framework::elementCount(tensor.viewShape); }

Tensor denseTensor(aclDataType type, const framework::Dims& shape, uint8_t* data) {
    return {.dataType = type, .viewShape = shape, .strides = framework::contiguousStrides(shape), .data = data};
}

void copy(const Tensor& from, const Tensor& to) {
    const CopyTiling tiling = tileCopy(from, to, runtime::currentSoc());
    onCurrentChip([&](auto stream) { launchCopy(stream, deviceAddress(from), deviceAddress(to), tiling); });
}

void convert(const Tensor& from, const Tensor& to) {
    const ConvertTiling tiling = tileConversion(from.dataType, to.dataType, countOf(from), runtime::currentSoc());
    onCurrentChip([&](auto stream) { launchConvert(stream, deviceAddress(from), deviceAddress(to), tiling); });
}

}  // namespace

void copyBytesOnNpu(uint8_t* from, uint8_t* to, int64_t bytes) {
    copy(denseTensor(ACL_UINT8, {bytes}, from), denseTensor(ACL_UINT8, {bytes}, to));
}

DenseArray::DenseArray(const Tensor& tensor, aclDataType type, WorkspaceLayout& layout) : type_(type) {
    if (!tensor.contiguous()) packed_ = layout.reserve(countOf(tensor), framework::bitsOf(tensor.dataType) / 8);
    if (type != tensor.dataType) converted_ = layout.reserve(countOf(tensor), framework::bitsOf(type) / 8);
}

Tensor DenseArray::packed(const Tensor& tensor, Workspace workspace) const {
    return denseTensor(tensor.dataType, tensor.viewShape, packed_ ? packed_->in(workspace) : deviceAddress(tensor));
}

uint8_t* DenseArray::address(const Tensor& tensor, Workspace workspace) const {
    return converted_ ? converted_->in(workspace) : deviceAddress(packed(tensor, workspace));
}

uint8_t* DenseArray::read(const Tensor& tensor, Workspace workspace) const {
    uint8_t* const array = address(tensor, workspace);
    if (packed_) copy(tensor, packed(tensor, workspace));
    if (converted_) convert(packed(tensor, workspace), denseTensor(type_, tensor.viewShape, array));
    return array;
}

void DenseArray::writeBack(const Tensor& tensor, Workspace workspace) const {
    if (converted_)
        convert(denseTensor(type_, tensor.viewShape, address(tensor, workspace)), packed(tensor, workspace));
    if (packed_) copy(packed(tensor, workspace), tensor);
}

}  // namespace belay::ops
