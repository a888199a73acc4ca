#include "belay/library/normalization.h"

#include <array>

#include "belay/tiling/normalization.h"
#include "bench.h"

namespace belay::test {
namespace {

using namespace AscendC;
using enum ElementType;

constexpr double kEpsilon = 0x1p-7;
constexpr size_t kPadding = SIZE_MAX;

struct Case {
    uint32_t rows;
    uint32_t columns;
    uint32_t counted;

    size_t size() const { return size_t{rows} * columns; }
    TensorShape padded() const { return shapeOf({1, rows, columns}); }
    TensorShape original() const { return shapeOf({1, rows, counted}); }
    TensorShape both() const { return shapeOf({1, rows, columns, counted}); }
};

// Many bands, bands that start inside a block, and rows longer than the smallest buffer.
constexpr Case kCases[] = {{1, 16, 3}, {77, 32, 32}, {19, 208, 203}, {3, 1504, 1499}};

template <typename Test>
void forEachCase(const Test& test) {
    forRealsOnBothChips([&]<typename T>(Arch arch) {
        for (const Case& c : kCases) {
            SCOPED_TRACE(fmt::format("{} by {} of {}", c.rows, c.counted, c.columns));
            Bench bench(arch);
            test.template operator()<T>(bench, c, arch);
        }
    });
}

// The moments of sets of elements. Padding is standardized with its set, but does not count.
struct Oracle {
    using Index = std::function<size_t(size_t)>;

    Oracle(const Values& x, size_t sets, const Index& setOf, const std::function<bool(size_t)>& counts)
        : mean(sets), variance(sets) {
        Values count(sets);
        for (size_t i = 0; i < x.size(); ++i) count[setOf(i)] += counts(i) ? 1 : 0;
        for (size_t i = 0; i < x.size(); ++i) mean[setOf(i)] += counts(i) ? x[i] / count[setOf(i)] : 0;
        for (size_t i = 0; i < x.size(); ++i)
            variance[setOf(i)] += counts(i) ? std::pow(x[i] - mean[setOf(i)], 2) / count[setOf(i)] : 0;
        for (const double each : variance) rstd.push_back(1 / std::sqrt(each + kEpsilon));
        for (size_t i = 0; i < x.size(); ++i) unit.push_back((x[i] - mean[setOf(i)]) * rstd[setOf(i)]);
    }
    Oracle(const Values& x, const Case& c)
        : Oracle(
              x, c.rows, [&](size_t i) { return i / c.columns; }, [&](size_t i) { return i % c.columns < c.counted; }) {
    }

    Values mean, variance, rstd, unit;
};

struct Tensors {
    Tensors(Bench& bench, ElementType type, size_t size, size_t sets, size_t weights, ElementType wide = Other)
        : x(bench.random(type, size, -3, 5)),
          y(bench.output(type, size)),
          mean(bench.output(wide == Other ? type : Float, sets)),
          spread(bench.output(mean.type, sets)),
          gamma(bench.random(wide == Other ? type : wide, weights, -2, 2)),
          beta(bench.random(gamma.type, weights, -2, 2)) {}

    // The first rows hold a NaN, an infinity, one value throughout, and zeros with subnormals.
    Tensors(Bench& bench, ElementType type, const Case& c, ElementType wide = Other)
        : Tensors(bench, type, c.size(), c.rows, c.columns, wide) {
        if (c.rows < 8) return;
        x.values[1] = NAN;
        x.values[c.columns + 2] = INFINITY;
        for (size_t i = 0; i < c.columns; ++i) {
            x.values[size_t{2} * c.columns + i] = 0.25;
            x.values[size_t{3} * c.columns + i] = i % 2 == 0 ? -0.0 : type == Half ? 0x1p-24 : 0x1p-130;
        }
    }

    // An index of kPadding stands for an element that keeps its value.
    Values weighted(const Values& unit, const Oracle::Index& weightOf, bool withBeta = true) const {
        Values values = y.values;
        for (size_t i = 0; i < unit.size(); ++i) {
            if (const size_t at = weightOf(i); at != kPadding)
                values[i] = unit[i] * gamma[at] + (withBeta ? beta[at] : 0);
        }
        return values;
    }
    Values byColumn(const Values& unit, const Case& c, size_t written, bool withBeta = true) const {
        return weighted(
            unit, [&](size_t i) { return i % c.columns < written ? i % c.columns : kPadding; }, withBeta);
    }
    std::function<void()> holds(const Values& results, const Values& means, const Values& spreads) const {
        return [=, this] {
            EXPECT_TRUE(matches(y, results));
            EXPECT_TRUE(matches(mean, means));
            EXPECT_TRUE(matches(spread, spreads));
        };
    }

    Buffer &x, &y, &mean, &spread, &gamma, &beta;
};

#define BELAY_NORM_TENSORS(t, T, Moment, Weight) \
    t.y.as<T>(), t.mean.as<Moment>(), t.spread.as<Moment>(), t.x.as<T>(), t.gamma.as<Weight>(), t.beta.as<Weight>()

TEST(LayerNorm, GivesMeansAndVariances) {
    forEachCase([]<typename T>(Bench& bench, const Case& c, Arch arch) {
        const Tensors t(bench, kElementType<T>, c);
        const Oracle oracle(t.x.values, c);
        Sizes sizes;
        LayerNormTiling tiling;
        GetLayerNormMaxMinTmpSize(c.both(), sizeof(T), false, sizes.most, sizes.least);
        GetLayerNormNDTilingInfo(c.both(), sizes.least, sizeof(T), false, tiling);
        bench.check(
            sizes, [&](const auto& tmp) { LayerNorm<T>(BELAY_NORM_TENSORS(t, T, T, T), tmp, T(kEpsilon), tiling); },
            t.holds(t.byColumn(oracle.unit, c, c.columns), oracle.mean, oracle.variance), arch == Arch::Dav2201);
    });
}

constexpr LayerNormConfig kVarianceWithoutBeta{true, false, false, false};

template <typename T, typename U, const LayerNormConfig& config>
void checkSeparate(Bench& bench, const Case& c) {
    const Tensors t(bench, kElementType<T>, c, kElementType<U>);
    t.y.given = true;
    const Oracle oracle(t.x.values, c);
    const TensorShape shape = shapeOf({c.rows, c.counted});
    Sizes sizes;
    LayerNormSeparateTiling tiling;
    GetLayerNormMaxMinTmpSize(shape, sizeof(T), false, config.isOutputRstd, false, sizes.most, sizes.least);
    GetLayerNormNDTilingInfo(shape, sizes.least, sizeof(T), false, true, tiling);
    bench.check(
        sizes,
        [&](const auto& tmp) {
            LayerNorm<U, T, false, config>(BELAY_NORM_TENSORS(t, T, float, U), kEpsilon, tmp,
                                           {c.rows, c.counted, c.columns}, tiling);
        },
        t.holds(t.byColumn(oracle.unit, c, c.counted, !config.isNoBeta), oracle.mean,
                config.isOutputRstd ? oracle.rstd : oracle.variance));
}

TEST(LayerNorm, GivesRstdOrOnDav3510Variances) {
    forEachCase([]<typename T>(Bench& bench, const Case& c, Arch) { checkSeparate<T, float, LNCFG_NORM>(bench, c); });
    Bench bench(Arch::Dav3510);
    checkSeparate<bfloat16_t, bfloat16_t, kVarianceWithoutBeta>(bench, kCases[2]);
}

TEST(Normalize, TakesItsMoments) {
    forEachCase([]<typename T>(Bench& bench, const Case& c, Arch) {
        const Tensors t(bench, kElementType<T>, c, kElementType<T>);
        const Oracle oracle(t.x.values, c);
        const Buffer& variance = bench.input(Float, oracle.variance);
        t.mean.values = bench.input(Float, oracle.mean).values;
        t.mean.given = t.y.given = true;
        std::fill(t.gamma.values.begin(), t.gamma.values.end(), 1);
        Sizes sizes;
        GetNormalizeMaxMinTmpSize(shapeOf({c.rows, c.counted}), sizeof(T), sizeof(T), false, true, false, sizes.most,
                                  sizes.least);
        bench.check(
            sizes,
            [&](const auto& tmp) {
                Normalize<T, T, false, NLCFG_NOGAMMA>(t.y.as<T>(), t.spread.as<float>(), t.mean.as<float>(),
                                                      variance.as<float>(), t.x.as<T>(), LocalTensor<T>(),
                                                      t.beta.as<T>(), tmp, kEpsilon, {c.rows, c.counted, c.columns});
            },
            t.holds(t.byColumn(oracle.unit, c, c.counted), oracle.mean, oracle.rstd));
    });
}

constexpr NormalizeConfig kOneRow{ReducePattern::AR, 1, true, true, false};

TEST(Normalize, TakesTheMomentsOfOneRowAnywhereOnDav3510) {
    for (const Arch arch : kArchs) {
        Bench bench(arch);
        const Buffer& x = bench.input(Float, {1, 3, 5, 7, 9, 11, 13, 15});
        const Buffer& moments = bench.input(Float, {-1, 5, 3, -1, -1});
        const auto call = [&](const Bench::Temporary& tmp) {
            const auto row = x.as<float>();
            const auto at = moments.as<float>();
            Normalize<float, float, false, kOneRow>(row, at[3], at[1], at[2], row, row, row, tmp, 1, {1, 8, 8});
        };
        if (arch == Arch::Dav2201) {
            EXPECT_TRUE(bench.refuses(Kind::Misaligned, "means", call));
            continue;
        }
        bench.check({}, call, [&] {
            EXPECT_TRUE(matches(x, {-2, -1, 0, 1, 2, 3, 4, 5}));
            EXPECT_TRUE(matches(moments, {-1, 5, 3, 0.5, -1}));
        });
    }
}

TEST(DeepNorm, NormalisesTheScaledResidual) {
    forEachCase([]<typename T>(Bench& bench, const Case& c, Arch arch) {
        const Tensors t(bench, kElementType<T>, c);
        const Buffer& sublayer = bench.random(kElementType<T>, c.size(), -1, 1);
        Values residual;
        for (size_t i = 0; i < c.size(); ++i) residual.push_back(-1.5 * t.x[i] + sublayer[i]);
        const Oracle oracle(residual, c);
        Sizes sizes;
        DeepNormTiling tiling;
        ASSERT_TRUE(GetDeepNormMaxMinTmpSize(c.padded(), sizeof(T), false, false, sizes.most, sizes.least));
        ASSERT_TRUE(GetDeepNormTilingInfo(c.padded(), c.original(), sizes.least, sizeof(T), false, false, tiling));
        bench.check(
            sizes,
            [&](const auto& tmp) {
                DeepNorm<T>(t.y.as<T>(), t.mean.as<T>(), t.spread.as<T>(), t.x.as<T>(), sublayer.as<T>(),
                            t.beta.as<T>(), t.gamma.as<T>(), tmp, T(-1.5), T(kEpsilon), tiling);
            },
            t.holds(t.byColumn(oracle.unit, c, c.columns), oracle.mean, oracle.variance), arch == Arch::Dav2201);
    });
}

TEST(RmsNorm, DividesByTheRootMeanSquareInPlace) {
    forEachCase([]<typename T>(Bench& bench, const Case& c, Arch) {
        const Tensors t(bench, kElementType<T>, c);
        t.y.given = t.mean.given = t.spread.given = true;
        Values squares;
        for (const double value : t.x.values) squares.push_back(value * value);
        const Values means = Oracle(squares, c).mean;
        Values scaled;
        for (size_t i = 0; i < c.size(); ++i) scaled.push_back(t.x[i] / std::sqrt(means[i / c.columns] + kEpsilon));
        const Values expected = t.byColumn(scaled, c, c.columns, false);
        Sizes sizes;
        RmsNormTiling tiling;
        ASSERT_TRUE(GetRmsNormMaxMinTmpSize(c.padded(), sizeof(T), sizes.most, sizes.least));
        ASSERT_TRUE(GetRmsNormTilingInfo(c.padded(), c.original(), sizes.least, sizeof(T), tiling));
        bench.check(
            sizes,
            [&](const auto& tmp) { RmsNorm<T>(t.x.as<T>(), t.x.as<T>(), t.gamma.as<T>(), tmp, T(kEpsilon), tiling); },
            [&] { EXPECT_TRUE(matches(t.x, expected, 0)); });
    });
}

TEST(BatchNorm, NormalisesColumnsAndWeighsRows) {
    forEachCase([]<typename T>(Bench& bench, const Case& c, Arch) {
        const Tensors t(bench, kElementType<T>, c.size(), c.columns, c.rows);
        t.x.values[5] = NAN;
        const Oracle oracle(
            t.x.values, c.columns, [&](size_t i) { return i % c.columns; }, [](size_t) { return true; });
        const TensorShape shape = shapeOf({c.rows, 2, c.columns / 2});
        Sizes sizes;
        BatchNormTiling tiling;
        ASSERT_TRUE(GetBatchNormMaxMinTmpSize(shape, shape, sizeof(T), false, sizes.most, sizes.least));
        ASSERT_TRUE(GetBatchNormNDTilingInfo(shape, shape, sizes.least, sizeof(T), false, tiling));
        bench.check(
            sizes, [&](const auto& tmp) { BatchNorm<T>(BELAY_NORM_TENSORS(t, T, T, T), tmp, T(kEpsilon), tiling); },
            t.holds(t.weighted(oracle.unit, [&](size_t i) { return i / c.columns; }), oracle.mean, oracle.variance));
    });
}

TEST(GroupNorm, NormalisesGroupsAndWeighsChannels) {
    forRealsOnBothChips([]<typename T>(Arch arch) {
        // Images, groups, channels in a group, pixels.
        for (const auto& dims : {std::array<uint32_t, 4>{2, 3, 5, 13}, {1, 2, 70, 16}, {1, 2, 1, 1203}}) {
            const uint32_t groups = dims[0] * dims[1];
            const uint32_t channels = dims[1] * dims[2];
            const size_t stride = (dims[3] * sizeof(T) + 31) / 32 * 32 / sizeof(T);
            Bench bench(arch);
            const Tensors t(bench, kElementType<T>, groups * stride * dims[2], groups, channels);
            if (groups > 2) t.x.values[1] = -INFINITY;
            const Oracle oracle(
                t.x.values, groups, [&](size_t i) { return i / stride / dims[2]; },
                [&](size_t i) { return i % stride < dims[3]; });
            const TensorShape shape = shapeOf({dims[0], channels, 1, dims[3]});
            Sizes sizes;
            GroupNormTiling tiling;
            GetGroupNormMaxMinTmpSize(shape, sizeof(T), false, dims[1], sizes.most, sizes.least);
            GetGroupNormNDTilingInfo(shape, sizes.least, sizeof(T), false, dims[1], tiling);
            bench.check(
                sizes, [&](const auto& tmp) { GroupNorm<T>(BELAY_NORM_TENSORS(t, T, T, T), tmp, T(kEpsilon), tiling); },
                t.holds(t.weighted(oracle.unit, [&](size_t i) { return i / stride % channels; }), oracle.mean,
                        oracle.variance));
        }
    });
}

// By the chain rule through the variance and the mean, as the reference writes it.
Values gradientOfSource(const Case& c, const Tensors& t, const Buffer& dy) {
    Values dx;
    for (size_t row = 0; row < c.rows; ++row) {
        const size_t first = row * c.columns;
        const double rstd = 1 / std::sqrt(t.spread[row] + kEpsilon);
        const auto centred = [&](size_t i) { return t.x[first + i] - t.mean[row]; };
        const auto scaled = [&](size_t i) { return dy[first + i] * t.gamma[i]; };
        double ofVariance = 0;
        double ofMean = 0;
        for (size_t i = 0; i < c.counted; ++i) ofVariance -= 0.5 * scaled(i) * centred(i) * std::pow(rstd, 3);
        for (size_t i = 0; i < c.counted; ++i) ofMean -= scaled(i) * rstd + 2 * ofVariance * centred(i) / c.counted;
        for (size_t i = 0; i < c.columns; ++i)
            dx.push_back(scaled(i) * rstd + (2 * ofVariance * centred(i) + ofMean) / c.counted);
    }
    return dx;
}

TEST(LayerNormGrad, FollowsTheChainRuleInPlace) {
    forEachCase([]<typename T>(Bench& bench, Case c, Arch) {
        c.rows = c.columns > 1000 ? 2 : c.rows + 1;
        const Tensors t(bench, kElementType<T>, c);
        const Buffer& dy = bench.random(kElementType<T>, c.size(), -1, 1);
        const Oracle oracle(t.x.values, c);
        t.mean.values = bench.input(kElementType<T>, oracle.mean).values;
        t.spread.values = bench.input(kElementType<T>, oracle.variance).values;
        t.y.given = t.mean.given = t.spread.given = true;
        const Values dx = gradientOfSource(c, t, dy);
        Values unit;
        for (size_t i = 0; i < c.size(); ++i)
            unit.push_back((t.x[i] - t.mean[i / c.columns]) / std::sqrt(t.spread[i / c.columns] + kEpsilon));
        Sizes sizes;
        LayerNormGradTiling tiling;
        GetLayerNormGradMaxMinTmpSize(c.both(), sizeof(T), false, sizes.most, sizes.least);
        GetLayerNormGradNDTilingInfo(c.both(), sizes.least, sizeof(T), false, tiling);
        bench.check(
            sizes,
            [&](const auto& tmp) {
                LayerNormGrad<T>(t.x.as<T>(), dy.as<T>(), dy.as<T>(), t.x.as<T>(), t.spread.as<T>(), t.mean.as<T>(),
                                 t.gamma.as<T>(), tmp, T(kEpsilon), tiling);
            },
            [&] {
                EXPECT_TRUE(matches(t.x, dx));
                EXPECT_TRUE(matches(dy, unit));
            });
    });
}

TEST(LayerNormGradBeta, SumsOverTheRows) {
    forEachCase([]<typename T>(Bench& bench, const Case& c, Arch arch) {
        const Buffer& unit = bench.random(kElementType<T>, c.size(), -2, 2);
        Buffer& dy = bench.random(kElementType<T>, c.size(), -1, 1);
        dy.values[2] = INFINITY;
        const Buffer& gamma = bench.output(kElementType<T>, c.columns);
        const Buffer& beta = bench.output(kElementType<T>, c.columns);
        Values ofGamma(c.columns);
        Values ofBeta(c.columns);
        for (size_t i = 0; i < c.size(); ++i) {
            ofGamma[i % c.columns] += dy[i] * unit[i];
            ofBeta[i % c.columns] += dy[i];
        }
        Sizes sizes;
        LayerNormGradBetaTiling tiling;
        GetLayerNormGradBetaMaxMinTmpSize(c.both(), sizeof(T), false, sizes.most, sizes.least);
        GetLayerNormGradBetaNDTilingInfo(c.both(), sizes.least, sizeof(T), false, tiling);
        bench.check(
            sizes,
            [&](const auto& tmp) {
                LayerNormGradBeta<T>(gamma.as<T>(), beta.as<T>(), unit.as<T>(), dy.as<T>(), tmp, tiling);
            },
            [&] {
                EXPECT_TRUE(matches(gamma, ofGamma));
                EXPECT_TRUE(matches(beta, ofBeta));
            },
            arch == Arch::Dav2201);
    });
}

constexpr WelfordUpdateConfig kCarriesRest{true};
constexpr WelfordFinalizeConfig kCorrected{true};

TEST(Welford, UpdatesTheLanesThatItIsAskedTo) {
    forEachCase([]<typename T>(Bench& bench, const Case& c, Arch) {
        Buffer& x = bench.random(kElementType<T>, c.columns, -3, 5);
        x.values[1] = NAN;
        const Buffer& inMean = bench.random(Float, c.columns, -1, 1);
        const Buffer& inSquares = bench.random(Float, c.columns, 0, 9);
        const Buffer& mean = bench.output(Float, c.columns);
        const Buffer& squares = bench.output(Float, c.columns);
        Values means = inMean.values;
        Values sums = inSquares.values;
        for (size_t i = 0; i < c.counted; ++i) {
            means[i] = (3 * inMean[i] + x[i]) / 4;
            sums[i] += 0.75 * std::pow(x[i] - inMean[i], 2);
        }
        Sizes sizes;
        GetWelfordUpdateMaxMinTmpSize(shapeOf({1, c.columns}), sizeof(T), 4, false, true, sizes.most, sizes.least);
        bench.check(
            sizes,
            [&](const auto& tmp) {
                WelfordUpdate<T, float, false, kCarriesRest>(mean.as<float>(), squares.as<float>(), inMean.as<float>(),
                                                             inSquares.as<float>(), x.as<T>(), tmp,
                                                             {1, c.columns, c.counted, 0.25F});
            },
            [&] {
                EXPECT_TRUE(matches(mean, means));
                EXPECT_TRUE(matches(squares, sums));
            });
    });
}

// A row is dealt out to lanes, and the merged lanes must give the moments of the row.
void checkFinalize(Arch arch, uint32_t lanes, uint32_t length, bool withCounts) {
    SCOPED_TRACE(fmt::format("{} values in {} lanes", length, lanes));
    Bench bench(arch);
    const Values x = bench.random(Float, length, -3, 5).values;
    const Oracle byLane(
        x, lanes, [&](size_t i) { return i % lanes; }, [](size_t) { return true; });
    const Oracle whole(x, {1, length, length});
    const uint32_t rounds = (length + lanes - 1) / lanes;
    const uint32_t head = length - (rounds - 1) * lanes;
    Values counts(lanes, rounds - 1);
    std::fill_n(counts.begin(), head, rounds);
    Values sums;
    for (size_t i = 0; i < lanes; ++i) sums.push_back(byLane.variance[i] * counts[i]);
    const Buffer* const tensors[] = {&bench.output(Float, 1), &bench.output(Float, 1), &bench.input(Float, byLane.mean),
                                     &bench.input(Float, sums), &bench.input(Int32, counts)};
    const auto at = [&](size_t i) { return tensors[i]->as<float>(); };
    const auto inverse = [](uint32_t n) { return 1.0F / static_cast<float>(n); };
    const WelfordFinalizePara para{
        rounds, lanes, rounds, head, rounds - 1, lanes - head, inverse(lanes), inverse(length), inverse(length - 1)};
    const bool corrects = arch == Arch::Dav3510 && withCounts;
    Sizes sizes;
    GetWelfordFinalizeMaxMinTmpSize(shapeOf({lanes}), 4, false, sizes.most, sizes.least);
    bench.check(
        sizes,
        [&](const auto& tmp) {
            if (!withCounts) return WelfordFinalize(at(0), at(1), at(2), at(3), tmp, para);
            if (!corrects) return WelfordFinalize(at(0), at(1), at(2), at(3), tensors[4]->as<int32_t>(), tmp, para);
            WelfordFinalize<false, kCorrected>(at(0), at(1), at(2), at(3), tensors[4]->as<int32_t>(), tmp, para);
        },
        [&] {
            EXPECT_TRUE(matches(*tensors[0], whole.mean));
            EXPECT_TRUE(matches(*tensors[1], {whole.variance[0] * length / (corrects ? length - 1 : length)}));
        });
}

TEST(Welford, MergesLanesIntoTheMomentsOfTheRow) {
    for (const Arch arch : kArchs) {
        for (const bool withCounts : {false, true}) {
            checkFinalize(arch, 24, 72, withCounts);
            checkFinalize(arch, 24, 59, withCounts);
            checkFinalize(arch, 2008, 5521, withCounts);
        }
    }
}

TEST(Normalization, RefusesWhatTheChipCannotDo) {
    Bench bench(Arch::Dav2201);
    const Tensors t(bench, Float, kCases[1]);
    LayerNormSeparateTiling tiling;
    tiling.rLength = 32;
    EXPECT_TRUE(bench.refuses(Kind::BadParameter, "in the tiling", [&](const auto& tmp) {
        LayerNorm<float>(BELAY_NORM_TENSORS(t, float, float, float), tmp, 0.0F, {});
    }));
    EXPECT_TRUE(bench.refuses(Kind::BadParameter, "the tiling is for 32", [&](const auto& tmp) {
        LayerNorm<float, float>(BELAY_NORM_TENSORS(t, float, float, float), 0, tmp, {4, 24, 32}, tiling);
    }));
    EXPECT_TRUE(bench.refuses(Kind::Unsupported, "isOutputRstd", [&](const auto& tmp) {
        LayerNorm<float, float, false, kVarianceWithoutBeta>(BELAY_NORM_TENSORS(t, float, float, float), 0, tmp,
                                                             {4, 32, 32}, tiling);
    }));
    EXPECT_TRUE(bench.refuses(Kind::Unsupported, "bfloat16_t", [&](const auto& tmp) {
        LayerNorm<float, bfloat16_t>(BELAY_NORM_TENSORS(t, bfloat16_t, float, float), 0, tmp, {4, 32, 32}, tiling);
    }));
    EXPECT_TRUE(bench.refuses(Kind::BadParameter, "do not add up", [&](const auto& tmp) {
        const auto x = t.x.as<float>();
        WelfordFinalize(x, x, x, x, tmp, {2, 16, 2, 8, 1, 4, 1, 1});
    }));
}

}  // namespace
}  // namespace belay::test
