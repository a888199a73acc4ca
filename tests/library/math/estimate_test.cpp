// The routines that go through Reciprocal on dav-2201, and the mask that a routine leaves.
#include <numbers>

#include "isa/control.h"
#include "library/math/harness.h"
#include "support/estimates.h"

namespace belay::test {
namespace {

using namespace AscendC;

constexpr uint32_t kEstimates = 211;

// `oracle` is given the function that inverts.
void expectEstimated(double first, double step, double tolerance, const Body& body,
                     double (*oracle)(double x, double (*invert)(double))) {
    std::vector<float> values;
    for (uint32_t i = 0; i < kEstimates; ++i) values.push_back(static_cast<float>(first + step * i));
    for (const Arch arch : kArchs) {
        const auto invert = arch == Arch::Dav2201 ? reciprocalEstimate : [](double x) { return 1 / x; };
        const auto got = elementsOf<float>(run(arch, {kEstimates, 16384}, {bytesOfAll(values)}, kEstimates * 4, body));
        for (uint32_t i = 0; i < kEstimates; ++i)
            EXPECT_NEAR(got[i], oracle(values[i], invert), tolerance) << values[i];
    }
}

TEST(MathEstimates, GeluForPerformance) {
    expectEstimated(
        -3.013, 0.0291, 2e-6,
        [](const Tensors& t) { Gelu<float, false, true>(t.dst<float>(), t.at<float>(0), t.temporary(), t.count); },
        [](double x, double (*invert)(double)) {
            const double y = std::sqrt(8 / std::numbers::pi) * (x + 0.044715 * x * x * x);
            return x * invert(1 + std::exp(-std::abs(y))) * std::exp(std::min(y, 0.0));
        });
    expectEstimated(
        -3.013, 0.0291, 2e-6,
        [](const Tensors& t) {
            FasterGelu<float, false, true>(t.dst<float>(), t.at<float>(0), t.temporary(), t.count);
        },
        [](double x, double (*invert)(double)) { return x * invert(1 + std::exp(-1.702 * x)); });
    expectEstimated(
        -3.013, 0.0291, 2e-6,
        [](const Tensors& t) {
            FasterGeluV2<float, false, true>(t.dst<float>(), t.at<float>(0), t.temporary(), t.count);
        },
        [](double x, double (*invert)(double)) {
            const double clipped = std::min(std::abs(0.7071 * x), 1.769) - 1.769;
            return x * ((0.5 - 0.1444 * clipped * clipped) * x * invert(std::abs(x)) + 0.5);
        });
}

TEST(MathEstimates, LgammaOfLargeNumbers) {
    expectEstimated(
        5.81, 0.011, 4e-6, [](const Tensors& t) { Lgamma(t.dst<float>(), t.at<float>(0), t.temporary(), t.count); },
        [](double x, double (*invert)(double)) { return std::lgamma(x) + (invert(x) - 1 / x) / 12; });
}

TEST(MathMask, IsResetOnlyWhereRoutinesUseIt) {
    for (const Arch arch : kArchs) {
        run(arch, {kEstimates, 16384}, {bytesOfAll(std::vector<float>(kEstimates, 1))}, kEstimates * 4,
            [&](const Tensors& t) {
                SetMaskCount();
                SetVectorMask<float, MaskMode::COUNTER>(77);
                Sigmoid(t.dst<float>(), t.at<float>(0), t.temporary(), t.count);
                const isa::MaskRegister mask = isa::controlOf(*machine::Core::running()).mask;
                EXPECT_EQ(mask.counter, arch == Arch::Dav3510);
                EXPECT_EQ(mask.bits.words[0], arch == Arch::Dav3510 ? 77 : FULL_MASK);
                SetMaskNorm();
            });
    }
}

}  // namespace
}  // namespace belay::test
