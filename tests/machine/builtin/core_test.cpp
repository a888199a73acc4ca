// Copies, registers, ordering and the cube; tensor traits, the SPM buffer and the vendor's header names.
#include "belay/ascendc/builtin_copy.h"
#include "belay/ascendc/builtin_cube.h"
#include "belay/ascendc/builtin_helpers.h"
#include "belay/ascendc/copy.h"
#include "belay/ascendc/core_info.h"
#include "belay/ascendc/pipe.h"
#include "belay/ascendc/tensor_trait.h"
#include "belay/ascendc/vector_math.h"
#include "check/checked_device.h"
#include "machine/builtin/pointers.h"
#include "support/workspace.h"

namespace belay::test {
namespace {

using namespace AscendC;

static_assert(bcnt1(0xF00D) == 7 && bcnt0(0xF00D) == 57 && sff1(0x50) == 4 && sff0(0x17) == 3 && sff1(0) == -1);
static_assert(sbitset1(5, 60) == 0x1000000000000005 && sbitset0(7, 1) == 5 && GetffstMsg(2, 11) == 0xB21);

void order(pipe_t source, pipe_t destination) {
    set_flag(source, destination, EVENT_ID3);
    wait_flag(source, destination, EVENT_ID3);
}

// Three bursts with gaps, all in elements.
template <typename T>
void copyBursts(std::vector<T>& to, const std::vector<T>& from, size_t length, size_t srcGap, size_t dstGap) {
    for (size_t i = 0; i < 3 * length; ++i) to[i + i / length * dstGap] = from[i + i / length * srcGap];
}

TEST(CopyBuiltins, MoveBurstsOfBlocks) {
    const auto source = shuffled<int32_t>(400, 1237), held = shuffled<int32_t>(400, 577, -1);
    std::vector<int32_t> first = held, second = held, third = held;
    copyBursts(first, source, 40, 8, 16);
    copyBursts(second, first, 32, 24, 8);
    copyBursts(third, second, 16, 32, 24);
    for (const Arch arch : kArchs) {
        Device device(arch);
        const auto in = device.upload(source), out = device.upload(held);
        EXPECT_TRUE(device.runs([&] {
            put(0, held), put(4096, held);
            copy_gm_to_ubuf(at<void>(0), in.GetPhyAddr(), 0, 3, 5, 1, 2);
            copy_ubuf_to_ubuf(at<void>(4096), at<void>(0), 0, 3, 4, 3, 1);
            copy_ubuf_to_gm(out.GetPhyAddr(0), at<void>(4096), 0, 3, 2, 4, 3);
        }));
        EXPECT_TRUE(sameBits(Device::download(out), third));
    }
    Device cube(Arch::Dav2201, KernelType::Cube);
    const auto in = cube.upload(source), out = cube.upload(held);
    EXPECT_TRUE(cube.runs([&] {
        put(0, held, Space::L1);
        copy_gm_to_cbuf(at<void>(0), in.GetPhyAddr(), 0, 3, 5, 1, 2, PAD_NONE);
        copy_cbuf_to_gm(out.GetPhyAddr(0), at<void>(0), 0, 3, 4, 3, 1);
        copy_cbuf_to_fbuf(at<void>(128), at<void>(0), 1, 2, 0, 0);
        EXPECT_TRUE(sameBits(get<int32_t>(128, 64, Space::Fixpipe), {first.begin(), first.begin() + 64}));
    }));
    EXPECT_TRUE(sameBits(Device::download(out), second));
}

TEST(CopyBuiltins, PadRaggedBursts) {
    using CopyIn = decltype(&copy_gm_to_ubuf_align_b8);
    using CopyOut = decltype(&copy_ubuf_to_gm_align_b8);
    const std::tuple<size_t, CopyIn, CopyOut> rows[] = {{1, copy_gm_to_ubuf_align_b8, copy_ubuf_to_gm_align_b8},
                                                        {2, copy_gm_to_ubuf_align_b16, copy_ubuf_to_gm_align_b16},
                                                        {4, copy_gm_to_ubuf_align_b32, copy_ubuf_to_gm_align_b32}};
    const auto source = shuffled<uint8_t>(200, 1, 1);
    for (const auto& row : rows) {
        const size_t size = std::get<0>(row);
        // Each burst is 3 elements of padding, 36 bytes, and padding up to 64. Then a block is skipped.
        std::vector<uint8_t> padded(3 * 96, 0xFF), returned(200, 0);
        for (size_t i = 0; i < padded.size(); ++i) {
            const size_t byte = i % 96 - 3 * size;
            if (i % 96 < 64) padded[i] = byte < 36 ? source[i / 96 * 44 + byte] : static_cast<uint8_t>(0xA1 + i % size);
        }
        copyBursts(returned, padded, 44, 52, 12);
        Device device;
        const auto in = device.upload(source), out = device.upload(std::vector<uint8_t>(200));
        EXPECT_TRUE(device.runs([&] {
            set_mov_pad_val(GetScalarBitcodeValue(0xA4A3A2A1U));
            std::get<1>(row)(at<void>(0), in.GetPhyAddr(), 0, 3, 36, 3, 1, 8, 1);
            EXPECT_TRUE(sameBits(get<uint8_t>(0, padded.size()), padded)) << size;
            std::get<2>(row)(out.GetPhyAddr(0), at<void>(0), 0, 3, 44, 0, 0, 1, 12);
        }));
        EXPECT_TRUE(sameBits(Device::download(out), returned)) << size;
    }
}

template <typename T>
void expectAtomics(void (*setType)()) {
    const std::vector<T> held = {1, 50, -7, 20}, given = {30, -2, -9, 21};
    const std::pair<void (*)(), std::vector<double>> rows[] = {
        {[] {}, {31, 48, -16, 41}},
        {[] { set_atomic_max(), set_atomic_add(); }, {31, 48, -16, 41}},
        {set_atomic_max, {30, 50, -7, 21}},
        {set_atomic_min, {1, -2, -9, 20}},
        {set_atomic_none, {30, -2, -9, 21}}};
    for (const auto& row : rows) {
        Device device;
        const auto out = device.upload(held);
        EXPECT_TRUE(device.runs([&] {
            put(0, given);
            setType();
            row.first();
            copy_ubuf_to_gm_align_b8(out.GetPhyAddr(0), at<void>(0), 0, 1, 4 * sizeof(T), 0, 0, 0, 0);
        }));
        EXPECT_TRUE(near(Device::download(out), row.second, 0)) << nameOf(kElementType<T>);
    }
}

TEST(CopyBuiltins, CombineWithGlobalMemory) {
    expectAtomics<float>(set_atomic_f32);
    expectAtomics<half>(set_atomic_f16);
    expectAtomics<bfloat16_t>(set_atomic_bf16);
    expectAtomics<int8_t>(set_atomic_s8);
    expectAtomics<int16_t>(set_atomic_s16);
    expectAtomics<int32_t>(set_atomic_s32);
    expectAtomics<float>([] { set_ctrl(sbitset1(sbitset1(get_ctrl(), 6), 56)); });
}

TEST(CubeBuiltins, MultiplyMatricesWithABias) {
    constexpr size_t kM = 13, kK = 45, kN = 27;
    std::vector<half> a, b;  // b is transposed
    for (size_t i = 0; i < kM * kK; ++i) a.emplace_back(static_cast<float>(i * 37 % 101) - 50);
    for (size_t i = 0; i < kN * kK; ++i) b.emplace_back(static_cast<float>(i * 53 % 97) - 48);
    const std::vector<float> bias = shuffled(32, 577);
    std::vector<double> expected(kM * kN);
    for (size_t i = 0; i < expected.size(); ++i) {
        expected[i] = bias[i % kN];
        for (size_t k = 0; k < kK; ++k) expected[i] += 2.0 * float(a[i / kN * kK + k]) * float(b[i % kN * kK + k]);
    }
    Device device(Arch::Dav2201, KernelType::Cube);
    const auto left = device.upload(a), right = device.upload(b);
    const auto out = device.upload(std::vector<float>(kM * kN));
    EXPECT_TRUE(device.runs([&] {
        put(8192, bias, Space::L1);
        copy_gm_to_cbuf_multi_nd2nz_b16(at<void>(0), left.GetPhyAddr(), 0, 1, kM, kK, 0, kK, 16, 1, 0);
        copy_gm_to_cbuf_multi_nd2nz_b16(at<void>(4096), right.GetPhyAddr(), 0, 1, kN, kK, 0, kK, 32, 1, 0);
        load_cbuf_to_ca(at<half>(0), at<half>(0), 0, 3, 1, 0, 0, false, inc);
        load_cbuf_to_cb(at<half>(0), at<half>(0), 8, 6, 1, 0, 0, false, inc);
        copy_cbuf_to_bt(128, at<void>(8192), false, 1, 2, 0, 0);
        mad(at<float>(0), at<half>(0), at<half>(0), 128, kM, kK, kN, 0, false, true, false);
        mad(at<float>(0), at<half>(0), at<half>(0), kM, kK, kN, 0, false, false, false);
        set_nd_para(1);
        copy_matrix_cc_to_gm(out.GetPhyAddr(0), at<float>(0), 0, kN, kM, kN, 16, 0, NoQuant, 0, false, true);
    }));
    EXPECT_TRUE(near(Device::download(out), expected, 0));
}

TEST(CubeBuiltins, ChangeLayoutAndType) {
    const auto bytes = shuffled<uint8_t>(250, 1);
    const std::vector<int32_t> sums = shuffled<int32_t>(16, 37, 2, -900);
    const std::vector<half> bias = shuffled<half>(32, 37, 0.5);
    Device device(Arch::Dav2201, KernelType::Cube);
    const auto in = device.upload(bytes);
    const auto out = device.upload(std::vector<half>(16));
    EXPECT_TRUE(device.runs([&] {
        // Three rows of 44 bytes, 60 apart, into panels of five rows.
        copy_gm_to_cbuf_multi_nd2nz_b8(at<void>(0), in.GetPhyAddr(), 0, 1, 3, 44, 0, 60, 5, 1, 0);
        copy_gm_to_cbuf_multi_nd2nz_b32s(at<void>(512), in.GetPhyAddr(), 0, 1, 3, 11, 0, 15, 5, 1, 0);
        const auto panels = get<uint8_t>(0, 1024, Space::L1);
        for (size_t i = 0; i < 2 * 3 * 44; ++i) {
            const size_t row = i / 44 % 3, column = i % 44;
            ASSERT_EQ(panels[i / 132 * 512 + column / 32 * 160 + row * 32 + column % 32], bytes[row * 60 + column]);
        }
        put(0, bias, Space::L1);
        copy_cbuf_to_bt(0, at<void>(0), true, 1, 1, 0, 0);
        EXPECT_TRUE(near(get<float>(0, 32, Space::Bias), bias, 0));

        put(0, sums, Space::L0C);
        set_quant_pre(GetScalarBitcodeValue(0.5F));
        copy_matrix_cc_to_gm(out.GetPhyAddr(0), at<int32_t>(0), 0, 16, 1, 1, 16, 0, DEQF16, 1, false, false);
    }));
    std::vector<double> expected;
    for (const int32_t sum : sums) expected.push_back(std::max(sum, 0) * 0.5);
    EXPECT_TRUE(near(Device::download(out), expected, 0));
}

TEST(CubeBuiltins, KeepAFeatureMapForEachSide) {
    const auto map = shuffled<half>(48 * 16, 37, 0.5);
    EXPECT_TRUE(Device(Arch::Dav2201, KernelType::Cube).runs([&] {
        static constexpr IsResetLoad3dConfig kKeep(false, false);
        const uint8_t twoOnTheLeft[] = {2, 0, 0, 0}, oneOnTheLeft[] = {1, 0, 0, 0};
        put(0, map, Space::L1);
        Load3DSetFMatrixCal(1, 30, twoOnTheLeft);
        Load3DSetFMatrixBCal(1, 31, oneOnTheLeft);
        Load3DSetPaddingCal(half(-3));
        for (const bool right : {false, true}) {
            LoadData3DParamsV2<half> params;
            params.channelSize = params.kExtension = params.mExtension = 16;
            params.fMatrixCtrl = right;
            LoadData<half, kKeep>(LocalTensor<half>(TPosition::A2, 0, 256), LocalTensor<half>(TPosition::A1, 0, 768),
                                  params);
            std::vector<half> expected(right ? 16 : 32, half(-3));
            expected.insert(expected.end(), map.begin(), map.begin() + (right ? 240 : 224));
            EXPECT_TRUE(sameBits(get<half>(0, 256, Space::L0A), expected));
        }
    }));
}

TEST(Builtins, JoinTheCoresOfAMixedKernel) {
    Device device(Arch::Dav2201, KernelType::Mixed1To2, 3);
    const auto shares = device.upload(std::vector<int32_t>(6 * 16)), sums = device.upload(std::vector<int32_t>(3 * 16));
    EXPECT_TRUE(device.runs([&] {
        const int64_t block = get_block_idx();
        if (g_coreType == AIV) {
            const int64_t place = (block * get_subblockdim() + get_subblockid()) * 16;
            shares.SetValue(place, static_cast<int32_t>(100 * get_block_num() + place));
            dcci(shares.GetPhyAddr(place), SINGLE_CACHE_LINE);
            dsb(DSB_ALL);
            ffts_cross_core_sync(PIPE_MTE3, GetffstMsg(2, 5));
        } else {
            wait_flag_dev(5);
            sums.SetValue(block * 16, shares.GetValue(block * 32) + shares.GetValue(block * 32 + 16));
        }
    }));
    for (size_t block = 0; block < 3; ++block) EXPECT_EQ(Device::download(sums)[block * 16], 616 + 64 * block);
}

TEST(Builtins, AreCheckedUnderTheirOwnName) {
    CheckedDevice device;
    const auto data = device.upload(shuffled(8, 577)), out = device.upload(shuffled(8, 1237));
    for (const bool byBarrier : {false, true}) {
        EXPECT_TRUE(device.needsRepair(Kind::Race, Severity::Error, "copy_ubuf_to_gm", [&](bool repaired) {
            copy_gm_to_ubuf(at<void>(0), data.GetPhyAddr(), 0, 1, 1, 0, 0);
            if (repaired) byBarrier ? pipe_barrier(PIPE_ALL) : order(PIPE_MTE2, PIPE_MTE3);
            copy_ubuf_to_gm(out.GetPhyAddr(0), at<void>(0), 0, 1, 1, 0, 0);
        }));
    }
    EXPECT_TRUE(Device().faults(Kind::BadParameter, "pipe_barrier", [] { pipe_barrier(PIPE_S); }));
    EXPECT_TRUE(Device().faults(Kind::BadParameter, "dcci", [] { dcci(nullptr, 2); }));
    EXPECT_TRUE(Device().faults(Kind::Unsupported, "set_ctrl", [] { set_ctrl(sbitset1(0, 2)); }));
    EXPECT_TRUE(Device().faults(Kind::Unsupported, "0x520", [] { ffts_cross_core_sync(PIPE_V, 0x520); }));
    EXPECT_TRUE(Device().faults(Kind::Unsupported, "get_para_base", [] { get_para_base(); }));
}

TEST(TensorTrait, GivesTensorsTheirPositionAndSize) {
    using Std::Int;
    constexpr auto kPadded = MakeLayout(MakeShape(Int<3>(), Int<13>()), MakeStride(Int<16>(), Int<1>()));
    const auto fractals =
        MakeLayout(MakeShape(MakeShape(16, 2), MakeShape(8, 3)), MakeStride(MakeStride(8, 128), MakeStride(1, 256)));
    using Padded = decltype(MakeTensorTrait<float, TPosition::VECIN>(kPadded));
    using Fractals = decltype(MakeTensorTrait<float, TPosition::VECOUT>(fractals));
    static_assert(is_tensorTrait_v<Padded> && !is_tensorTrait_v<float> && decltype(fractals)::size == 0);
    static_assert(MakeLayout(MakeShape(4, 5, 6), MakeStride(0, 0, 0)).GetSize() == 120);
    EXPECT_EQ(fractals(MakeCoord(19, 10)), 3 * 8 + 128 + 2 + 256);
    const std::vector<float> values = shuffled(48, 577);
    std::vector<float> doubled = values;
    for (float& value : doubled) value *= 2;
    Device device;
    const auto data = device.upload(values);
    EXPECT_TRUE(device.runs([&] {
        LocalMemAllocator allocator;
        const auto first = allocator.Alloc<Padded>();
        const auto second = allocator.Alloc<Fractals>(fractals);
        EXPECT_EQ(first.GetSize(), 48U);
        EXPECT_EQ(allocator.GetCurAddr(), (48U + 768U) * 4);
        EXPECT_EQ(second.GetPosition(), static_cast<int32_t>(TPosition::VECOUT));
        EXPECT_EQ(second[8].GetShape(), fractals.GetShape());

        TPipe pipe;
        TQue<TPosition::VECIN, 1> queue;
        pipe.InitBuffer(queue, 1, 192);
        GlobalTensor<TensorTrait<float>> global;
        global.SetGlobalBuffer(data.GetPhyAddr(0));
        const auto local = queue.AllocTensor<TensorTrait<float>>();
        DataCopy(local, global, 48);
        Add(local, local, local, 48);
        DataCopy(global, local, 48);
    }));
    EXPECT_TRUE(sameBits(Device::download(data), doubled));
}

TEST(SpmBuffer, KeepsTensorsInOrderWithTheWorkAround) {
    const std::vector<float> values = shuffled(64, 577), held = shuffled(128, 1237, -1);
    for (const Arch arch : kArchs) {
        CheckedDevice device(arch);
        const auto in = device.upload(values), out = device.upload(values), workspace = device.upload(held);
        const auto kernel = [&](bool isLargeEnough) {
            TPipe pipe;
            const LocalTensor<float> tensor(TPosition::VECCALC, 0, 64);
            pipe.InitSpmBuffer(workspace, isLargeEnough ? 448 : 447);
            DataCopy(tensor, in, 64);
            pipe.WriteSpmBuffer(tensor, DataCopyParams(3, 1, 2, 4), 24);
            Muls(tensor, tensor, 2.0F, 64);
            pipe.ReadSpmBuffer(tensor[8], 16, 56);
            DataCopy(out, tensor, 64);
        };
        EXPECT_TRUE(device.needsRepair(Kind::OutOfBounds, Severity::Error, "byte 447 of an SPM buffer", kernel));
        std::vector<float> spilled = held, expected;
        for (size_t i = 0; i < 24; ++i) spilled[24 + i / 8 * 40 + i % 8] = values[i / 8 * 24 + i % 8];
        for (size_t i = 0; i < 64; ++i) expected.push_back(i >= 8 && i < 24 ? spilled[48 + i] : 2 * values[i]);
        EXPECT_TRUE(sameBits(Device::download(workspace), spilled));
        EXPECT_TRUE(sameBits(Device::download(out), expected));
    }
    EXPECT_TRUE(Device().faults(Kind::Unsupported, "InitSpmBuffer", [] { TPipe().InitSpmBuffer(64); }));
    EXPECT_TRUE(Device().faults(Kind::BadParameter, "InitSpmBuffer has not been called",
                                [] { TPipe().ReadSpmBuffer(LocalTensor<float>(TPosition::VECIN, 0, 8), 8); }));
}

TEST(VendorHeaders, ForwardOrSayWhatIsMissing) {
    const Workspace workspace;
    workspace.write("k.asc", R"(#include "acl/acl.h"
#include "basic_api/kernel_basic_intf.h"
#include "kernel_macros.h"
__global__ __vector__ void vadd(uint64_t offset) {
    auto* x = (__ubuf__ float*)offset;
    vadd(x, x, x, 1, 1, 1, 1, 8, 8, 8);
}
int main() {
    aclrtSetDevice(0);
    vadd<<<1>>>(4);
    aclrtSynchronizeDevice();
})");
    EXPECT_TRUE(mentions(workspace.run("belay run k.asc").output, "k.asc:6 in vadd: vadd"));
}

TEST(Headers, GiveTheUbThatAnOptionReleases) {
    const Workspace workspace;
    workspace.write("size.asc",
                    "#include <belay/ascendc/utilities.h>\n"
                    "static_assert(AscendC::GetUBSizeInBytes() == 248 * 1024);\n"
                    "static_assert(AscendC::GetRuntimeUBSize() == 254 * 1024 && ASC_UB_SIZE == 256 * 1024);\n");
    workspace.outputOf(
        "belay cc --npu-arch=dav-3510 -fsyntax-only --cce-disable-vf-stack-reserved-ubuf "
        "--cce-disable-asc-reserved-ubuf size.asc");
}

}  // namespace
}  // namespace belay::test
