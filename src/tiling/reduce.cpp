#include "belay/tiling/reduce.h"

#include "library/reduce/room.h"
#include "tiling/row_query.h"

namespace AscendC {
namespace {

using namespace belay::library::rows;
using belay::ElementType;
using belay::device::AxisReduction;
using belay::tiling::RowQuery;

// The sizes tell only these apart.
ElementType elementTypeOf(TensorDataType type) {
    constexpr std::pair<TensorDataType, ElementType> kTypes[] = {{ge::DT_FLOAT, ElementType::Float},
                                                                 {ge::DT_FLOAT16, ElementType::Half},
                                                                 {ge::DT_INT32, ElementType::Int32},
                                                                 {ge::DT_UINT8, ElementType::Uint8}};
    for (const auto& [theirs, ours] : kTypes) {
        if (theirs == type) return ours;
    }
    return ElementType::Other;
}

uint32_t axisBytes(const char* api, AxisReduction reduction, const TensorShape& shape, TensorDataType type,
                   ReducePattern pattern, bool reusesSource) {
    RowQuery query(api);
    query.require(pattern <= ReducePattern::RA, "the pattern must be AR or RA");
    query.require(shape.GetDimNum() == 2, "the shape has {} dimensions, and needs 2", shape.GetDimNum());
    const std::vector<uint32_t> dims = query.dims(shape, 2);
    return query.bytes(axisReductionBytes(
        {reduction, elementTypeOf(type), dims[0], dims[1], pattern == ReducePattern::AR, reusesSource}));
}

}  // namespace

#define BELAY_QUERY(name)                                                                                            \
    void GetReduce##name##MaxMinTmpSize(const TensorShape& srcShape, TensorDataType dataType, ReducePattern pattern, \
                                        bool, bool isReuseSource, uint32_t& maxValue, uint32_t& minValue) {          \
        maxValue = minValue = axisBytes(__func__, AxisReduction::name, srcShape, dataType, pattern, isReuseSource);  \
    }
BELAY_AXIS_QUERIES(BELAY_QUERY)

void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool, uint32_t& maxSize, uint32_t& minSize) {
    RowQuery query(__func__);
    query.answer(exactly(sumBytes(n, query.typeSize(typeSize))), maxSize, minSize);
}

void GetMeanMaxMinTmpSize(uint32_t n, uint32_t srcTypeSize, uint32_t accTypeSize, bool, uint32_t& maxSize,
                          uint32_t& minSize) {
    RowQuery query(__func__);
    query.require(accTypeSize >= srcTypeSize, "the sum has {} bytes, fewer than an element", accTypeSize);
    query.answer(exactly(meanBytes(n, query.typeSize(srcTypeSize), query.typeSize(accTypeSize))), maxSize, minSize);
}

void GetMeanTmpBufferFactorSize(uint32_t, uint32_t& maxLiveNodeCount, uint32_t& extraBuffer) {
    maxLiveNodeCount = 1;
    extraBuffer = 0;
}

void GetReduceXorSumMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                                  uint32_t& maxValue, uint32_t& minValue) {
    RowQuery query(__func__);
    const auto [rows, columns] = query.rowsAndColumns(srcShape);
    query.answer(exactly(xorSumBytes(uint64_t{rows} * columns, query.typeSize(typeSize), isReuseSource)), maxValue,
                 minValue);
}

}  // namespace AscendC
