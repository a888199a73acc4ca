#include "library/math/room.h"

#include <algorithm>

#include "library/math/functions.h"
#include "numeric/arithmetic.h"

namespace belay::library {
namespace {

constexpr uint64_t kRepeat = 256;
constexpr uint64_t kFloat = sizeof(float);

// Each tensor holds at least a repeat, and at most all `bytes`.
MathRoom ofTensors(uint64_t tensors, uint64_t bytes, uint32_t reported) {
    return {tensors * kRepeat, tensors * std::max(bytes, kRepeat), reported};
}

MathRoom exactly(uint64_t bytes, uint32_t liveTensors, uint32_t extraBytes = 0) {
    return {bytes, bytes, liveTensors, extraBytes};
}

MathRoom wholeRangeRoom(const MathOperands& in) {
    const bool single = in.typeSize == kFloat;
    return exactly(2 * kFloat * roundUp(in.count, 32) + 32, single ? 2 : 4, single ? 32 : 0);
}

MathRoom powerRoom(const MathOperands& in) {
    const bool single = in.typeSize == kFloat;
    if (chip::architecture(in.arch).has(chip::Feature::Registers))
        return in.integers ? MathRoom{} : exactly(3 * kFloat * in.count, single ? 3 : 6);
    const uint32_t tensors = in.integers || single ? (in.integers ? 6 : 4) + (in.withScalar ? 1 : 0) : 14;
    const uint64_t least = single ? kRepeat : kRepeat / 2;
    const uint32_t extra = in.integers ? 0 : kRepeat;
    const uint64_t minimum = tensors * (in.integers ? kRepeat : least) + extra;
    return {minimum, tensors * std::max(in.count * in.typeSize, least) + extra, tensors, extra};
}

}  // namespace

MathRoom mathRoom(MathFunction function, const MathOperands& in) {
    using enum MathFunction;
    const bool single = in.typeSize == kFloat;
    const bool newer = chip::architecture(in.arch).has(chip::Feature::Registers);
    const LiveTensors& counts = describe(function).live;
    const uint32_t live = single ? counts.single : counts.half;
    const uint32_t kept = live - (single && in.reusesSource ? counts.savedByReuse : 0);
    MathRoom room = ofTensors(kept, in.count * in.typeSize, live);
    switch (function) {
        case Acosh:
            room.maximum = std::max(live * in.count, kRepeat) * in.typeSize;
            return room;
        case Axpy:
            return single ? exactly(0, live) : room;
        case Clamp:
        case ClampMax:
        case ClampMin:
            room.minimum = single ? 64 : 128;
            room.maximum = std::max(in.count, room.minimum);
            return room;
        case Cos:
        case Sin:
            return in.wholeRange ? wholeRangeRoom(in) : room;
        case SinCos:
            return wholeRangeRoom(in);
        case Digamma:
            if (!newer) return room;
            return single ? MathRoom{} : exactly(4 * std::max(in.count * in.typeSize, kRepeat), 4);
        case Exp:
        case FasterGelu:
        case FasterGeluV2:
        case Gelu:
        case Log2:
            return ofTensors(single ? kept : kept / 2, in.count * kFloat, live);
        case Lgamma:
            room.liveTensors = single ? live : live / 2;
            return newer ? exactly(in.count * kFloat, room.liveTensors) : room;
        case Power:
            return powerRoom(in);
        case ReGlu:
            return single ? exactly(kRepeat, 0) : room;
        case Round:
            return newer ? MathRoom{} : room;
        default:
            return room;
    }
}

MathRoom cumSumRoom(uint64_t rows, uint64_t columns, uint64_t typeSize, bool lastAxis) {
    const bool half = typeSize == 2;
    if (!lastAxis) return exactly(half ? rows * columns * kFloat : 0, 0);
    const uint64_t bytesOfRow = (half ? 3 : 2) * columns * typeSize;
    return {kCumSumRows * bytesOfRow, roundUp(rows, kCumSumRows) * bytesOfRow};
}

}  // namespace belay::library
