#include "support/compare.h"

namespace belay::test {
namespace {

using Floats = std::vector<float>;

TEST(Comparator, RejectsWrongAnswers) {
    EXPECT_TRUE(near(Floats{1.0F, -2.0F}, Floats{1.05F, -2.0F}, 0.1));
    EXPECT_FALSE(near(Floats{NAN}, Floats{1.0F}, 1e30, 1e30));
    EXPECT_FALSE(near(Floats{1.0F}, Floats{NAN}, 1e30));
    EXPECT_FALSE(near(Floats{1.0F}, Floats{INFINITY}, 0, 0.1));
    EXPECT_FALSE(near(Floats{-1.0F}, Floats{-100.0F}, 0, 0.1));
    EXPECT_FALSE(near(Floats{}, Floats{1.0F}, 1));
    EXPECT_FALSE(sameBits(Floats{0.0F}, Floats{-0.0F}));
}

}  // namespace
}  // namespace belay::test
