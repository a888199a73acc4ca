#include "belay/ascendc/cube_load.h"
#include "belay/ascendc/img2col.h"
#include "matrices.h"
#include "support/simd_sweep.h"

namespace belay::test {
namespace {

using namespace AscendC;
using E = ElementType;

constexpr int kM = 40;
constexpr int kN = 50;
constexpr int kK = 70;

// A product of which one factor reaches L0 through the load under test, and the other is already there. The load sees
// its factor with k along the rows.
struct Case {
    Arch arch;
    ElementType type;
    TPosition target;
    int outer = target == TPosition::A2 ? kM : kN;
    Matrix factor = Matrix::random(outer, kK, type, 1);
    MmadParams shape = shapeOf(kM, kN, kK);

    bool isZz() const { return arch == Arch::Dav2201 && target == TPosition::A2; }
    device::Operand dst(int fractal = 0) const { return operandAt(target, type, fractal); }
    device::Operand src(int fractal = 0) const { return operandAt(TPosition::A1, type, fractal); }

    void expectProduct(const std::function<void()>& load) const {
        SCOPED_TRACE(describe(arch, type) + (target == TPosition::A2 ? " into L0A" : " into L0B"));
        const bool left = target == TPosition::A2;
        const Matrix other = Matrix::random(left ? kN : kM, kK, type, 2);
        EXPECT_TRUE(cubeOf(arch).runs([&] {
            put(operandAt(left ? TPosition::B2 : TPosition::A2, type),
                left ? inNz(other, type) : inL0A(other, type, arch));
            load();
            const Matrix expected = left ? factor * other.transposed() : other * factor.transposed();
            const std::vector<double> sums = multiplyL0(type, shape);
            EXPECT_TRUE(near(Matrix::of(kM, kN, [&](int i, int j) { return sums[i * shape.n + j]; }).values,
                             expected.values, 0));
        }));
    }
};

std::vector<Case> casesOf(std::initializer_list<Arch> archs, std::initializer_list<ElementType> types) {
    std::vector<Case> cases;
    for (const Arch arch : archs) {
        for (const ElementType type : types) {
            if (arch == Arch::Dav3510 && type == E::Int4) continue;
            cases.push_back({arch, type, TPosition::A2});
            cases.push_back({arch, type, TPosition::B2});
        }
    }
    return cases;
}

Bytes noise(size_t size) {
    std::mt19937 generator(size);
    Bytes bytes(size);
    for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(generator());
    return bytes;
}

Bytes slice(const Bytes& bytes, int first, int size) { return {bytes.begin() + first, bytes.begin() + first + size}; }

TEST(Fill, WritesBlocksAndLeavesGaps) {
    for (const auto& [arch, position, block] :
         {std::tuple{Arch::Dav2201, TPosition::A1, 32}, std::tuple{Arch::Dav3510, TPosition::B1, 32},
          std::tuple{Arch::Dav2201, TPosition::A2, 512}, std::tuple{Arch::Dav2201, TPosition::B2, 512}}) {
        const auto expect = [&, at = position, size = block](auto value, auto fill) {
            using T = decltype(value);
            const LocalTensor<T> tensor(at, 512, 0);
            const size_t count = 16 * size / sizeof(T);
            std::vector<T> expected(count, T(9));
            poke(tensor, expected);
            fill(tensor, InitConstValueParams<T>(3, 2, 4, value));
            for (size_t i = 0; i < count; ++i) {
                if (i * sizeof(T) / size % 6 < 2) expected[i] = value;
            }
            EXPECT_TRUE(sameBits(peek(tensor, count), expected));
        };
        EXPECT_TRUE(cubeOf(arch).runs([&] {
            expect(half(-1.337), [](auto tensor, auto params) { Fill(tensor, params); });
            expect(int32_t{0x12345678}, [](auto tensor, auto params) { InitConstValue(tensor, params); });
        }));
    }
}

TEST(LoadData2D, FeedsMmad) {
    for (const Case& c : casesOf({Arch::Dav2201, Arch::Dav3510}, {E::Int4, E::Int8, E::Half, E::BFloat16, E::Float})) {
        c.expectProduct([&] {
            const int down = blocks(c.outer, 16);
            const int across = blocks(kK, c0Of(c.type));
            put(c.src(), inNz(c.factor, c.type));
            for (int i = 0; i < down; ++i) {
                device::loadFractals(c.dst(c.isZz() ? i * across : i), c.src(i),
                                     LoadData2DParams(0, across, down, 0, c.isZz() ? 0 : down - 1, false, 0));
            }
        });
    }
}

TEST(LoadData2D, TransposesEachFractal) {
    for (const Case& c : casesOf({Arch::Dav2201, Arch::Dav3510}, {E::Half})) {
        c.expectProduct([&] {
            const int down = blocks(c.outer, 16);
            const int across = blocks(kK, 16);
            put(c.src(), inNz(c.factor.transposed(), c.type));
            for (int i = 0; i < (c.isZz() ? down : across); ++i) {
                device::loadFractals(
                    c.dst(i * (c.isZz() ? across : down)), c.src(c.isZz() ? i * across : i),
                    LoadData2DParams(0, c.isZz() ? across : down, c.isZz() ? 1 : across, 0, 0, true, 0));
            }
        });
    }
}

// As traced through the vendor's source.
TEST(LoadData2D, TakesRepeatsAsColumnsOnDav3510) {
    const Bytes source = noise(12 * 512);
    Device device = cubeOf(Arch::Dav3510);
    const auto global = device.upload(source);
    EXPECT_TRUE(device.runs([&] {
        const LocalTensor<uint8_t> l1(TPosition::A1, 0, 0);
        const LocalTensor<uint8_t> l0(TPosition::B2, 0, 0);
        LoadData(l1, global, {1, 3, 2, 0, 2, false, 1});
        for (int i = 0; i < 3; ++i) EXPECT_EQ(peek(l1[i * 1536], 1024), slice(source, (2 + 2 * i) * 512, 1024));
        poke(l1, source);
        LoadData(l0, l1, {2, 2, 3, 0, 0, false, 0});
        for (int i = 0; i < 2; ++i) EXPECT_EQ(peek(l0[i * 512], 512), slice(source, (6 + 3 * i) * 512, 512));
        LoadData(l0.ReinterpretCast<half>(), l1.ReinterpretCast<half>(), {2, 1, 3, 0, 0, true, 0});
        EXPECT_EQ(peek(l0[32], 2), slice(source, 2, 2));
    }));
}

TEST(LoadData2D, ReadsGlobalMemoryInEitherDirection) {
    const Bytes source = noise(12 * 512);
    for (const auto& [arch, position, descending] :
         {std::tuple{Arch::Dav2201, TPosition::A1, true}, std::tuple{Arch::Dav2201, TPosition::A1, false},
          std::tuple{Arch::Dav2201, TPosition::B2, false}}) {
        Device device = cubeOf(arch);
        const auto global = device.upload(source);
        EXPECT_TRUE(device.runs([&, at = position, down = descending] {
            const LocalTensor<uint8_t> tensor(at, 0, 0);
            LoadData(tensor, global, {6, 3, 2, 0, 1, false, down});
            for (int i = 0; i < 3; ++i) {
                EXPECT_EQ(peek(tensor[i * 1024], 512), slice(source, (down ? 6 - 2 * i : 6 + 2 * i) * 512, 512));
            }
        }));
    }
}

// The source has a margin of fractals above and to the left.
TEST(LoadData2DV2, FeedsMmadWithAndWithoutTransposing) {
    for (Case c : casesOf({Arch::Dav3510}, {E::Int8, E::Fp8E4M3, E::Half, E::Float})) {
        for (const bool transpose : {false, true}) {
            const int side = std::max(16, c0Of(c.type));
            const int multiple = transpose ? side : 16;
            const int outer = blocks(c.outer, multiple) * multiple;
            const Matrix stored = transpose ? c.factor.transposed() : c.factor;
            const int down = blocks(stored.rows, multiple) * multiple / 16;
            const int across = transpose ? outer / c0Of(c.type) : blocks(kK, c0Of(c.type));
            // Whole squares make the factor taller, and Mmad has to know.
            if (transpose && c.target == TPosition::B2) c.shape.n = outer;
            if (transpose && c.target == TPosition::A2) c.shape.m = outer;
            c.expectProduct([&] {
                put(c.src(2 * (down + 3) + 1), inFractals(stored, c.type, 1, down + 3));
                device::loadFractals(c.dst(), c.src(),
                                     LoadData2DParamsV2(1, 2, down, across, down + 3, outer / 16, transpose, 0));
            });
        }
    }
}

TEST(LoadData2DV2, ReadsGlobalMemoryWithANegativeStride) {
    const Bytes source = noise(25 * 512);
    Device device = cubeOf(Arch::Dav3510);
    const auto global = device.upload(source);
    EXPECT_TRUE(device.runs([&] {
        const LocalTensor<uint8_t> tensor(TPosition::A1, 32, 0);
        LoadData(tensor, global, LoadData2DParamsV2(2, 3, 2, 3, -5, 4, false, 0));
        for (int k = 0; k < 3; ++k) EXPECT_EQ(peek(tensor[k * 4 * 512], 1024), slice(source, (17 - 5 * k) * 512, 1024));
    }));
}

TEST(LoadDataMx, PutsScalesAtASixteenthOfTheAddress) {
    const Bytes source = noise(8192);
    for (const TPosition position : {TPosition::A2, TPosition::B2}) {
        EXPECT_TRUE(cubeOf(Arch::Dav3510).runs([&] {
            const LocalTensor<fp8_e4m3fn_t> src(TPosition::A1, 0, 0);
            const LocalTensor<fp8_e4m3fn_t> dst(position, 2048, 0);
            poke(src, source);
            LoadData(dst, src, LocalTensor<fp8_e8m0_t>(TPosition::A1, 4096, 0), {0, 0, 2, 4, 2, 2, false, 0},
                     {1, 2, 3, 2, 5, 4});
            EXPECT_EQ(get(dst.operand(), 4096), slice(source, 0, 4096));
            device::Operand scales = dst.operand();
            scales.space = position == TPosition::A2 ? Space::L0AMx : Space::L0BMx;
            for (int x = 0; x < 3; ++x) {
                scales.address = 128 + x * 4 * 32;
                EXPECT_EQ(get(scales, 64), slice(source, 4096 + ((1 + x) * 5 + 2) * 32, 64));
                EXPECT_EQ(get(scales.advanced(64), 64), Bytes(64, 0xFF));
            }
        }));
    }
}

// L1 holds the transposed factor as squares of consecutive fractals, one row of squares after another.
void expectProductsOfTransposedSquares() {
    for (Case c : casesOf({Arch::Dav2201, Arch::Dav3510}, {E::Int4, E::Int8, E::Half, E::Float})) {
        if (c.target == TPosition::A2 && (c.arch == Arch::Dav3510 || c.type == E::Int4)) continue;
        const int c0 = c0Of(c.type);
        const int side = std::max(16, c0);
        const int perSquare = c0 == 8 ? 2 : side / 16;
        const int squares = blocks(c.outer, side);
        const int down = squares * side / 16;
        const int across = blocks(kK, side) * side / c0;
        c.shape.kDirectionAlign = c.isZz();
        if (c.target == TPosition::B2) c.shape.n = down * 16;
        const int toNextRows = c.isZz() ? across : 1;
        const int toNextK = c.isZz() ? 1 : down;
        const int gap = side / 16 * toNextRows - 1;
        const int fractalGap = (c0 == 8 ? toNextK : toNextRows) - 1;
        c.expectProduct([&] {
            put(c.src(), layOut(c.factor, c.type, [&](int outer, int k) {
                    const int fractal =
                        (k / side * squares + outer / side) * perSquare + k % side / 16 + outer % side / c0;
                    return (fractal * 16 + k % 16) * c0 + outer % c0;
                }));
            for (int i = 0; i < blocks(kK, side); ++i) {
                const device::Operand dst = c.dst(i * side / c0 * toNextK);
                if (c.arch == Arch::Dav3510 && i % 2 == 1) {
                    device::loadTransposed(
                        dst, c.src(),
                        LoadData2dTransposeParamsV2(i * squares * perSquare, squares, perSquare, gap, fractalGap, 0));
                } else {
                    device::loadTransposed(dst, c.src(),
                                           LoadData2dTransposeParams(i * squares, squares, 1, gap, fractalGap));
                }
            }
        });
    }
}

TEST(LoadDataWithTranspose, FeedsMmadOnEverySimdTarget) { forEachSimdTarget(expectProductsOfTransposedSquares); }

TEST(LoadDataWithTranspose, JoinsDistantFractalsAndNeverWalksBackwards) {
    const Bytes source = noise(8 * 512);
    EXPECT_TRUE(cubeOf(Arch::Dav3510).runs([&] {
        const LocalTensor<uint8_t> src(TPosition::B1, 0, 0);
        const LocalTensor<uint8_t> dst(TPosition::B2, 0, 0);
        poke(src, source);
        LoadDataWithTranspose(dst, src, LoadData2dTransposeParamsV2(1, 2, 2, 1, 0, 3, 1));
        Bytes expected(2048);
        for (int i = 0; i < 2048; ++i) {
            const int row = i % 32;
            expected[i] = source[(1 + 2 * (i / 1024) + row / 16 * 4) * 512 + row % 16 * 32 + i % 1024 / 32];
        }
        EXPECT_EQ(peek(dst, 2048), expected);
    }));
}

device::Img2ColParams asPlainMatrix(int rows, int columns) {
    const auto height = static_cast<uint16_t>(rows);
    const auto width = static_cast<uint16_t>(columns);
    return {.l1H = 1, .l1W = height, .channelSize = width, .kExtension = width, .mExtension = height};
}

// With whole fractals and with an exact number of rows, which are two ways through the machine.
TEST(LoadData3D, LoadsAndTransposesPlainMatrices) {
    for (const Case& base : casesOf({Arch::Dav2201, Arch::Dav3510}, {E::Int4, E::Int8, E::Half, E::Float})) {
        for (int variant = 0; variant < 4; ++variant) {
            Case c = base;
            const bool transpose = variant % 2 == 1;
            const int c0 = c0Of(c.type);
            if (transpose ? c.arch == Arch::Dav2201 && c0 > 16 : c.target == TPosition::B2) continue;
            const Matrix stored = transpose ? c.factor.transposed() : c.factor;
            const int side = std::max(16, c0);
            const int rows = blocks(stored.rows, transpose ? side : 16) * (transpose ? side : 16);
            device::Img2ColParams params = asPlainMatrix(rows, blocks(stored.columns, c0) * c0);
            if (variant >= 2) params.mExtension = stored.rows;
            params.enTranspose = transpose && c.target == TPosition::A2;
            c.shape.kDirectionAlign = transpose && c.isZz();
            if (transpose && c0 > 16) (c.target == TPosition::A2 ? c.shape.m : c.shape.n) = params.channelSize;
            c.expectProduct([&] {
                put(c.src(), inFractals(stored, c.type, 1, rows / 16));
                device::loadImg2Col(c.dst(), c.src(), params, 0, IS_RESER_LOAD3D_DEFAULT_CONFIG, false);
            });
        }
    }
}

// The oracle is a direct convolution, with no unfolded matrix.
TEST(LoadData3D, Convolves) {
    constexpr int kHeight = 7;
    constexpr int kWidth = 9;
    constexpr int kFilters = 19;
    constexpr int kTapsH = 3;
    constexpr int kTapsW = 2;
    constexpr int kOutH = (kHeight + 2 + 1 - kTapsH) / 2 + 1;
    constexpr int kOutW = kWidth + 1 + 3 - (2 * (kTapsW - 1) + 1) + 1;
    constexpr double kPadding = -3;
    for (const Arch arch : kArchs) {
        for (const auto& [elementType, channelCount] :
             {std::pair{E::Half, 32}, {E::Half, 4}, {E::BFloat16, 24}, {E::Int8, 48}, {E::Float, 12}, {E::Int4, 72}}) {
            const ElementType type = elementType;
            const int channels = channelCount;
            if (arch == Arch::Dav3510 && type == E::Int4) continue;
            SCOPED_TRACE(describe(arch, type) + ", channels: " + std::to_string(channels));
            const int c0 = c0Of(type);
            const int taps = kTapsH * kTapsW;
            // Of a channel, among `places` pixels or taps.
            const auto indexOf = [&](int place, int places, int channel) {
                return channel / c0 * c0 * places + place * std::min(c0, channels - channel / c0 * c0) + channel % c0;
            };
            const Matrix map = Matrix::random(kHeight * kWidth, channels, type, 3);
            const Matrix weights = Matrix::random(kFilters, taps * channels, type, 4);
            const Matrix expected = Matrix::of(kOutH * kOutW, kFilters, [&](int position, int filter) {
                double sum = 0;
                for (int tap = 0; tap < taps; ++tap) {
                    const int y = position / kOutW * 2 + tap / kTapsW - 2;
                    const int x = position % kOutW + tap % kTapsW * 2 - 1;
                    const bool inside = y >= 0 && y < kHeight && x >= 0 && x < kWidth;
                    for (int c = 0; c < channels; ++c) {
                        sum += (inside ? map(y * kWidth + x, c) : kPadding) * weights(filter, indexOf(tap, taps, c));
                    }
                }
                return sum;
            });
            EXPECT_TRUE(cubeOf(arch).runs([&] {
                const device::Operand src = operandAt(TPosition::A1, type).advanced(96);
                put(src, layOut(map, type, [&](int pixel, int c) { return indexOf(pixel, kHeight * kWidth, c); }));
                put(operandAt(TPosition::B2, type), inNz(weights, type));
                device::Img2ColParams params{{1, 3, 2, 1},
                                             kHeight,
                                             kWidth,
                                             static_cast<uint16_t>(channels),
                                             static_cast<uint16_t>(taps * channels),
                                             kOutH * kOutW};
                params.strideH = params.dilationFilterW = 2;
                params.filterH = kTapsH;
                params.filterW = kTapsW;
                device::loadImg2Col(operandAt(TPosition::A2, type), src, params,
                                    bitsFor(type, kPadding) * (type == E::Int4 ? 0x11 : 1),
                                    IS_RESER_LOAD3D_DEFAULT_CONFIG, false);
                EXPECT_TRUE(
                    near(multiplyL0(type, shapeOf(kOutH * kOutW, kFilters, taps * channels)), expected.values, 0));
            }));
        }
    }
}

TEST(LoadData3D, TakesTilesRepeatsAndItsRegisters) {
    static constexpr IsResetLoad3dConfig kKeepRegisters{false, false};
    const Matrix matrix = Matrix::random(90, 96, E::Half, 5);
    for (const Arch arch : kArchs) {
        for (const uint8_t mode : {0, 1}) {
            // Two columns of padding on the left push the pixels two rows down the unfolded matrix.
            const Matrix tile = Matrix::of(mode == 0 ? 48 : 16, mode == 0 ? 16 : 48, [&](int row, int column) {
                const int pixel = 1 + row / 16 * 32 + row % 16 - 2;
                return pixel < 0 ? 7.5 : matrix(pixel, 16 + column / 16 * 32 + column % 16);
            });
            EXPECT_TRUE(cubeOf(arch).runs([&] {
                const LocalTensor<half> src(TPosition::A1, 0, 0);
                const LocalTensor<half> dst(TPosition::A2, 0, 0);
                put(src.operand(),
                    layOut(matrix, E::Half, [](int row, int c) { return (c / 16 * 90 + row) * 16 + c % 16; }));
                const uint8_t pads[] = {2, 0, 0, 0};
                SetFmatrix(1, 90, pads, FmatrixMode::FMATRIX_RIGHT);
                SetLoadDataPaddingValue(half(7.5));
                SetLoadDataRepeat({2, 3, mode});
                LoadData(
                    dst, src,
                    LoadData3DParamsV2Pro(96, false, false, false, false, true, 0x0001001000100010, 0x010101010101));
                const Bytes expected = inL0A(tile, E::Half, arch);
                EXPECT_EQ(get(dst.operand(), expected.size()), expected);

                const LoadData3DParamsV2<half> params(pads, 5, 5, 96, 16, 16, 16, 1, 1, 1, 1, 1, 1, 1, false, false, 0,
                                                      false, false, true);
                if (arch == Arch::Dav2201) {
                    LoadData<half, kKeepRegisters>(dst[4096], src, params);
                } else {
                    SetLoadDataRepeatWithStride({2, 3, mode, 5});
                    LoadDataWithStride<half, kKeepRegisters>(dst[4096], src, params);
                }
                const Bytes spread = arch == Arch::Dav2201 ? expected : inFractals(tile, E::Half, 1, 5);
                EXPECT_EQ(get(dst.operand(4096), spread.size()), spread);
            }));
        }
    }
}

TEST(LoadData3D, WrapsAtTheBoundary) {
    const Bytes source = noise(4096);
    EXPECT_TRUE(cubeOf(Arch::Dav2201).runs([&] {
        put(operandAt(TPosition::A1, E::Half), source);
        SetLoadDataBoundary(2048);
        const device::Operand dst = operandAt(TPosition::A2, E::Half);
        device::loadImg2Col(dst, operandAt(TPosition::A1, E::Half).advanced(1792), asPlainMatrix(32, 16), 0,
                            IS_RESER_LOAD3D_DEFAULT_CONFIG, false);
        EXPECT_EQ(get(dst, 256), slice(source, 1792, 256));
        EXPECT_EQ(get(dst.advanced(256), 768), slice(source, 0, 768));
    }));
}

TEST(CubeLoads, RefuseWhatTheChipLacks) {
    const auto l1 = [](ElementType type = E::Half) { return operandAt(TPosition::A1, type); };
    const auto l0a = [](ElementType type = E::Half) { return operandAt(TPosition::A2, type); };
    const auto l0b = [](ElementType type = E::Half) { return operandAt(TPosition::B2, type); };
    const auto unfold = [&](const device::Operand& dst, const device::Img2ColParams& params, bool withStride = false) {
        device::loadImg2Col(dst, l1(dst.type), params, 0, IS_RESER_LOAD3D_DEFAULT_CONFIG, withStride);
    };
    const LoadData2DParams one(0, 1, 1, 0, 0, false, 0);
    expectRefusals({
        {Arch::Dav3510, Kind::Unsupported, "L0A or L0B", [&] { device::fillBlocks("Fill", l0a(), 1, 1, 0, 0); }},
        {Arch::Dav2201, Kind::Unsupported, "int8_t", [&] { device::fillBlocks("Fill", l1(E::Int8), 1, 1, 0, 0); }},
        {Arch::Dav2201, Kind::OutOfBounds, "L0A", [&] { device::fillBlocks("Fill", l0a(), 1, 129, 0, 0); }},
        {Arch::Dav2201, Kind::Unsupported, "LoadData2DParamsV2",
         [&] { device::loadFractals(l0a(), l1(), LoadData2DParamsV2()); }},
        {Arch::Dav2201, Kind::Unsupported, "ifTranspose with float",
         [&] { device::loadFractals(l0a(E::Float), l1(E::Float), LoadData2DParams(0, 1, 1, 0, 0, true, 0)); }},
        {Arch::Dav2201, Kind::Misaligned, "multiple of 512",
         [&] { device::loadFractals(l0a().advanced(32), l1(), one); }},
        {Arch::Dav2201, Kind::BadParameter, "must be in L0A or L0B", [&] { device::loadFractals(l1(), l1(), one); }},
        {Arch::Dav3510, Kind::BadParameter, "mStep is 3",
         [&] { device::loadFractals(l0a(E::Int8), l1(E::Int8), LoadData2DParamsV2(0, 0, 3, 1, 3, 2, true, 0)); }},
        {Arch::Dav3510, Kind::OutOfBounds, "L1",
         [&] { device::loadFractals(l0a(), l1(), LoadData2DParamsV2(0, 1U << 31, 1, 1, 1 << 30, 1, false, 0)); }},
        {Arch::Dav3510, Kind::Unsupported, "L0A",
         [&] { device::loadTransposed(l0a(), l1(), LoadData2dTransposeParams()); }},
        {Arch::Dav3510, Kind::Unsupported, "sparse", [&] { device::loadSparse(l0b(E::Int8), l1(E::Int8), l1(), one); }},
        {Arch::Dav2201, Kind::Unsupported, "transposing int8_t", [&] { unfold(l0b(E::Int8), asPlainMatrix(32, 32)); }},
        {Arch::Dav2201, Kind::BadParameter, "channelSize is 19", [&] { unfold(l0a(), asPlainMatrix(16, 19)); }},
        {Arch::Dav2201, Kind::OutOfBounds, "L0A", [&] { unfold(l0a(), asPlainMatrix(32767, 65520)); }},
        {Arch::Dav2201, Kind::Unsupported, "stride", [&] { unfold(l0a(), asPlainMatrix(16, 16), true); }},
        {Arch::Dav3510, Kind::BadParameter, "dstStride is 0", [&] { unfold(l0a(), asPlainMatrix(16, 16), true); }},
        {Arch::Dav2201, Kind::BadParameter, "SetFmatrix",
         [&] { device::loadImg2Col(l0a(), l1(), LoadData3DParamsV2Pro()); }},
        {Arch::Dav3510, Kind::Unsupported, "boundary", [] { SetLoadDataBoundary(0); }},
    });
}

}  // namespace
}  // namespace belay::test
