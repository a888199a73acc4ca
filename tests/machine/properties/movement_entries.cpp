// Copies, and the cube's loads, products and Fixpipe.
#include "belay/ascendc/copy.h"
#include "belay/ascendc/copy_nd.h"
#include "belay/ascendc/cube_bit_mode.h"
#include "belay/ascendc/fixpipe.h"
#include "belay/ascendc/in_block.h"
#include "belay/ascendc/pipe.h"
#include "wild.h"

namespace belay::test {
namespace {

using namespace AscendC;
using namespace device;
using enum ElementType;
using enum KernelType;

struct Route {
    Operand dst;
    Operand src;
};

Route vectorRoute(ElementType type) {
    const uint32_t route = choose(3);
    return {route == 0 ? gm(0, type) : ub(0, type), route == 1 ? gm(1, type) : ub(2, type)};
}

Route cubeRoute(ElementType type) {
    const uint32_t route = choose(4);
    if (route == 0) return {l1(0, type), gm(0, type)};
    if (route == 1) return {gm(0, type), l1(0, type)};
    if (route == 2) return {local(TPosition::C2, 0, Float), l1(0, realType())};
    return {local(TPosition::C2PIPE2GM, 0, Uint64), l1(0, Uint64)};
}

DataCopyParams bursts() { return {3_w, 2_w, 1_w, 2_w}; }
DataCopyExtParams raggedBursts() { return {3_w, 44_w, 0_w, 0_w, 0_w}; }
Nd2NzParams ndToNz() { return {2_w, 13_w, 32_w, 512_w, 32_w, 16_w, 1_w, 1024_w}; }

void maybeAtomic() {
    const ElementType type = realType();
    if (choose(3) == 0) setDmaAtomic(between(AtomicKind::None, AtomicKind::Min), type);
}

void maybeLoops() {
    if (!on3510() || either()) return;
    const DataCopyMVType direction = anyBelow(2);
    setCopyLoops({2_w, 2_w, 512_w, 512_w, 1024_w, 1024_w}, direction);
    if (choose(8) == 0) resetCopyLoops(anyBelow(2));
}

void copyInSlices() {
    const ElementType type = realType();
    const Route route = either() ? Route{ub(0, type), gm(0, type)} : Route{gm(0, type), ub(0, type)};
    SliceInfo slices[2][8];
    ShapeInfo shapes[2];
    for (int side = 0; side < 2; ++side) {
        slices[side][0] = {0_w, 31_w, 0_w, 1_w};
        slices[side][1] = {0_w, 2_w, 0_w, 1_w};
        const uint32_t sizes[] = {32_w, 3_w};
        shapes[side] = ShapeInfo(2, sizes);
        shapes[side].shapeDim = 2_w;
    }
    copySlices(route.dst, route.src, slices[0], slices[1], 2_w, shapes[0], shapes[1]);
}

void copyInDimensions() {
    const ElementType type = movedType();
    const uint64_t srcStrides[] = {1_w, 8_w, 64_w, 128_w, 256_w};
    const uint32_t dstStrides[] = {1_w, 16_w, 64_w, 128_w, 256_w};
    const uint32_t sizes[] = {7_w, 3_w, 2_w, 2_w, 2_w};
    const uint8_t left[] = {1_w, 0_w, 0, 0, 0_w};
    const uint8_t right[] = {2_w, 1_w, 0, 0_w, 0};
    const NdCopy copy{1 + choose(5), std::max(1U, bitsOf(type) / 8), srcStrides, dstStrides, sizes, left, right, 7_w};
    copyNd(ub(0, type), gm(0, type), copy, {anyBelow(2), 0xFFFF_w, 0xFFFF_w, 0_w});
    invalidateNdCache();
}

Operand l0(ElementType type) { return local(either() ? TPosition::A2 : TPosition::B2, 0, type); }
LoadData2DParams fractals() { return {1_w, 3_w, 1_w, 0_w, 0_w, 0_w, 0_w}; }
LoadData2DParamsV2 fractalGrid() { return {0_w, 0_w, 2_w, 2_w, 2_w, 2_w, anyBelow(2), 0_w}; }

void setUpImg2Col(ElementType type, bool withStride) {
    const uint8_t pads[] = {1_w, 1_w, 1_w, 1_w};
    setFeatureMap(6_w, 8_w, pads, 0_w);
    setImg2ColPadding(type, 0_w);
    if (choose(4) == 0) setImg2ColBoundary(4096_w);
    setImg2ColRepeat({1_w, 1_w, anyBelow(2), 2_w}, withStride);
}

void unfoldImage() {
    const ElementType type = movedType();
    const bool withStride = on3510() && either();
    setUpImg2Col(type, withStride);
    const Img2ColParams params{{1_w, 1_w, 1_w, 1_w},
                               6_w,
                               8_w,
                               32_w,
                               64_w,
                               32_w,
                               0_w,
                               0_w,
                               1_w,
                               1_w,
                               3_w,
                               3_w,
                               1_w,
                               1_w,
                               0_w,
                               0_w,
                               0_w,
                               0_w,
                               0_w};
    loadImg2Col(l0(type), l1(0, type), params, 0_w, {either(), either()}, withStride);
}

// Two registers of packed fields.
template <typename Params>
Params bitMode(uint64_t first, uint64_t second) {
    Params params;
    params.SetConfig0(wild(first));
    if constexpr (requires { params.SetConfig1(0); }) params.SetConfig1(wild(second));
    return params;
}

MmadParams product() {
    MmadParams params(wild(pick({1, 19, 32})), 32_w, 64_w, wild(pick({0, 0, 3})), 0_w, anyBelow(2));
    params.isBias = 0_w;
    params.fmOffset = 0_w;
    params.kDirectionAlign = 0_w;
    params.disableGemv = anyBelow(2);
    return params;
}

void multiply(decltype(mmad) how, ElementType type, const MmadParams& params) {
    const ElementType sums = type == Int8 || type == Int4 ? typeAmong({Int32}) : typeAmong({Float});
    const Operand bias = local(TPosition::C2, 0, sums);
    setHf32(either());
    setHf32Ties(either());
    how(local(TPosition::CO1, 0, sums), local(TPosition::A2, 0, type), local(TPosition::B2, 0, typeAmong({type})),
        choose(3) == 0 ? &bias : nullptr, params);
}

struct Drain {
    Operand dst;
    Operand src;
    Operand table;
    QuantMode_t mode;

    const Operand* tableIfUsed() const { return mode == VDEQF16 || mode == VREQ8 ? &table : nullptr; }
};

Drain drain(bool mayGoToUb = false) {
    struct Conversion {
        ElementType from;
        ElementType to;
        QuantMode_t mode;
    };
    const auto [from, to, mode] = pick<Conversion>({{Float, Float, NoQuant},
                                                    {Float, Half, F322F16},
                                                    {Int32, Half, DEQF16},
                                                    {Int32, Half, VDEQF16},
                                                    {Int32, Int8, VREQ8}});
    const ElementType type = typeAmong({to});
    return {mayGoToUb        ? ub(0, type)
            : choose(4) == 0 ? l1(0, type)
                             : gm(0, type),
            local(TPosition::CO1, 0, typeAmong({from})), l1(4, Uint64), wild(mode)};
}

void drainOn3510(bool toUb) {
    const Drain d = drain(toUb);
    const FixpipeFieldsArch3510 fields{32_w, 18_w,        32_w, 64_w, d.mode,
                                       1_w,  anyBelow(2), 0_w,  0_w,  wild(toUb && d.mode == NoQuant ? choose(3) : 0),
                                       0_w,  0_w,         0_w,  0_w,  0_w};
    fixpipe(d.dst, d.src, d.tableIfUsed(), {anyBelow(3), toUb}, fields, {2_w, 64_w, 2048_w, 1_w});
}

}  // namespace

std::vector<Entry> copyEntries() {
    return {
        {"Bytes", Vector,
         [] {
             const Route route = vectorRoute(movedType());
             maybeAtomic();
             copyBytes(route.dst, route.src, 352_w);
         }},
        {"Bursts", Vector,
         [] {
             const Route route = vectorRoute(realType());
             maybeAtomic();
             maybeLoops();
             copyBursts(route.dst, route.src, bursts());
         }},
        {"OnCube", Cube,
         [] {
             const Route route = cubeRoute(movedType());
             either() ? copyBytes(route.dst, route.src, 384_w) : copyBursts(route.dst, route.src, bursts());
         }},
        {"WithinBlock", Mixed1To2,
         [] {
             const uint32_t form = choose(4);
             if (form == 0) copyBursts(l1(0), ub(0), bursts());
             if (form == 1) copyL1ToUb(ub(0), l1(0), anyBelow(2), bursts());
             if (form == 2) copyL1ToUb(ub(0), l1(0), anyBelow(2), static_cast<uint64_t>(352_w));
             if (form == 3) copyNdToNz(l1(0), ub(0), {1_w, 13_w, 32_w, 512_w, 32_w, 16_w, 1_w, 1024_w}, false);
         }},
        {"Enhanced", Vector,
         [] {
             const Route route = vectorRoute(movedType());
             copyEnhanced(route.dst, route.src, bursts(), {0_w, 0_w, 0_w, 0_w, 0_w, PAD_NONE, 0_w});
         }},
        {"Slices", Vector, copyInSlices},
        {"PaddedIn", Vector,
         [] {
             const ElementType type = movedType();
             maybeLoops();
             setPadValue(5_w, wild(TPosition::VECIN));
             copyPaddedIn(ub(0, type), gm(0, type), raggedBursts(), {anyBelow(2), 2_w, 3_w, 9_w}, anyBelow(2));
         }},
        {"PaddedToL1", Cube,
         [] {
             const ElementType type = movedType();
             maybeLoops();
             copyPaddedIn(l1(0, type), gm(0, type), raggedBursts(), {anyBelow(2), 2_w, 3_w, 9_w}, anyBelow(2));
         }},
        {"PaddedOut", Vector,
         [] {
             const ElementType type = realType();
             maybeAtomic();
             maybeLoops();
             copyPaddedOut(gm(0, type), ub(0, type), raggedBursts(), anyBelow(2));
         }},
        {"PaddedToNz", Mixed1To2,
         [] {
             copyPaddedToNz(l1(0), ub(0), {13_w, 64_w, 0_w, 0_w, 0_w}, {1_w, 13_w, 32_w, 0_w, 32_w, 16_w, 1_w, 1_w});
         }},
        {"NdToNzInUb", Vector,
         [] {
             const ElementType type = movedType();
             copyNdToNz(ub(0, type), gm(0, type), ndToNz(), 0_w);
         }},
        {"NdToNz", Cube,
         [] {
             const ElementType type = movedType();
             if (choose(4) == 0)
                 return copyNdToNz(l1(0, type), gm(0, type), {2_w, 13_w, 3_w, 64_w, 4_w, 16_w, 1_w, 1024_w}, true);
             copyNdToNz(l1(0, type), gm(0, type), ndToNz(), 0_w);
         }},
        {"DnToNz", Cube,
         [] {
             const ElementType type = movedType();
             copyDnToNz(l1(0, type), gm(0, type), {2_w, 13_w, wild(pick({3, 32})), 512_w, 16_w, 16_w, 1_w, 1024_w},
                        0_w);
         }},
        {"NzToNd", Vector,
         [] {
             const ElementType type = realType();
             maybeAtomic();
             copyNzToNd(gm(0, type), ub(0, type), {2_w, 13_w, 32_w, 2_w, 16_w, 32_w, 512_w});
         }},
        {"Dimensions", Vector, copyInDimensions},
        {"Fill", Vector,
         [] {
             TPipe pipe;
             fillGlobal("Fill", gm(0, realType()), 333_w, 7_w, either());
         }},
    };
}

std::vector<Entry> cubeEntries() {
    return {
        {"Fill", Cube, [] { fillBlocks("Fill", either() ? l1(0, realType()) : l0(realType()), 2_w, 3_w, 1_w, 7_w); }},
        {"Load2D", Cube,
         [] {
             const ElementType type = movedType();
             loadFractals(choose(4) == 0 ? l1(4, type) : l0(type), choose(4) == 0 ? gm(0, type) : l1(0, type),
                          fractals());
         }},
        {"Load2DV2", Cube,
         [] {
             const ElementType type = movedType();
             choose(4) == 0 ? loadFractals(l1(0, type), gm(0, type), fractalGrid())
                            : loadFractals(l0(type), l1(0, type), fractalGrid());
         }},
        {"LoadScaled", Cube,
         [] {
             const ElementType type = typeAmong({Fp8E4M3, Fp4E2M1});
             loadScaledFractals(l0(type), l1(0, type), l1(2, typeAmong({Fp8E8M0})), fractalGrid(),
                                {0_w, 0_w, 2_w, 1_w, 1_w, 1_w});
         }},
        {"LoadTransposed", Cube,
         [] {
             const ElementType type = movedType();
             if (either())
                 return loadTransposed(l0(type), l1(0, type), LoadData2dTransposeParams(0_w, 2_w, 1_w, 1_w, 0_w, 0_w));
             loadTransposed(l0(type), l1(0, type), LoadData2dTransposeParamsV2(0_w, 2_w, 2_w, 1_w, 0_w, 0_w, 0_w));
         }},
        {"Sparse", Cube,
         [] {
             const ElementType type = typeAmong({Int8});
             loadSparse(local(TPosition::B2, 0, type), l1(0, type), l1(2, Uint8), {0_w, 2_w, 0_w, 0_w, 0_w, 0_w, 0_w});
             mmadSparse(local(TPosition::CO1, 0, Int32), local(TPosition::A2, 0, type), local(TPosition::B2, 0, type),
                        product());
         }},
        {"Img2Col", Cube, unfoldImage},
        {"Img2ColPacked", Cube,
         [] {
             const ElementType type = movedType();
             setUpImg2Col(type, false);
             loadImg2Col(l0(type), l1(0, type), {32_w, 0_w, 0_w, 0_w, 0_w, 0_w, 0x20'0040_w, 0x0101'0303'0101_w});
         }},
        {"BitMode", Cube,
         [] {
             const uint32_t form = choose(3);
             setFeatureMap(bitMode<SetFMatrixBitModeParams>(0x0006'0008, 0), 0_w);
             setImg2ColRepeat({1_w, 1_w, 0_w, 2_w}, false);
             if (form == 0)
                 loadFractals(l0(Half), l1(0), unpack(bitMode<Load2DBitModeParam>(0x0202'0000'0000, 0x0002'0002)));
             if (form == 1)
                 loadImg2Col(l0(Half), l1(0), unpack(bitMode<Load3DBitModeParam>(0x10'0010, 0x0010'0010'1010'1041)));
             if (form == 2) multiply(mmad, Half, unpack(bitMode<MmadBitModeParams>(0x1001'0010, 0)));
         }},
        {"Mmad", Cube,
         [] {
             multiply(mmad, typeAmong({Int8, Half, BFloat16, Float}), product());
         }},
        {"MmadScaled", Cube,
         [] {
             multiply(mmadScaled, typeAmong({Fp8E4M3, Fp4E2M1}), product());
         }},
        {"Fixpipe", Cube,
         [] {
             const Drain d = drain();
             maybeAtomic();
             fixpipe(d.dst, d.src, d.tableIfUsed(), CO2Layout(anyBelow(2)),
                     {32_w, 19_w, 32_w, 64_w, anyBelow(2), d.mode, 1_w, wild(1 + choose(2)), 4_w, 2048_w, 0_w, 0_w});
         }},
        {"Fixpipe3510", Cube, [] { drainOn3510(false); }},
        {"FixpipeToUb", Mixed1To2, [] { drainOn3510(true); }},
        {"FixpipeBursts", Cube,
         [] {
             const Drain d = drain();
             fixpipe(d.dst, d.src, d.tableIfUsed(),
                     {2_w, 32_w, 0_w, 32_w, {d.mode, 1_w}, 0_w, {anyBelow(2), 1_w, 0_w, 0_w, 32_w}, 0_w});
         }},
        {"CopyFromL0C", Cube,
         [] {
             const Drain d = drain();
             setFixpipeTable(local(TPosition::C2PIPE2GM, 0, Uint64), 0_w);
             setFixpipeMatrices(2_w, 4_w, 2048_w);
             setFixpipeScalar(1_w);
             DataCopyCO12DstParams params(32_w, 19_w, 64_w, 32_w, d.mode, anyBelow(2), 0_w, anyBelow(2));
             for (uint8_t* field : {&params.sid, &params.unitFlag, &params.clipReluPre, &params.eltWiseOp})
                 *field = 0_w;
             copyFromL0C(d.dst, d.src, params);
         }},
        {"UnitFlags", Cube,
         [] {
             const Operand sums = local(TPosition::CO1, 0, Float);
             mmad(sums, local(TPosition::A2, 0, Half), local(TPosition::B2, 0, Half), nullptr,
                  {32_w, 32_w, 16_w, 3_w, false, true});
             fixpipe(gm(0, Float), sums, nullptr, CO2Layout(anyBelow(2)),
                     {32_w, 32_w, 32_w, 64_w, false, NoQuant, 0, 1_w, 0_w, 0_w, 3_w});
         }},
    };
}

}  // namespace belay::test
