#include "aclnnop/aclnn_cast.h"
#include "harness.h"

namespace belay::test {
namespace {

using Cast = OperatorTest;

aclnnStatus cast(const aclTensor* self, aclDataType type, aclTensor* out) {
    return run([&](auto size, auto executor) { return aclnnCastGetWorkspaceSize(self, type, out, size, executor); },
               aclnnCast);
}

struct Elements {
    aclDataType type;
    Bytes bytes;
};

template <typename T>
Elements of(aclDataType type, std::initializer_list<T> values) {
    const auto* first = reinterpret_cast<const uint8_t*>(values.begin());
    return {type, Bytes(first, first + values.size() * sizeof(T))};
}

void expectCast(int64_t count, const Elements& from, const Elements& to) {
    DeviceTensor self({from.type, {count}});
    self.setBytes(from.bytes);
    const DeviceTensor out({to.type, {count}});
    ASSERT_EQ(cast(self, to.type, out), ACLNN_SUCCESS) << aclGetRecentErrMsg();
    EXPECT_EQ(out.bytes(), to.bytes) << "from type " << from.type << " to " << to.type;
}

TEST_F(Cast, ConvertsBetweenEveryPairOfTypes) {
    useArchitecture(chip::Arch::Dav3510);
    // 1, 0, 3 and 2 in each type.
    const Elements forms[] = {of<int8_t>(ACL_INT8, {1, 0, 3, 2}),
                              of<uint8_t>(ACL_UINT8, {1, 0, 3, 2}),
                              of<int16_t>(ACL_INT16, {1, 0, 3, 2}),
                              of<uint16_t>(ACL_UINT16, {1, 0, 3, 2}),
                              of<int32_t>(ACL_INT32, {1, 0, 3, 2}),
                              of<uint32_t>(ACL_UINT32, {1, 0, 3, 2}),
                              of<int64_t>(ACL_INT64, {1, 0, 3, 2}),
                              of<uint64_t>(ACL_UINT64, {1, 0, 3, 2}),
                              of<float>(ACL_FLOAT, {1, 0, 3, 2}),
                              of<double>(ACL_DOUBLE, {1, 0, 3, 2}),
                              of<uint16_t>(ACL_FLOAT16, {0x3C00, 0, 0x4200, 0x4000}),
                              of<uint16_t>(ACL_BF16, {0x3F80, 0, 0x4040, 0x4000}),
                              of<uint32_t>(ACL_COMPLEX32, {0x3C00, 0, 0x4200, 0x4000}),
                              of<float>(ACL_COMPLEX64, {1, 0, 0, 0, 3, 0, 2, 0}),
                              of<double>(ACL_COMPLEX128, {1, 0, 0, 0, 3, 0, 2, 0}),
                              {ACL_FLOAT8_E5M2, {0x3C, 0, 0x42, 0x40}},
                              {ACL_FLOAT8_E4M3FN, {0x38, 0, 0x44, 0x40}},
                              {ACL_HIFLOAT8, {0x08, 0, 0x14, 0x10}},
                              {ACL_FLOAT4_E2M1, {0x02, 0x45}}};
    for (const Elements& from : forms) {
        for (const Elements& to : forms) expectCast(4, from, to);
        expectCast(4, from, {ACL_BOOL, {1, 0, 1, 1}});
        expectCast(4, from, {ACL_INT4, {0x01, 0x23}});
        expectCast(4, from, {ACL_FLOAT4_E1M2, {0x04, 0x77}});
    }
}

TEST_F(Cast, RoundsOnceAndSaturates) {
    expectCast(6, of<float>(ACL_FLOAT, {2.9F, -2.9F, NAN, 3e9F, -INFINITY, 0.5F}),
               of<int32_t>(ACL_INT32, {2, -2, 0, INT32_MAX, INT32_MIN, 0}));
    expectCast(3, of<double>(ACL_DOUBLE, {-1, 1e30, 0x1p63}),
               of<uint64_t>(ACL_UINT64, {0, UINT64_MAX, uint64_t{1} << 63}));
    expectCast(3, of<int32_t>(ACL_INT32, {-1, 300, 128}), of<int8_t>(ACL_INT8, {-1, 44, -128}));
    expectCast(2, of<double>(ACL_DOUBLE, {1 + 0x1p-11, 1 + 0x1p-11 + 0x1p-40}),
               of<uint16_t>(ACL_FLOAT16, {0x3C00, 0x3C01}));
    constexpr int64_t kTie = (int64_t{1} << 60) + (int64_t{1} << 52);
    expectCast(3, of<int64_t>(ACL_INT64, {kTie, kTie + 1, -kTie - 1}),
               of<uint16_t>(ACL_BF16, {0x5D80, 0x5D81, 0xDD81}));
    expectCast(1, of<uint64_t>(ACL_UINT64, {UINT64_MAX}), of<float>(ACL_FLOAT, {0x1p64F}));
    expectCast(3, of<float>(ACL_COMPLEX64, {0, 2, 0, 0, NAN, 0}), {ACL_BOOL, {1, 0, 1}});
    expectCast(2, of<float>(ACL_COMPLEX64, {1, 2, 3, 4}), of<double>(ACL_COMPLEX128, {1, 2, 3, 4}));
    expectCast(2, of<float>(ACL_COMPLEX64, {1, 2, 3, 4}), of<float>(ACL_FLOAT, {1, 3}));
    expectCast(3, {ACL_BOOL, {0, 1, 7}}, of<float>(ACL_FLOAT, {0, 1, 1}));
}

TEST_F(Cast, FollowsStridesOnBothSides) {
    for (const Dims& shape : {Dims{3, 170, 171}, Dims{1, 1}}) {
        const Values values = randomValues(countOf(shape), random_);
        const DeviceTensor self({ACL_FLOAT, shape, transposedStrides(shape), 3}, values);
        for (const aclDataType type : {ACL_BF16, ACL_FLOAT}) {
            Values expected = values;
            for (double& value : expected) value = roundedTo(type, roundedTo(ACL_FLOAT, value));
            const DeviceTensor out({type, shape, gappedStrides(shape), 1});
            ASSERT_EQ(cast(self, type, out), ACLNN_SUCCESS);
            EXPECT_TRUE(near(out.values(), expected, 0));
        }
    }
    const DeviceTensor scalar({ACL_FLOAT16, {}});
    ASSERT_EQ(cast(DeviceTensor({ACL_FLOAT, {}}, {2.5}), ACL_FLOAT16, scalar), ACLNN_SUCCESS);
    EXPECT_EQ(scalar.values(), Values{2.5});
    EXPECT_EQ(cast(DeviceTensor({ACL_FLOAT, {2, 0}}), ACL_INT8, DeviceTensor({ACL_INT8, {2, 0}})), ACLNN_SUCCESS);
}

TEST_F(Cast, Refuses) {
    const DeviceTensor self({ACL_FLOAT, {2, 3}}), out({ACL_FLOAT16, {2, 3}}), deep({ACL_FLOAT, Dims(9, 1)});
    EXPECT_TRUE(
        refused(cast(self, ACL_BF16, out), 161002, "out has type ACL_FLOAT16, but must have dtype, which is ACL_BF16"));
    EXPECT_TRUE(refused(cast(DeviceTensor({ACL_FLOAT, {3, 2}}), ACL_FLOAT16, out), 161002, "out has shape [2, 3]"));
    EXPECT_TRUE(refused(cast(DeviceTensor({ACL_HIFLOAT8, {2, 3}}), ACL_FLOAT16, out), 161002, "on dav-2201"));
    EXPECT_TRUE(refused(cast(deep, ACL_FLOAT, deep), 161002, "rank 9"));
    EXPECT_TRUE(refused(cast(nullptr, ACL_FLOAT16, out), 161001, "self is null"));
    useArchitecture(chip::Arch::Dav3510);
    EXPECT_TRUE(refused(cast(DeviceTensor({ACL_INT4, {2, 3}}), ACL_FLOAT16, out), 161002, "self has type ACL_INT4"));
    EXPECT_TRUE(out.bytes() == Bytes(12, 0xFF));
}

}  // namespace
}  // namespace belay::test
