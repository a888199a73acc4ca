// Buffer sizes for the reductions. A query that makes no sense says why on standard error, and gives 0.
#pragma once

#include "belay/graph/shape.h"
#include "belay/library/reduce_pattern.h"

#define BELAY_AXIS_QUERIES(QUERY) QUERY(Sum) QUERY(Mean) QUERY(Max) QUERY(Min) QUERY(Any) QUERY(All) QUERY(Prod)

namespace AscendC {

#define BELAY_QUERY(name)                                                                                            \
    void GetReduce##name##MaxMinTmpSize(const TensorShape& srcShape, TensorDataType dataType, ReducePattern pattern, \
                                        bool isSrcInnerPad, bool isReuseSource, uint32_t& maxValue,                  \
                                        uint32_t& minValue);
BELAY_AXIS_QUERIES(BELAY_QUERY)
#undef BELAY_QUERY

void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool isReuseSource, uint32_t& maxSize, uint32_t& minSize);
void GetMeanMaxMinTmpSize(uint32_t n, uint32_t srcTypeSize, uint32_t accTypeSize, bool isReuseSource, uint32_t& maxSize,
                          uint32_t& minSize);
void GetMeanTmpBufferFactorSize(uint32_t typeSize, uint32_t& maxLiveNodeCount, uint32_t& extraBuffer);
void GetReduceXorSumMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                                  uint32_t& maxValue, uint32_t& minValue);

}  // namespace AscendC
