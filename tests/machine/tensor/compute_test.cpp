// Products, convolutions and Transform, on small integers so that every result is exact.
#include "stored.h"
#include "support/compare.h"
#include "support/tiny_codes.h"

namespace belay::test {
namespace {

using Te::MakeFrameLayout, Te::NDExtLayoutPtn, Te::NZLayoutPtn, Te::ZNLayoutPtn;

template <typename T = double, typename Make>
std::vector<T> tabulate(int count, Make make) {
    std::vector<T> values;
    for (int i = 0; i < count; ++i) values.push_back(static_cast<T>(make(i)));
    return values;
}

int left(int i) { return i * 7 % 11 - 5; }
int right(int i) { return i * 5 % 13 - 6; }

double dot(int row, int column, int k, int n) {
    double sum = 0;
    for (int i = 0; i < k; ++i) sum += left(row * k + i) * right(i * n + column);
    return sum;
}

// A and B, from global memory to L0A and L0B.
template <typename T>
auto loadFactors(const AscendC::GlobalTensor<T>& a, const AscendC::GlobalTensor<T>& b, int m, int k, int n) {
    const auto a1 = tensorAt<At::L1, T>(0, MakeFrameLayout<NZLayoutPtn, T>(m, k));
    const auto b1 = tensorAt<At::L1, T>(65536, MakeFrameLayout<ZNLayoutPtn, T>(k, n));
    const std::pair loaded = {tensorAt<At::L0A, T>(0, a1.Layout()), tensorAt<At::L0B, T>(0, b1.Layout())};
    copyAndWait<Te::CopyGM2L1>(a1, inGm(a, MakeFrameLayout<NDExtLayoutPtn>(m, k)));
    copyAndWait<Te::CopyGM2L1>(b1, inGm(b, MakeFrameLayout<NDExtLayoutPtn>(k, n)));
    copyAndWait<Te::CopyL12L0A>(loaded.first, a1);
    copyAndWait<Te::CopyL12L0B>(loaded.second, b1);
    return loaded;
}

template <typename... Tensors>
void multiply(const Te::MmadParams& params, const Tensors&... tensors) {
    Te::Mmad(Te::MakeMmad(Te::MmadOperation{}).with(params), tensors...);
    AscendC::PipeBarrier<PIPE_ALL>();
}

struct WithRelu {
    using TraitType = Te::CopyL0C2GMTrait;
    static constexpr TraitType value = {Te::RoundMode::DEFAULT, true, false};
};

TEST(TensorMmad, StartsFromABiasAndLeavesThroughRelu) {
    constexpr int kM = 21, kK = 35, kN = 43;
    CheckedDevice device(Arch::Dav3510, KernelType::Cube);
    const auto a = device.upload(tabulate<half>(kM * kK, left));
    const auto b = device.upload(tabulate<half>(kK * kN, right));
    const auto bias = device.upload(tabulate<half>(kN, [](int i) { return i - 20; }));
    const auto c = device.upload(std::vector<half>(kM * kN));
    ASSERT_TRUE(device.isSilent([&] {
        const auto [a2, b2] = loadFactors(a, b, kM, kK, kN);
        const auto row = MakeFrameLayout<NDExtLayoutPtn>(1, kN);
        const auto table = tensorAt<At::BIAS, float>(256, row);
        copyAndWait<Te::CopyGM2L1>(tensorAt<At::L1, half>(131072, row), inGm(bias, row));
        copyAndWait<Te::CopyL12BT>(table, tensorAt<At::L1, half>(131072, row));
        const auto sums = tensorAt<At::L0C, float>(1024, MakeFrameLayout<NZLayoutPtn>(kM, kN));
        multiply({kM, kN, kK, 0, true}, sums, a2, b2, table);
        multiply({kM, kN, kK, 0, false}, sums, a2, b2);
        Te::Copy(Te::MakeCopy(Te::CopyL0C2GM{}, WithRelu{}), inGm(c, MakeFrameLayout<NDExtLayoutPtn>(kM, kN)), sums);
    }));
    const auto expected = [](int i) { return std::max(0.0, 2 * dot(i / kN, i % kN, kK, kN) + i % kN - 20); };
    EXPECT_TRUE(near(Device::download(c), tabulate(kM * kN, expected), 0));
}

TEST(TensorMmad, ScalesMoreColumnsThanTheFixpipeBufferHolds) {
    constexpr int kM = 5, kK = 32, kN = 550;
    const auto scale = [](int column) { return std::ldexp(1.0F, column % 3 - 2); };
    const auto bitsOfScale = [&](int column) -> uint64_t { return std::bit_cast<uint32_t>(scale(column)); };
    CheckedDevice device(Arch::Dav3510, KernelType::Cube);
    const auto a = device.upload(tabulate<int8_t>(kM * kK, left));
    const auto b = device.upload(tabulate<int8_t>(kK * kN, right));
    const auto factors = device.upload(tabulate<uint64_t>(kN, bitsOfScale));
    const auto each = device.upload(std::vector<half>(kM * kN));
    const auto all = device.upload(std::vector<half>(kM * kN));
    ASSERT_TRUE(device.isSilent([&] {
        const auto [a2, b2] = loadFactors(a, b, kM, kK, kN);
        const auto row = MakeFrameLayout<NDExtLayoutPtn>(1, kN);
        const auto table = tensorAt<At::L1, uint64_t>(131072, row);
        copyAndWait<Te::CopyGM2L1>(table, inGm(factors, row));
        const auto sums = tensorAt<At::L0C, int32_t>(0, MakeFrameLayout<NZLayoutPtn>(kM, kN));
        multiply({kM, kN, kK, 0, true}, sums, a2, b2);
        copyAndWait<Te::CopyL0C2GM>(inGm(each, MakeFrameLayout<NDExtLayoutPtn>(kM, kN)), sums, table);
        copyAndWait<Te::CopyL0C2GM>(inGm(all, MakeFrameLayout<NDExtLayoutPtn>(kM, kN)), sums, bitsOfScale(1));
    }));
    const auto product = [](int i) { return dot(i / kN, i % kN, kK, kN); };
    EXPECT_TRUE(near(Device::download(each), tabulate(kM * kN, [&](int i) { return product(i) * scale(i % kN); }), 0));
    EXPECT_TRUE(near(Device::download(all), tabulate(kM * kN, [&](int i) { return product(i) / 2; }), 0));
}

TEST(TensorMmad, ReadsHiFloat8) {
    constexpr int kM = 3, kK = 40, kN = 19;
    CheckedDevice device(Arch::Dav3510, KernelType::Cube);
    const auto a = device.upload(tabulate<hifloat8_t>(kM * kK, [](int i) { return hifloat8_t{hiFloatCode(left(i))}; }));
    const auto b =
        device.upload(tabulate<hifloat8_t>(kK * kN, [](int i) { return hifloat8_t{hiFloatCode(right(i))}; }));
    const auto c = device.allocate(kM * kN);
    ASSERT_TRUE(device.isSilent([&] {
        const auto [a2, b2] = loadFactors(a, b, kM, kK, kN);
        const auto sums = tensorAt<At::L0C, float>(0, MakeFrameLayout<NZLayoutPtn>(kM, kN));
        multiply({kM, kN, kK, 0, true}, sums, a2, b2);
        copyAndWait<Te::CopyL0C2GM>(inGm(c, MakeFrameLayout<NDExtLayoutPtn>(kM, kN)), sums);
    }));
    EXPECT_TRUE(near(Device::download(c), tabulate(kM * kN, [](int i) { return dot(i / kN, i % kN, kK, kN); }), 0));
}

// A filter of 2 rows and 3 columns over an image that is not square, with a column of 2s on its left.
template <typename Pattern>
void expectConvolution() {
    constexpr int kC = 32, kH = 5, kW = 7, kOutH = 4, kOutW = 6, kM = kOutH * kOutW, kK = kC * 6, kN = 16;
    const auto layoutOf = [](int c, int h, int w) {
        if constexpr (std::is_same_v<Pattern, Te::NC1HWC0LayoutPtn>)
            return MakeFrameLayout<Pattern>(1, c / 16, h, w, 16);
        if constexpr (std::is_same_v<Pattern, Te::NCHWLayoutPtn>) return MakeFrameLayout<Pattern>(1, c, h, w);
        if constexpr (std::is_same_v<Pattern, Te::NHWCLayoutPtn>) return MakeFrameLayout<Pattern>(1, h, w, c);
    };
    const auto place = [](int channels, int pixels, int channel, int pixel) {
        const int group = tensor::kFormOf<Pattern> == Form::NCHW   ? 1
                          : tensor::kFormOf<Pattern> == Form::NHWC ? channels
                                                                   : 16;
        return (channel / group * pixels + pixel) * group + channel % group;
    };
    CheckedDevice device(Arch::Dav3510, KernelType::Cube);
    const auto image = device.upload(tabulate<half>(kC * kH * kW, left));
    const auto filters = device.upload(tabulate<half>(kK * kN, right));
    const auto out = device.allocate(kM * kN);
    ASSERT_TRUE(device.isSilent([&] {
        const auto [patches, weights] = loadFactors(filters, filters, 16, kK, kN);
        const auto map = tensorAt<At::L1, half>(0, MakeFrameLayout<Te::NC1HWC0LayoutPtn>(1, kC / 16, kH, kW, 16));
        copyAndWait<Te::CopyGM2L1>(map, inGm(image, layoutOf(kC, kH, kW)));
        Te::Img2ColParams<half> window = {{kM, kK, {1, 0, 0, 0}, 1, 1, 3, 2}, half(2)};
        const auto rows = Te::MakeTensor(patches.Data(), MakeFrameLayout<NZLayoutPtn, half>(kM, kK));
        Te::Copy(Te::MakeCopy(Te::CopyL12L0A{}).with(window), rows, map);
        AscendC::PipeBarrier<PIPE_ALL>();
        const auto sums = tensorAt<At::L0C, float>(0, MakeFrameLayout<NZLayoutPtn>(kM, kN));
        multiply({kM, kN, kK, 0, true}, sums, rows, weights);
        copyAndWait<Te::CopyL0C2GM>(inGm(out, layoutOf(kN, kOutH, kOutW)), sums);
    }));
    std::vector<double> expected(kM * kN);
    for (int i = 0; i < kM * kN * kK; ++i) {
        const int pixel = i / kK / kN, filter = i / kK % kN, k = i % kK, tap = k / 16 % 6;
        const int y = pixel / kOutW + tap / 3, x = pixel % kOutW + tap % 3 - 1;
        const int value = x < 0 ? 2 : left(place(kC, kH * kW, k / 96 * 16 + k % 16, y * kW + x));
        expected[place(kN, kM, filter, pixel)] += value * right(k * kN + filter);
    }
    EXPECT_TRUE(near(Device::download(out), expected, 0));
}

TEST(TensorMmad, Convolves) {
    expectConvolution<Te::NCHWLayoutPtn>();
    expectConvolution<Te::NHWCLayoutPtn>();
    expectConvolution<Te::NC1HWC0LayoutPtn>();
}

// `call` gets the result, x and y. The result starts as 3s, and its element after the last must stay so.
template <typename To, typename From, typename Call>
void expectTransform(const char* name, Call call, double (*expected)(double x, double y)) {
    constexpr int kCount = 301;
    const auto y = [](int i) { return i % 4 + 1; };
    const auto x = [](int i) { return left(i) * (std::is_integral_v<From> ? 1 : 1.25); };
    const auto row = MakeFrameLayout<Te::NDLayoutPtn>(1, kCount);
    std::vector<To> result;
    Device device(Arch::Dav3510);
    device.audit = false;
    ASSERT_TRUE(device.runs([&] {
        const AscendC::LocalTensor<To> out(AscendC::TPosition::VECCALC, 0, 512);
        poke(out, std::vector<To>(512, To(3)));
        poke(AscendC::LocalTensor<From>(AscendC::TPosition::VECCALC, 4096, 512), tabulate<From>(512, x));
        poke(AscendC::LocalTensor<From>(AscendC::TPosition::VECCALC, 8192, 512), tabulate<From>(512, y));
        call(tensorAt<At::UB, To>(0, row), tensorAt<At::UB, From>(4096, row), tensorAt<At::UB, From>(8192, row));
        result = peek(out, kCount + 1);
    }));
    EXPECT_TRUE(near(result, tabulate(kCount + 1, [&](int i) { return i < kCount ? expected(x(i), y(i)) : 3; }), 0))
        << name;
}

template <typename Mode>
struct Saturating : Te::CastTraitDefault {
    using roundMode = Mode;
    using satMode = Te::CastSatMode::Sat;
};

#define TRANSFORM(To, From, call, formula)                            \
    expectTransform<To, From>(                                        \
        #call, [](auto z, auto x, [[maybe_unused]] auto y) { call; }, \
        [](double x, [[maybe_unused]] double y) -> double { return formula; })

TEST(Transform, EachKindOfInstruction) {
    using namespace Te::Inst;
    using namespace Te::CastRoundMode;
    using Te::Transform;
    TRANSFORM(half, half, Transform<Abs>(z, x), std::abs(x));
    TRANSFORM(int8_t, int8_t, Transform<Sub>(z, x, y), x - y);
    TRANSFORM(float, float, Transform<Prelu>(z, x, y), x < 0 ? x * y : x);
    TRANSFORM(int16_t, int16_t, Transform<ShiftLeftScalar>(z, x, 2), x * 4);
    TRANSFORM(float, float, Transform<Axpy>(z, x, 0.5F), x / 2 + 3);
    TRANSFORM(int32_t, int32_t, Transform<Mull>(z, y, x, x), x * x);
    TRANSFORM(int32_t, int32_t, Transform<Mull>(y, z, x, y), x < 0 ? -1 : 0);
    TRANSFORM(float, float, Transform<Floor>(z, x), std::floor(x));
    TRANSFORM(float, half, Transform<Cast>(z, x), x);
    TRANSFORM(int32_t, int8_t, Transform<Cast>(z, x), x);
    TRANSFORM(int16_t, float, (Transform<Cast, Saturating<RU>>(z, x)), std::ceil(x));
    TRANSFORM(uint8_t, int32_t, (Transform<Cast, Saturating<AscendC::Std::ignore_t>>(z, x)), std::max(x, 0.0));
}

}  // namespace
}  // namespace belay::test
