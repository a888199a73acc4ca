#include "belay/library/softmax.h"

#include "belay/ascendc/vector_fill.h"
#include "belay/tiling/softmax.h"
#include "bench.h"

namespace belay::test {
namespace {

using namespace AscendC;
using enum ElementType;

struct SoftmaxCase {
    uint32_t rows;
    uint32_t columns;
    uint32_t counted;
    bool nz = false;

    size_t at(size_t row, size_t column) const {
        return nz ? (column / 16 * rows + row) * 16 + column % 16 : row * columns + column;
    }
    size_t size() const { return size_t{rows} * columns; }
    SoftMaxShapeInfo info() const { return {rows, columns, rows, counted}; }
    TensorShape shape() const { return shapeOf({rows, columns}); }
    std::string name() const { return fmt::format("{} by {} of {}{}", rows, counted, columns, nz ? ", NZ" : ""); }

    template <typename Element>
    Values each(const Element& element) const {
        Values values(size());
        for (size_t row = 0; row < rows; ++row) {
            for (size_t column = 0; column < columns; ++column) values[at(row, column)] = element(row, at(row, column));
        }
        return values;
    }
    Values sums(const Values& x) const {
        Values totals(rows);
        for (size_t i = 0; i < size_t{rows} * counted; ++i) totals[i / counted] += x[at(i / counted, i % counted)];
        return totals;
    }
    Values maxima(const Values& x, Values largest = {}) const {
        largest.resize(rows, -INFINITY);
        for (size_t i = 0; i < size_t{rows} * counted; ++i) {
            const double value = x[at(i / counted, i % counted)];
            if (std::isnan(value) || value > largest[i / counted]) largest[i / counted] = value;
        }
        return largest;
    }
    Values weights(const Values& x, const Values& largest) const {
        return each([&](size_t row, size_t i) { return std::exp(x[i] - largest[row]); });
    }
};

// Many bands, ragged ends, and rows longer than the smallest buffer.
constexpr SoftmaxCase kNd[] = {{1, 16, 1}, {75, 32, 29}, {11, 208, 197}, {2, 3008, 2990}};
constexpr SoftmaxCase kNz[] = {{48, 16, 9, true}, {16, 160, 147, true}};

template <typename Test>
void forEachCase(bool withNz, const Test& test) {
    std::vector<SoftmaxCase> cases(std::begin(kNd), std::end(kNd));
    if (withNz) cases.insert(cases.end(), std::begin(kNz), std::end(kNz));
    forRealsOnBothChips([&]<typename T>(Arch arch) {
        for (const SoftmaxCase& c : cases) {
            SCOPED_TRACE(c.name());
            Bench bench(arch);
            test.template operator()<T>(bench, c, arch);
        }
    });
}

// The first rows hold a masked element, nothing but masked ones, a NaN, an infinity, extremes and subnormals.
Buffer& scores(Bench& bench, const SoftmaxCase& c, ElementType type) {
    Buffer& x = bench.random(type, c.size(), -4, 4);
    if (c.rows < 8) return x;
    x.values[c.at(0, 1)] = -INFINITY;
    x.values[c.at(2, 3)] = NAN;
    x.values[c.at(3, 0)] = INFINITY;
    x.values[c.at(4, 2)] = 65504;
    x.values[c.at(4, 4)] = -65504;
    for (size_t column = 0; column < c.columns; ++column) {
        x.values[c.at(1, column)] = -INFINITY;
        x.values[c.at(5, column)] = column % 2 == 0 ? -0.0 : type == Half ? 0x1p-24 : 0x1p-140;
    }
    return x;
}

Sizes softmaxSizes(const SoftmaxCase& c, uint32_t size) {
    return {GetSoftMaxMaxTmpSize(c.shape(), size, false), GetSoftMaxMinTmpSize(c.shape(), size, false)};
}

TEST(Softmax, GivesWeightsSumsAndMaxima) {
    forEachCase(true, []<typename T>(Bench& bench, const SoftmaxCase& c, Arch) {
        constexpr ElementType kType = kElementType<T>;
        const Buffer& x = scores(bench, c, kType);
        const Buffer& y = bench.output(kType, c.size());
        const Buffer& logs = bench.output(kType, c.size());
        const Buffer& sum = bench.output(kType, c.rows * perBlock(kType));
        const Buffer& max = bench.output(kType, c.rows * perBlock(kType));
        const Values largest = c.maxima(x.values);
        const Values weights = c.weights(x.values, largest);
        const Values sums = c.sums(weights);
        const auto call = [&]<bool nz>(const Bench::Temporary& tmp) {
            LogSoftMax<T, false, nz>(logs.as<T>(), sum.as<T>(), max.as<T>(), x.as<T>(), tmp, {}, c.info());
            SoftMax<T, false, false, nz>(y.as<T>(), sum.as<T>(), max.as<T>(), x.as<T>(), tmp, {}, c.info());
        };
        bench.check(
            softmaxSizes(c, sizeof(T)),
            [&](const auto& tmp) { c.nz ? call.template operator()<true>(tmp) : call.template operator()<false>(tmp); },
            [&] {
                EXPECT_TRUE(matches(y, c.each([&](size_t row, size_t i) { return weights[i] / sums[row]; }), 0));
                EXPECT_TRUE(matches(logs, c.each([&](size_t row, size_t i) { return log10(weights[i] / sums[row]); })));
                EXPECT_TRUE(matches(sum, repeated(sums, perBlock(kType)), 0));
                EXPECT_TRUE(near(max.values, repeated(largest, perBlock(kType)), 0));
            });
    });
}

TEST(Softmax, WorksInPlaceOnTheShapeOfItsTensor) {
    forEachCase(false, []<typename T>(Bench& bench, const SoftmaxCase& c, Arch) {
        const Buffer& x = scores(bench, c, kElementType<T>);
        const Values weights = c.weights(x.values, c.maxima(x.values));
        const Values sums = c.sums(weights);
        bench.check(
            softmaxSizes(c, sizeof(T)),
            [&](const auto& tmp) {
                const uint32_t padded[] = {c.rows, 1, c.columns};
                const uint32_t original[] = {c.rows, 1, c.counted};
                LocalTensor<T> tensor = x.as<T>();
                tensor.SetShapeInfo({3, padded, 3, original, DataFormat::ND});
                SoftMax(tensor, tensor, tmp, {});
            },
            [&] { EXPECT_TRUE(matches(x, c.each([&](size_t row, size_t i) { return weights[i] / sums[row]; }), 0)); });
    });
}

TEST(Softmax, SimpleFormTakesItsTotals) {
    forEachCase(false, []<typename T>(Bench& bench, const SoftmaxCase& c, Arch arch) {
        const Buffer& x = scores(bench, c, kElementType<T>);
        const Buffer& y = bench.output(kElementType<T>, c.size());
        const Values sums = bench.random(Float, c.rows, 1, 9).values;
        const Values largest = bench.random(Float, c.rows, 2, 5).values;
        const Buffer& sum = bench.input(Float, repeated(sums, 8));
        const Buffer& max = bench.input(Float, repeated(largest, 8));
        const Values weights = c.weights(x.values, largest);
        bench.check(
            softmaxSizes(c, sizeof(float)),
            [&](const auto& tmp) {
                SimpleSoftMax<T>(y.as<T>(), sum.as<float>(), max.as<float>(), x.as<T>(), tmp, {}, c.info());
            },
            [&] { EXPECT_TRUE(matches(y, c.each([&](size_t row, size_t i) { return weights[i] / sums[row]; }), 0)); },
            arch == Arch::Dav2201);
    });
}

// One block of a longer row, after others that left totals. The totals are updated in place.
struct Update {
    Update(Bench& bench, const SoftmaxCase& c, ElementType type, ElementType totalsType, bool packed = false)
        : lanes(packed ? 1 : perBlock(totalsType)),
          x(scores(bench, c, type)),
          y(bench.output(type, c.size())),
          expMax(bench.output(type, c.rows * (packed ? 1 : perBlock(type)))),
          sums(bench.random(totalsType, c.rows, 1, 30).values),
          largest(bench.random(totalsType, c.rows, 2, 6).values),
          sum(bench.input(totalsType, repeated(sums, lanes))),
          max(bench.input(totalsType, repeated(largest, lanes))) {
        const Values before = std::exchange(largest, c.maxima(x.values, largest));
        weights = c.weights(x.values, largest);
        const Values added = c.sums(weights);
        for (size_t row = 0; row < c.rows; ++row) {
            rescale.push_back(std::exp(before[row] - largest[row]));
            carried.push_back(rescale[row] * sums[row]);
            sums[row] = carried[row] + added[row];
        }
    }

    void verify(const Values& results, const Values& corrections) const {
        EXPECT_TRUE(matches(y, results, 0));
        EXPECT_TRUE(matches(expMax, repeated(corrections, expMax.values.size() / sums.size()), 0));
        EXPECT_TRUE(matches(sum, repeated(sums, lanes), 0));
        EXPECT_TRUE(near(max.values, repeated(largest, lanes), 0));
    }

    size_t lanes;
    const Buffer &x, &y, &expMax;
    Values sums, largest;
    const Buffer &sum, &max;
    Values weights, rescale, carried;
};

#define BELAY_UPDATE_TENSORS(u, T, S) \
    u.sum.as<S>(), u.max.as<S>(), u.x.as<T>(), u.expMax.as<T>(), u.sum.as<S>(), u.max.as<S>()

Sizes flashV2Sizes(const SoftmaxCase& c, uint32_t size, uint32_t totalsSize, bool update, bool packed = false) {
    return {GetSoftMaxFlashV2MaxTmpSize(c.shape(), size, totalsSize, update, false, packed),
            GetSoftMaxFlashV2MinTmpSize(c.shape(), size, totalsSize, update, false, packed)};
}

TEST(SoftmaxFlash, NormalisesByTheUpdatedSum) {
    forEachCase(false, []<typename T>(Bench& bench, const SoftmaxCase& c, Arch) {
        const Update u(bench, c, kElementType<T>, kElementType<T>);
        Values shares;
        for (size_t row = 0; row < c.rows; ++row) shares.push_back(u.carried[row] / u.sums[row]);
        bench.check(
            {GetSoftMaxFlashMaxTmpSize(c.shape(), sizeof(T), true, false),
             GetSoftMaxFlashMinTmpSize(c.shape(), sizeof(T), true, false)},
            [&](const auto& tmp) {
                SoftmaxFlash<T>(u.y.as<T>(), BELAY_UPDATE_TENSORS(u, T, T), tmp, {}, true, c.info());
            },
            [&] { u.verify(c.each([&](size_t row, size_t i) { return u.weights[i] / u.sums[row]; }), shares); });
    });
}

TEST(SoftmaxFlashV2, UpdatesTotalsInFloat) {
    forEachCase(true, []<typename T>(Bench& bench, const SoftmaxCase& c, Arch arch) {
        const Update u(bench, c, kElementType<T>, Float);
        bench.check(
            flashV2Sizes(c, sizeof(T), sizeof(float), true),
            [&](const auto& tmp) {
                if (!c.nz)
                    return SoftmaxFlashV2<T, true>(u.y.as<T>(), BELAY_UPDATE_TENSORS(u, T, float), tmp, {}, c.info());
                SoftmaxFlashV2<T, true, false, false, true>(u.y.as<T>(), BELAY_UPDATE_TENSORS(u, T, float), tmp, {},
                                                            c.info());
            },
            [&] { u.verify(u.weights, u.rescale); }, arch == Arch::Dav2201 || c.nz);
    });
}

constexpr SoftmaxConfig kPacked{false, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};

TEST(SoftmaxFlashV2, PacksItsTotalsAndGivesTheMaximaOfTheBlock) {
    forEachCase(false, []<typename T>(Bench& bench, const SoftmaxCase& c, Arch) {
        const Update u(bench, c, kElementType<T>, kElementType<T>, true);
        const Buffer& blockMax = bench.output(kElementType<T>, c.rows);
        const SoftMaxTiling tiling = SoftMaxFlashV2TilingFunc(c.info(), sizeof(T), sizeof(T), 65536);
        bench.check(
            flashV2Sizes(c, sizeof(T), sizeof(T), true, true),
            [&](const auto& tmp) {
                SoftmaxFlashV2<T, true, false, false, false, kPacked>(
                    u.y.as<T>(), blockMax.as<T>(), BELAY_UPDATE_TENSORS(u, T, T), tmp, tiling, c.info());
            },
            [&] {
                u.verify(u.weights, u.rescale);
                EXPECT_TRUE(near(blockMax.values, c.maxima(u.x.values), 0));
            });
    });
}

TEST(SoftmaxFlashV2, StartsWithoutReadingOrCorrectingEarlierTotals) {
    forEachCase(false, []<typename T>(Bench& bench, const SoftmaxCase& c, Arch) {
        const Update u(bench, c, kElementType<T>, Float);
        const Values largest = c.maxima(u.x.values);
        const Values weights = c.weights(u.x.values, largest);
        // The size for either a first block or an update is taken.
        Sizes sizes = flashV2Sizes(c, sizeof(T), sizeof(float), false);
        sizes.least = std::min(sizes.least, flashV2Sizes(c, sizeof(T), sizeof(float), true).least);
        bench.check(
            sizes,
            [&](const auto& tmp) {
                SoftmaxFlashV2<T>(u.y.as<T>(), u.sum.as<float>(), u.max.as<float>(), u.x.as<T>(), LocalTensor<T>(),
                                  LocalTensor<float>(), LocalTensor<float>(), tmp, {}, c.info());
                Duplicate(u.expMax.as<T>(), T(0), static_cast<int32_t>(u.expMax.values.size()));
            },
            [&] {
                EXPECT_TRUE(matches(u.y, weights, 0));
                EXPECT_TRUE(matches(u.sum, repeated(c.sums(weights), 8), 0));
                EXPECT_TRUE(near(u.max.values, repeated(largest, 8), 0));
            });
    });
}

// The scores with each eighth of a row shifted by `gain` times what its assigned mean lacks of the row's.
Values shiftedBySegments(const SoftmaxCase& c, const Values& x, const Values& means, double gain) {
    Values local(size_t{c.rows} * 8);
    for (size_t i = 0; i < x.size(); ++i) {
        const size_t column = i % c.columns;
        local[i / c.columns * 8 + (column < 512 ? column / 64 : column % 64 / 8)] += x[i] * 8 / c.columns;
    }
    return c.each([&](size_t row, size_t i) { return x[i] - (means[row] - local[i * 8 / c.columns]) * gain; });
}

TEST(SoftmaxFlashV3, ShiftsByMeansOfSegments) {
    constexpr double kGain = 3;
    for (const Arch arch : kArchs) {
        for (const auto& [c, update] :
             {std::pair{SoftmaxCase{8, 512, 512}, false}, {{8, 576, 576}, true}, {{8, 1984, 1984}, true}}) {
            SCOPED_TRACE(c.name());
            Bench bench(arch);
            const Buffer& x = bench.random(Half, c.size(), -1, 3);
            const Buffer& y = bench.output(Half, c.size());
            const Buffer& expMax = bench.input(Half, Values(size_t{c.rows} * 16));
            Values means = bench.random(Float, c.rows, 0.5, 1.5).values;
            Values sums = bench.random(Float, c.rows, 1, 30).values;
            Values largest = bench.random(Float, c.rows, 2, 5).values;
            const Buffer& mean = bench.input(Float, repeated(means, 8));
            const Buffer& sum = bench.input(Float, repeated(sums, 8));
            const Buffer& max = bench.input(Float, repeated(largest, 8));

            Values own = c.sums(x.values);
            for (double& each : own) each /= c.columns;
            const Values shifted = shiftedBySegments(c, x.values, own, kGain);
            Values base = c.maxima(shifted);
            Values rescale(c.rows);
            for (size_t row = 0; row < c.rows; ++row) {
                const double running = update ? (own[row] + 2 * means[row]) / 3 : own[row];
                const double drift = (own[row] - running) * kGain;
                const double before = update ? largest[row] + (means[row] - running) * kGain : -INFINITY;
                largest[row] = std::max(base[row] + drift, before);
                base[row] = largest[row] - drift;
                rescale[row] = std::exp(before - largest[row]);
                means[row] = running;
            }
            const Values weights = c.weights(shifted, base);
            const Values added = c.sums(weights);
            for (size_t row = 0; row < c.rows; ++row) sums[row] = sums[row] * rescale[row] + added[row];

            Sizes sizes;
            GetSoftMaxFlashV3MaxMinTmpSize(c.shape(), 2, 4, sizes.most, sizes.least, update);
            const auto call = [&, &shape = c]<bool continues>(const Bench::Temporary& tmp) {
                SoftmaxFlashV3<half, float, continues>(
                    y.as<half>(), mean.as<float>(), sum.as<float>(), max.as<float>(), x.as<half>(), expMax.as<half>(),
                    mean.as<float>(), sum.as<float>(), max.as<float>(), tmp, {},
                    {shape.rows, shape.columns, shape.rows, shape.columns, 3, 8, 0.75F});
            };
            bench.check(
                sizes,
                [&, continues = update](const auto& tmp) {
                    continues ? call.template operator()<true>(tmp) : call.template operator()<false>(tmp);
                },
                [&] {
                    EXPECT_TRUE(matches(y, weights));
                    EXPECT_TRUE(matches(expMax, repeated(rescale, 16)));
                    EXPECT_TRUE(matches(mean, repeated(means, 8)));
                    EXPECT_TRUE(matches(sum, repeated(sums, 8)));
                    EXPECT_TRUE(matches(max, repeated(largest, 8)));
                });
        }
    }
}

TEST(SoftmaxGrad, SubtractsTheWeightedSum) {
    forEachCase(true, []<typename T>(Bench& bench, const SoftmaxCase& c, Arch arch) {
        constexpr ElementType kType = kElementType<T>;
        Buffer& dy = bench.random(kType, c.size(), -1, 1);
        if (c.rows > 8) dy.values[c.at(7, 2)] = NAN;
        const Buffer& y = bench.random(kType, c.size(), 0, 1);
        const Buffer& front = bench.output(kType, c.rows * perBlock(kType));
        const Values sums = c.sums(c.each([&](size_t, size_t i) { return dy[i] * y[i]; }));
        const Values expected = c.each([&](size_t row, size_t i) { return (dy[i] - sums[row]) * y[i]; });
        const auto call = [&]<bool nz>(const Bench::Temporary& tmp) {
            SoftmaxGradFront<T, false, nz>(front.as<T>(), dy.as<T>(), y.as<T>(), tmp, {}, c.info());
            SoftmaxGrad<T, false, nz>(y.as<T>(), dy.as<T>(), y.as<T>(), tmp, {}, false, c.info());
        };
        bench.check(
            {GetSoftMaxGradMaxTmpSize(c.shape(), sizeof(T), false, false),
             GetSoftMaxGradMinTmpSize(c.shape(), sizeof(T), false, false)},
            [&](const auto& tmp) { c.nz ? call.template operator()<true>(tmp) : call.template operator()<false>(tmp); },
            [&] {
                EXPECT_TRUE(matches(front, repeated(sums, perBlock(kType)), 2));
                EXPECT_TRUE(matches(y, expected, 2));
            },
            arch == Arch::Dav2201 || c.nz);
    });
}

TEST(AdjustSoftMaxRes, ReplacesTheRowsWhoseMaximumHasTheBits) {
    forEachCase(true, []<typename T>(Bench& bench, const SoftmaxCase& c, Arch) {
        const Buffer& y = bench.random(kElementType<T>, c.size(), 0, 1);
        Values largest(c.rows, -0.0);
        for (size_t row = 1; row < c.rows; row += 3) largest[row] = 0;
        const Buffer& blocks = bench.input(kElementType<T>, repeated(largest, perBlock(kElementType<T>)));
        const Buffer& packed = bench.input(Float, largest);
        const Values expected = c.each([&](size_t row, size_t i) { return row % 3 == 1 ? 2.5 : y[i]; });
        bench.check(
            {},
            [&](const auto&) {
                const bool replaced =
                    c.nz ? AdjustSoftMaxRes<T, T, true>(y.as<T>(), blocks.as<T>(), 0, T(2.5), c.info())
                         : AdjustSoftMaxRes<T, float, false, 1>(y.as<T>(), packed.as<float>(), 0, T(2.5), c.info());
                EXPECT_EQ(replaced, c.rows > 1);
            },
            [&] { EXPECT_TRUE(near(y.values, expected, 0)); });
    });
}

TEST(Softmax, LeavesRowsOfPaddingAloneUnlessTheChipWouldNot) {
    for (const Arch arch : kArchs) {
        Bench bench(arch);
        const Buffer& x = bench.input(Float, Values(32, 3));
        SoftMaxTiling tiling;
        SoftMaxTilingFunc(shapeOf({4, 8}), 4, 4096, tiling);
        const double last = arch == Arch::Dav2201 ? 0.125 : 3;
        bench.check(
            softmaxSizes({3, 8, 8}, 4),
            [&](const auto& tmp) {
                SoftMax(x.as<float>(), x.as<float>(), tmp, tiling, {4, 8, 3, 8});
            },
            [&] {
                EXPECT_TRUE(near(x.values, repeated({0.125, 0.125, 0.125, last}, 8), 0));
            });
    }
}

TEST(Softmax, RefusesWhatTheChipCannotDo) {
    Bench bench(Arch::Dav2201);
    const Buffer& buffer = bench.output(Float, 4096);
    const auto refuses = [&](Kind kind, const char* text, SoftMaxShapeInfo shape) {
        return bench.refuses(kind, text, [&](const auto& tmp) {
            const auto x = buffer.as<float>();
            SoftMax<float, false, true>(x, x, x, x, tmp, {}, shape);
        });
    };
    EXPECT_TRUE(refuses(Kind::BadParameter, "has no shape", {}));
    EXPECT_TRUE(refuses(Kind::Misaligned, "srcK is 12", {2, 12, 2, 12}));
    EXPECT_TRUE(refuses(Kind::BadParameter, "oriSrcK", {2, 64, 2, 65}));
    EXPECT_TRUE(refuses(Kind::BadParameter, "isBasicBlock", {8, 72, 8, 72}));
    EXPECT_TRUE(refuses(Kind::BadParameter, "srcM", {UINT32_MAX, 64, UINT32_MAX, 64}));
    EXPECT_TRUE(refuses(Kind::OutOfBounds, "SoftMax", {4096, 64, 4096, 64}));
    EXPECT_TRUE(bench.refuses(Kind::BadParameter, "outReduceMax", [&](const auto& tmp) {
        const auto x = buffer.as<float>();
        SoftmaxFlashV2<float, true>(x, x, x, x, x, x, x, x, tmp, {}, {8, 8, 8, 8});
    }));
}

}  // namespace
}  // namespace belay::test
