// The algebra of layouts. Figures without a formula are those of the vendor's reference.
#include <numeric>

#include "stored.h"

namespace belay::test {
namespace {

using Te::_, Te::_0, Te::_1, Te::_2, Te::_4, Te::_8, Te::_16, Te::_32;
using Te::MakeCoord, Te::MakeFrameLayout, Te::MakeLayout, Te::MakeShape, Te::MakeStride;

TEST(Layout, Measures) {
    constexpr auto kLayout = MakeLayout(MakeShape(10, 20, 30), MakeStride(1, 10, 200));
    static_assert(Rank(kLayout) == 3 && Size(kLayout) == 6000 && Te::Size<1>(kLayout) == 20);
    static_assert(Capacity(kLayout) == 6000 && Te::Capacity<0, 1>(kLayout) == 200);
    constexpr auto kGapped = MakeLayout(MakeShape(10, 20), MakeStride(1, 100));
    static_assert(Cosize(kGapped) == 1910 && Te::Coshape<1>(kGapped) == 1901 && Capacity(kGapped) == 2000);
    EXPECT_EQ((Te::Select<2, 0>(kLayout).Stride()), std::tuple(200, 1));
    EXPECT_EQ(Te::Get<1>(kLayout).Shape(), std::tuple(20));
    EXPECT_EQ(MakeLayout(MakeShape(2, 3, 5)).Stride(), std::tuple(15, 5, 1));
    EXPECT_EQ(MakeLayout(MakeShape(MakeShape(2, 3), MakeShape(4, 5))).Stride(),
              std::tuple(std::tuple(1, 8), std::tuple(2, 24)));
}

TEST(Layout, KeepsConstants) {
    using Tile = decltype(MakeLayout(MakeShape(_4{}, _8{})));
    static_assert(std::is_same_v<decltype(Tile{}.Size()), _32>);
    static_assert(std::is_same_v<decltype(Tile{}(MakeCoord(_1{}, _2{}))), Te::_10>);
    static_assert(std::is_same_v<decltype(AscendC::Std::ceil_align(Te::_9{}, _8{})), _16>);
    EXPECT_EQ(Tile{}(MakeCoord(3, 5)), 29U);
}

template <typename Pattern, int c0>
void expectFrame(int rows, int columns) {
    const Stored stored = {tensor::kFormOf<Pattern>, 8, c0, rows, columns};
    const auto layout = MakeFrameLayout<Pattern, c0>(3, rows, columns);
    for (int i = 0; i < 3 * rows * columns; ++i) {
        const int matrix = i / columns / rows, r = i / columns % rows, c = i % columns;
        ASSERT_EQ(static_cast<int>(layout(MakeCoord(matrix, MakeCoord(r, c)))) * 8, stored.bitOf(matrix, r, c))
            << "form " << static_cast<int>(stored.form) << " at " << i;
    }
    // Two patterns have the constants of others, and must be named.
    using Recognised = Te::GetLayoutPattern<decltype(MakeLayout(layout.Shape(), layout.Stride()))>;
    EXPECT_EQ(tensor::kFormOf<Recognised>, stored.form == Form::ScaleAND   ? Form::NDExt
                                           : stored.form == Form::ScaleBDN ? Form::DNExt
                                                                           : stored.form);
}

TEST(Layout, FramesPlaceEveryElement) {
    expectFrame<Te::NDLayoutPtn, 1>(5, 7);
    expectFrame<Te::DNLayoutPtn, 1>(5, 7);
    expectFrame<Te::NDExtLayoutPtn, 1>(5, 7);
    expectFrame<Te::DNExtLayoutPtn, 1>(5, 7);
    expectFrame<Te::NZLayoutPtn, 8>(35, 21);
    expectFrame<Te::ZNLayoutPtn, 32>(35, 21);
    expectFrame<Te::ZZLayoutPtn, 2>(35, 6);
    expectFrame<Te::NNLayoutPtn, 2>(6, 35);
    expectFrame<Te::ScaleANDLayoutPtn, 2>(5, 6);
    expectFrame<Te::ScaleADNLayoutPtn, 2>(5, 6);
    expectFrame<Te::ScaleBNDLayoutPtn, 2>(6, 5);
    expectFrame<Te::ScaleBDNLayoutPtn, 2>(6, 5);
}

TEST(Layout, SlicesStopAtTheEdge) {
    std::vector<int> numbers(48 * 64);
    std::iota(numbers.begin(), numbers.end(), 0);
    const auto pointer = Te::MakeMemPtr<At::GM>(numbers.data());
    auto dense = Te::MakeTensor(pointer, MakeShape(10, 20), MakeStride(20, 1));
    dense.SetL2CacheHint(Te::CacheMode::CACHE_MODE_DISABLE);
    const auto corner = Te::Slice(dense, MakeCoord(7, 4), MakeShape(4, 8));
    EXPECT_EQ(corner.Shape(), std::tuple(3, 8));
    EXPECT_EQ(corner[MakeCoord(1, 2)], 166);
    EXPECT_EQ(corner.Engine().GetCacheMode(), 4);
    EXPECT_EQ(dense(2, 5).Shape(), std::tuple(8, 15));

    const auto fractals = Te::MakeTensor(pointer, MakeFrameLayout<Te::NZLayoutPtn, int>(40, 30));
    const auto part = fractals.Slice(MakeCoord(16, 8), MakeShape(100, 9));
    EXPECT_EQ(part.Shape(), std::tuple(std::tuple(16U, 2U), std::tuple(8U, 2U)));
    EXPECT_EQ(part[MakeCoord(1, 8)], 2 * 48 * 8 + 17 * 8);
}

TEST(Layout, Squeezes) {
    const auto layout = MakeLayout(MakeShape(_1{}, _4{}, _1{}), MakeStride(_4{}, _2{}, _1{}));
    EXPECT_EQ((Te::Squeeze<0, 1, 2>(layout).Stride()), std::tuple(2U));
    EXPECT_EQ(Squeeze(layout, MakeCoord(_1{}, _, _)).Shape(), std::tuple(4U, 1U));
    const auto matrix = Te::Squeeze<0>(MakeFrameLayout<Te::ZNLayoutPtn>(1, 32, 48));
    static_assert(std::is_same_v<decltype(matrix), const decltype(MakeFrameLayout<Te::ZNLayoutPtn>(32, 48))>);
    EXPECT_EQ(matrix.Capacity(), 32U * 48U);
}

}  // namespace
}  // namespace belay::test
