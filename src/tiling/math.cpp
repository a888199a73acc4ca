#include "belay/tiling/math.h"

#include <fmt/core.h>

#include <bit>
#include <limits>

#include "library/math/functions.h"
#include "library/math/room.h"
#include "runtime/settings.h"

namespace belay::tiling {
namespace {

using library::MathRoom;

constexpr uint64_t kMaxBytes = std::numeric_limits<uint32_t>::max();

// Answers one size query.
class Answer {
public:
    Answer(const char* api, uint32_t& maxValue, uint32_t& minValue) : api_(api), max_(maxValue), min_(minValue) {
        max_ = min_ = 0;
    }

    bool accepts(const ge::Shape& shape, uint32_t typeSize) const {
        const int64_t count = shape.GetShapeSize();
        if (count <= 0 || static_cast<uint64_t>(count) > kMaxBytes)
            return refuse(fmt::format("the shape has {} elements, but must have 1 to {}", count, kMaxBytes));
        if (!std::has_single_bit(typeSize) || typeSize > sizeof(uint64_t))
            return refuse(fmt::format("typeSize is {}, but must be 1, 2, 4 or 8", typeSize));
        return true;
    }

    bool give(const MathRoom& room) const {
        if (room.maximum > kMaxBytes) return refuse(fmt::format("{} bytes do not fit in maxValue", room.maximum));
        max_ = static_cast<uint32_t>(room.maximum);
        min_ = static_cast<uint32_t>(room.minimum);
        return true;
    }

    bool refuse(const std::string& problem) const {
        fmt::print(stderr, "belay: {}: {}\n", api_, problem);
        return false;
    }

private:
    const char* api_;
    uint32_t& max_;
    uint32_t& min_;
};

chip::Arch currentArch() { return runtime::currentSoc().arch->id; }

MathRoom roomOf(const MathQuery& query, uint64_t count) {
    // With a config, the sizes are those of dav-3510, whose plain algorithm works in registers.
    if (query.algorithm == 0) return {};
    const chip::Arch arch = query.platform != nullptr ? query.platform->soc().arch->id : currentArch();
    return library::mathRoom(query.function, {arch, count, query.typeSize, query.reusesSource, query.algorithm > 0});
}

MathRoom powerRoom(uint64_t count, uint32_t typeSize, bool integers, bool withScalar) {
    return library::mathRoom(
        MathFunction::Power,
        {.arch = currentArch(), .count = count, .typeSize = typeSize, .integers = integers, .withScalar = withScalar});
}

}  // namespace

bool querySizes(const MathQuery& query, const ge::Shape& shape, uint32_t& maxValue, uint32_t& minValue) {
    const Answer answer(library::describe(query.function).query, maxValue, minValue);
    return answer.accepts(shape, query.typeSize) &&
           answer.give(roomOf(query, static_cast<uint64_t>(shape.GetShapeSize())));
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
    const Answer answer("GetCumSumMaxMinTmpSize", maxValue, minValue);
    if (srcShape.GetDimNum() != 2) {
        answer.refuse(fmt::format("the shape has {} dimensions, but must have 2", srcShape.GetDimNum()));
    } else if (answer.accepts(srcShape, typeSize)) {
        answer.give(belay::library::cumSumRoom(static_cast<uint64_t>(srcShape.GetDim(0)),
                                               static_cast<uint64_t>(srcShape.GetDim(1)), typeSize, isLastAxis));
    }
}

void GetPowerMaxMinTmpSize(const TensorShape& srcShape1, const TensorShape& srcShape2, bool typeIsInt,
                           uint32_t typeSize, bool, uint32_t& maxValue, uint32_t& minValue) {
    const auto isScalar = [](const TensorShape& shape) { return shape.GetDimNum() == 1 && shape.GetDim(0) == 1; };
    const TensorShape& shape = isScalar(srcShape1) ? srcShape2 : srcShape1;
    const Answer answer("GetPowerMaxMinTmpSize", maxValue, minValue);
    if (!answer.accepts(shape, typeSize)) return;
    answer.give(powerRoom(static_cast<uint64_t>(shape.GetShapeSize()), typeSize, typeIsInt,
                          isScalar(srcShape1) || isScalar(srcShape2)));
}

void GetPowerTmpBufferFactorSize(bool baseIsTensor, bool expIsTensor, bool typeIsInt, uint32_t typeSize,
                                 uint32_t& maxLiveNodeCount, uint32_t& extraBuffer) {
    const MathRoom room = powerRoom(1, typeSize, typeIsInt, !baseIsTensor || !expIsTensor);
    maxLiveNodeCount = room.liveTensors;
    extraBuffer = room.extraBytes;
}

}  // namespace AscendC
