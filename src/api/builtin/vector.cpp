// The vector builtins, in terms of the calls on tensors.
#include "api/builtin/scope.h"
#include "belay/ascendc/builtin_vector.h"
#include "belay/ascendc/vector_cast.h"
#include "belay/ascendc/vector_fill.h"
#include "belay/ascendc/vector_gather.h"
#include "belay/ascendc/vector_transpose.h"

namespace belay {
namespace {

using api::BuiltinScope;
using api::Dav2201Scope;
using api::requireSameType;
using device::Operand;

Operand inUb(device::TypedPointer pointer) { return api::operandIn(Space::UB, pointer); }
Operand inUb(const void* pointer, ElementType type) { return device::operandAt(pointer, Space::UB, type); }
Operand atOffset(uint32_t offset, ElementType type) { return inUb(nullptr, type).advanced(offset); }

device::LaneChoice byRegister(uint32_t repeats) { return {device::LaneChoice::Form::MaskInRegister, repeats, {0, 0}}; }

device::VectorCall vectorCall(const device::BuiltinCall& call, uint64_t scalar = 0,
                              device::VectorOptions options = {}) {
    return {call.api, byRegister(call.repeats), {call.dst, call.src0, call.src1}, options, scalar};
}

device::Comparison comparisonOf(AscendC::CMPMODE mode, const device::BuiltinCall& call) {
    return {call.api, mode, byRegister(call.repeats), call.src0, call.src1};
}

// For a builtin whose call on tensors resets the mask.
template <typename Call>
void keepingMask(const Call& call) {
    const api::MaskRegister held = api::controlOf(BuiltinScope::core()).mask;
    call();
    api::controlOf(BuiltinScope::core()).mask = held;
}

}  // namespace

namespace device {

void computeBuiltin(VectorOp op, const BuiltinCall& call, TypedPointer dst, TypedPointer src, uint64_t scalar,
                    bool roundsShift) {
    const Dav2201Scope scope(call.api);
    compute(op, vectorCall(call, scalar, {.roundsShift = roundsShift}), inUb(dst), inUb(src));
}

void computeBuiltin(VectorOp op, const BuiltinCall& call, TypedPointer dst, TypedPointer src0, TypedPointer src1) {
    const Dav2201Scope scope(call.api);
    compute(op, vectorCall(call), inUb(dst), inUb(src0), inUb(src1));
}

void narrowBuiltin(VectorOp op, const BuiltinCall& call, TypedPointer dst, TypedPointer src0, TypedPointer src1,
                   bool secondHalf) {
    const Dav2201Scope scope(call.api);
    if (secondHalf) BuiltinScope::core().unsupported("a last argument of true");
    computeBuiltin(op, call, dst, src0, src1);
}

void duplicateBuiltin(const BuiltinCall& call, TypedPointer dst, uint64_t scalar) {
    const Dav2201Scope scope(call.api);
    duplicate(vectorCall(call, scalar), inUb(dst));
}

void castBuiltin(AscendC::RoundMode mode, const BuiltinCall& call, TypedPointer dst, TypedPointer src) {
    const Dav2201Scope scope(call.api);
    cast(vectorCall(call, 0, {.roundMode = mode}), inUb(dst), inUb(src));
}

void dequantizeBuiltin(bool scalePerLane, bool secondHalf, const BuiltinCall& call, TypedPointer dst,
                       TypedPointer src) {
    const Dav2201Scope scope(call.api);
    dequantize(vectorCall(call), inUb(dst), inUb(src), scalePerLane, secondHalf);
}

void compareBuiltin(AscendC::CMPMODE mode, const BuiltinCall& call, TypedPointer src0, TypedPointer src1) {
    const Dav2201Scope scope(call.api);
    requireSameType(src0, src1);
    if (call.repeats > 1 || (api::controlOf(BuiltinScope::core()).mask.counter &&
                             api::controlOf(BuiltinScope::core()).mask.bits.words[0] > 256 / bytesOf(src0.type))) {
        BuiltinScope::core().unsupported("more than one repeat", "the register holds the bits of one; use vcmpv");
    }
    compareIntoRegister(comparisonOf(mode, call), inUb(src0), inUb(src1));
}

void compareBuiltin(AscendC::CMPMODE mode, const BuiltinCall& call, const void* dst, TypedPointer src0,
                    TypedPointer src1) {
    const Dav2201Scope scope(call.api);
    requireSameType(src0, src1);
    compare(comparisonOf(mode, call), inUb(dst, ElementType::Uint8), inUb(src0), inUb(src1));
}

void compareBuiltin(AscendC::CMPMODE mode, const BuiltinCall& call, const void* dst, TypedPointer src0,
                    uint64_t scalar) {
    const Dav2201Scope scope(call.api);
    compareWithScalar(comparisonOf(mode, call), inUb(dst, ElementType::Uint8), {inUb(src0), scalar});
}

void reduceBuiltin(const Reduction& how, TypedPointer dst, TypedPointer src, uint8_t repeats, bool intoRegister) {
    const Dav2201Scope scope(how.api);
    if (!intoRegister) return reduce(how, inUb(dst), inUb(src), byRegister(repeats));
    accumulate(inUb(src), byRegister(repeats),
               {static_cast<uint16_t>(how.srcBlockStride), static_cast<uint16_t>(how.srcRepeatStride)});
}

}  // namespace device

namespace builtin {

using device::UbPointer;

void set_deqscale(uint64_t bits) {
    const Dav2201Scope scope(__func__);
    device::setDeqScale(bits);
}

void set_cmpmask(UbPointer src) {
    const Dav2201Scope scope(__func__);
    device::loadCompareRegister(inUb(src, ElementType::Uint8));
}

void get_cmpmask(UbPointer dst) {
    const Dav2201Scope scope(__func__);
    device::storeCompareRegister(inUb(dst, ElementType::Uint8));
}

void vsel(UbPointer dst, UbPointer src0, UbPointer src1, uint8_t repeats, uint8_t dstBlock, uint8_t src0Block,
          uint8_t src1Block, uint8_t dstRepeat, uint8_t src0Repeat, uint8_t src1Repeat, uint8_t mode) {
    const Dav2201Scope scope(__func__);
    requireSameType(dst, src0);
    const device::Selection how{static_cast<AscendC::SELMODE>(mode),
                                byRegister(repeats),
                                {dstBlock, src0Block, src1Block, dstRepeat, src0Repeat, src1Repeat}};
    const bool src1IsBits = how.mode == AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE;
    device::selectByRegister(how, inUb(dst), inUb(src0), inUb(src1, src1IsBits ? ElementType::Uint8 : dst.type));
}

void vgather(UbPointer dst, UbPointer offsets, uint32_t base, uint16_t dstRepeat, uint8_t repeats) {
    const Dav2201Scope scope(__func__);
    device::gather(inUb(dst), atOffset(0, dst.type), inUb(offsets, ElementType::Uint32), base, byRegister(repeats),
                   dstRepeat);
}

void vgatherb(UbPointer dst, UbPointer offsets, uint32_t base, uint16_t dstRepeat, uint8_t dstBlock, uint8_t repeats) {
    const Dav2201Scope scope(__func__);
    keepingMask([&] {
        device::gatherBlocks(inUb(dst), atOffset(base, dst.type), inUb(offsets, ElementType::Uint32), repeats,
                             {dstBlock, dstRepeat});
    });
}

void vbrcb(UbPointer dst, UbPointer src, uint16_t dstBlock, uint16_t dstRepeat, uint8_t repeats) {
    const Dav2201Scope scope(__func__);
    requireSameType(dst, src);
    keepingMask([&] { device::broadcastToBlocks(inUb(dst), inUb(src), repeats, {dstBlock, dstRepeat}); });
}

void vcopy(UbPointer dst, UbPointer src, uint8_t repeats, uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat,
           uint16_t srcRepeat) {
    const Dav2201Scope scope(__func__);
    requireSameType(dst, src);
    device::copyLanes(inUb(dst), inUb(src), byRegister(repeats), {dstBlock, srcBlock, dstRepeat, srcRepeat});
}

void vreducev2(UbPointer dst, UbPointer src0, UbPointer src1, uint16_t repeats, uint8_t src0Block, uint8_t pattern,
               uint16_t src0Repeat, uint8_t src1Repeat) {
    const Dav2201Scope scope(__func__);
    requireSameType(dst, src0);
    const Operand bits = inUb(src1, src0.type);
    device::keepElements(inUb(dst), inUb(src0), {pattern == 0 ? &bits : nullptr, pattern, src1Repeat}, repeats,
                         {src0Block, src0Repeat});
}

void vreduce(UbPointer dst, UbPointer src0, UbPointer src1, uint8_t repeats, uint8_t dstBlock, uint8_t src0Block,
             uint8_t pattern, uint8_t dstRepeat, uint8_t src0Repeat, uint8_t src1Repeat) {
    const Dav2201Scope scope(__func__);
    if (dstBlock != 1 || dstRepeat != chip::kBlocksPerRepeat)
        BuiltinScope::core().unsupported("strides of dst other than 1 and 8", "its results are packed");
    vreducev2(dst, src0, src1, repeats, src0Block, pattern, src0Repeat, src1Repeat);
}

int64_t get_rsvd_cnt() {
    const Dav2201Scope scope(__func__);
    return static_cast<int64_t>(device::keptCount());
}

}  // namespace builtin
}  // namespace belay
