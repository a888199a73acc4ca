// The size queries of the quantisation calls, Select and DropOut. The size of a source's element changes none of them.
#include "belay/tiling/filter.h"
#include "belay/tiling/quantize.h"
#include "library/filter/sizes.h"
#include "library/quantize/sizes.h"
#include "tiling/size_query.h"

namespace AscendC {
namespace {

using namespace belay::library;
using belay::tiling::SizeQuery;
using belay::tiling::sizesFrom;

uint64_t lastAxisOf(const TensorShape& shape) { return shape.GetDim(shape.GetDimNum() - 1); }

AntiQuantShape antiQuantShape(SizeQuery& query, const TensorShape& src, const TensorShape& scale, bool transposed,
                              TensorDataType from, TensorDataType to) {
    return {.count = query.countOf(src),
            .firstAxis = static_cast<uint64_t>(src.GetDim(0)),
            .scales = query.countOf(scale, 0),
            .transposed = transposed,
            .fromFloat4 = from == ge::DT_FLOAT4_E2M1 || from == ge::DT_FLOAT4_E1M2,
            .toHalf = to == ge::DT_FLOAT16};
}

}  // namespace

void GetAscendQuantMaxMinTmpSize(const TensorShape& srcShape, uint32_t /*typeSize*/, uint32_t& maxValue,
                                 uint32_t& minValue) {
    SizeQuery query(__func__);
    query.answer(quantSizes(query.countOf(srcShape)), maxValue, minValue);
}

void GetAscendQuantTmpBufferFactorSize(uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
    maxLiveNodeCount = 2;
    extraBuf = 0;
}

void GetAscendDequantMaxMinTmpSize(const TensorShape& srcShape, uint32_t /*typeSize*/, uint32_t& maxValue,
                                   uint32_t& minValue) {
    SizeQuery query(__func__);
    const uint64_t count = query.countOf(srcShape, 1, 2);
    const uint64_t columns = query.valid() ? lastAxisOf(srcShape) : 1;
    query.answer(dequantSizes(count / columns, columns), maxValue, minValue);
}

// Here extraBuf counts floats, and the scale of a single row is a second live node.
void GetAscendDequantTmpBufferFactorSize(const TensorShape& srcShape, uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
    const bool valid = SizeQuery(__func__).require(srcShape.GetDimNum() == 1 || srcShape.GetDimNum() == 2,
                                                   "the shape has {} axes, not 1 or 2", srcShape.GetDimNum());
    maxLiveNodeCount = !valid ? 0 : srcShape.GetDimNum() == 1 ? 2 : 1;
    extraBuf = valid ? kDequantSpareFloats + srcShape.GetDim(1) : 0;
}

void GetAscendAntiQuantMaxMinTmpSize(const TensorShape& srcShape, const TensorShape& scaleShape, bool isTranspose,
                                     TensorDataType inputDataType, TensorDataType outputDataType, uint32_t& maxValue,
                                     uint32_t& minValue) {
    SizeQuery query(__func__);
    query.answer(
        antiQuantSizes(antiQuantShape(query, srcShape, scaleShape, isTranspose, inputDataType, outputDataType)),
        maxValue, minValue);
}

uint32_t GetAscendAntiQuantMaxTmpSize(const TensorShape& src, const TensorShape& scale, bool isTranspose,
                                      TensorDataType from, TensorDataType to) {
    return sizesFrom(GetAscendAntiQuantMaxMinTmpSize, src, scale, isTranspose, from, to).maximum;
}

uint32_t GetAscendAntiQuantMinTmpSize(const TensorShape& src, const TensorShape& scale, bool isTranspose,
                                      TensorDataType from, TensorDataType to) {
    return sizesFrom(GetAscendAntiQuantMaxMinTmpSize, src, scale, isTranspose, from, to).minimum;
}

void GetAscendAntiQuantTmpBufferFactorSize(const TensorShape& src, const TensorShape& scale, bool isTranspose,
                                           TensorDataType from, TensorDataType to, uint32_t& maxLiveNodeCount,
                                           uint32_t& extraBuf) {
    SizeQuery query(__func__);
    const AntiQuantShape shape = antiQuantShape(query, src, scale, isTranspose, from, to);
    maxLiveNodeCount = query.valid() && shape.widensWholeTensor() ? 1 : 0;
    extraBuf = query.valid() && !shape.widensWholeTensor() ? antiQuantSizes(shape).minimum : 0;
}

void GetSelectMaxMinTmpSize(const TensorShape& src0Shape, const TensorShape& src1Shape, uint32_t /*srcTypeSize*/,
                            const TensorShape& maskShape, uint32_t maskTypeSize, bool isReuseMask, uint32_t& maxValue,
                            uint32_t& minValue) {
    SizeQuery query(__func__);
    const TensorShape& src = src0Shape.GetDimNum() == 0 || src0Shape.GetShapeSize() == 1 ? src1Shape : src0Shape;
    const uint64_t count = query.countOf(src);
    query.countOf(maskShape);
    query.requireTypeSize(maskTypeSize, {1, 2, 4});
    const bool packsCopy = !isReuseMask && lastAxisOf(maskShape) != lastAxisOf(src) && lastAxisOf(maskShape) > 1;
    query.answer(selectSizes(count, packsCopy ? count * maskTypeSize : 0), maxValue, minValue);
}

uint32_t GetSelectMaxTmpSize(const TensorShape& src0, const TensorShape& src1, uint32_t srcTypeSize,
                             const TensorShape& mask, uint32_t maskTypeSize, bool isReuseMask) {
    return sizesFrom(GetSelectMaxMinTmpSize, src0, src1, srcTypeSize, mask, maskTypeSize, isReuseMask).maximum;
}

uint32_t GetSelectMinTmpSize(const TensorShape& src0, const TensorShape& src1, uint32_t srcTypeSize,
                             const TensorShape& mask, uint32_t maskTypeSize, bool isReuseMask) {
    return sizesFrom(GetSelectMaxMinTmpSize, src0, src1, srcTypeSize, mask, maskTypeSize, isReuseMask).minimum;
}

void GetDropOutMaxMinTmpSize(const TensorShape& srcShape, uint32_t /*typeSize*/, bool /*isReuseSource, reserved*/,
                             uint32_t& maxValue, uint32_t& minValue) {
    SizeQuery query(__func__);
    query.answer(dropOutSizes(query.countOf(srcShape)), maxValue, minValue);
}

uint32_t GetDropOutMaxTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource) {
    return sizesFrom(GetDropOutMaxMinTmpSize, srcShape, typeSize, isReuseSource).maximum;
}

uint32_t GetDropOutMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource) {
    return sizesFrom(GetDropOutMaxMinTmpSize, srcShape, typeSize, isReuseSource).minimum;
}

}  // namespace AscendC
