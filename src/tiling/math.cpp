#include "belay/tiling/math.h"

#include <limits>

#include "library/math/functions.h"
#include "library/math/room.h"
#include "tiling/size_query.h"

namespace belay::tiling {
namespace {

using library::MathRoom;

constexpr uint64_t kMaxBytes = std::numeric_limits<uint32_t>::max();

// The number of elements, or 0 if the arguments are wrong.
uint64_t checkedCount(SizeQuery& query, const ge::Shape& shape, uint32_t typeSize) {
    const auto count = static_cast<uint64_t>(shape.GetShapeSize());
    query.require(count > 0 && count <= kMaxBytes, "the shape has {} elements, but must have 1 to {}",
                  shape.GetShapeSize(), kMaxBytes);
    return query.requireTypeSize(typeSize, {1, 2, 4, 8}) ? count : 0;
}

bool answerExactly(SizeQuery& query, const MathRoom& room, uint32_t& maxValue, uint32_t& minValue) {
    query.require(room.maximum <= kMaxBytes, "{} bytes do not fit in maxValue", room.maximum);
    return query.answer(room, maxValue, minValue);
}

MathRoom roomOf(const MathQuery& query, uint64_t count) {
    // With a config, the sizes are those of dav-3510, whose plain algorithm works in registers.
    if (query.algorithm == 0) return {};
    const chip::Arch arch = query.platform != nullptr ? query.platform->soc().arch->id : HostQuery::arch();
    return library::mathRoom(query.function, {arch, count, query.typeSize, query.reusesSource, query.algorithm > 0});
}

MathRoom powerRoom(uint64_t count, uint32_t typeSize, bool integers, bool withScalar) {
    return library::mathRoom(MathFunction::Power, {.arch = HostQuery::arch(),
                                                   .count = count,
                                                   .typeSize = typeSize,
                                                   .integers = integers,
                                                   .withScalar = withScalar});
}

}  // namespace

bool querySizes(const MathQuery& query, const ge::Shape& shape, uint32_t& maxValue, uint32_t& minValue) {
    SizeQuery check(library::describe(query.function).query);
    const uint64_t count = checkedCount(check, shape, query.typeSize);
    return answerExactly(check, check ? roomOf(query, count) : MathRoom{}, maxValue, minValue);
}

void queryFactors(const MathQuery& query, uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
    const MathRoom room = roomOf(query, 1);
    maxLiveNodeCount = room.liveTensors;
    extraBuf = room.extraBytes;
}

}  // namespace belay::tiling

namespace AscendC {

using namespace belay::tiling;
using belay::MathFunction;

bool GetExpMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource, uint32_t& maxValue,
                         uint32_t& minValue) {
    return querySizes({MathFunction::Exp, typeSize, isReuseSource}, srcShape, maxValue, minValue);
}

void GetSwiGLUMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue,
                            bool isReuseSource) {
    querySizes({MathFunction::SwiGLU, typeSize, isReuseSource}, srcShape, maxValue, minValue);
}

void GetGeluMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue) {
    querySizes({MathFunction::Gelu, typeSize}, srcShape, maxValue, minValue);
}

uint32_t GetGeluMaxTmpSize(const TensorShape& srcShape, uint32_t typeSize) {
    uint32_t maxValue = 0;
    uint32_t minValue = 0;
    GetGeluMaxMinTmpSize(srcShape, typeSize, maxValue, minValue);
    return maxValue;
}

uint32_t GetGeluMinTmpSize(const TensorShape&, uint32_t typeSize) {
    return static_cast<uint32_t>(roomOf({MathFunction::Gelu, typeSize}, 1).minimum);
}

// isReuseSource is reserved here and in the next.
void GetCumSumMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isLastAxis, bool, uint32_t& maxValue,
                            uint32_t& minValue) {
    SizeQuery query(__func__);
    MathRoom room;
    query.require(srcShape.GetDimNum() == 2, "the shape has {} dimensions, but must have 2", srcShape.GetDimNum());
    if (checkedCount(query, srcShape, typeSize) != 0) {
        room = belay::library::cumSumRoom(static_cast<uint64_t>(srcShape.GetDim(0)),
                                          static_cast<uint64_t>(srcShape.GetDim(1)), typeSize, isLastAxis);
    }
    answerExactly(query, room, maxValue, minValue);
}

void GetPowerMaxMinTmpSize(const TensorShape& srcShape1, const TensorShape& srcShape2, bool typeIsInt,
                           uint32_t typeSize, bool, uint32_t& maxValue, uint32_t& minValue) {
    const auto isScalar = [](const TensorShape& shape) { return shape.GetDimNum() == 1 && shape.GetDim(0) == 1; };
    const TensorShape& shape = isScalar(srcShape1) ? srcShape2 : srcShape1;
    const bool withScalar = isScalar(srcShape1) || isScalar(srcShape2);
    SizeQuery query(__func__);
    const uint64_t count = checkedCount(query, shape, typeSize);
    answerExactly(query, query ? powerRoom(count, typeSize, typeIsInt, withScalar) : MathRoom{}, maxValue, minValue);
}

void GetPowerTmpBufferFactorSize(bool baseIsTensor, bool expIsTensor, bool typeIsInt, uint32_t typeSize,
                                 uint32_t& maxLiveNodeCount, uint32_t& extraBuffer) {
    const MathRoom room = powerRoom(1, typeSize, typeIsInt, !baseIsTensor || !expIsTensor);
    maxLiveNodeCount = room.liveTensors;
    extraBuffer = room.extraBytes;
}

}  // namespace AscendC
