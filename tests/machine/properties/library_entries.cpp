// The high-level library and Matmul. A tiling has the fields that Belay reads.
#include "belay/ascendc/pipe.h"
#include "belay/library/all.h"
#include "belay/matmul/handle.h"
#include "wild.h"

namespace belay::test {
namespace {

using namespace AscendC;
using namespace device;
using enum ElementType;

Temporary temporary() {
    Temporary tmp;
    tmp.operand = ub(16, Uint8);
    tmp.bytes = static_cast<uint32_t>(wild(pick({4096, 65536, 65536})));
    tmp.given = 1_w;
    return tmp;
}

Extent extent() {
    Extent made(static_cast<uint32_t>(88_w));
    made.temporary = temporary();
    return made;
}

bool isAmong(MathFunction function, std::initializer_list<MathFunction> some) {
    return std::ranges::find(some, function) != some.end();
}

void evaluateAnyFunction() {
    using enum MathFunction;
    const MathFunction function = between(Acos, Xor);
    const bool ofIntegers = (function >= BitwiseAnd && function <= BitwiseXor) || function == Xor;
    const ElementType type = ofIntegers ? typeAmong({Int16}) : realType();
    const bool logical = function >= LogicalAnd && function <= LogicalXor;
    const Operand dst = ub(0, logical ? typeAmong({Bool}) : type);
    const Source x(ub(2, type));
    const Source y(ub(4, type));
    const Source scalar(function == SwiGLU ? Float : type, draw(0x3C00, std::max(8U, bitsOf(type))));
    const MathCall call{function, extent(), anyBelow(2),
                        isAmong(function, {Atan, Cos, Erf, Fmod, Power, Sin, Tanh}) ? static_cast<int>(anyBelow(2)) : 0,
                        function == Exp ? uint32_t{static_cast<uint8_t>(anyBelow(5))} : static_cast<uint32_t>(11_w)};
    if (function == SinCos) return sinCos(dst, y.operand, x.operand, call.extent);
    if (function == Axpy) return evaluate(call, dst, {x, scalar, Source(dst)});
    if (function == Where) return evaluate(call, dst, {x, either() ? y : scalar, Source(ub(6, typeAmong({Bool})))});
    if (function == Clamp) return evaluate(call, dst, {x, either() ? y : scalar, either() ? y : scalar});
    if (function == Fma) return evaluate(call, dst, {x, y, y});
    if (function == SwiGLU) return evaluate(call, dst, {x, y, scalar});
    if (function == Power) return evaluate(call, dst, {either() ? x : scalar, either() ? y : scalar});
    if (isAmong(function, {ClampMax, ClampMin, LogicalAnds, LogicalOrs, Swish}))
        return evaluate(call, dst, {x, scalar});
    if (isAmong(function, {BitwiseNot, LogicalNot})) return evaluate(call, dst, {x});
    if (ofIntegers || logical || isAmong(function, {Fmod, GeGLU, Hypot, ReGlu})) return evaluate(call, dst, {x, y});
    evaluate(call, dst, {x});
}

Normalization normalization(ElementType type) {
    return {ub(0, type), ub(2, type), ub(4, type), ub(5, type), drawReal(1e-5F), anyBelow(2)};
}
Moments moments(ElementType type, uint32_t slot = 6) { return {ub(slot, type), ub(slot + 1, type)}; }

template <typename Tiling>
Tiling rowTiling() {
    Tiling tiling;
    tiling.bLength = 2_w;
    tiling.sLength = 8_w;
    tiling.hLength = 32_w;
    tiling.originalHLength = wild(pick({29, 32}));
    if constexpr (requires { tiling.bsLength; }) tiling.bsLength = 16_w;
    return tiling;
}

void normalizeAcross() {
    const ElementType type = realType();
    if (either()) {
        const GroupNormTiling tiling{.n = 2_w, .c = 4_w, .hw = 27_w, .g = 2_w, .d = 2_w, .hwAlignSize = 32_w};
        return groupNorm(normalization(type), moments(type), temporary(), tiling);
    }
    batchNorm(normalization(type), moments(type), temporary(), {.originalBLength = 8_w, .meanVarSize = 64_w},
              anyBelow(2));
}

Factor factor(uint32_t slot, ElementType type, bool tensor) {
    Factor made;
    made.form = tensor ? Factor::Form::Tensor : Factor::Form::Scalar;
    made.scalar = drawReal(2);
    made.tensor = ub(slot, type);
    return made;
}

QuantOperands quantOperands(ElementType to, ElementType from, ElementType factors, bool tensors) {
    return {ub(0, typeAmong({to})), ub(2, typeAmong({from})), factor(4, typeAmong({factors}), tensors),
            factor(5, factors, tensors)};
}

void quantizeWithPolicy() {
    const QuantCall call = between(QuantCall::Quantize, QuantCall::AscendAntiQuant);
    const int kind = static_cast<int>(call) % 3;
    const int32_t policy = call == QuantCall::AscendDequant ? choose(2)
                           : call > QuantCall::AntiQuantize ? 2 + choose(2)
                                                            : choose(4);
    const bool tensors = policy != 0 || call > QuantCall::AntiQuantize;
    const QuantOperands operands = kind == 0   ? quantOperands(Int8, Half, Half, tensors)
                                   : kind == 1 ? quantOperands(Half, Int32, Float, tensors)
                                               : quantOperands(Half, Int8, Half, tensors);
    const QuantScheme scheme{call, wild(policy), wild(kind != 1), anyBelow(2), wild(RoundMode::CAST_RINT), 0_w};
    if (call <= QuantCall::AntiQuantize) return quantizeByPolicy(operands, scheme, QuantizeParams{4_w, 64_w, 32_w});
    quantizeByPolicy(operands, scheme, AscendQuantParam{4_w, 64_w, 256_w, 32_w});
}

void quantize() {
    const uint32_t form = choose(4);
    const bool tensors = either();
    if (form == 0) {
        ascendQuant(quantOperands(Int8, Half, Half, tensors), {256_w, 64_w, 64_w}, {0_w, 0_w, 0_w, 0_w, false},
                    temporary());
    }
    QuantOperands operands = form == 3 ? quantOperands(Half, pick({Int8, Int4}), Half, tensors)
                                       : quantOperands(Half, Int32, Float, tensors || form == 2);
    if (form != 3) operands.offset = {};
    if (form == 1) ascendDequant(operands, {4_w, 64_w, 64_w}, anyBelow(2), temporary());
    if (form == 2) ascendDequantCounted(operands, {256_w, 64_w}, temporary());
    if (form != 3) return;
    const bool transposed = either();
    const uint32_t shape[] = {wild(transposed ? 16 : 1), wild(transposed ? 1 : 16)};
    ascendAntiQuant(operands, 1024_w, 64_w, transposed, {0_w, 0_w, 0_w, 0_w}, ShapeInfo(2, shape), temporary());
}

void broadcast() {
    const ElementType type = movedType();
    const int32_t axis = anyBelow(2);
    const uint32_t to[9] = {5_w, 32_w, 2_w, 1, 1, 1, 1, 1, 1};
    const uint32_t from[9] = {wild(axis == 0 ? 1 : 5), wild(axis == 0 ? 32 : 1), 1_w, 1, 1, 1, 1, 1, 1};
    if (either()) return broadcastAxis("Broadcast", ub(0, type), ub(2, type), to, from, 2_w, axis, temporary());
    BroadcastTiling tiling = {};
    planBroadcast(wild(-1), 3_w, to, from, 0_w, tiling);
    for (uint32_t* field : {&tiling.oriRank, &tiling.rank, &tiling.dstSize, &tiling.dstShape[0], &tiling.dstStride[0],
                            &tiling.srcStride[1]})
        *field = wild(*field);
    broadcastAsPlanned(ub(0, type), ub(2, type), to, from, &tiling);
}

void changeFormats() {
    const bool fractals = either();
    const int64_t n = 2_w, c = 19_w, d = 2_w, h = 2_w, w = 8_w;
    const Extents plain{5, {n, c, d, h, w}};
    const Extents packed = fractals ? Extents{7, {d, 2_w, h, w, 1_w, 16_w, 16_w}} : Extents{6, {n, d, 2_w, h, w, 16_w}};
    const DataFormat format = wild(fractals ? DataFormat::FRACTAL_Z_3D : DataFormat::NDC1HWC0);
    if (either()) return changeFormat(ub(0), ub(8), {DataFormat::NCDHW, format}, packed, plain, temporary());
    changeFormat(ub(0), ub(8), {format, DataFormat::NCDHW}, plain, packed, temporary());
}

SoftmaxSource softmaxSource(ElementType type, uint32_t columns = 64) {
    const uint32_t rows = 8_w;
    const uint32_t padded = wild(columns);
    return {ub(2, type),          {wild(rows), wild(padded), wild(rows), wild(columns != 64 || either() ? padded : 59)},
            wild(rows),           wild(padded),
            wild(choose(4) == 0), 0_w,
            {1_w, 0_w, 0_w, 0_w}};
}
SoftmaxTotals totals(ElementType type, uint32_t slot) { return {ub(slot, type), ub(slot + 1, type)}; }

void runSoftmax() {
    const ElementType type = realType();
    const Operand dst = ub(0, type);
    const SoftmaxSource src = softmaxSource(type);
    const SoftmaxTotals now = totals(typeAmong({type}), 6);
    const SoftmaxHistory history{either(), totals(now.sum.type, 8), ub(10, type)};
    const Operand blockMax = ub(11, type);
    const Temporary tmp = temporary();
    const uint32_t form = choose(8);
    if (form == 0) device::softmax(dst, src, tmp);
    if (form == 1) device::softmax(dst, now, src, tmp);
    if (form == 2) logSoftmax(dst, now, src, tmp);
    if (form == 3) softmaxByTotals(dst, now, src, tmp);
    if (form == 4) flashSoftmax(dst, now, src, tmp, history);
    if (form == 5) flashSoftmaxV2(dst, now, src, tmp, history, choose(4) == 0 ? &blockMax : nullptr);
    if (form == 6) softmaxGradient("SoftmaxGrad", dst, blockMax, src, tmp, either());
    if (form == 7) replaceRows(dst, now.max, 0_w, 0_w, src.shape, src.isNz, anyBelow(2));
}

using namespace belay::matmul;

// Template arguments are chosen among those that exist, and the numbers in them are wild.
Descriptor describeProduct(bool served, LayoutMode layout) {
    const auto [factors, result] = pick<std::pair<ElementType, ElementType>>(
        {{Half, Float}, {Half, Half}, {Float, Float}, {Int8, Int32}, {Int8, Half}});
    const auto matrix = [&](ElementType type, bool transposable) {
        const CubeFormat format = layout == LayoutMode::NONE && choose(4) == 0 ? CubeFormat::NZ : CubeFormat::ND;
        return MatrixType{TPosition::GM, wild(format), typeAmong({type}), wild(layout), transposable, false, false};
    };
    Descriptor d{
        matrix(factors, either()),
        matrix(factors, either()),
        matrix(result, false),
        {TPosition::GM, CubeFormat::ND, factors == Int8 ? Int32 : Float, LayoutMode::NONE, false, false, false},
        {},
        {},
        choose(8) == 0 ? Coverage::UpperTriangle : Coverage::Whole,
        served};
    d.constants.cfg = layout == LayoutMode::NONE && either() ? CFG_MDL : CFG_NORM;
    d.constants.cfg.enUnitFlag = either();
    d.constants.cfg.enableKdimReorderLoad = choose(4) == 0;
    if (layout != LayoutMode::NONE)
        d.constants.cfg.batchMode = between(BatchMode::BATCH_LESS_THAN_L1, BatchMode::SINGLE_LARGE_THAN_L1);
    return d;
}

TCubeTiling tileProduct(bool batched) {
    TCubeTiling t{1_w,  64_w, 32_w, 64_w, 64_w, wild(pick({37, 64})), 32_w, 64_w, 32_w, 32_w,
                  32_w, 2_w,  2_w,  1_w,  1_w,  anyBelow(2)};
    t.iterateOrder = anyBelow(2);
    for (int32_t* field : {&t.stepKa, &t.stepKb, &t.dbL0A, &t.dbL0B, &t.dbL0C}) *field = wild(1 + choose(2));
    if (!batched) return t;
    for (int32_t* field :
         {&t.ALayoutInfoB, &t.BLayoutInfoB, &t.CLayoutInfoB, &t.ALayoutInfoG, &t.BLayoutInfoG, &t.CLayoutInfoG})
        *field = 1_w;
    for (int32_t* field : {&t.BatchNum, &t.ALayoutInfoN, &t.BLayoutInfoN, &t.CLayoutInfoN}) *field = 2_w;
    for (int32_t* field : {&t.ALayoutInfoS, &t.ALayoutInfoD, &t.BLayoutInfoD, &t.CLayoutInfoS1}) *field = 64_w;
    for (int32_t* field : {&t.BLayoutInfoS, &t.CLayoutInfoS2}) *field = 32_w;
    return t;
}

// `use` gets an object that has its tiling and inputs, and the place for C.
void withMatmul(bool served, LayoutMode layout, void (*use)(Handle& mm, const Destination& to)) {
    TPipe pipe;
    const Descriptor d = describeProduct(served, layout);
    const TCubeTiling tiling = tileProduct(layout != LayoutMode::NONE);
    Registered<Handle> object{Handle(d)};
    Session session;
    if (!session.open(&pipe, nullptr, object, &tiling)) return;
    Handle& mm = object.handle_;
    if (choose(4) == 0) mm.setOrgShape(64_w, 32_w, 64_w, 64_w, 0_w);
    if (choose(4) == 0) mm.setSingleShape("Matmul::SetTail", 19_w, wild(-1), wild(-1));
    mm.setInput(Input::A, gm(0, d.a.element), 0, wild(d.a.transposable));
    mm.setInput(Input::B, gm(1, d.b.element), 0, wild(d.b.transposable));
    if (tiling.isBias != 0) mm.setInput(Input::Bias, gm(1, d.bias.element), 0, false);
    if (d.a.element == Int8 && d.c.element == Half)
        either() ? mm.setScalar(Input::Quant, 1_w) : mm.setInput(Input::Quant, gm(1, Uint64), 0, false);
    mm.setHf32(0_w, 0_w);
    use(mm, {gm(2, d.c.element), 0, 0_w, 0_w});
    mm.end();
}

void multiplyWhole(Handle& mm, const Destination& to) {
    if (either()) return mm.iterateAll(to, Wait::Now, 0_w);
    for (int block = 0; block < 8 && mm.iterate(true, 0_w, nullptr); ++block) mm.getTensorC(to, true);
}

void multiplyLater(Handle& mm, const Destination& to) {
    uint64_t elements = 0;
    const uint32_t form = choose(3);
    if (form == 0) {
        mm.iterateAll(to, Wait::Later, 0_w);
        return mm.waitForResult("Matmul::WaitIterateAll");
    }
    mm.setWorkspace(pointerTo(gm(2)));
    mm.iterate(false, 0_w, nullptr);
    for (uint64_t count = draw(2, 3); count > 0; --count) {
        if (form == 1) mm.nextBlock(elements);
        if (form == 2) mm.getTensorC({ub(0, to.tensor.type), 16384_w, 0_w, 1_w}, true);
    }
}

void multiplyBatch(Handle& mm, const Destination& to) {
    const Batch batch{2_w, 2_w, 0_w, 0_w, 0_w};
    if (!either()) return mm.iterateBatch(to, batch, false, Wait::Now);
    mm.setBatchNum(2_w, 2_w);
    mm.iterateBatch(to, batch, true, Wait::Now);
}

void multiplyBatches(Handle& mm, const Destination& to) {
    const Batch batch{2_w, 2_w, 0_w, 0_w, 0_w};
    if (either()) return multiplyBatch(mm, to);
    uint64_t elements = 0;
    mm.setWorkspace(pointerTo(gm(2)));
    mm.iterateNBatch(1_w, batch, 0_w, 0_w, Wait::Later);
    mm.nextBatch({2_w, 2_w, 0, 0, false}, nullptr, elements);
}

LayoutMode batchLayout() { return between(LayoutMode::BSNGD, LayoutMode::NORMAL); }

}  // namespace

std::vector<Entry> libraryEntries() {
    return {
        {"Math", kVector, evaluateAnyFunction},
        {"CumSum", kVector,
         [] {
             const ElementType type = realType();
             cumSum(ub(0, type), ub(1, type), ub(2, type), temporary(), {5_w, 32_w},
                    {anyBelow(2), 0_w, anyBelow(2), 0_w});
         }},
        {"Filter", kVector,
         [] {
             const ElementType type = realType();
             const MaskedShape shape{3_w, 32_w, 32_w};
             const Operand mask = ub(4, typeAmong({Uint8}));
             if (either())
                 return dropOut(ub(0, type), ub(2, type), mask, drawReal(0.5), anyBelow(5), shape, temporary());
             selectByElements("Select", ub(0, type), ub(2, type), mask, {1_w, either(), either()}, shape, temporary());
         }},
        {"LayerNorm", kVector,
         [] {
             const ElementType type = realType();
             const uint32_t form = choose(3);
             if (form == 0) layerNorm(normalization(type), moments(type), temporary(), rowTiling<LayerNormTiling>());
             if (form == 1) rmsNorm(normalization(type), temporary(), rowTiling<RmsNormTiling>());
             if (form == 2)
                 deepNorm(normalization(type), moments(type), temporary(), rowTiling<DeepNormTiling>(), ub(8, type), 2);
         }},
        {"Normalize", kVector,
         [] {
             const ElementType type = realType();
             if (either()) {
                 return normalize(normalization(type), moments(Float), ub(8, Float), temporary(), {5_w, 29_w, 32_w},
                                  {0_w, wild(-1), 0_w, 0_w, 0_w});
             }
             layerNorm(normalization(type), moments(Float), temporary(), {.aLength = 5_w, .rLength = 29_w},
                       {5_w, 29_w, 32_w}, {0_w, 0_w, 0_w, 1_w});
         }},
        {"NormAcross", kVector, normalizeAcross},
        {"NormGradient", kVector,
         [] {
             const ElementType type = realType();
             if (either())
                 return affineGradient(ub(0, type), ub(1, type), ub(2, type), ub(4, type), temporary(),
                                       rowTiling<LayerNormGradBetaTiling>());
             layerNormGradient(normalization(type), moments(type), ub(8, type), ub(10, type), temporary(),
                               rowTiling<LayerNormGradTiling>(), 0_w);
         }},
        {"Welford", kVector,
         [] {
             const Operand counts = ub(8, Int32);
             if (either()) {
                 return welfordUpdate(moments(Float, 0), moments(Float), ub(2, realType()), temporary(),
                                      {1_w, 64_w, 59_w, 0.5}, either(), either());
             }
             welfordFinalize(moments(Float, 0), moments(Float), either() ? &counts : nullptr, temporary(),
                             {1_w, 64_w, 3_w, 40_w, 2_w, 24_w, 0.5, 0.5}, 0_w);
         }},
        {"QuantizeByPolicy", kVector, quantizeWithPolicy},
        {"Quantize", kVector, quantize},
        {"ReduceAxis", kVector,
         [] {
             const ElementType type = typeAmong({Float});
             const uint32_t shape[] = {5_w, wild(pick({29, 32}))};
             reduceAxis(ub(0, type), ub(2, type), temporary(),
                        {between(AxisReduction::Sum, AxisReduction::Prod), anyBelow(2), shape, 1_w, anyBelow(2)});
         }},
        {"ReduceRows", kVector,
         [] {
             const ElementType type = realType();
             const uint32_t form = choose(3);
             if (form == 0) sumOfRows(ub(0, type), ub(2, type), temporary(), {5_w, 160_w, 149_w}, wild(-1));
             if (form == 1)
                 meanOfRows(ub(0, type), ub(2, type), temporary(), {5_w, 160_w, 149_w}, wild(-1), realType());
             if (form == 2)
                 sumOfXor(ub(0, Int16), ub(2, typeAmong({Int16})), ub(4, Int16), temporary(), 149_w, either());
         }},
        {"Sequence", kVector,
         [] {
             if (either()) return progression("Arange", ub(0, typeAmong({Half, Float, Int32})), 1_w, 2_w, 149_w);
             philox(ub(0, typeAmong({Uint32, Float})), 7_w, {1_w, 2}, {3_w, 4, 5, 6}, {32_w, 3_w, 32_w});
         }},
        {"Broadcast", kVector, broadcast},
        {"Pad", kVector,
         [] {
             const ElementType type = realType();
             if (either()) return unpadRows(ub(0, type), ub(2, type), {0_w, 3_w}, {5_w, 32_w}, temporary());
             padRows(ub(0, type), ub(2, type), {0_w, 3_w, 7_w}, {5_w, wild(pick({29, 32})), 29_w}, temporary());
         }},
        {"Transpose", kVector,
         [] {
             const ElementType type = realType();
             const uint32_t how = pick({1, 2, 3, 4, 5, 6, 7, 13, 14, 15, 16});
             const uint32_t side = how == 7 ? 16 : 2;
             transposeAxes("Transpose", ub(0, type), ub(4, type), wild(how),
                           {2_w, wild(side), wild(side), 16_w, 16_w, 0, 1_w, 1_w}, temporary());
         }},
        {"TransData", kVector, changeFormats},
        {"Softmax", kVector, runSoftmax},
        {"SoftmaxFlashV3", kVector,
         [] {
             const SoftmaxSource src = softmaxSource(typeAmong({Half}), 512);
             flashSoftmaxV3(ub(0), totals(Float, 6), src, temporary(), {either(), totals(Float, 8), ub(10)},
                            ub(11, Float), ub(12, Float), {8_w, 512_w, 8_w, 512_w, 1_w, 8_w, drawReal(0.9375)});
         }},
        {"Sort", kVector,
         [] {
             const ElementType type = typeAmong({Half, Float, Int32});
             sortValues({ub(0, type), ub(2, type), ub(4, typeAmong({Uint32})), ub(6, Uint32)},
                        {anyBelow(2), either(), either(), true}, either(), 96_w, temporary());
         }},
        {"TopK", kVector,
         [] {
             const ElementType type = realType();
             const TopKChoices choices{anyBelow(2), {wild(!on3510() || either()), 0_w, 1_w}, either(), 0_w, 0_w,
                                       either()};
             TopkTiling tiling;
             tiling.sortRepeat = 1_w;
             topK({ub(0, type), ub(2, type), ub(4, Int32), ub(6, Int32)}, ub(8, Bool), choices, 5_w, {3_w, 32_w, 29_w},
                  tiling, temporary());
         }},
    };
}

std::vector<Entry> matmulEntries() {
    using enum KernelType;
    return {
        {"OnCube", Cube, [] { withMatmul(false, LayoutMode::NONE, multiplyWhole); }},
        {"Served", Mixed1To2, [] { withMatmul(true, LayoutMode::NONE, multiplyWhole); }},
        {"Asynchronous", Mixed1To2, [] { withMatmul(true, LayoutMode::NONE, multiplyLater); }},
        {"BatchOnCube", Cube, [] { withMatmul(false, batchLayout(), multiplyBatch); }},
        {"BatchServed", Mixed1To1, [] { withMatmul(true, batchLayout(), multiplyBatches); }},
    };
}

}  // namespace belay::test
