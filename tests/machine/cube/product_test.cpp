// Mmad, and Fixpipe on its sums.
#include <algorithm>
#include <cfloat>

#include "belay/ascendc/copy.h"
#include "belay/ascendc/cube_load.h"
#include "belay/ascendc/fixpipe.h"
#include "belay/ascendc/saturation.h"
#include "belay/ascendc/sync.h"
#include "matrices.h"

namespace belay::test {
namespace {

using namespace AscendC;
using E = ElementType;

void putFactors(const Matrix& a, const Matrix& b, ElementType type, Arch arch) {
    const Bytes row = layOut(a, type, [](int, int column) { return column; });
    put(operandAt(TPosition::A2, type), a.rows == 1 ? row : inL0A(a, type, arch));
    put(operandAt(TPosition::B2, type), inNz(b.transposed(), type));
}

void putSums(const Matrix& sums, ElementType type, int fractal = 0) {
    put(operandAt(TPosition::CO1, type, 2 * fractal), inFractals(sums, type, 1, blocks(sums.rows, 16), 16));
}

TEST(Mmad, StartsFromZeroFromItsSumsOrFromTheBias) {
    for (const Arch arch : kArchs) {
        for (const E type : {E::Half, E::BFloat16, E::Float, E::Int8, arch == Arch::Dav2201 ? E::Int4 : E::Fp8E5M2}) {
            for (const auto& shape :
                 {shapeOf(32, 16, 64), shapeOf(37, 43, 150), shapeOf(5, 3, 2), shapeOf(1, 35, 300)}) {
                SCOPED_TRACE(describe(arch, type) + ", m: " + std::to_string(shape.m));
                const E sumType = sumTypeOf(type);
                const Matrix a = Matrix::random(shape.m, shape.k, type, 1);
                const Matrix b = Matrix::random(shape.k, shape.n, type, 2);
                const Matrix bias = Matrix::random(1, shape.n, sumType, 3);
                const Matrix product = a * b;
                const auto expected = [&](int times, int biases) {
                    return Matrix::of(shape.m, shape.n,
                                      [&](int i, int j) { return times * product(i, j) + biases * bias(0, j); })
                        .values;
                };
                EXPECT_TRUE(cubeOf(arch).runs([&] {
                    putFactors(a, b, type, arch);
                    MmadParams params = shape;
                    EXPECT_TRUE(near(multiplyL0(type, params), expected(1, 0), 0));
                    const device::Operand table = operandAt(TPosition::C2, sumType).advanced(64);
                    put(table, layOut(bias, sumType, [](int, int column) { return column; }));
                    params.cmatrixInitVal = false;
                    device::mmad(operandAt(TPosition::CO1, sumType), operandAt(TPosition::A2, type),
                                 operandAt(TPosition::B2, type), &table, params);
                    EXPECT_TRUE(near(sumsOf(shape.m, shape.n, sumType), expected(1, 1), 0));
                    EXPECT_TRUE(near(multiplyL0(type, params), expected(2, 1), 0));
                }));
            }
        }
    }
}

TEST(Mmad, KeepsIntegerSumsExactAndSaturatesThem) {
    const Matrix a = Matrix::of(2, 4001, [](int row, int k) { return row == 0 ? 127 - k % 3 : -128; });
    const Matrix b = Matrix::of(4001, 3, [](int k, int column) { return 127 - k % (column + 2); });
    Matrix expected = a * b;
    EXPECT_TRUE(cubeOf(Arch::Dav2201).runs([&] {
        putFactors(a, b, E::Int8, Arch::Dav2201);
        MmadParams params = shapeOf(2, 3, 4001);
        EXPECT_TRUE(near(multiplyL0(E::Int8, params), expected.values, 0));
        putSums(Matrix::of(2, 3, [](int row, int) { return row == 0 ? 2.1e9 : -2.1e9; }), E::Int32);
        params.isBias = true;
        expected = Matrix::of(2, 3, [](int row, int) { return row == 0 ? INT32_MAX : INT32_MIN; });
        EXPECT_TRUE(near(multiplyL0(E::Int8, params), expected.values, 0));
    }));
}

TEST(Mmad, ReadsOneRowAsAFractalWhenGemvIsOff) {
    const Matrix a = Matrix::random(1, 40, E::Half, 1);
    const Matrix b = Matrix::random(40, 20, E::Half, 2);
    EXPECT_TRUE(cubeOf(Arch::Dav3510).runs([&] {
        putFactors(a, b, E::Half, Arch::Dav3510);
        put(operandAt(TPosition::A2, E::Half), inNz(a, E::Half));
        MmadParams params = shapeOf(1, 20, 40);
        params.disableGemv = true;
        EXPECT_TRUE(near(multiplyL0(E::Half, params), (a * b).values, 0));
    }));
}

TEST(Mmad, RoundsFloatsToHf32) {
    constexpr double kUnit = 1.0 / 1024;
    const Matrix a{2, 1, {1 + 1.5 * kUnit, 1 + 0.75 * kUnit}};
    EXPECT_TRUE(cubeOf(Arch::Dav2201).runs([&] {
        putFactors(a, {1, 1, {1}}, E::Float, Arch::Dav2201);
        const auto product = [] { return multiplyL0(E::Float, shapeOf(2, 1, 1)); };
        SetHF32Mode(HF32Mode::ENABLE);
        EXPECT_EQ(product(), (std::vector{1 + 2 * kUnit, 1 + kUnit}));
        SetHF32TransMode(HF32TransMode::NEAREST_ZERO);
        EXPECT_EQ(product(), (std::vector{1 + kUnit, 1 + kUnit}));
        SetHF32Mode(HF32Mode::DISABLE);
        EXPECT_EQ(product(), a.values);
    }));
}

TEST(MmadWithSparse, MatchesTheDenseProduct) {
    constexpr int kM = 20;
    constexpr int kN = 40;
    constexpr int kK = 104;
    const Matrix a = Matrix::random(kM, kK, E::Int8, 1);
    const Matrix weights = Matrix::random(kN, kK / 2, E::Int8, 2);
    constexpr int kPlaces[6][2] = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};
    Matrix dense{kK, kN};
    Bytes indices(6 * 128UL);
    std::mt19937 generator(3);
    for (int i = 0; i < kN * kK / 4; ++i) {
        const int n = i % kN;
        const int group = i / kN;
        const int* places = kPlaces[generator() % 6];
        for (int j = 0; j < 2; ++j) {
            dense(4 * group + places[j], n) = weights(n, 2 * group + j);
            const int at = (group / 16 * 48 + n) * 32 + 2 * (group % 16) + j;
            indices[at / 4] |= (places[j] - j) << (at % 4 * 2);
        }
    }
    EXPECT_TRUE(cubeOf(Arch::Dav2201).runs([&] {
        const LocalTensor<int8_t> left(TPosition::A2, 0, 0);
        const LocalTensor<int8_t> right(TPosition::B2, 1024, 0);
        const LocalTensor<int8_t> src(TPosition::B1, 0, 0);
        const LocalTensor<uint8_t> idx(TPosition::B1, 8192, 0);
        poke(left, inL0A(a, E::Int8, Arch::Dav2201));
        poke(src[512], inNz(weights, E::Int8));
        poke(idx[128], indices);
        LoadDataWithSparse(right, src, idx, {1, 6, 0, 0, 0, false, 0});
        MmadWithSparse(LocalTensor<int32_t>(TPosition::CO1, 0, 0), left, right, shapeOf(kM, kN, kK));
        EXPECT_TRUE(near(sumsOf(kM, kN, E::Int32), (a * dense).values, 0));
    }));
}

// The Mmad is held back by a flag, and nothing but unitFlag keeps the Fixpipe behind it.
TEST(UnitFlag, OrdersFixpipeAfterMmad) {
    const Matrix a = Matrix::random(20, 16, E::Half, 1);
    const Matrix b = Matrix::random(16, 32, E::Half, 2);
    for (const Arch arch : kArchs) {
        Device device = cubeOf(arch);
        const auto out = device.upload(std::vector<float>(20 * 32UL));
        const auto kernel = [&](uint8_t lastMode) {
            const LocalTensor<float> sums(TPosition::CO1, 0, 0);
            const LocalTensor<half> left(TPosition::A2, 0, 0);
            const LocalTensor<half> right(TPosition::B2, 0, 0);
            putFactors(a, b, E::Half, arch);
            WaitFlag<HardEvent::MTE1_M>(0);
            Mmad(sums, left, right, {20, 32, 16, 2, false, true});
            Mmad(sums, left, right, {20, 32, 16, lastMode, false, false});
            Fixpipe(out, sums, FixpipeParamsV220(32, 20, 32, 32, false, NoQuant, 0, 1, 0, 0, 3));
            SetFlag<HardEvent::MTE1_M>(0);
        };
        ASSERT_TRUE(device.runs([&] { kernel(3); }));
        const Matrix product = a * b;
        EXPECT_TRUE(
            near(Device::download(out), Matrix::of(20, 32, [&](int i, int j) { return 2 * product(i, j); }).values, 0));
        EXPECT_TRUE(device.faults(Kind::Deadlock, "", [&] { kernel(2); }));
    }
}

TEST(UnitFlag, HoldsMmadUntilTheFlagsAreCleared) {
    const auto kernel = [](bool clear) {
        MmadParams params = shapeOf(16, 16, 16);
        params.unitFlag = 3;
        multiplyL0(E::Half, params);
        SetFixPipeConfig(LocalTensor<uint64_t>(TPosition::CO1, 0, 0), clear);
        multiplyL0(E::Half, params);
    };
    EXPECT_TRUE(cubeOf(Arch::Dav2201).runs([&] { kernel(true); }));
    EXPECT_TRUE(cubeOf(Arch::Dav2201).faults(Kind::Deadlock, "", [&] { kernel(false); }));
}

// Runs a kernel on an allocation of exactly the expected size, whose bytes start with every bit set.
void expectInGlobal(Arch arch, ElementType type, const Bytes& expected,
                    const std::function<void(const device::Operand&)>& kernel) {
    SCOPED_TRACE(describe(arch, type));
    Device device = cubeOf(arch);
    const auto out = device.upload(Bytes(expected.size(), 0xFF));
    device::Operand dst = out.operand();
    dst.type = type;
    ASSERT_TRUE(device.runs([&] { kernel(dst); }));
    EXPECT_TRUE(sameBits(Device::download(out), expected));
}

struct Quantisation {
    QuantMode_t scalar;
    QuantMode_t perColumn;
    ElementType from;
    ElementType to;
    bool only3510 = false;
};

constexpr Quantisation kQuantisations[] = {{NoQuant, NoQuant, E::Float, E::Float},
                                           {NoQuant, NoQuant, E::Int32, E::Int32},
                                           {F322F16, F322F16, E::Float, E::Half},
                                           {F322BF16, F322BF16, E::Float, E::BFloat16},
                                           {DEQF16, VDEQF16, E::Int32, E::Half},
                                           {QF322B8_PRE, VQF322B8_PRE, E::Float, E::Int8},
                                           {QF322B8_PRE, VQF322B8_PRE, E::Float, E::Uint8},
                                           {REQ8, VREQ8, E::Int32, E::Int8},
                                           {QS322BF16_PRE, VQS322BF16_PRE, E::Int32, E::BFloat16, true},
                                           {QF322F16_PRE, VQF322F16_PRE, E::Float, E::Half, true},
                                           {QF322BF16_PRE, VQF322BF16_PRE, E::Float, E::BFloat16, true},
                                           {QF322F32_PRE, VQF322F32_PRE, E::Float, E::Float, true},
                                           {QF322FP8_PRE, VQF322FP8_PRE, E::Float, E::Fp8E4M3, true}};

// A column's parameter, and what the reference says that it does.
struct Channel {
    ElementType to;
    int column;
    double scale = (3 + column % 13) / 64.0;
    int offset = column % 41 - 20;
    int shift = column % 5 == 4 ? 1 + column % 3 : 0;

    // The low bits of the scale are set, and must not count.
    uint64_t parameter() const {
        return bitsFor(E::Float, scale) | 0x1FFF | (shift != 0 ? uint64_t(16 + shift - 1) << 32 : 0) |
               uint64_t(offset & 0x1FF) << 37 | uint64_t{to == E::Int8} << 46;
    }
    double apply(double sum, bool shifts) const {
        const double scaled = (shifts ? std::floor(sum / (1 << shift)) : sum) * scale;
        if (to != E::Int8 && to != E::Uint8) return scaled;
        const double lowest = to == E::Int8 ? -128 : 0;
        return std::clamp(std::clamp(std::nearbyint(scaled), -256.0, 255.0) + offset, lowest, lowest + 255);
    }
};

// There are more columns than the fixpipe buffer of dav-2201 has parameters, and an odd number of fractals.
TEST(Fixpipe, ConvertsInEveryModeAndLayout) {
    constexpr int kM = 5;
    for (const Arch arch : kArchs) {
        for (const Quantisation& mode : kQuantisations) {
            if (mode.only3510 && arch == Arch::Dav2201) continue;
            for (int variant = 0; variant < 4; ++variant) {
                SCOPED_TRACE("mode " + std::to_string(mode.scalar) + ", variant " + std::to_string(variant));
                const bool scaled = mode.scalar != mode.perColumn;
                const bool perColumn = scaled && variant / 2 == 1;
                const bool nz = variant % 2 == 1;
                const bool relu = variant == 1 || variant == 2;
                const int n = nz ? 304 : 299;
                const Matrix sums = Matrix::of(kM, n, [](int i, int j) { return (i * 7919 + j * 613) % 3601 - 1800; });
                const Matrix results = Matrix::of(kM, n, [&](int i, int j) {
                    const double sum = relu ? std::max(sums(i, j), 0.0) : sums(i, j);
                    const bool shifts = arch == Arch::Dav2201 && mode.from == E::Int32;
                    return scaled ? Channel{mode.to, perColumn ? j : 4}.apply(sum, shifts) : sum;
                });
                const int size = static_cast<int>(bytesOf(mode.to));
                const int width = size == 1 ? 32 : 16;
                const Bytes expected = layOut(results, mode.to, [&](int i, int j) {
                    return nz ? j / width * 8 * width + i * std::min(width, n - j / width * width) + j % width
                              : i * 310 + j;
                });
                expectInGlobal(arch, mode.to, expected, [&](const device::Operand& dst) {
                    putSums(sums, mode.from);
                    const LocalTensor<uint64_t> workspace(TPosition::C1, 32, 0);
                    for (int j = 0; j < n; ++j) poke(workspace[j], std::vector{Channel{mode.to, j}.parameter()});
                    const device::Operand table = workspace.operand();
                    const int nzStride = arch == Arch::Dav3510 ? 8 * width : 8 * width * size / 32;
                    FixpipeParamsV220 params(n, kM, 16, nz ? nzStride : 310, relu);
                    params.quantPre = perColumn ? mode.perColumn : mode.scalar;
                    params.deqScalar = Channel{mode.to, 4}.parameter();
                    device::fixpipe(dst, operandAt(TPosition::CO1, mode.from), perColumn ? &table : nullptr,
                                    nz ? CO2Layout::NZ : CO2Layout::ROW_MAJOR, params);
                });
            }
        }
    }
}

GlobalTensor<float> floatsAt(const device::Operand& operand) {
    GlobalTensor<float> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<float*>(operand.address));
    return tensor;
}

TEST(Fixpipe, CountsStridesInTheUnitsOfEachForm) {
    // Two matrices of 18 rows, five fractals apart.
    const Matrix both = Matrix::random(36, 24, E::Float, 1);
    const auto part = [&](int which) {
        return Matrix::of(18, 24, [&](int i, int j) { return both(18 * which + i, j); });
    };
    LocalTensor<float> src;
    const auto expect = [&](Arch arch, const Bytes& expected, const std::function<void(GlobalTensor<float>)>& kernel) {
        expectInGlobal(arch, E::Float, expected, [&](const device::Operand& dst) {
            src = LocalTensor<float>(TPosition::CO1, 0, 0);
            putSums(part(0), E::Float);
            putSums(part(1), E::Float, 5);
            kernel(floatsAt(dst));
        });
    };
    const Bytes nd = layOut(both, E::Float, [](int i, int j) { return i / 18 * 700 + i % 18 * 30 + j; });
    const Bytes dn = layOut(both, E::Float, [](int i, int j) { return i / 18 * 700 + j * 21 + i % 18; });
    const Bytes split = layOut(part(0), E::Float, [](int i, int j) { return j / 8 * 160 + i * 8 + j % 8; });
    for (const Arch arch : kArchs) {
        const uint16_t apart = arch == Arch::Dav2201 ? 5 : 80;
        expect(arch, nd, [&](auto dst) {
            Fixpipe(dst, src, FixpipeParamsV220(24, 18, 32, 30, false, NoQuant, 0, 2, apart, 700, 0));
        });
        expect(arch, nd, [&](auto dst) {
            SetFixpipeNz2ndFlag(2, apart, 700);
            DataCopy(dst, src, DataCopyCO12DstParams(24, 18, 30, 32, NoQuant, 0, false, true));
        });
        expect(arch, split,
               [&](auto dst) { DataCopy(dst, src, DataCopyCO12DstParams(24, 18, 20, 32, NoQuant, 0, true, false)); });
    }
    expect(Arch::Dav2201, nd, [&](auto dst) {
        FixpipeParams<float> params(2, 18 * 64 / 32, 0, 30);
        params.nz2ndParams = {true, 2, 5, 700, 24};
        Fixpipe(dst, src, params);
    });
    expect(Arch::Dav3510, nd, [&](auto dst) {
        FixpipeParamsC310<> params(24, 18, 32, 30);
        params.params = {2, 80, 700};
        Fixpipe(dst, src, params);
    });
    expect(Arch::Dav3510, dn, [&](auto dst) {
        FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR> params(24, 18, 32, 21);
        params.params = {2, 80, 700, 1};
        Fixpipe<float, float, CFG_COLUMN_MAJOR>(dst, src, params);
    });
    expect(Arch::Dav3510, split, [&](auto dst) {
        FixpipeParamsArch3510<CO2Layout::NZ> params(24, 18, 32, 160);
        params.isChannelSplit = true;
        Fixpipe<float, float, CFG_NZ>(dst, src, params);
    });
}

TEST(DataCopyFromL0C, QuantisesIntoL1FromItsRegisters) {
    const Matrix sums = Matrix::of(32, 32, [](int i, int j) { return (i - 9) * 37 * (j + 1) * (j == 31 ? 999 : 1); });
    for (const bool perColumn : {false, true}) {
        const Matrix results = Matrix::of(32, 32, [&](int i, int j) {
            return std::clamp(Channel{E::Half, perColumn ? j : 7}.apply(sums(i, j), true), -65504.0, 65504.0);
        });
        EXPECT_TRUE(cubeOf(Arch::Dav2201).runs([&] {
            putSums(sums, E::Int32);
            const LocalTensor<uint64_t> table(TPosition::C2PIPE2GM, 128, 0);
            for (int j = 0; j < 32; ++j) poke(table[j], std::vector{Channel{E::Half, j}.parameter()});
            SetFixPipeConfig(table);
            SetFixpipePreQuantFlag(Channel{E::Half, 7}.parameter());
            const LocalTensor<half> dst(TPosition::A1, 64, 0);
            DataCopy(dst, LocalTensor<int32_t>(TPosition::CO1, 0, 0),
                     DataCopyCO12DstParams(32, 32, 32, 32, perColumn ? VDEQF16 : DEQF16, 0, false, false));
            EXPECT_TRUE(sameBits(get(dst.operand(), 2048), inNz(results, E::Half)));
        }));
    }
}

TEST(MmadAndFixpipe, SaturateWhenAsked) {
    const Matrix a{4, 1, {-INFINITY, NAN, 70000, 3}};
    for (const bool saturates : {false, true}) {
        const Matrix sums = saturates ? Matrix{4, 1, {-FLT_MAX, 0, 70000, 3}} : a;
        const Matrix halves =
            saturates ? Matrix{4, 1, {-65504, 0, 65504, 3}} : Matrix{4, 1, {-INFINITY, NAN, INFINITY, 3}};
        Device device = cubeOf(Arch::Dav2201);
        const auto out = device.upload(std::vector<half>(4));
        ASSERT_TRUE(device.runs([&] {
            SetSaturationFlag<SaturationMode::FLOAT>(saturates);
            putFactors(a, {1, 1, {1}}, E::Float, Arch::Dav2201);
            EXPECT_TRUE(near(multiplyL0(E::Float, shapeOf(4, 1, 1)), sums.values, 0));
            putSums(a, E::Float);
            Fixpipe(out, LocalTensor<float>(TPosition::CO1, 0, 0),
                    FixpipeParamsV220(1, 4, 16, 1, false, F322F16, 0, 1, 0, 0, 0));
        }));
        EXPECT_TRUE(near(Device::download(out), halves.values, 0));
    }
}

TEST(Fixpipe, AddsAtomicallyFromEveryCore) {
    constexpr int kBlocks = 9;
    const Matrix sums = Matrix::random(7, 21, E::Float, 1);
    Device device(Arch::Dav2201, KernelType::Cube, kBlocks);
    const auto out = device.upload(std::vector<float>(7 * 21UL, 0.5F));
    ASSERT_TRUE(device.runs([&] {
        putSums(sums, E::Float);
        SetAtomicAdd<float>();
        Fixpipe(out, LocalTensor<float>(TPosition::CO1, 0, 0), FixpipeParamsV220(21, 7, 16, 21, false));
    }));
    EXPECT_TRUE(near(Device::download(out),
                     Matrix::of(7, 21, [&](int i, int j) { return 0.5 + kBlocks * sums(i, j); }).values, 0));
}

TEST(MmadAndFixpipe, RefuseWhatTheChipLacks) {
    const auto mmad = [](E sums, E a, E b, const MmadParams& params, int fractal = 0) {
        device::mmad(operandAt(TPosition::CO1, sums, fractal), operandAt(TPosition::A2, a), operandAt(TPosition::B2, b),
                     nullptr, params);
    };
    const auto intoL1 = [](E to, E from, QuantMode_t mode, CO2Layout layout = CO2Layout::NZ, uint16_t n = 16) {
        device::fixpipe(operandAt(TPosition::A1, to), operandAt(TPosition::CO1, from), nullptr, layout,
                        FixpipeParamsV220(n, 16, 16, 16, false, mode, 0, 1, 0, 0, 0));
    };
    const MmadParams small = shapeOf(16, 16, 16);
    expectRefusals({
        {Arch::Dav3510, Kind::Unsupported, "int4b_t", [&] { mmad(E::Int32, E::Int4, E::Int4, small); }},
        {Arch::Dav2201, Kind::Unsupported, "half times half into half",
         [&] { mmad(E::Half, E::Half, E::Half, small); }},
        {Arch::Dav2201, Kind::Unsupported, "half times float", [&] { mmad(E::Float, E::Half, E::Float, small); }},
        {Arch::Dav2201, Kind::BadParameter, "k is 4096",
         [&] { mmad(E::Float, E::Half, E::Half, shapeOf(2, 1, 4096)); }},
        {Arch::Dav2201, Kind::OutOfBounds, "L0C", [&] { mmad(E::Float, E::Half, E::Half, shapeOf(256, 129, 16)); }},
        {Arch::Dav2201, Kind::Misaligned, "1024", [&] { mmad(E::Float, E::Half, E::Half, small, 1); }},
        {Arch::Dav2201, Kind::BadParameter, "unitFlag is 1",
         [&] {
             mmad(E::Float, E::Half, E::Half, {16, 16, 16, 1, false, true});
         }},
        {Arch::Dav2201, Kind::Unsupported, "float to half with quantPre NoQuant",
         [&] { intoL1(E::Half, E::Float, NoQuant); }},
        {Arch::Dav2201, Kind::Unsupported, "QF322F16_PRE", [&] { intoL1(E::Half, E::Float, QF322F16_PRE); }},
        {Arch::Dav2201, Kind::Unsupported, "32-bit results in L1", [&] { intoL1(E::Float, E::Float, NoQuant); }},
        {Arch::Dav2201, Kind::Unsupported, "CFG_COLUMN_MAJOR",
         [&] { intoL1(E::Half, E::Float, F322F16, CO2Layout::COLUMN_MAJOR); }},
        {Arch::Dav2201, Kind::BadParameter, "cbufWorkspace is missing", [&] { intoL1(E::Half, E::Int32, VDEQF16); }},
        {Arch::Dav3510, Kind::BadParameter, "nSize is 4096",
         [&] { intoL1(E::Half, E::Float, F322F16, CO2Layout::NZ, 4096); }},
    });
}

}  // namespace
}  // namespace belay::test
