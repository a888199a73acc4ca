// Lane-by-lane arithmetic and comparisons. Most of it is done by the kernels of the calls on tensors.
#include <cmath>

#include "isa/register/runs.h"
#include "isa/register/table.h"
#include "isa/vector/cast_scalar.h"
#include "isa/vector/elementwise.h"
#include "isa/vector/elementwise_table.h"

namespace belay::isa::runs {
namespace {

using AscendC::CMPMODE;
using AscendC::RoundMode;
using device::VectorOp;
using enum ElementType;

constexpr auto kSignatureOf = [] {
    std::array<Signature, kElementTypes> signatures{};
    for (uint8_t i = 0; i < NoSignature; ++i) {
        const TypePair types = typesOf(static_cast<Signature>(i));
        if (types.src == types.dst) signatures[static_cast<size_t>(types.src)] = static_cast<Signature>(i);
    }
    return signatures;
}();

// These wrap in the same way with or without a sign, and only the signed kernels are SIMD.
constexpr bool ignoresSign(VectorOp op) {
    using enum VectorOp;
    return op == Add || op == Sub || op == Mul || op == Adds || op == Muls;
}

[[gnu::always_inline]] inline bool saturates(ElementType result, Core& core) {
    if (result == Float) return false;
    const Saturation& saturation = controlOf(core).saturation;
    return isInteger(result) ? saturation.integers : saturation.narrowFloats && saturation.global;
}

[[gnu::always_inline]] inline LaneKernel kernelOf(VectorOp op, ElementType type, bool saturating) {
    const ElementwiseRow& row = elementwiseTable.rows[static_cast<size_t>(op)];
    if (saturating && isInteger(type)) return row.wideKernel;
    const Signature signature = kSignatureOf[static_cast<size_t>(type)];
    if ((signature == U16 || signature == U32) && ignoresSign(op)) return row.kernels[signature == U16 ? I16 : I32];
    return row.kernels[signature];
}

// Calls work(result), where the result starts as the destination if the call reads that.
template <typename Work>
void underMask(const RegisterCall& call, Work&& work) {
    if (allOn(call.mask, strideOf(call.src))) return work(call.out[0]);
    Scratch result;
    if (rowOf(call.op).readsDst) std::memcpy(result, call.out[0], sizeOf(call.dst));
    work(result.bytes);
    commit(call, result);
}

// The moduli fill the low part of the destination, and the rest is zero.
[[gnu::noinline]] void modulus(const RegisterCall& call, Core& core) {
    const uint64_t scalars[] = {0, modeOf(call.dst.type, call.src.type, core).packed()};
    Scratch moduli;
    Scratch result = {};
    kernelOf(VectorOp::Abs, call.src.type, false)(moduli, call.in[0], nullptr, lanesOf(call.src), scalars);
    const uint32_t bytes = laneBytesOf(call.dst);
    forEachLaneOn(*call.mask, strideOf(call.src),
                  [&](uint32_t i) { setLane(result, i, bytes, laneAt(moduli, i, bytes)); });
    std::memcpy(call.out[0], result, sizeOf(call.dst));
}

struct Order {
    Mask less;
    Mask equal;
    Mask greater;
};

// `key` turns the bits of a lane into something that the host can compare, and `valid` is false for NaN.
template <typename Bits, typename Key, typename Valid>
Order orderOf(const void* a, const void* b, Key key, Valid valid) {
    constexpr size_t kLanes = kRegisterBytes / sizeof(Bits);
    Bits results[3][kLanes];
    for (size_t i = 0; i < kLanes; ++i) {
        const auto x = loadElement<Bits>(a, i);
        const auto y = loadElement<Bits>(b, i);
        const Bits ordered = valid(x) & valid(y);
        results[0][i] = ordered & (key(x) < key(y));
        results[1][i] = ordered & (key(x) == key(y));
        results[2][i] = ordered & (key(x) > key(y));
    }
    return {nonZeroBytes(results[0]), nonZeroBytes(results[1]), nonZeroBytes(results[2])};
}

// Every type compares as signed integers: an unsigned one with its top bit flipped, a float by sign and magnitude.
template <typename Bits>
Order orderOf(ElementType type, const void* a, const void* b) {
    using Signed = std::make_signed_t<Bits>;
    constexpr Bits kMagnitude = std::numeric_limits<Signed>::max();
    if (isInteger(type)) {
        const Bits flip = TypeSet(Int8, Int16, Int32, Int64).contains(type) ? 0 : static_cast<Bits>(~kMagnitude);
        return orderOf<Bits>(
            a, b, [=](Bits x) { return static_cast<Signed>(x ^ flip); }, [](Bits) { return true; });
    }
    const auto infinity = static_cast<Signed>(type == Float ? 0x7F800000 : type == Half ? 0x7C00 : 0x7F80);
    const auto size = [](Bits x) { return static_cast<Signed>(x & kMagnitude); };
    return orderOf<Bits>(
        a, b, [=](Bits x) { return static_cast<Signed>(static_cast<Signed>(x) < 0 ? -size(x) : size(x)); },
        [=](Bits x) { return size(x) <= infinity; });
}

Mask compareRegister(ElementType type, CMPMODE mode, const void* a, const void* b) {
    static constexpr Order (*kByWidth[])(ElementType, const void*, const void*) = {
        orderOf<uint8_t>, orderOf<uint16_t>, orderOf<uint32_t>, orderOf<uint64_t>};
    Core::running()->requireRange("mode", static_cast<int64_t>(mode), 0, static_cast<int64_t>(CMPMODE::NE));
    const Order order = kByWidth[std::countr_zero(bytesOf(type))](type, a, b);
    return maskFrom([&](uint32_t i) {
        const uint64_t less = order.less.words[i];
        const uint64_t equal = order.equal.words[i];
        const uint64_t greater = order.greater.words[i];
        const uint64_t byMode[] = {less, greater, equal, less | equal, greater | equal, ~equal};
        return byMode[static_cast<size_t>(mode)];
    });
}

}  // namespace

KernelMode modeOf(ElementType dst, ElementType src, Core& core) {
    return {.dst = dst, .src = src, .saturates = saturates(dst, core)};
}

void lanewise(VectorOp op, const RegisterCall& call, Core& core) {
    const ElementType type = call.src.type;
    if (call.dst.type != type) [[unlikely]]
        return modulus(call, core);
    const auto roundMode = op == VectorOp::Truncate ? static_cast<RoundMode>(call.options.mode) : RoundMode::CAST_NONE;
    const bool saturating = saturates(type, core);
    const LaneKernel kernel = kernelOf(op, type, saturating);
    // The number of places has to fit the narrowest type.
    const bool shifts = op == VectorOp::ShiftLeft || op == VectorOp::ShiftRight;
    const uint64_t scalars[] = {shifts ? std::min<uint64_t>(call.scalar, INT8_MAX) : call.scalar,
                                KernelMode{.dst = type,
                                           .src = type,
                                           .rounding = roundingOf(roundMode),
                                           .saturates = saturating,
                                           .flushesSubnormals = call.options.mode == 0}
                                    .packed()};
    underMask(call, [&](void* result) { kernel(result, call.in[0], call.in[1], lanesOf(call.src), scalars); });
}

void bitwise(const RegisterCall& call, Core&) {
    constexpr size_t kWords = kRegisterBytes / sizeof(uint64_t);
    const void* const second = call.op == RegisterOp::Not ? call.in[0] : call.in[1];
    // Each of the four is a choice of the terms of (a & b) ^ (a ^ b) ^ ones.
    const uint64_t both = call.op != RegisterOp::Xor ? ~uint64_t{0} : 0;
    const uint64_t either = call.op == RegisterOp::Or || call.op == RegisterOp::Xor ? ~uint64_t{0} : 0;
    const uint64_t ones = call.op == RegisterOp::Not ? ~uint64_t{0} : 0;
    Scratch result;
    for (size_t first = 0; first < kWords * call.src.registers; first += kWords) {
        for (size_t i = first; i < first + kWords; ++i) {
            const auto a = loadElement<uint64_t>(call.in[0], i);
            const auto b = loadElement<uint64_t>(second, i);
            storeElement((a & b & both) ^ ((a ^ b) & either) ^ ones, result, i);
        }
    }
    commit(call, result);
}

void logarithm(const RegisterCall& call, Core& core) {
    const KernelMode mode = modeOf(call.dst.type, call.src.type, core);
    const bool isFloat = call.src.type == Float;
    const double smallestKept = call.options.mode != 0 ? 0 : isFloat ? 0x1p-126 : 0x1p-14;
    Scratch result = {};
    forEachLaneOn(*call.mask, strideOf(call.src), [&](uint32_t i) {
        double x = isFloat ? loadElement<float>(call.in[0], i) : static_cast<float>(loadElement<half>(call.in[0], i));
        if (std::abs(x) < smallestKept) x = 0;
        const double y = call.op == RegisterOp::Log2 ? std::log2(x) : std::log10(x);
        isFloat ? storeElement(withChipNan(static_cast<float>(y)), result, i)
                : storeElement(toNarrowFloat<half>(y, mode), result, i);
    });
    std::memcpy(call.out[0], result, kRegisterBytes);
}

void fusedMultiplyAdd(const RegisterCall& call, Core& core) {
    if (isInteger(call.src.type)) return lanewise(VectorOp::MulAddDst, call, core);
    const bool addsDst = call.op == RegisterOp::MulAddDst;
    underMask(call, [&](void* result) {
        multiplyAdd(result, call.in[0], addsDst ? call.in[1] : result, addsDst ? result : call.in[1],
                    modeOf(call.dst.type, call.src.type, core));
    });
}

void absoluteDifference(const RegisterCall& call, Core& core) {
    if (!isInteger(call.src.type)) return lanewise(VectorOp::AbsSub, call, core);
    lanewise(VectorOp::Sub, call, core);
    lanewise(VectorOp::Abs, {call.op, call.dst, call.src, {}, {call.out[0]}, {call.out[0]}, call.mask, 0}, core);
}

void longProduct(const RegisterCall& call, Core&) {
    Scratch products = {};
    forEachLaneOn(*call.mask, sizeof(uint32_t), [&](uint32_t i) {
        const auto widened = [&](const void* lanes) -> uint64_t {
            return call.src.type == Int32 ? int64_t{loadElement<int32_t>(lanes, i)} : loadElement<uint32_t>(lanes, i);
        };
        storeElement(widened(call.in[0]) * widened(call.in[1]), products, i);
    });
    unzipLanes(call.out[0], call.out[1], products, sizeof(uint32_t));
}

// A subtraction adds the complement, so its carry is set when it does not borrow.
void addWithCarry(const RegisterCall& call, Core&) {
    const bool subtracts = call.op == RegisterOp::SubCarry || call.op == RegisterOp::SubC;
    Scratch sums = {};
    Mask carries = {};
    forEachLaneOn(*call.mask, sizeof(uint32_t), [&](uint32_t i) {
        const uint32_t bit = i * sizeof(uint32_t);
        const auto b = loadElement<uint32_t>(call.in[1], i);
        const bool carry = call.carry != nullptr ? isSet(*call.carry, bit) : subtracts;
        const uint64_t sum = uint64_t{loadElement<uint32_t>(call.in[0], i)} + (subtracts ? ~b : b) + (carry ? 1 : 0);
        storeElement(static_cast<uint32_t>(sum), sums, i);
        if ((sum >> 32) != 0) set(carries, bit);
    });
    std::memcpy(call.out[0], sums, kRegisterBytes);
    maskAt(call.out[1]) = carries;
}

void compare(const RegisterCall& call, Core&) {
    const auto mode = static_cast<CMPMODE>(call.options.mode);
    Scratch scalars;
    if (call.in[1] == nullptr) fillLanes(scalars, call.src, call.scalar);
    const std::byte* const a = bytesAt(call.in[0]);
    const std::byte* const b = call.in[1] != nullptr ? bytesAt(call.in[1]) : scalars.bytes;
    Mask result = compareRegister(call.src.type, mode, a, b);
    if (call.src.registers == 2) {
        const Mask low = packBits(result, 2);
        const Mask high = packBits(compareRegister(call.src.type, mode, a + kRegisterBytes, b + kRegisterBytes), 2);
        result = {{low.words[0], low.words[1], high.words[0], high.words[1]}};
    }
    maskAt(call.out[0]) =
        maskFrom([&](uint32_t i) { return result.words[i] & call.mask->words[i] & lowestBits(strideOf(call.src)); });
}

void checkTruncate(const RegisterCall& call, Core& core) {
    core.requireRange("roundMode", call.options.mode, 0, static_cast<int64_t>(RoundMode::CAST_TRUNC));
}

void checkAbs(const RegisterCall& call, Core& core) {
    if (call.dst.type == Complex32 || call.dst.type == Complex64) refuseTypes(core, call.dst.type, call.src.type);
}

}  // namespace belay::isa::runs
