// The calls that only move elements or count them out: shapes, sorting and sequences.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "belay/library/sequence.h"
#include "belay/library/shape.h"
#include "belay/library/sort.h"
#include "belay/tiling/shape.h"
#include "belay/tiling/sort.h"
#include "harness.h"
#include "numeric/arithmetic.h"

namespace belay::test {
namespace {

using namespace AscendC;
using enum ElementType;
using Shape = std::vector<uint32_t>;

size_t countOf(const Shape& shape) { return std::reduce(shape.begin(), shape.end(), size_t{1}, std::multiplies()); }
TensorShape hostShape(const Shape& shape) { return TensorShape({shape.begin(), shape.end()}); }
uint32_t padded(uint32_t size) { return roundUp(size, 16); }

void forEachIndex(const Shape& shape, const std::function<void(const Shape&)>& visit) {
    Shape index(shape.size());
    for (size_t flat = 0; flat < countOf(shape); ++flat) {
        for (size_t axis = shape.size(), rest = flat; axis-- > 0; rest /= shape[axis]) index[axis] = rest % shape[axis];
        visit(index);
    }
}

size_t offsetOf(const Shape& shape, const Shape& index) {
    size_t offset = 0;
    for (size_t axis = 0; axis < shape.size(); ++axis) offset = offset * shape[axis] + index[axis] % shape[axis];
    return offset;
}

Array broadcastOf(const Array& src, const Shape& from, const Shape& to) {
    Array dst = Array::blank(src.type, countOf(to) + 40);
    forEachIndex(to, [&](const Shape& at) { dst.bits[offsetOf(to, at)] = src.bits[offsetOf(from, at)]; });
    return dst;
}

TEST(Broadcast, AlongOneAxis) {
    const std::pair<Shape, Shape> cases[] = {{{1}, {77}},        {{33}, {33}},       {{19, 1}, {19, 32}},
                                             {{21, 1}, {21, 7}}, {{1, 48}, {5, 48}}, {{1, 1}, {3, 11}}};
    for (const Arch arch : kArchs) {
        for (const ElementType type : {Int8, Half, Float}) {
            for (const auto& [from, to] : cases) {
                const Array src = Array::counting(type, countOf(from));
                Room room;
                GetBroadCastMaxMinTmpSize(platformOf(arch), hostShape(from), hostShape(to), bytesOf(type), false,
                                          room.maximum, room.minimum);
                const auto call = [&, &from = from, &to = to](const Tensors& t) {
                    device::broadcastAxis("Broadcast", t[0], t[1], to.data(), from.data(), std::ssize(to),
                                          from[0] != 1 && to.size() == 2, t.tmp);
                };
                EXPECT_TRUE(gives(arch, {Array::blank(type, countOf(to) + 40), src},
                                  arch == Arch::Dav2201 ? room : Room{}, call, {broadcastOf(src, from, to)}));
            }
        }
    }
}

TEST(Broadcast, DynamicShapes) {
    const std::pair<Shape, Shape> cases[] = {{{3, 1, 5}, {3, 7, 5}},
                                             {{1, 4, 1, 1}, {3, 4, 2, 9}},
                                             {{2, 1, 3, 1, 2, 1, 2, 1, 3}, {2, 2, 3, 3, 2, 2, 2, 2, 3}}};
    for (const ElementType type : {Uint8, BFloat16, Int32, Int64}) {
        for (const auto& [from, to] : cases) {
            const Array src = Array::counting(type, countOf(from));
            const std::vector arrays{Array::blank(type, countOf(to) + 40), src};
            const auto call = [&from = from, &to = to](const Tensors& t) {
                BroadcastTiling tiling;
                GetBroadcastTilingInfo<float>(to.size(), to.data(), from.data(), false, tiling);
                device::broadcastAsPlanned(t[0], t[1], to.data(), from.data(), &tiling);
            };
            EXPECT_TRUE(gives(Arch::Dav3510, arrays, {}, call, {broadcastOf(src, from, to)}));
            if (type != BFloat16) continue;
            EXPECT_TRUE(passesAudit(Arch::Dav3510, arrays, call));
            EXPECT_TRUE(refuses(Arch::Dav2201, Kind::Unsupported, "dynamic shapes", arrays, call));
        }
    }
}

TEST(Broadcast, Refusals) {
    const auto refused = [](Arch arch, Kind kind, const char* text, Shape from, Shape to) {
        return refuses(arch, kind, text, {Array::blank(Float, 64), Array::blank(Float, 64)}, [&](const Tensors& t) {
            BroadCast<float, 2, 0>(t.as<float>(0), t.as<float>(1), to.data(), from.data());
        });
    };
    EXPECT_TRUE(refused(Arch::Dav2201, Kind::Misaligned, "20 bytes", {1, 5}, {4, 5}));
    EXPECT_TRUE(refused(Arch::Dav2201, Kind::BadParameter, "axis is 0", {4, 1}, {4, 8}));
    EXPECT_TRUE(refused(Arch::Dav3510, Kind::BadParameter, "neither 1 nor 4", {2, 8}, {4, 8}));
    EXPECT_TRUE(refused(Arch::Dav3510, Kind::OutOfBounds, "more than UB holds", {1, 8}, {UINT32_MAX, 8}));
}

TEST(Pad, AddsReplacesAndRemovesColumns) {
    struct Case {
        uint32_t width, original, left, right, pitch;
    };
    for (const Arch arch : kArchs) {
        for (const ElementType type : {Half, Int32}) {
            for (const Case c : {Case{27, 27, 2, 3, 32}, Case{32, 29, 0, 2, 32}}) {
                const Array src = Array::counting(type, 16 * c.width);
                Array dst = Array::blank(type, 16 * c.pitch);
                forEachIndex({16, c.pitch}, [&](const Shape& at) {
                    const bool isPadding = at[1] < c.left || at[1] - c.left - c.original < c.right;
                    dst.bits[at[0] * c.pitch + at[1]] =
                        isPadding ? bitsOfValue(type, -321) : src.bits[at[0] * c.width + at[1] - c.left];
                });
                Room room;
                PadTiling tiling;
                GetPadMaxMinTmpSize(hostShape({16, c.width}), bytesOf(type), room.maximum, room.minimum);
                PadTilingFunc(hostShape({16, c.width}), hostShape({16, c.original}), room.minimum, bytesOf(type),
                              tiling);
                const auto call = [&](const Tensors& t) {
                    device::padRows(t[0], t[1], PadParams(c.left, c.right, -321), tiling, t.tmp);
                };
                EXPECT_TRUE(gives(arch, {Array::blank(type, 16 * c.pitch), src},
                                  arch == Arch::Dav2201 && c.left != 0 ? room : Room{}, call, {dst}));
            }
        }
        const Array src = Array::counting(Float, 5 * 24);
        Array dst = Array::blank(Float, 5 * 24);
        forEachIndex({5, 21}, [&](const Shape& at) { dst.bits[at[0] * 21 + at[1]] = src.bits[at[0] * 24 + at[1]]; });
        UnPadTiling tiling;
        UnPadTilingFunc(hostShape({5, 24}), 0, 4, tiling);
        EXPECT_TRUE(gives(arch, {Array::blank(Float, 5 * 24), src}, {},
                          [&](const Tensors& t) {
                              UnPad(t.as<float>(0), t.as<float>(1), {0, 3}, tiling);
                          },
                          {dst}));
    }
}

// A tensor's shape in memory, and the index there of an element of the logical tensor.
struct Placement {
    Shape shape;
    std::function<Shape(const Shape&)> indexOf;
};

testing::AssertionResult moves(Arch arch, ElementType type, const Shape& logical, const Placement& from,
                               const Placement& to, Room room, const Routine& routine) {
    const Array src = Array::counting(type, countOf(from.shape));
    Array dst{type, std::vector<uint64_t>(countOf(to.shape))};
    forEachIndex(logical, [&](const Shape& at) {
        dst.bits[offsetOf(to.shape, to.indexOf(at))] = src.bits[offsetOf(from.shape, from.indexOf(at))];
    });
    return gives(arch, {Array::blank(type, dst.bits.size()), src}, room, routine, {dst});
}

testing::AssertionResult transposes(Arch arch, ElementType type, uint32_t number, const Shape& logical,
                                    const Placement& from, const Placement& to) {
    Room room;
    ConfusionTransposeTiling tiling;
    GetTransposeMaxMinTmpSize(hostShape(logical), bytesOf(type), number, room.maximum, room.minimum);
    GetTransposeTilingInfo(hostShape(logical), room.minimum, bytesOf(type), number, tiling);
    return moves(arch, type, logical, from, to, room,
                 [&](const Tensors& t) {
                     device::transposeAxes("Transpose", t[0], t[1], static_cast<TransposeType>(number), tiling, t.tmp);
                 })
           << " in case " << number;
}

TEST(Transpose, Heads) {
    const uint32_t b = 2, n = 3, s = 32;
    for (const Arch arch : kArchs) {
        for (const auto& [type, d] : {std::pair{Half, 32U}, std::pair{Float, 21U}, std::pair{Int16, 5U}}) {
            const uint32_t D = padded(d), H = padded(n * d), each = d;
            const auto h = [=](const Shape& i) { return i[1] * each + i[3]; };
            const Placement headFractals{{b, n, D / 16, s, 16}, [](auto& i) {
                                             return Shape{i[0], i[1], i[3] / 16, i[2], i[3]};
                                         }};
            const Placement fractals{{b, H / 16, s, 16}, [=](auto& i) { return Shape{i[0], h(i) / 16, i[2], h(i)}; }};
            const Placement results[] = {{{b, s, n, D},
                                          [](auto& i) {
                                              return Shape{i[0], i[2], i[1], i[3]};
                                          }},
                                         {{b, s, D / 16, n, 16},
                                          [](auto& i) {
                                              return Shape{i[0], i[2], i[3] / 16, i[1], i[3]};
                                          }},
                                         headFractals,
                                         {{b, n, s, D}, std::identity()},
                                         {{b, s, H},
                                          [=](auto& i) {
                                              return Shape{i[0], i[2], h(i)};
                                          }},
                                         fractals};
            for (uint32_t number = 1; number <= 6; ++number) {
                EXPECT_TRUE(transposes(arch, type, number, {b, n, s, number <= 2 ? D : d},
                                       number == 3 || number == 4 ? fractals : headFractals, results[number - 1]));
            }
        }
    }
}

TEST(Transpose, PlainAxes) {
    const auto permuted = [](Arch arch, ElementType type, uint32_t number, const Shape& shape, const Shape& order) {
        const auto reorder = [&](const Shape& values) {
            Shape result;
            for (const uint32_t axis : order) result.push_back(values[axis]);
            return result;
        };
        return transposes(arch, type, number, shape, {shape, std::identity()}, {reorder(shape), reorder});
    };
    for (const Arch arch : kArchs) EXPECT_TRUE(permuted(arch, Float, 7, {32, 48}, {1, 0}));
    for (const ElementType type : {Int8, BFloat16, Float}) {
        EXPECT_TRUE(permuted(Arch::Dav3510, type, 13, {7, 13}, {1, 0}));
        EXPECT_TRUE(permuted(Arch::Dav3510, type, 13, {3, 7, 13}, {0, 2, 1}));
        EXPECT_TRUE(permuted(Arch::Dav3510, type, 14, {3, 7, 13}, {1, 0, 2}));
        EXPECT_TRUE(permuted(Arch::Dav3510, type, 15, {3, 7, 13}, {2, 1, 0}));
    }
    EXPECT_TRUE(transposes(Arch::Dav3510, Uint8, 16, {6, 96}, {{6, 96}, std::identity()},
                           {{6, 3, 16, 2}, [](auto& i) {
                                return Shape{i[1] / 16, i[0] / 2, i[1], i[0]};
                            }}));
    EXPECT_TRUE(
        refuses(Arch::Dav2201, Kind::Unsupported, "transposeType 14", {Array::blank(Float, 8)}, [](const Tensors& t) {
            Transpose(t.as<float>(0), t.as<float>(0), TransposeType::TRANSPOSE_ND2ND_102, ConfusionTransposeTiling());
        }));
}

TEST(TransData, PacksAndUnpacksRaggedVolumes) {
    const uint32_t n = 3, c = 18, d = 2, h = 3, w = 2;
    const Shape logical{n, c, d, h, w};
    const Placement plain{{n, c, d, 16}, [](auto& i) { return Shape{i[0], i[1], i[2], i[3] * w + i[4]}; }};
    const std::pair<DataFormat, Placement> formats[] = {
        {DataFormat::NDC1HWC0,
         {{n, d, 2, h, w, 16}, [](auto& i) { return Shape{i[0], i[2], i[1] / 16, i[3], i[4], i[1]}; }}},
        {DataFormat::FRACTAL_Z_3D,
         {{d, 2, h, w, 1, 16, 16}, [](auto& i) { return Shape{i[2], i[1] / 16, i[3], i[4], i[0] / 16, i[0], i[1]}; }}}};
    const auto extents = [](const Shape& shape) {
        device::Extents result{static_cast<uint32_t>(shape.size()), {}};
        std::ranges::copy(shape, result.sizes);
        return result;
    };
    for (const Arch arch : kArchs) {
        for (const auto& [format, packed] : formats) {
            for (const bool packs : {true, false}) {
                const TransDataConfig config{packs ? DataFormat::NCDHW : format, packs ? format : DataFormat::NCDHW};
                const Shape &from = packs ? logical : packed.shape, &to = packs ? packed.shape : logical;
                Room room;
                ASSERT_TRUE(GetTransDataMaxMinTmpSize(platformOf(arch), hostShape(from), hostShape(to), ge::DT_FLOAT16,
                                                      config, room.maximum, room.minimum));
                EXPECT_TRUE(moves(arch, Half, logical, packs ? plain : packed, packs ? packed : plain, room,
                                  [&](const Tensors& t) {
                                      device::changeFormat(t[0], t[1], config, extents(to), extents(from), t.tmp);
                                  }));
            }
        }
    }
}

// With ties, and for floats both infinities and a NaN of each sign.
std::vector<double> scoresOf(ElementType type, size_t count, bool withNans) {
    const bool isSigned = !TypeSet(Uint8, Uint16, Uint32, Uint64).contains(type);
    const double scale = bitsOf(type) == 64 ? 0x1p50 + 1 : type == Int32 ? 65537 : type == Float ? 0x1p-140 : 1;
    std::vector<double> values;
    for (size_t i = 0; i < count; ++i)
        values.push_back((static_cast<int>(i * 37 % 101 % 89) - (isSigned ? 44 : 0)) * scale);
    if (!TypeSet(Half, BFloat16, Float).contains(type)) return values;
    values[3] = INFINITY;
    values[9] = -INFINITY;
    if (withNans) values[5] = NAN, values[11] = -NAN;
    return values;
}

// NaNs come first.
std::vector<size_t> orderOf(const double* values, size_t count, bool descending) {
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t i) {
        return std::isnan(values[i]) ? std::pair(0, 0.0) : std::pair(1, descending ? -values[i] : values[i]);
    });
    return order;
}

TEST(Sort, IsStableForEveryType) {
    struct Case {
        SortType algorithm;
        ElementType type, indexType;
        uint32_t count, bytesEach[3];  // with no index, a made one and a given one
    };
    constexpr auto kRadix = SortType::RADIX_SORT;
    const Case cases[] = {{kRadix, Int8, Int64, 301, {7, 5, 7}},
                          {kRadix, Uint16, Int32, 77, {9, 13, 13}},
                          {kRadix, BFloat16, Uint32, 130, {9, 13, 13}},
                          {kRadix, Float, Uint64, 333, {11, 15, 19}},
                          {kRadix, Int32, Int32, 65, {11, 15, 15}},
                          {kRadix, Int64, Int32, 99, {15, 19, 19}},
                          {kRadix, Uint64, Int64, 50, {15, 19, 23}},
                          {SortType::MERGE_SORT, Half, Uint32, 160, {8, 8, 8}},
                          {SortType::MERGE_SORT, Float, Uint32, 32, {8, 8, 8}}};
    for (const Case& c : cases) {
        for (int variant = 0; variant < 6; ++variant) {
            const SortConfig config{c.algorithm, variant >= 3, variant % 3 == 2, variant % 3 != 0};
            const std::vector<double> values = scoresOf(c.type, c.count, c.algorithm != kRadix);
            const ElementType indexType = config.hasSrcIndex ? c.indexType : Uint32;
            const std::vector arrays{Array::blank(c.type, 4 * c.count), Array::blank(indexType, c.count),
                                     Array::of(c.type, values), Array::counting(indexType, c.count)};
            std::vector expected{Array::blank(c.type, c.count), arrays[1]};
            size_t place = 0;
            for (const size_t i : orderOf(values.data(), c.count, config.isDescend)) {
                if (config.hasDstIndex) expected[1].bits[place] = config.hasSrcIndex ? arrays[3].bits[i] : i;
                expected[0].bits[place++] = arrays[2].bits[i];
            }
            const uint32_t bytes = c.bytesEach[variant % 3] * roundUp(c.count, 32) + (c.algorithm == kRadix ? 512 : 0);
            const auto call = [&](const Tensors& t) {
                device::sortValues({t[0], t[2], t[1], t[3]}, config, false, c.count, t.tmp);
            };
            EXPECT_TRUE(gives(Arch::Dav3510, arrays, {bytes, bytes}, call, expected)) << variant;
            if (c.type == Int32 && variant == 2) {
                EXPECT_TRUE(passesAudit(Arch::Dav3510, arrays, call));
            }
        }
    }
    EXPECT_TRUE(refuses(Arch::Dav2201, Kind::Unsupported, "SortConfig", {Array::blank(Float, 8)},
                        [](const Tensors& t) { Sort(t.as<float>(0), t.as<float>(0), 8); }));
}

void checkTopK(Arch arch, ElementType type, const device::TopKChoices& choices, int32_t k, const TopKInfo& info,
               Room room) {
    const bool small = choices.mode == TopKMode::TOPK_NSMALL;
    const bool merges = choices.config.algo == TopKAlgo::MERGE_SORT;
    const size_t rows = info.outter, inner = info.inner;
    const size_t valuePitch = small ? k : roundUp(k, 32 / bytesOf(type)), indexPitch = small ? k : roundUp(k, 8);
    const std::vector<double> values = scoresOf(type, rows * inner, merges);
    const std::vector arrays{Array::blank(type, rows * valuePitch), Array::blank(Int32, rows * indexPitch),
                             Array::of(type, values), Array::counting(Int32, small ? rows * inner : inner),
                             Array::of(Bool, {0, 1, 0})};
    std::vector expected{arrays[0], arrays[1]};
    for (size_t row = 0; row < rows; ++row) {
        const std::vector<size_t> order = orderOf(&values[row * inner], merges ? inner : info.n, choices.largest);
        for (int32_t j = 0; j < k; ++j) {
            expected[0].bits[row * valuePitch + j] = arrays[2].bits[row * inner + order[j]];
            const uint64_t index = choices.hasIndex ? arrays[3].bits[(small ? row * inner : 0) + order[j]] : order[j];
            expected[1].bits[row * indexPitch + j] = choices.hasFinish && row == 1 ? info.n : index;
        }
    }
    TopkTiling tiling;
    ASSERT_TRUE(TopKTilingFunc(platformOf(arch), info.inner, info.outter, k, bytesOf(type), choices.hasIndex,
                               choices.mode, choices.largest, tiling));
    if (merges) {
        GetTopKMaxMinTmpSize(platformOf(arch), info.inner, info.outter, false, choices.hasIndex, choices.mode,
                             choices.largest, bytesOf(type), room.maximum, room.minimum);
    }
    const auto call = [&](const Tensors& t) {
        device::topK({t[0], t[2], t[1], t[3]}, t[4], choices, k, info, tiling, t.tmp);
    };
    EXPECT_TRUE(gives(arch, arrays, room, call, expected)) << small << choices.hasIndex << choices.largest;
}

TEST(TopK, ByMerging) {
    for (const Arch arch : kArchs) {
        for (int variant = 0; variant < 8; ++variant) {
            const ElementType type = variant & 1 ? Half : Float;
            const bool hasIndex = variant & 2, largest = variant & 4;
            checkTopK(arch, type, {TopKMode::TOPK_NORMAL, {}, hasIndex, hasIndex, false, largest}, 37, {3, 224, 219},
                      {});
            checkTopK(arch, type, {TopKMode::TOPK_NSMALL, {}, hasIndex, false, false, largest}, 7,
                      {variant == 0 ? 1 : 19, 32, 32}, {});
        }
    }
}

TEST(TopK, ByRadixLeavesOutThePadding) {
    constexpr TopKConfig kRadix{TopKAlgo::RADIX_SELECT, TopKOrder::UNSET, true};
    // Candidates, histogram, keys, made indices, and the sort of k values.
    checkTopK(Arch::Dav3510, Int16, {TopKMode::TOPK_NORMAL, kRadix, false, false, false, true}, 21, {3, 96, 70},
              {192 + 512 + 192 + 384 + 928});
    checkTopK(Arch::Dav3510, Uint64, {TopKMode::TOPK_NORMAL, kRadix, true, false, false, true}, 5, {2, 64, 61},
              {2048 + 512 + 1120});
    checkTopK(Arch::Dav3510, Float, {TopKMode::TOPK_NSMALL, kRadix, true, false, false, false}, 3, {5, 32, 17},
              {128 + 512 + 128 + 992});
}

TEST(Arange, CountsExactlyWhereTheTypeCan) {
    for (const Arch arch : kArchs) {
        for (const ElementType type : {Int16, Half, Int32, Float, Int64}) {
            for (const int32_t count : {1, 13, 100, 707}) {
                const double first = type == Int64 ? 0x1p40 : -300, step = type == Half || type == Float ? 0.5 : 3;
                std::vector<double> terms(count);
                for (int32_t i = 0; i < count; ++i) terms[i] = first + i * step;
                const auto call = [&](const Tensors& t) {
                    device::progression("Arange", t[0], bitsOfValue(type, first), bitsOfValue(type, step), count);
                };
                const std::vector arrays{Array::blank(type, count)};
                EXPECT_TRUE(type == Int64 && arch == Arch::Dav2201
                                ? refuses(arch, Kind::Unsupported, "int64_t", arrays, call)
                                : gives(arch, arrays, {}, call, {Array::of(type, terms)}));
            }
        }
    }
}

// The known answers of the Random123 library.
TEST(PhiloxRandom, GivesThePublishedNumbers) {
    const Array ofZeros{Uint32, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}};
    const auto generates = [](const Array& expected, const Routine& call) {
        return gives(Arch::Dav3510, {Array::blank(expected.type, 64)}, {}, call, {expected});
    };
    EXPECT_TRUE(generates(ofZeros, [](const Tensors& t) {
        PhiloxRandom<10>(t.as<uint32_t>(0), {0, 0}, {0, 0, 0, 0}, 4);
    }));
    EXPECT_TRUE(generates({Uint32, {0x5f6fb709, 0x0d893f64, 0x4f121f81, 0x5A5A5A5A}}, [](const Tensors& t) {
        PhiloxRandom(t.as<uint32_t>(0), {0, 0}, {0, 0, 0, 0}, 3);
    }));
    EXPECT_TRUE(generates({Uint32, {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}, [](const Tensors& t) {
        PhiloxRandom<10>(t.as<uint32_t>(0), {0xa4093822, 0x299f31d0}, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
                         4);
    }));
    // The second row's counter carries through all four words, to zero.
    const auto wraps = [](const Tensors& t) {
        PhiloxRandom<10>(t.as<float>(0), {0, 0}, {~2U, ~0U, ~0U, ~0U}, {12, 2, 8});
        device::unpadRows(t[0], t[0].advanced(32), {}, {.srcHeight = 1, .srcWidth = 8}, {});
    };
    std::vector<double> fractions;
    for (const uint64_t word : ofZeros.bits) fractions.push_back(std::ldexp(word % (1 << 23), -23));
    EXPECT_TRUE(generates(Array::of(Float, fractions), wraps));
    EXPECT_TRUE(passesAudit(Arch::Dav3510, {Array::blank(Float, 64)}, wraps));
}

template <typename Tiling>
Shape wordsOf(const Tiling& tiling) {
    Shape words(sizeof(tiling) / sizeof(uint32_t));
    tiling.SaveToBuffer(words.data(), sizeof(tiling));
    return words;
}

// The figures are those that the vendor's functions give for the same arguments.
TEST(ShapeQueries, FillTilingsAsTheVendorDoes) {
    optiling::PadTiling pad;
    PadTilingFunc(hostShape({300, 1000}), hostShape({300, 999}), 5000, 2, pad);
    optiling::UnPadTiling unpad;
    UnPadTilingFunc(hostShape({300, 1000}), 5000, 4, unpad);
    const auto transpose = [](uint32_t number) {
        optiling::ConfusionTransposeTiling tiling;
        GetTransposeTilingInfo(hostShape({2, 3, 300, 31}), 5000, 4, number, tiling);
        return wordsOf(tiling);
    };
    const auto topK = [](int32_t inner, TopKMode mode, bool largest) {
        optiling::TopkTiling tiling;
        TopKTilingFunc(platformOf(Arch::Dav2201), inner, 3, 21, 2, false, mode, largest, tiling);
        return wordsOf(tiling);
    };
    // clang-format off
    EXPECT_EQ(wordsOf(pad), (Shape{
        300, 1000, 999, 984, 62, 255, 1, 45, 255000, 255984, 4, 64, 1024, 64, 15, 40, 48, 64, 4687, 32, 254, 0, 8,
        0, 4, 0}));
    EXPECT_EQ(wordsOf(unpad), (Shape{
        300, 1000, 4, 64, 512, 64, 16, 40}));
    EXPECT_EQ(transpose(1), (Shape{
        8, 2, 3, 32, 304, 2, 1024, 64, 4864, 4, 768, 9728, 29184, 96, 48, 24576, 0, 0}));
    EXPECT_EQ(transpose(3), (Shape{
        8, 2, 3, 31, 2, 93, 6, 19, 96, 304, 2, 32, 1, 4864, 6, 29184, 29184, 0}));
    EXPECT_EQ(transpose(4), (Shape{
        8, 2, 3, 31, 93, 6, 19, 2, 32, 1, 4864, 6, 9728, 512, 256, 29184, 29184, 2}));
    EXPECT_EQ(transpose(5), (Shape{
        8, 2, 3, 31, 93, 6, 19, 2, 96, 4864, 1536, 768, 29184, 29184, 2, 0, 0, 0}));
    EXPECT_EQ(topK(352, TopKMode::TOPK_NORMAL, true), (Shape{
        3520, 1056, 1408, 11, 88, 24, 32, 96, 42, 84, 4, 8, 12, 4, 704, 2, 2816, 88, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}));
    EXPECT_EQ(topK(32, TopKMode::TOPK_NSMALL, false), (Shape{
        704, 96, 384, 0, 0, 24, 0, 63, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 480, 512, 0, 0, 2863311530, 682, 286331153,
        286331153, 69905, 0}));
    // clang-format on
}

TEST(ShapeQueries, ZeroTheirResultsForBadArguments) {
    Room room{1, 1};
    testing::internal::CaptureStderr();
    GetPadMaxMinTmpSize(hostShape({4}), 4, room.maximum, room.minimum);
    ConfusionTransposeTiling tiling;
    GetTransposeTilingInfo(hostShape({1, 2, 16, 16}), 0, 2, 1, tiling);
    TopkTiling topK;
    EXPECT_FALSE(TopKTilingFunc(platformOf(Arch::Dav2201), 48, 1, 1, 4, false, TopKMode::TOPK_NORMAL, true, topK));
    EXPECT_EQ(testing::internal::GetCapturedStderr(),
              "belay: GetPadMaxMinTmpSize: the shape [4] has too few axes\n"
              "belay: GetTransposeTilingInfo: stackBufferSize is 0, but must be at least 512\n"
              "belay: TopKTilingFunc: inner is 48, but must be a multiple of 32\n");
    EXPECT_EQ(room.minimum + room.maximum + tiling.param1 + topK.allDataSize, 0U);
}

}  // namespace
}  // namespace belay::test
