#include "aclnnop/aclnn_matmul.h"
#include "aclnnop/aclnn_npu_format_cast.h"
#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "harness.h"

namespace belay::test {
namespace {

using WeightLayout = EngineTest;
BELAY_ON_EVERY_ENGINE(WeightLayout);
using chip::Arch;

aclnnStatus transform(aclTensor* weight) {
    return run([&](auto size, auto executor) { return aclnnTransMatmulWeightGetWorkspaceSize(weight, size, executor); },
               aclnnTransMatmulWeight);
}

aclnnStatus formatCast(const aclTensor* source, aclTensor* target) {
    return run(
        [&](auto size, auto executor) { return aclnnNpuFormatCastGetWorkspaceSize(source, target, size, executor); },
        aclnnNpuFormatCast);
}

Dims dimsFrom(decltype(&aclGetStorageShape) getter, const aclTensor* tensor) {
    int64_t* values = nullptr;
    uint64_t count = 0;
    EXPECT_EQ(getter(tensor, &values, &count), ACLNN_SUCCESS);
    const Dims dims(values, values + count);
    delete[] values;
    return dims;
}

aclnnStatus storageFor(const aclTensor* source, int format, int additional, View& view) {
    int64_t* values = nullptr;
    uint64_t count = 0;
    int actual = 0;
    const aclnnStatus status =
        aclnnNpuFormatCastCalculateSizeAndFormat(source, format, additional, &values, &count, &actual);
    view.storage.assign(values, values + count);
    view.format = static_cast<aclFormat>(actual);
    delete[] values;
    return status;
}

Bytes fillRandomly(DeviceTensor& tensor, std::mt19937& random) {
    Bytes bytes = tensor.bytes();
    for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random());
    tensor.setBytes(bytes);
    return bytes;
}

// The documented index formula, a nibble at a time, for a [batch, rows, columns] view.
Bytes packed(const Bytes& plain, int bits, const Dims& shape, const Dims& strides, int64_t c0) {
    const int64_t r1 = (shape[1] + 15) / 16;
    const int64_t matrixSize = (shape[2] + c0 - 1) / c0 * r1 * 16 * c0;
    Bytes result(shape[0] * matrixSize * bits / 8, 0);
    for (int64_t i = 0; i < countOf(shape); ++i) {
        const int64_t b = i / (shape[1] * shape[2]), r = i / shape[2] % shape[1], c = i % shape[2];
        int64_t from = (b * strides[0] + r * strides[1] + c * strides[2]) * bits;
        int64_t to = (b * matrixSize + (c / c0 * r1 + r / 16) * 16 * c0 + r % 16 * c0 + c % c0) * bits;
        for (int done = 0; done < bits; done += 4, from += 4, to += 4) {
            result[to / 8] |= static_cast<uint8_t>(((plain[from / 8] >> (from % 8)) & 0xF) << (to % 8));
        }
    }
    return result;
}

TEST_P(WeightLayout, CalculatesPaddedSizes) {
    useArchitecture(Arch::Dav2201);
    uint64_t size = 0;
    const auto calculate = [&](const Dims& shape, std::optional<aclDataType> type = std::nullopt) {
        const aclIntArray* array = aclCreateIntArray(shape.data(), shape.size());
        const aclnnStatus status =
            type ? aclnnCalculateMatmulWeightSizeV2(array, *type, &size) : aclnnCalculateMatmulWeightSize(array, &size);
        aclDestroyIntArray(array);
        return status;
    };
    const auto sizeOf = [&](const Dims& shape, std::optional<aclDataType> type = std::nullopt) {
        return calculate(shape, type) == ACLNN_SUCCESS ? size : UINT64_MAX;
    };
    EXPECT_EQ(sizeOf({510, 510}), 262144U);
    EXPECT_EQ(sizeOf({3, 17, 1}), 3U * 32 * 16);
    EXPECT_EQ(sizeOf({0, 7}), 0U);
    EXPECT_EQ(sizeOf({1 << 20, 1 << 20}), uint64_t{1} << 40);
    EXPECT_EQ(sizeOf({510, 270}, ACL_INT8), 147456U);
    EXPECT_EQ(sizeOf({510, 270}, ACL_FLOAT), 147456U);
    EXPECT_EQ(sizeOf({510, 270}, ACL_BF16), 512U * 272);
    EXPECT_TRUE(refused(calculate({0, 7}, ACL_INT8), 161002, "no size may be 0"));
    EXPECT_TRUE(refused(calculate({7}), 161002, "tensorShape is [7]"));
    EXPECT_TRUE(refused(calculate({-7, 7}), 161002, "negative"));
    EXPECT_TRUE(refused(calculate({INT64_MAX, 1}), 161002, "63 bits"));
    EXPECT_TRUE(refused(aclnnCalculateMatmulWeightSize(nullptr, &size), 161001, "tensorShape is null"));
    useArchitecture(Arch::Dav3510);
    EXPECT_TRUE(refused(calculate({3, 17, 1}), 161002, "dav-3510"));
    EXPECT_EQ(sizeOf({3, 17, 1}, ACL_FLOAT16), 3U * 32 * 16);
}

TEST_P(WeightLayout, TransformsInPlaceFromAnyStrides) {
    for (const auto& [type, bits] : {std::pair(ACL_FLOAT16, 16), std::pair(ACL_INT8, 8)}) {
        // dav-3510 takes a batch only of int8.
        const int skipped = on3510() && type != ACL_INT8 ? 1 : 0;
        const auto trimmed = [&](const Dims& dims) { return Dims(dims.begin() + skipped, dims.end()); };
        const Dims shape = {2 - skipped, 150, 271}, dense = {150 * 271, 271, 1};
        for (const Dims& strides : {dense, transposedStrides(shape), gappedStrides(shape), Dims{0, 0, 1}}) {
            DeviceTensor weight(
                {.type = type, .shape = trimmed(shape), .strides = trimmed(strides), .allocated = 170000});
            Bytes expected = fillRandomly(weight, random_);
            const int64_t c0 = 256 / bits;
            std::ranges::copy(packed(expected, bits, shape, strides, c0), expected.begin());
            ASSERT_EQ(transform(weight), ACLNN_SUCCESS) << aclGetRecentErrMsg();
            EXPECT_TRUE(weight.bytes() == expected);
            EXPECT_EQ(dimsFrom(aclGetStorageShape, weight), trimmed({2, (271 + c0 - 1) / c0, 10, 16, c0}));
            EXPECT_EQ(dimsFrom(aclGetViewStrides, weight), trimmed(dense));
            aclFormat format = ACL_FORMAT_UNDEFINED;
            aclGetFormat(weight, &format);
            EXPECT_EQ(format, ACL_FORMAT_ND);
            EXPECT_TRUE(refused(transform(weight), 161002, "NZ already"));
        }
    }
}

TEST_P(WeightLayout, TransformedTransposedWeightMultipliesAsItsLogicalMatrix) {
    const DeviceTensor self({ACL_BF16, {1, 2}}, {1, 10});
    const DeviceTensor weight({.type = ACL_BF16, .shape = {2, 3}, .strides = {1, 2}, .offset = 16, .allocated = 272},
                              {1, 2, 3, 4, 5, 6});
    const DeviceTensor out({ACL_BF16, {1, 3}});
    ASSERT_EQ(transform(weight), ACLNN_SUCCESS) << aclGetRecentErrMsg();
    ASSERT_EQ(
        run([&](auto size,
                auto executor) { return aclnnMatmulWeightNzGetWorkspaceSize(self, weight, out, 1, size, executor); },
            aclnnMatmulWeightNz),
        ACLNN_SUCCESS);
    EXPECT_EQ(out.values(), (Values{41, 52, 63}));
}

TEST_P(WeightLayout, TransformRefusesAndChangesNothing) {
    const DeviceTensor unpadded({ACL_FLOAT16, {20, 19}}, randomValues(20 * 19, random_));
    const Bytes before = unpadded.bytes();
    EXPECT_TRUE(
        refused(transform(unpadded), 161002, "takes 2048 bytes with its NZ padding, but its allocation has only 760"));
    EXPECT_TRUE(unpadded.bytes() == before);
    EXPECT_EQ(dimsFrom(aclGetStorageShape, unpadded), (Dims{20, 19}));
    EXPECT_TRUE(refused(transform(DeviceTensor({ACL_FLOAT, {16, 16}})), 161002, "has type ACL_FLOAT,"));
    EXPECT_TRUE(refused(transform(nullptr), 161001, "mmWeightRef is null"));
    EXPECT_EQ(transform(DeviceTensor({ACL_FLOAT16, {0, 16}})), ACLNN_SUCCESS);
    useArchitecture(Arch::Dav3510);
    EXPECT_TRUE(refused(transform(DeviceTensor({ACL_FLOAT16, {2, 16, 16}})), 161002, "has rank 3"));
    EXPECT_EQ(transform(DeviceTensor({ACL_INT8, {2, 16, 32}})), ACLNN_SUCCESS);
}

TEST_P(WeightLayout, FormatCastGoesToNzAndBack) {
    struct Case {
        Arch arch;
        aclDataType type;
        int bits, additional, c0, format;
    };
    const Case cases[] = {{Arch::Dav2201, ACL_BF16, 16, -1, 16, 29},
                          {Arch::Dav2201, ACL_UINT32, 32, -1, 8, 29},
                          {Arch::Dav2201, ACL_INT8, 8, ACL_FLOAT16, 16, 29},
                          {Arch::Dav3510, ACL_HIFLOAT8, 8, -1, 32, 29},
                          {Arch::Dav3510, ACL_FLOAT4_E2M1, 4, -1, 64, 29},
                          {Arch::Dav3510, ACL_INT32, 32, ACL_BF16, 16, 50},
                          {Arch::Dav3510, ACL_FLOAT, 32, ACL_FLOAT8_E4M3FN, 32, 51}};
    for (const Case& each : cases) {
        for (const Dims& shape : {Dims{2, 21, 70}, Dims{2, 33, 67}, Dims{1, 1030, 6}}) {
            useArchitecture(each.arch);
            DeviceTensor source({each.type, shape});
            const Bytes plain = fillRandomly(source, random_);
            View view{each.type, shape};
            ASSERT_EQ(storageFor(source, 29, each.additional, view), ACLNN_SUCCESS) << aclGetRecentErrMsg();
            EXPECT_EQ(view.format, each.format);
            const DeviceTensor nz(view);
            ASSERT_EQ(formatCast(source, nz), ACLNN_SUCCESS) << aclGetRecentErrMsg();
            EXPECT_TRUE(nz.bytes() == packed(plain, each.bits, shape, {shape[1] * shape[2], shape[2], 1}, each.c0));

            ASSERT_EQ(storageFor(nz, 2, -1, view), ACLNN_SUCCESS);
            EXPECT_EQ(view.storage, shape);
            const DeviceTensor back(view);
            ASSERT_EQ(formatCast(nz, back), ACLNN_SUCCESS) << aclGetRecentErrMsg();
            EXPECT_TRUE(back.bytes() == plain);
        }
    }
}

TEST_P(WeightLayout, FormatCastRefuses) {
    useArchitecture(Arch::Dav2201);
    constexpr aclDataType h = ACL_FLOAT16;
    const DeviceTensor source({h, {20, 19}}), empty({h, {0, 19}}), row({h, {1, 19}});
    const DeviceTensor nz({h, {20, 19}, {}, 0, ACL_FORMAT_FRACTAL_NZ, {2, 2, 16, 16}});
    View view{};
    EXPECT_TRUE(refused(storageFor(nullptr, 29, -1, view), 161002, "srcTensor is null"));
    EXPECT_TRUE(refused(storageFor(source, 29, ACL_DOUBLE, view), 161002, "additionalDtype is 11"));
    EXPECT_TRUE(refused(storageFor(source, 3, -1, view), 361001, "dstFormat is 3"));
    EXPECT_TRUE(refused(storageFor(empty, 29, -1, view), 361001, "must not be empty"));
    EXPECT_TRUE(refused(aclnnNpuFormatCastCalculateSizeAndFormat(source, 29, -1, nullptr, nullptr, nullptr), 161001,
                        "dstShape"));
    EXPECT_TRUE(refused(formatCast(source, nullptr), 161001, "dstTensor is null"));
    EXPECT_TRUE(refused(formatCast(source, DeviceTensor({h, {20, 19}})), 161002, "only ND (2) to NZ (29) and back"));
    EXPECT_TRUE(refused(formatCast(DeviceTensor({h, {20, 19}, {1, 20}}), nz), 161002, "must be contiguous"));
    EXPECT_TRUE(refused(formatCast(DeviceTensor({h, {40, 19}}), nz), 161002, "must be stored as [2, 3, 16, 16]"));
    EXPECT_TRUE(refused(formatCast(DeviceTensor({ACL_FLOAT, {20, 19}}), nz), 161002, "not converted"));
    EXPECT_TRUE(nz.bytes() == Bytes(2048, 0xFF));
    EXPECT_EQ(storageFor(row, 29, -1, view), ACLNN_SUCCESS);
    useArchitecture(Arch::Dav3510);
    EXPECT_TRUE(refused(storageFor(row, 29, -1, view), 161002, "more than 1 row"));
    EXPECT_TRUE(refused(storageFor(empty, 29, -1, view), 161002, "must not be empty"));
    EXPECT_TRUE(refused(storageFor(DeviceTensor({ACL_UINT32, {4, 4}}), 29, -1, view), 161002, "ACL_UINT32"));
}

}  // namespace
}  // namespace belay::test
