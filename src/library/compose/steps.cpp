#include "library/compose/steps.h"

#include "belay/ascendc/vector_cast.h"
#include "belay/ascendc/vector_fill.h"
#include "isa/sync/flags.h"
#include "isa/vector/lanes.h"
#include "numeric/arithmetic.h"

namespace belay::library {
namespace {

using enum ElementType;

// Both keep them: dav-2201 has no other way.
constexpr chip::PerArch<device::Subnormals> kSubnormals{device::Subnormals::AsTheChipDoes, device::Subnormals::Keep};
constexpr chip::PerArch<bool> kComparesWholeRepeats{true, false};
constexpr chip::PerArch<bool> kSelectTakesAddressInRegister{true, false};

device::VectorCall counted(uint64_t count) {
    return {"", device::firstLanes(static_cast<int64_t>(count)), {}, {kSubnormals[Core::running()->arch().id]}};
}

device::Comparison wholeRepeats(CMPMODE mode, ElementType type, uint64_t count) {
    const uint32_t step = kComparesWholeRepeats[Core::running()->arch().id] ? isa::lanesPerRepeat(type) : 1;
    return {"", mode, counted(roundUp(count, step)).lanes};
}

}  // namespace

uint64_t bitsAs(ElementType type, double value) {
    switch (type) {
        case Half:
            return belay::Half(value).bits;
        case BFloat16:
            return belay::BFloat16(value).bits;
        case Float:
            return device::scalarBits(static_cast<float>(value));
        default:
            return static_cast<uint64_t>(static_cast<int64_t>(value)) & (~uint64_t{0} >> (64 - bitsOf(type)));
    }
}

void settle() { isa::barrier(*Core::running(), machine::Pipe::V); }

void apply(VectorOp op, const Operand& dst, const Operand& src, uint64_t count) {
    device::compute(op, counted(count), dst, src);
    settle();
}

void apply(VectorOp op, const Operand& dst, const Operand& src0, const Operand& src1, uint64_t count) {
    device::compute(op, counted(count), dst, src0, src1);
    settle();
}

void applyScalar(VectorOp op, const Operand& dst, const Operand& src, double scalar, uint64_t count) {
    device::VectorCall call = counted(count);
    call.scalar = bitsAs(src.type, scalar);
    device::compute(op, call, dst, src);
    settle();
}

void fill(const Operand& dst, double value, uint64_t count) { fillWithBits(dst, bitsAs(dst.type, value), count); }

void fillWithBits(const Operand& dst, uint64_t bits, uint64_t count) {
    device::VectorCall call = counted(count);
    call.scalar = bits;
    device::duplicate(call, dst);
    settle();
}

void copy(const Operand& dst, const Operand& src, uint64_t count) {
    if (dst.address == src.address) return;
    const Operand words = viewedAs(Uint16, src);
    apply(VectorOp::Or, viewedAs(Uint16, dst), words, words, bytesOf(src.type, count) / 2);
}

void convert(const Operand& dst, const Operand& src, uint64_t count) {
    if (dst.type == src.type) return copy(dst, src, count);
    const bool widens = bitsOf(dst.type) > bitsOf(src.type) &&
                        (dst.type == Float || dst.type == Half || !TypeSet{Half, BFloat16, Float}.contains(src.type));
    const bool roundsByDefault = dst.type == Half && src.type == Float;
    convert(dst, src, widens || roundsByDefault ? RoundMode::CAST_NONE : RoundMode::CAST_RINT, count);
}

void convert(const Operand& dst, const Operand& src, RoundMode mode, uint64_t count) {
    device::VectorCall call = counted(count);
    call.options.roundMode = mode;
    device::cast(call, dst, src);
    settle();
}

void compare(const Operand& bits, const Operand& src0, const Operand& src1, CMPMODE mode, uint64_t count) {
    device::compare(wholeRepeats(mode, src0.type, count), viewedAs(Uint8, bits), src0, src1);
    settle();
}

void compare(const Operand& bits, const Operand& src, double scalar, CMPMODE mode, uint64_t count) {
    device::compareWithScalar(wholeRepeats(mode, src.type, count), viewedAs(Uint8, bits),
                              {src, bitsAs(src.type, scalar)});
    settle();
}

void select(const Operand& dst, const Operand& bits, const Operand& ifSet, const Operand& ifClear, const Operand& spare,
            uint64_t count) {
    const device::Selection how{AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE, counted(count).lanes};
    if (!kSelectTakesAddressInRegister[Core::running()->arch().id])
        return device::select(how, dst, viewedAs(Uint8, bits), ifSet, ifClear);
    fill(viewedAs(Uint32, spare), static_cast<double>(bits.address), isa::lanesPerBlock(Uint32));
    device::loadCompareRegister(spare);
    settle();
    device::selectByRegister(how, dst, ifSet, ifClear);
    settle();
}

}  // namespace belay::library
