// What only the cube of dav-3510 has: MX products, HiFloat8, the way into UB, and packed parameters.
#include "belay/ascendc/copy.h"
#include "belay/ascendc/cross_core.h"
#include "belay/ascendc/cube_bit_mode.h"
#include "belay/ascendc/fixpipe.h"
#include "belay/ascendc/sync.h"
#include "check/checked_device.h"
#include "matrices.h"
// Last, because it takes over the name printf.
#include "belay/ascendc/dump.h"

namespace belay::test {
namespace {

using namespace AscendC;
using enum ElementType;

constexpr Arch k3510 = Arch::Dav3510;
constexpr int kScaleOfOne = 127;

// A factor with k along its rows, and the codes of its scales.
struct Scaled {
    ElementType type;
    Matrix elements;
    Matrix codes;

    Scaled(ElementType elementType, int rows, int k, std::mt19937& random)
        : type(elementType),
          elements(Matrix::of(rows, k, [&](int, int) { return scaledElement(type, random()); })),
          codes(
              Matrix::of(rows, k / 32, [&](int, int) { return kScaleOfOne - 1.0 + static_cast<int>(random() % 3); })) {}

    Matrix values() const {
        return Matrix::of(elements.rows, elements.columns, [&](int row, int k) {
            return std::ldexp(elements(row, k), static_cast<int>(codes(row, k / 32)) - kScaleOfOne);
        });
    }
    device::Operand place(TPosition position, bool asVector = false) const {
        const device::Operand at = operandAt(position, type, 4);
        const auto inOrder = [](int, int column) { return column; };
        put(at, asVector ? layOut(elements, type, inOrder) : inNz(elements, type));
        device::Operand scales = at;
        scales.space = position == TPosition::A2 ? Space::L0AMx : Space::L0BMx;
        scales.address /= 16;
        put(scales, asVector ? layOut(codes, Uint8, inOrder) : inFractals(codes, Uint8, codes.columns / 2, 1, 2));
        return at;
    }
};

const device::Operand kSums = operandAt(TPosition::CO1, Float);

TEST(MmadMx, ScalesEachGroupOf32InEveryPairOfTypes) {
    std::mt19937 random(1);
    for (const auto& family : {std::array{Fp4E2M1, Fp4E1M2}, std::array{Fp8E4M3, Fp8E5M2}}) {
        for (int trial = 0; trial < 8; ++trial) {
            const int m = std::array{1, 1, 37, 16}[(trial + trial / 4) % 4];
            const int n = 19 + 7 * trial;
            const int k = 64 * (1 + trial % 3);
            const Scaled a(family[trial % 2], m, k, random);
            const Scaled b(family[trial / 2 % 2], n, k, random);
            const Matrix bias = Matrix::random(1, n, Float, trial);
            const Matrix once = a.values() * b.values().transposed();
            MmadParams params = shapeOf(m, n, k);
            params.disableGemv = trial % 2 != 0;
            SCOPED_TRACE(describe(k3510, a.type) + ", trial " + std::to_string(trial));
            EXPECT_TRUE(cubeOf(k3510).runs([&] {
                const device::Operand fm = a.place(TPosition::A2, m == 1 && !params.disableGemv);
                const device::Operand filter = b.place(TPosition::B2);
                device::mmadScaled(kSums, fm, filter, nullptr, params);
                EXPECT_TRUE(near(sumsOf(m, n, Float), once.values, 0));

                const device::Operand table = operandAt(TPosition::C2, Float);
                put(table, layOut(bias, Float, [](int, int column) { return column; }));
                params.cmatrixInitVal = false;
                device::mmadScaled(kSums, fm, filter, &table, params);
                device::mmadScaled(kSums, fm, filter, nullptr, params);
                const Matrix twice = Matrix::of(m, n, [&](int i, int j) { return bias(0, j) + 2 * once(i, j); });
                EXPECT_TRUE(near(sumsOf(m, n, Float), twice.values, 0));
            }));
        }
    }
}

TEST(MmadMx, ExtremeScalesCancelAndTheNanScaleSpoilsOnlyItsRow) {
    std::mt19937 random(2);
    Scaled a(Fp8E5M2, 3, 64, random);
    Scaled b(Fp8E4M3, 5, 64, random);
    for (int row = 0; row < 3; ++row) a.codes(row, 0) = 254 - row;
    for (int row = 0; row < 5; ++row) b.codes(row, 0) = row;
    const Matrix expected = a.values() * b.values().transposed();
    a.codes(2, 1) = 255;
    EXPECT_TRUE(cubeOf(k3510).runs([&] {
        // Mmad takes the scales too when the type says that there are some.
        a.place(TPosition::A2);
        b.place(TPosition::B2);
        Mmad(LocalTensor<float>(TPosition::CO1, 0, 256), LocalTensor<mx_fp8_e5m2_t>(TPosition::A2, 2048, 1024),
             LocalTensor<mx_fp8_e4m3_t>(TPosition::B2, 2048, 1024), shapeOf(3, 5, 64));
        const std::vector<double> sums = sumsOf(3, 5, Float);
        for (int i = 0; i < 15; ++i) EXPECT_TRUE(i < 10 ? sums[i] == expected.values[i] : std::isnan(sums[i])) << i;
    }));
}

TEST(HiFloat8, MmadMultipliesIt) {
    const Matrix a = Matrix::random(21, 45, HiFloat8, 1);
    const Matrix b = Matrix::random(35, 45, HiFloat8, 2);
    EXPECT_TRUE(cubeOf(k3510).runs([&] {
        put(operandAt(TPosition::A2, HiFloat8), inNz(a, HiFloat8));
        put(operandAt(TPosition::B2, HiFloat8), inNz(b, HiFloat8));
        EXPECT_TRUE(near(multiplyL0(HiFloat8, shapeOf(21, 35, 45)), (a * b.transposed()).values, 0));
    }));
}

// After the scale of 1/2: two ties, a value below a tie, 17 between 16 and 20, and what is too large or no number.
TEST(HiFloat8, FixpipeRoundsTiesAwayOrByTheHybridRule) {
    const std::vector<float> sums = {2.125F, -17, 5.125F, 34, 1e9F, NAN};
    const std::pair<QuantMode_t, Bytes> modes[] = {{QF322HIF8_PRE, {0x09, 0xA9, 0x12, 0x40, 0x6F, 0x80}},
                                                   {QF322HIF8_PRE_HYBRID, {0x09, 0xA9, 0x12, 0x41, 0x6F, 0x80}}};
    for (const auto& mode : modes) {
        Device device = cubeOf(k3510);
        const GlobalTensor<uint8_t> out = device.upload(Bytes(sums.size()));
        EXPECT_TRUE(device.runs([&] {
            const LocalTensor<float> l0c(TPosition::CO1, 0, 256);
            poke(l0c, sums);
            FixpipeParamsArch3510<> params(6, 1, 16, 6);
            params.quantPre = mode.first;
            params.deqScalar = device::scalarBits(0.5F);
            Fixpipe(out.ReinterpretCast<hifloat8_t>(), l0c, params);
        }));
        EXPECT_EQ(Device::download(out), mode.second);
    }
}

TEST(Dav3510Cube, FixpipeWithoutAWorkspaceTakesTheTableOfSetFixPipeConfig) {
    Device device = cubeOf(k3510);
    const GlobalTensor<float> out = device.upload(std::vector<float>(3));
    EXPECT_TRUE(device.runs([&] {
        const LocalTensor<float> l0c(TPosition::CO1, 0, 256);
        const LocalTensor<uint64_t> table(TPosition::C2PIPE2GM, 128, 16);
        poke(l0c, std::vector<float>{3, 5, 7});
        poke(table, std::vector{device::scalarBits(2.0F), device::scalarBits(-1.0F), device::scalarBits(0.5F)});
        SetFixPipeConfig(table);
        FixpipeParamsArch3510<> params(3, 1, 16, 3);
        params.quantPre = VQF322F32_PRE;
        Fixpipe(out, l0c, params);
    }));
    EXPECT_EQ(Device::download(out), (std::vector<float>{6, -5, 3.5F}));
}

constexpr int kRows = 24;
constexpr int kColumns = 64;
constexpr uint16_t kReady = 3;

void putSums(const Matrix& sums) { put(kSums, inFractals(sums, Float, 1, 2, 16)); }

void drainToUb(CO2Layout layout, uint32_t dstStride, uint8_t dual, bool subBlock, int rows = kRows, bool toUb = true) {
    FixpipeFieldsArch3510 params{kColumns, static_cast<uint16_t>(rows), 32, dstStride};
    params.dualDstCtl = dual;
    params.subBlockId = subBlock;
    device::fixpipe(operandAt(TPosition::VECIN, Float, 1), kSums, nullptr, {layout, toUb}, params, {1, 0, 0, 1});
}

TEST(FixpipeToUb, GivesEachVectorCoreItsPart) {
    const Matrix sums = Matrix::of(kRows, kColumns, [](int row, int column) { return 100.0 * row + column; });
    constexpr int kPitch = 80;
    for (const CO2Layout layout : {CO2Layout::NZ, CO2Layout::ROW_MAJOR, CO2Layout::COLUMN_MAJOR}) {
        // The whole to sub-block 0 and to 1, then halves by rows and by columns.
        for (int way = 0; way < (layout == CO2Layout::COLUMN_MAJOR ? 2 : 4); ++way) {
            SCOPED_TRACE(std::to_string(static_cast<int>(layout)) + ", way " + std::to_string(way));
            EXPECT_TRUE(Device(k3510, KernelType::Mixed1To2).runs([&] {
                if (device::coreKind() == device::CoreKind::Cube) {
                    putSums(sums);
                    drainToUb(layout, layout == CO2Layout::NZ ? 16 * kPitch : kPitch, std::max(way - 1, 0), way == 1);
                    return CrossCoreSetFlag<2, PIPE_FIX>(kReady);
                }
                CrossCoreWaitFlag(kReady);
                const auto sub = static_cast<int>(GetSubBlockIdx());
                const int rows = way == 2 ? kRows / 2 : way < 2 && way != sub ? 0 : kRows;
                const int columns = way == 3 ? kColumns / 2 : kColumns;
                const Matrix part = Matrix::of(rows, columns, [&](int row, int column) {
                    return sums(row + (way == 2 ? sub * rows : 0), column + (way == 3 ? sub * columns : 0));
                });
                Bytes expected = layOut(part, Float, [&](int row, int column) {
                    if (layout == CO2Layout::NZ) return (column / 16 * kPitch + row) * 16 + column % 16;
                    return layout == CO2Layout::ROW_MAJOR ? row * kPitch + column : column * kPitch + row;
                });
                expected.resize(size_t{4} * kPitch * kColumns, 0xFF);
                EXPECT_EQ(get(operandAt(TPosition::VECIN, Float, 1), expected.size()), expected);
            }));
        }
    }
}

class FixpipeToUbChecked : public testing::Test {
protected:
    // Mmad defines the first `rows` of the sums.
    static void compute(int rows) {
        for (const TPosition position : {TPosition::A2, TPosition::B2}) {
            const LocalTensor<half> l1(TPosition::A1, position == TPosition::A2 ? 0 : 4096, 1024);
            Fill(l1, InitConstValueParams<half>(1, 64, 0, half(1)));
            PipeBarrier<PIPE_ALL>();
            LoadData(LocalTensor<half>(position, 0, 1024), l1, LoadData2DParams(0, 4, 1, 0, 0, false, 0));
        }
        PipeBarrier<PIPE_ALL>();
        multiplyL0(Half, shapeOf(rows, kColumns, 16));
        PipeBarrier<PIPE_ALL>();
    }
    static bool onCube() { return device::coreKind() == device::CoreKind::Cube; }
    void copyOut() const {
        constexpr int kHalf = kRows / 2 * kColumns;
        DataCopy(out[GetSubBlockIdx() * kHalf], LocalTensor<float>(TPosition::VECIN, 512, kHalf), kHalf);
    }

    CheckedDevice checked{k3510, KernelType::Mixed1To2};
    GlobalTensor<float> out = checked.allocate(size_t{kRows} * kColumns);
};

TEST_F(FixpipeToUbChecked, AReadNeedsAFlagFromFix) {
    EXPECT_TRUE(
        checked.needsRepair(Kind::Race, Severity::Error, "bytes of UB that Fixpipe on cube0", [&](bool repaired) {
            if (!onCube()) return CrossCoreWaitFlag(kReady), copyOut();
            compute(kRows);
            drainToUb(CO2Layout::ROW_MAJOR, kColumns, 1, false);
            repaired ? CrossCoreSetFlag<2, PIPE_FIX>(kReady) : CrossCoreSetFlag<2, PIPE_MTE1>(kReady);
        }));
}

TEST_F(FixpipeToUbChecked, TheNextResultWaitsForTheReadOfTheLast) {
    EXPECT_TRUE(checked.needsRepair(Kind::Race, Severity::Error, "CrossCoreSetFlag", [&](bool repaired) {
        if (!onCube()) {
            CrossCoreWaitFlag(kReady);
            copyOut();
            return repaired ? CrossCoreSetFlag<2, PIPE_MTE3>(kReady + 1) : CrossCoreSetFlag<2, PIPE_V>(kReady + 1);
        }
        compute(kRows);
        drainToUb(CO2Layout::ROW_MAJOR, kColumns, 1, false);
        CrossCoreSetFlag<2, PIPE_FIX>(kReady);
        CrossCoreWaitFlag(kReady + 1);
        drainToUb(CO2Layout::ROW_MAJOR, kColumns, 1, false);
    }));
}

TEST_F(FixpipeToUbChecked, SumsThatWereNeverWrittenStayUndefinedInUb) {
    EXPECT_TRUE(checked.needsRepair(Kind::Uninitialized, Severity::Warning, "256 bytes of UB", [&](bool repaired) {
        if (!onCube()) return CrossCoreWaitFlag(kReady), copyOut();
        compute(repaired ? kRows : kRows - 1);
        drainToUb(CO2Layout::ROW_MAJOR, kColumns, 1, false);
        CrossCoreSetFlag<2, PIPE_FIX>(kReady);
    }));
}

TEST(BitMode, PacksFieldsWhereTheReferenceHasThem) {
    MmadParams product(0x123, 0x456, 0x789, 3, true, false);
    product.disableGemv = true;
    EXPECT_EQ(MmadBitModeParams(product).GetConfig0(), 0x6180'0004'5678'9123U);
    const Load2DBitModeParam flat(LoadData2DParamsV2(0x1122, 0x3344, 0x55, 0x66, 0x7788, 0x99AA, true, 0));
    EXPECT_EQ(std::pair(flat.GetConfig0(), flat.GetConfig1()), std::pair(0x6655'3344'1122UL, 0x99AA'7788UL));
    const uint8_t pads[] = {1, 2, 3, 4};
    const LoadData3DParamsV2<half> window(pads, 5, 6, 0x70, 8, 9, 10, 11, 1, 2, 3, 4, 5, 6, true, false, half(0));
    const Load3DBitModeParam deep(window);
    EXPECT_EQ(std::pair(deep.GetConfig0(), deep.GetConfig1()),
              std::pair(0x000B'000A'0009'0008UL, 0x0070'4060'5040'3081UL));
    EXPECT_EQ(SetFMatrixBitModeParams(window).GetConfig0(), 0x0403'0201'0006'0005U);
}

// The 3D load of a map of one line with a filter of one element is a plain load too.
TEST(BitMode, LoadsAndMultiplies) {
    const Matrix a = Matrix::random(32, 48, Half, 1);
    const Matrix b = Matrix::random(48, 16, Half, 2);
    EXPECT_TRUE(cubeOf(k3510).runs([&] {
        const LocalTensor<half> a1(TPosition::A1, 0, 32 * 48);
        const LocalTensor<half> b1(TPosition::B1, 4096, 48 * 16);
        const LocalTensor<half> a2(TPosition::A2, 0, 32 * 48);
        const LocalTensor<half> b2(TPosition::B2, 0, 48 * 16);
        put(a1.operand(), inNz(a, Half));
        put(b1.operand(), inNz(b, Half));
        const uint8_t pads[] = {0, 0, 0, 0};
        const LoadData3DParamsV2<half> window(pads, 1, 32, 48, 48, 32, 0, 0, 1, 1, 1, 1, 1, 1, false, false, half(0));
        SetFmatrix(SetFMatrixBitModeParams(window), FmatrixMode::FMATRIX_LEFT);
        SetLoadDataRepeat({0, 1, 0, 2});
        LoadData<TPosition::A2, TPosition::A1>(a2, a1, Load3DBitModeParam(window));
        LoadData<TPosition::B2, TPosition::B1>(b2, b1, Load2DBitModeParam({0, 0, 3, 1, 3, 1, true, 0}));
        Mmad(LocalTensor<float>(TPosition::CO1, 0, 512), a2, b2, MmadBitModeParams(shapeOf(32, 16, 48)));
        EXPECT_TRUE(near(sumsOf(32, 16, Float), (a * b).values, 0));
    }));
}

TEST(CubeDump, ShowsHiFloatsAndTheFieldsThatTheFixpipeBufferKeeps) {
    const std::string text = cubeOf(k3510)
                                 .launch([] {
                                     const LocalTensor<hifloat8_t> l1(TPosition::A1, 0, 32);
                                     const LocalTensor<uint64_t> table(TPosition::C2PIPE2GM, 0, 16);
                                     poke(l1, Bytes{0x08, 0x94});
                                     poke(table, std::vector<uint64_t>{~uint64_t{0}});
                                     device::dumpTensor("DumpTensor", l1.operand(), 1, 2, nullptr);
                                     device::dumpTensor("DumpTensor", table.operand(), 2, 1, nullptr);
                                 })
                                 .output;
    EXPECT_NE(text.find("data_type=hifloat8, position=L1, dump_size=2\n[1.000000, -3.000000]"), std::string::npos)
        << text;
    EXPECT_NE(text.find("position=FIXBUF, dump_size=1\n[" + std::to_string(0x7FE0'FFFF'E0FF) + "]"), std::string::npos)
        << text;
}

TEST(Dav3510Cube, RefusesWhatTheChipDoes) {
    const auto scaled = [](ElementType left, ElementType right, int k, int fractal = 0) {
        return [=] {
            device::mmadScaled(kSums, operandAt(TPosition::A2, left, fractal), operandAt(TPosition::B2, right), nullptr,
                               shapeOf(16, 16, k));
        };
    };
    const auto toUb = [] { drainToUb(CO2Layout::ROW_MAJOR, kColumns, 0, false); };
    expectRefusals({
        {Arch::Dav2201, Kind::Unsupported, "MX scales", scaled(Fp8E4M3, Fp8E4M3, 64)},
        {k3510, Kind::Unsupported, "half", scaled(Half, Half, 64)},
        {k3510, Kind::Unsupported, " times ", scaled(Fp8E4M3, Fp4E2M1, 64)},
        {k3510, Kind::BadParameter, "k is 96", scaled(Fp8E4M3, Fp8E5M2, 96)},
        {k3510, Kind::Misaligned, "multiple of 1024", scaled(Fp8E4M3, Fp8E5M2, 64, 1)},
        {k3510, Kind::BadParameter, "sub-block 0", toUb},
        {Arch::Dav2201, Kind::Unsupported, "BitMode", [] { device::unpack(MmadBitModeParams()); }},
    });
    Device mixed(k3510, KernelType::Mixed1To2);
    EXPECT_NE(mixed.launch(scaled(Int4, Int4, 64)).fault.value().fix.find("int8_t"), std::string::npos);
    EXPECT_TRUE(mixed.faults(Kind::BadParameter, "mSize is 23", [] { drainToUb(CO2Layout::NZ, 512, 1, false, 23); }));
    EXPECT_TRUE(mixed.faults(Kind::BadParameter, "dualDstCtl is 3", [] { drainToUb(CO2Layout::NZ, 512, 3, false); }));
    EXPECT_TRUE(mixed.faults(Kind::BadParameter, "isToUB", [] { drainToUb(CO2Layout::NZ, 512, 0, false, 24, false); }));
    EXPECT_TRUE(
        mixed.faults(Kind::Unsupported, "COLUMN_MAJOR", [] { drainToUb(CO2Layout::COLUMN_MAJOR, 32, 1, false); }));
    EXPECT_TRUE(mixed.faults(Kind::OutOfBounds, "of UB", [] { drainToUb(CO2Layout::ROW_MAJOR, 4096, 0, true); }));
    mixed.type = KernelType::Mixed1To1;
    EXPECT_TRUE(mixed.faults(Kind::BadParameter, "sub-block 1", [] { drainToUb(CO2Layout::NZ, 512, 2, false); }));
}

}  // namespace
}  // namespace belay::test
