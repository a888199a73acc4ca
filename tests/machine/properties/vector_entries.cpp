// The vector unit, on tensors and on registers.
#include "belay/ascendc/saturation.h"
#include "belay/ascendc/vector_bilinear.h"
#include "belay/ascendc/vector_cast.h"
#include "belay/ascendc/vector_fill.h"
#include "belay/ascendc/vector_gather.h"
#include "belay/ascendc/vector_interleave.h"
#include "belay/ascendc/vector_math.h"
#include "belay/ascendc/vector_reduce.h"
#include "belay/ascendc/vector_select.h"
#include "belay/ascendc/vector_sort.h"
#include "belay/ascendc/vector_transpose.h"
#include "belay/reg/function.h"
#include "belay/reg/memory.h"
#include "wild.h"

namespace belay::test {
namespace {

using namespace AscendC;
using namespace device;
using enum ElementType;

ElementType numberType() { return typeAmong({Half, Half, Float, Float, Int16, Int32, Int64}); }

VectorCall call(RoundMode mode = RoundMode::CAST_NONE) {
    return {"the call",
            lanes(),
            {strides(), strides(), strides()},
            {between(Subnormals::AsTheChipDoes, choose(8) == 0 ? Subnormals::Keep : Subnormals::AsTheChipDoes),
             wild(mode), 0_w, 0_w},
            3_w};
}

void convert() {
    const auto [to, from, mode] =
        pick<std::tuple<ElementType, ElementType, RoundMode>>({{Half, Float, RoundMode::CAST_ODD},
                                                               {Float, Half, RoundMode::CAST_NONE},
                                                               {Int4, Half, RoundMode::CAST_RINT},
                                                               {Half, Int4, RoundMode::CAST_NONE},
                                                               {Int64, Float, RoundMode::CAST_CEIL},
                                                               {Half, Int32, RoundMode::CAST_NONE},
                                                               {Fp4E2M1, BFloat16, RoundMode::CAST_RINT},
                                                               {Int8, Half, RoundMode::CAST_TRUNC}});
    if (on3510()) setSaturation(anyBelow(4), getSaturation(anyBelow(4)) == either());
    setDeqScale(0x3C00_w);
    cast(call(mode), ub(0, typeAmong({to})), ub(2, typeAmong({from})));
}

Comparison comparison() { return {"Compare", anyBelow(6), lanes(), strides(), strides()}; }
TensorAndScalar withScalar(ElementType type) { return {ub(2, type), 3_w, 0_w, on3510() && either(), ub(4, type)}; }
Selection selection(SELMODE mode) {
    return {wild(mode), lanes(), {stride(1), stride(1), stride(1), stride(8), stride(8), stride(8)}};
}

void transposeLists() {
    const ElementType type = movedType();
    Operand lists[2][16];
    uint64_t addresses[2][16];
    for (uint32_t side = 0; side < 2; ++side) {
        for (uint32_t i = 0; i < 16; ++i) {
            lists[side][i] = i < 2 ? ub(2 * side, type).advanced(32UL * i) : lists[side][0].advanced(32UL * i);
            addresses[side][i] = reinterpret_cast<uint64_t>(pointerTo(lists[side][i]));
        }
    }
    const TransDataTo5HDParams params(anyBelow(2), anyBelow(2), 3_w, 16_w, 16_w);
    const uint32_t form = choose(3);
    if (form == 0) transposeBlocks(lists[0], lists[1], params);
    if (form == 1) transposeBlocks(type, addresses[0], addresses[1], params);
    if (form == 2) transposeBlocks(type, ub(4, Uint64), ub(5, Uint64), params);
}

// Room for the operands of any call, with lanes that are mostly small numbers.
struct Registers {
    Registers() {
        for (uint32_t i = 0; i < std::size(in[0]); ++i) in[0][i] = in[1][i] = i % 4 == 0 ? i / 4 % 4 * 32 : 0;
        const uint64_t first = 0_w;
        for (auto& lanesOfOne : in) std::memcpy(lanesOfOne, &first, sizeof(first));
    }

    RegisterCall of(RegisterOp op, RegisterShape dst, RegisterShape src, RegisterOptions options, uint64_t scalar) {
        return {op, dst, src, options, {out[0], out[1]}, {in[0], in[1]}, &mask, scalar, &mask};
    }

    alignas(32) uint8_t in[2][2 * kRegisterBytes] = {};
    alignas(32) uint8_t out[2][2 * kRegisterBytes] = {};
    vector_bool mask = {{wild(~0ULL), wild(0x0F0F'FFFF), 0_w, wild(~0ULL)}};
    vector_align held = {};
    VectorScope scope;
};

// Only elements of 64 bits and complex ones come in two registers.
RegisterShape shapeOf(ElementType type) {
    return {type, static_cast<uint8_t>((bitsOf(type) == 64 || type == Complex32) && either() ? 2 : 1)};
}

ElementType laneType() { return typeAmong({Uint8, Half, Half, Int32, Float, Float, Int64}); }

void computeInRegisters(RegisterOp first, RegisterOp last, ElementType type) {
    Registers registers;
    const RegisterShape shape = shapeOf(type);
    const RegisterOp op = between(first, last);
    const bool givesMask = op == RegisterOp::Compare || op == RegisterOp::Compares;
    compute(registers.of(op, givesMask ? kShapeOf<vector_bool> : shape, shape,
                         {0_w, wild(op == RegisterOp::Truncate), 0_w}, 3_w));
}

void transfer(bool stores, RegisterOp op, Wild mode, Wild scalar) {
    Registers registers;
    const ElementType type = laneType();
    const bool ofMask = op == RegisterOp::LoadMask || op >= RegisterOp::StoreMask;
    const RegisterShape held = ofMask ? kShapeOf<vector_bool> : shapeOf(type);
    const RegisterShape memory = {typeAmong({type}), 1};
    const bool indexed = op == RegisterOp::Gather || op == RegisterOp::GatherB || op == RegisterOp::Scatter;
    const uint64_t number =
        indexed ? scalarBits(shapeOf(typeAmong({bitsOf(type) <= 16 && op != RegisterOp::GatherB ? Uint16 : Uint32})))
                : static_cast<uint32_t>(scalar);
    RegisterCall call = registers.of(op, stores ? memory : held, stores ? held : memory, {false, mode}, number);
    // Whether there is a second register and a mask depends on the overload.
    if (!indexed && (op != RegisterOp::StoreAlign || choose(4) != 0)) call.in[1] = nullptr;
    if (op != RegisterOp::LoadAlign || choose(4) != 0) call.out[1] = nullptr;
    const bool masked =
        indexed || op == RegisterOp::LoadBlocks || op == RegisterOp::StoreBlocks || op == RegisterOp::StoreAlign;
    if (!masked) call.mask = nullptr;
    auto* at = static_cast<uint8_t*>(pointerTo(ub(1, memory.type)));
    if (op == RegisterOp::LoadUnAlign) {
        primeLoad(registers.held, at);
        return loadPrimed(call, at, registers.held);
    }
    if (!stores) return load(call, at);
    if (op == RegisterOp::StoreSqueezed) {
        clearSqueezedBytes();
        compute(registers.of(RegisterOp::Squeeze, held, held, {false, 1_w}, 0));
    }
    const bool unaligned =
        op == RegisterOp::StoreUnAlign || op == RegisterOp::StoreSqueezed || op == RegisterOp::StoreMaskUnAlign;
    store(call, at, unaligned ? &registers.held : nullptr);
    const RegisterCall rest = {RegisterOp::StoreUnAlignPost, memory, memory, {}, {}, {}, nullptr, 0};
    if (op == RegisterOp::StoreSqueezed) return storeSqueezedRest(rest, at, registers.held);
    if (unaligned) store(rest, movedBy(at, wild(bytesOf(memory.type, number))), &registers.held);
}

}  // namespace

std::vector<Entry> vectorEntries() {
    return {
        {"OneSource", kVector,
         [] {
             const ElementType type = numberType();
             compute(between(VectorOp::Abs, VectorOp::Subs), call(), ub(0, typeAmong({type})), ub(2, type));
         }},
        {"TwoSources", kVector,
         [] {
             const ElementType type = numberType();
             compute(between(VectorOp::AbsSub, VectorOp::SubReluCast), call(), ub(0, typeAmong({type})), ub(2, type),
                     ub(4, type));
         }},
        {"WithElement", kVector,
         [] {
             const ElementType type = numberType();
             computeWithElement(pick({VectorOp::Adds, VectorOp::Divs, VectorOp::Maxs, VectorOp::Muls, VectorOp::Ors}),
                                call(), ub(0, type), ub(2, type), ub(4, type));
         }},
        {"LongProduct", kVector,
         [] {
             const ElementType type = typeAmong({Int32, Uint32});
             multiplyLong(ub(0, type), ub(1, type), ub(2, type), ub(3, type), 77_w);
         }},
        {"Cast", kVector, convert},
        {"Dequantize", kVector,
         [] {
             either() ? setDeqScale(drawReal(2), 3_w, 1_w) : setDeqScale(ub(6, Uint64), {});
             if (choose(3) == 0) return addDequantizeRelu(call(), ub(0), ub(2, Int32), ub(4, Int32));
             dequantize(call(), ub(0, typeAmong({Int8, Uint8})), ub(2, typeAmong({Int16})), 0_w, anyBelow(2));
         }},
        {"Fill", kVector,
         [] {
             const ElementType type = numberType();
             const uint32_t form = choose(3);
             if (form == 0) duplicate(call(), ub(0, type));
             if (form == 1) duplicateElement(call(), ub(0, type), ub(2, type));
             if (form == 2) createIndices(call(), ub(0, type));
         }},
        {"Compare", kVector,
         [] {
             const ElementType type = realType();
             if (either()) return compare(comparison(), ub(0, Uint8), ub(2, type), ub(4, type));
             compareWithScalar(comparison(), ub(0, Uint8), withScalar(type));
         }},
        {"Select", kVector,
         [] {
             const ElementType type = realType();
             const Operand bits = ub(6, typeAmong({Uint8, Uint64}));
             if (either())
                 return selectWithScalar(selection(SELMODE::VSEL_TENSOR_SCALAR_MODE), ub(0, type), bits,
                                         withScalar(type));
             select(selection(pick({SELMODE::VSEL_CMPMASK_SPR, SELMODE::VSEL_TENSOR_TENSOR_MODE})), ub(0, type), bits,
                    ub(2, type), ub(4, type));
         }},
        {"CompareRegister", kVector,
         [] {
             const ElementType type = realType();
             either() ? compareIntoRegister(comparison(), ub(2, type), ub(4, type))
                      : loadCompareRegister(offsetTable(6, 0));
             storeCompareRegister(ub(7, Uint8));
             selectByRegister(selection(anyBelow(3)), ub(0, type), ub(2, type), ub(4, type));
         }},
        {"Reduce", kVector,
         [] {
             const ElementType type = realType();
             const auto group = between(ReduceGroup::Pair, ReduceGroup::Repeat);
             reduce({"Reduce", anyBelow(group == ReduceGroup::Pair ? 1 : 3), group, 1_w, stride(1), stride(8),
                     anyBelow(4)},
                    ub(0, typeAmong({type})), ub(2, type), lanes(32));
             extremeRegister("GetReduceMaxMinCount");
         }},
        {"ReduceAll", kVector,
         [] {
             const ElementType type = realType();
             const uint32_t form = choose(3);
             if (form == 0) accumulate(ub(2, type), lanes(), strides());
             if (form == 1) reduceSum(ub(0, type), ub(2, type), ub(4, type), lanes(32), stride(8));
             if (form == 2)
                 reduceExtreme(pick({ReduceType::MAX, ReduceType::MIN}), ub(0, type), ub(2, type), ub(4, type),
                               lanes(32), stride(8), anyBelow(2));
             sumRegister("GetAccVal");
         }},
        {"GatherAndScatter", kVector,
         [] {
             const ElementType type = numberType();
             (either() ? device::gather : device::scatter)(ub(0, type), ub(2, type), offsetTable(4, 8), 0_w, lanes(),
                                                           stride(8));
         }},
        {"Blocks", kVector,
         [] {
             const ElementType type = typeAmong({Uint16, Uint32});
             if (either()) return broadcastToBlocks(ub(0, type), ub(2, type), 3_w, strides());
             gatherBlocks(ub(0, type), ub(2, type), offsetTable(4, 32), 3_w, strides());
         }},
        {"GatherMask", kVector,
         [] {
             const ElementType type = realType();
             const Operand bits = ub(4, typeAmong({type == Half ? Uint16 : Uint32}));
             const KeepPattern pattern{either() ? &bits : nullptr, wild(1 + choose(7)), anyBelow(2)};
             gatherMask(ub(0, type), ub(2, type), pattern, anyBelow(2), 70_w, 3_w, strides());
             lanes();
             keepElements(ub(0, type), ub(2, type), pattern, 3_w, strides());
             keptCount();
         }},
        {"Interleave", kVector,
         [] {
             const ElementType type = numberType();
             const Operand second = ub(3, type);
             if (either()) return interleave(ub(0, type), ub(1, type), ub(2, type), second, 70_w);
             deinterleave(ub(0, type), ub(1, type), ub(2, type), either() ? &second : nullptr, 70_w);
         }},
        {"Bilinear", kVector,
         [] {
             const LaneChoice steps = {LaneChoice::Form::Prefix, static_cast<uint8_t>(2_w), {128_w, 0}};
             interpolate(ub(0), ub(2), offsetTable(4, 32), ub(5), ub(6, Uint8), {steps, 2_w, anyBelow(2), 1_w, 128_w});
         }},
        {"Sort", kVector,
         [] {
             const ElementType type = realType();
             const Operand work = ub(6, type);
             const uint32_t form = choose(3);
             if (form == 0) sortGroups(ub(0, type), ub(2, type), ub(4, Uint32), 5_w);
             if (form == 1) sortRecords(ub(0, type), ub(2, type), ub(4, Uint32), either() ? &work : nullptr, 5_w);
             if (form == 2) splitRecords(ub(0, type), ub(2, Uint32), ub(4, type), 5_w);
         }},
        {"Merge", kVector,
         [] {
             const ElementType type = realType();
             const Operand lists[] = {ub(2, type), ub(3, type), ub(4, type), ub(5, type)};
             const uint16_t lengths[] = {32_w, 32_w, 32_w, 32_w};
             const uint16_t valid = pick({3, 7, 15});
             mergeLists(ub(0, type), lists, {lengths, 0_w, wild(valid), wild(valid == 15 ? 1 + choose(2) : 1)});
             mergedCounts();
         }},
        {"Transpose", kVector,
         [] {
             if (choose(4) == 0) return transposeTile(ub(0, typeAmong({Half})), ub(2));
             const ElementType type = movedType();
             const auto how = pick({TransposeType::TRANSPOSE_NCHW2NHWC, TransposeType::TRANSPOSE_NHWC2NCHW});
             transposeImages(ub(0, type), ub(2, type), ub(4, Uint8), {2_w, 3_w, 4_w, 8_w, wild(how)});
         }},
        {"TransposeLists", kVector, transposeLists},
        {"Copy", kVector,
         [] {
             const ElementType type = numberType();
             copyLanes(ub(0, type), ub(2, type), lanes(), {stride(1), stride(1), stride(8), stride(8)});
         }},
    };
}

std::vector<Entry> registerEntries() {
    using Op = RegisterOp;
    return {
        {"Arithmetic", kVector, [] { computeInRegisters(Op::Abs, Op::SubC, laneType()); }},
        {"Rearrange", kVector, [] { computeInRegisters(Op::Compare, Op::Permute, laneType()); }},
        {"Convert", kVector,
         [] {
             Registers registers;
             const auto [op, to, from, mode] =
                 pick<std::tuple<Op, ElementType, ElementType, int>>({{Op::Cast, Half, Float, 1},
                                                                      {Op::Cast, Float, Half, 255},
                                                                      {Op::Cast, Int64, Float, 2},
                                                                      {Op::ExpSub, Float, Half, 0},
                                                                      {Op::MulsCast, Half, Float, 0},
                                                                      {Op::Pack, Uint16, Uint32, 0},
                                                                      {Op::UnPack, Uint32, Uint16, 1},
                                                                      {Op::Histograms, Uint16, Uint8, 1}});
             // Histograms takes only the two bins that its header allows.
             const uint8_t given = op == Op::Histograms ? mode : static_cast<uint8_t>(wild(mode));
             compute(registers.of(op, shapeOf(typeAmong({to})), shapeOf(typeAmong({from})), {0_w, given, anyBelow(2)},
                                  3_w));
         }},
        {"Masks", kVector,
         [] {
             Registers registers;
             const ElementType type = typeAmong({Half, Float});
             const Op op = between(Op::CreateMask, Op::MaskUnPack);
             // The header bounds a count of lanes, and an offset.
             const uint64_t scalar = op == Op::CreateMask ? static_cast<int32_t>(anyBelow(14)) : choose(8);
             compute(registers.of(op, {type, 0}, {type, op <= Op::MaskFromRegister ? uint8_t{1} : uint8_t{0}},
                                  {false, 0_w}, scalar));
             compute(registers.of(Op::LocalMemBar, {}, {}, {false, 0_w, 1_w}, 0));
             dumpRegister(registers.in[0], type, kRegisterBytes * 8 / std::max(8U, bitsOf(type)), 1_w, 5_w);
         }},
        {"LoadAligned", kVector, [] { transfer(false, Op::LoadAlign, anyBelow(either() ? 1 : 25), 0_w); }},
        {"Load", kVector,
         [] {
             const Op op = between(Op::LoadBlocks, Op::LoadMask);
             transfer(false, op, {0, op != Op::LoadMask}, 2_w);
         }},
        {"StoreAligned", kVector, [] { transfer(true, Op::StoreAlign, either() ? 16_w : anyBelow(16), 0_w); }},
        {"Store", kVector,
         [] {
             const Op op = pick({Op::StoreBlocks, Op::StoreUnAlign, Op::StoreSqueezed, Op::Store, Op::Scatter,
                                 Op::StoreMask, Op::StoreMaskUnAlign});
             transfer(true, op, {op == Op::StoreSqueezed, op != Op::StoreSqueezed && op != Op::StoreMask}, 5_w);
         }},
    };
}

}  // namespace belay::test
