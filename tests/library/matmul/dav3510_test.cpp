// What Matmul has only on dav-3510: scales, and the paths between UB and the cube core.
#include <fmt/core.h>

#include "belay/ascendc/copy.h"
#include "belay/ascendc/pipe.h"
#include "matrices.h"
#include "support/compare.h"
#include "support/tiny_codes.h"

namespace belay::test {
namespace {

using namespace AscendC;
using namespace belay::matmul;
using enum ElementType;

constexpr Arch k3510 = Arch::Dav3510;
constexpr int kScaleOfOne = 127;

int up(int length, int64_t unit) { return static_cast<int>(matmul::roundUp(length, unit)); }

Matrix padded(const Matrix& matrix, int64_t rowUnit, int64_t columnUnit, double filler = 1) {
    Matrix result(up(matrix.rows, rowUnit), up(matrix.columns, columnUnit), filler);
    result.put(0, 0, matrix);
    return result;
}

// One operand in global memory, and how it gets to the place that its type declares.
struct Stored {
    GlobalTensor<uint8_t> bytes;
    ElementType type;
    TPosition position;
    bool transposed;

    void set(Handle& mm, Input input) const {
        Operand tensor = bytes.operand();
        const auto size = static_cast<uint32_t>(bytes.GetSize());
        if (position != TPosition::GM) {
            // Matmul takes the top of L1 for itself, and the cube core the bottom.
            const auto slot = static_cast<uint32_t>(input) * 2 + static_cast<uint32_t>(GetSubBlockIdx());
            const LocalTensor<uint8_t> local(position, position == TPosition::TSCM ? (14 + slot) << 14 : slot / 2 << 15,
                                             size);
            DataCopy(local, bytes, size);
            PipeBarrier<PIPE_ALL>();
            tensor = local.operand();
        }
        tensor.type = type;
        mm.setInput(input, tensor, size, transposed);
    }
};

TEST(ScaledMatmul, ScalesAreTransposedOnlyAsTheirTypeAllows) {
    CheckedDevice device(k3510, KernelType::Cube);
    const auto scales = device.upload(std::vector<fp8_e8m0_t>(64));
    const TCubeTiling tiling = plainTiling(32, 32, 64, 32, 32, 64);
    const auto setting = [&]<CubeFormat format, bool transposable>(bool left, bool transposed) {
        return [&, left, transposed] {
            using Scaled = MatmulTypeWithScale<TPosition::GM, TPosition::GM, CubeFormat::ND, fp8_e5m2_t, false,
                                               TPosition::GM, format, transposable>;
            TPipe pipe;
            MatmulImpl<Scaled, Scaled, MatmulType<TPosition::GM, CubeFormat::ND, float>> mm;
            mm.Init(&tiling, &pipe);
            left ? mm.SetTensorScaleA(scales, transposed) : mm.SetTensorScaleB(scales, transposed);
        };
    };
    for (const bool left : {true, false}) {
        EXPECT_TRUE((device.isSilent(setting.operator()<CubeFormat::ND, true>(left, true))));
        EXPECT_TRUE((device.isSilent(setting.operator()<CubeFormat::ND, false>(left, false))));
        EXPECT_TRUE(
            (device.faults(Kind::BadParameter, "isScaleTrans", setting.operator()<CubeFormat::ND, false>(left, true))));
        EXPECT_TRUE(
            (device.faults(Kind::BadParameter, "scales in NZ", setting.operator()<CubeFormat::NZ, true>(left, left))));
    }
}

class ScaledTrial : Dice {
public:
    using Dice::Dice;
    void run();

private:
    MatrixType chooseType(bool float4, bool local) {
        const TPosition places[] = {TPosition::GM, TPosition::VECOUT, TPosition::TSCM};
        const TPosition position = places[local ? between(0, 2) : 0];
        const TPosition scalePosition = places[local ? between(0, 2) : 0];
        const auto formatAt = [&](TPosition at) {
            return at == TPosition::TSCM || oneIn(3) ? CubeFormat::NZ : CubeFormat::ND;
        };
        const ElementType element = float4 ? (oneIn(2) ? Fp4E2M1 : Fp4E1M2) : (oneIn(2) ? Fp8E4M3 : Fp8E5M2);
        return {position, formatAt(position),
                element,  LayoutMode::NONE,
                oneIn(2), false,
                false,    {true, scalePosition, formatAt(scalePosition)}};
    }

    // Makes a factor with K along its rows and its scales, stores both, and returns their product.
    Matrix makeFactor(const MatrixType& type, bool left, int outer, int k) {
        Matrix elements(outer, k);
        Matrix codes(outer, up(k, 64) / 32);
        for (double& value : elements.values) value = scaledElement(type.element, random_());
        for (double& code : codes.values) code = kScaleOfOne + between(-1, 1);
        const bool alongK = type.transposable == left;
        const auto width = static_cast<int>(fractalWidth(type.element));
        Matrix laid = alongK ? elements.transposed() : elements;
        // Fractals move in whole rows, so what pads a row along K is multiplied too.
        if (type.format == CubeFormat::NZ) laid = padded(laid, 16, width, alongK ? 1 : 0).inFractals(width);
        if (type.position == TPosition::VECOUT) laid = padded(laid, 1, width);
        store(laid, type.element, type.position, type.transposable);

        const bool scalesAlongK = oneIn(2) && type.scales.format != CubeFormat::NZ;
        const bool inUb = type.scales.position == TPosition::VECOUT;
        if (type.scales.format == CubeFormat::NZ) {
            const Matrix whole = padded(codes, 16, 1);
            laid = Matrix(whole.rows / 16, 16 * whole.columns);
            for (int i = 0; i < laid.rows; ++i) laid.put(i, 0, whole.part(16 * i, 0, 16, whole.columns).inFractals(2));
        } else {
            laid = scalesAlongK ? padded(codes, inUb ? 32 : 1, 1).inFractals(2) : padded(codes, 1, inUb ? 32 : 1);
        }
        store(laid, Fp8E8M0, type.scales.position, scalesAlongK == left);
        for (int i = 0; i < outer * k; ++i) elements.values[i] *= std::exp2(codes.at(i / k, i % k / 32) - kScaleOfOne);
        return elements;
    }
    void store(const Matrix& matrix, ElementType type, TPosition position, bool transposed) {
        stored_.push_back({device_.upload(encode(matrix.values, type)), type, position, transposed});
    }

    CheckedDevice device_{k3510};
    std::vector<Stored> stored_;
};

void ScaledTrial::run() {
    const bool float4 = oneIn(2);
    const bool local = oneIn(4);
    Descriptor d{};
    d.a = chooseType(float4, local);
    d.b = chooseType(float4, local);
    d.c = d.bias = {TPosition::GM, CubeFormat::ND, Float, LayoutMode::NONE, false, false, false};
    d.constants.cfg = oneIn(2) ? CFG_MDL : CFG_NORM;
    d.constants.cfg.enUnitFlag = oneIn(2);
    d.served = local || oneIn(3);
    const bool inL1 = d.a.position == TPosition::TSCM || d.b.position == TPosition::TSCM;
    const bool vector = !local && oneIn(8);
    if (vector) {
        d.a.format = CubeFormat::VECTOR;
        d.a.transposable = false;
    }
    TCubeTiling t = plainTiling(vector ? 1 : ragged(90, 2), ragged(100, 2),
                                ragged(local ? 128 : 400, inL1 || oneIn(3) ? 64 : 2), 64, 64, 64 * between(1, 2));
    if (!d.a.transposable) t.baseM = 16 * between(1, 3);
    if (d.b.transposable) t.baseN = 16 * between(1, 3);
    chooseBuffering(t);
    if (local) t.depthA1 = t.depthB1 = 2;
    t.mxTypePara = between(1, 3) | between(1, 3) << 8 | between(1, 2) << 16 | between(1, 2) << 24;
    SCOPED_TRACE(fmt::format("{} by {} by {} of {}", t.M, t.N, t.Ka, nameOf(d.a.element)));

    const Matrix a = makeFactor(d.a, true, t.M, t.Ka);
    const Matrix b = makeFactor(d.b, false, t.N, t.Kb);
    const Matrix bias(1, t.N, random_);
    store(bias, Float, TPosition::GM, false);
    const GlobalTensor<float> c = uploadAs<float>(device_, Matrix(2 * t.M, t.N));
    device_.type = d.served ? KernelType::Mixed1To2 : KernelType::Cube;
    const void* workspace = device_.systemWorkspace();
    ASSERT_TRUE(device_.isSilent([&] {
        TPipe pipe;
        AnyMatmul object{Handle(d)};
        REGIST_MATMUL_OBJ(&pipe, workspace, object, &t);
        const Input inputs[] = {Input::A, Input::ScaleA, Input::B, Input::ScaleB, Input::Bias};
        for (int i = 0; i < 4 + t.isBias; ++i) stored_[i].set(object.handle_, inputs[i]);
        object.handle_.iterateAll({c[GetBlockIdx() * t.M * t.N].operand(), 0, 0, false}, Wait::Now, false);
    }));
    const Matrix once = product(a, b.transposed(), t.isBias != 0 ? &bias : nullptr);
    Matrix expected(2 * t.M, t.N);
    for (int i = 0; i < (d.served ? 2 : 1); ++i) expected.put(i * t.M, 0, once);
    ASSERT_TRUE(near(Device::download(c), expected.values, 0));
}

TEST(MatmulWithScales, MatchesAPlainProductAndTheCheckerIsSilent) {
    for (unsigned seed = 0; seed < 160; ++seed) {
        SCOPED_TRACE(seed);
        ScaledTrial(seed).run();
    }
}

// The bytes that cube cores read from global memory, and in how many copies, by the type that they move as.
struct Traffic : machine::Observer {
    struct OfCore : machine::CoreObserver {
        explicit OfCore(Traffic& all) : traffic(all) {}
        void observe(const machine::Instruction& instruction, bool) override {
            for (const machine::Region& region : instruction.regions()) {
                if (region.space != Space::Global || region.access != machine::Access::Read) continue;
                traffic.bytes += region.bytes();
                traffic.copiesOfPairs += region.type == Half ? 1 : 0;
            }
        }
        Traffic& traffic;
    };
    std::unique_ptr<machine::CoreObserver> attach(machine::Core&) override { return std::make_unique<OfCore>(*this); }

    uint64_t bytes = 0;
    int copiesOfPairs = 0;
};

template <typename T, bool shared = false, TPosition position = TPosition::GM>
using NdAt = MatmulType<position, CubeFormat::ND, T, false, LayoutMode::NONE, shared>;
using WithScales = MatmulTypeWithScale<TPosition::GM, TPosition::GM, CubeFormat::ND, fp8_e4m3fn_t>;
using Scaling = MatmulImpl<WithScales, WithScales, NdAt<float>, NdAt<float>, CFG_MDL, MatmulCallBackFunc<>,
                           Impl::Detail::MatmulWithScalePolicy>;

TEST(MatmulWithScales, MxTypeParaSaysHowManyScalesOneCopyBrings) {
    std::mt19937 random(3);
    const Matrix a(32, 512, random);
    const Matrix b(512, 32, random);
    Device device(k3510, KernelType::Cube);
    const auto aGm = uploadAs<fp8_e4m3fn_t>(device, a);
    const auto bGm = uploadAs<fp8_e4m3fn_t>(device, b);
    const auto ones = uploadAs<fp8_e8m0_t>(device, Matrix(32, 16, kScaleOfOne));
    TCubeTiling tiling = plainTiling(32, 32, 512, 32, 32, 64);
    tiling.depthA1 = tiling.depthB1 = 2;
    const auto cGm = uploadAs<float>(device, Matrix(32, 32));
    const auto kernel = [&](bool withScales) {
        return [&, withScales] {
            TPipe pipe;
            Scaling mm;
            REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &tiling);
            mm.SetTensorA(aGm);
            mm.SetTensorB(bGm);
            mm.SetTensorScaleA(ones);
            if (withScales) mm.SetTensorScaleB(ones, false);
            mm.IterateAll(cGm);
        };
    };
    for (const auto& [factors, copies] : {std::pair(0x01010101, 8 + 8), std::pair(0x01010804, 2 + 1)}) {
        Traffic traffic;
        device.observers = {&traffic};
        tiling.mxTypePara = factors;
        EXPECT_TRUE(device.runs(kernel(true)));
        EXPECT_EQ(std::pair(traffic.copiesOfPairs, traffic.bytes), std::pair(copies, 2UL * 32 * (512 + 16)));
        EXPECT_TRUE(near(Device::download(cGm), product(a, b).values, 0));
    }
    device.observers.clear();
    EXPECT_TRUE(device.faults(Kind::BadParameter, "SetTensorScaleB", kernel(false)));
    tiling.baseK = 96;
    EXPECT_TRUE(device.faults(Kind::BadParameter, "not a multiple of 64", kernel(true)));
    device.soc = &chip::defaultSoc(Arch::Dav2201);
    EXPECT_TRUE(device.faults(Kind::Unsupported, "MatmulTypeWithScale", kernel(true)));
}

// No call here is given a workspace, so nothing can pass through one.
class MatmulAndUb : public testing::Test {
protected:
    static constexpr int kM = 41;
    static constexpr int kN = 64;
    static constexpr int kK = 48;
    template <bool shared, template <const auto&, typename...> class Policy>
    using IntoUb = MatmulClient<NdAt<half, shared>, NdAt<half, shared>, NdAt<float, false, TPosition::VECIN>,
                                NdAt<float>, CFG_NORM, MatmulCallBackFunc<>, Policy>;

    // Each base block goes to UB, and from there to the rows and columns of C that `partOf` gives a vector core.
    struct Part {
        int row;
        int rows;
        int column;
        int columns;
    };
    template <typename Object, bool sync>
    void expectByBlocks(const std::function<Part(int sub, int height)>& partOf, int copies) {
        const auto cGm = uploadAs<float>(device, Matrix(copies * kM, kN));
        EXPECT_TRUE(device.isSilent([&] {
            TPipe pipe;
            Object mm;
            REGIST_MATMUL_OBJ(&pipe, workspace, mm, &tiling);
            mm.SetTensorA(aGm);
            mm.SetTensorB(bGm);
            const LocalTensor<float> block(TPosition::VECIN, 0, 16 * kN);
            for (int row = 0; mm.template Iterate<sync>(); row += 16) {
                mm.template GetTensorC<sync>(block, 0, true);
                const Part part = partOf(static_cast<int>(GetSubBlockIdx()), std::min(16, kM - row));
                const auto blocks = [](int floats) { return static_cast<uint16_t>(floats / 8); };
                DataCopy(cGm[(row + part.row) * kN + part.column], block,
                         DataCopyParams(part.rows, blocks(part.columns), 0, blocks(kN - part.columns)));
            }
            mm.End();
        }));
        Matrix expected(copies * kM, kN);
        for (int i = 0; i < copies; ++i) expected.put(i * kM, 0, product(a, b));
        EXPECT_TRUE(near(Device::download(cGm), expected.values, 0));
    }

    std::mt19937 random{5};
    CheckedDevice device{k3510, KernelType::Mixed1To2};
    void* workspace = device.systemWorkspace();
    TCubeTiling tiling = plainTiling(kM, kN, kK, 16, kN, 32);
    Matrix a{kM, kK, random};
    Matrix b{kK, kN, random};
    GlobalTensor<half> aGm = uploadAs<half>(device, a);
    GlobalTensor<half> bGm = uploadAs<half>(device, b);
};

TEST_F(MatmulAndUb, EachVectorCoreGetsItsOwnResult) {
    const auto whole = [](int sub, int height) { return Part{sub * kM, height, 0, kN}; };
    expectByBlocks<IntoUb<false, Impl::Detail::MatmulPolicy>, true>(whole, 2);
    expectByBlocks<IntoUb<false, Impl::Detail::MatmulPolicy>, false>(whole, 2);
}

TEST_F(MatmulAndUb, SharedFactorsSplitTheResult) {
    const auto byRows = [](int sub, int height) {
        const int first = (height + 1) / 2;
        return Part{sub * first, sub == 0 ? first : height - first, 0, kN};
    };
    expectByBlocks<IntoUb<true, Impl::Detail::SplitMMatmulPolicy>, true>(byRows, 1);
    expectByBlocks<IntoUb<true, Impl::Detail::MatmulPolicy>, false>(byRows, 1);
    expectByBlocks<IntoUb<true, Impl::Detail::SplitNMatmulPolicy>, true>(
        [](int sub, int height) {
            return Part{0, height, sub * kN / 2, kN / 2};
        },
        1);
}

TEST_F(MatmulAndUb, AFactorGoesFromUbStraightToL1) {
    const auto cGm = uploadAs<float>(device, Matrix(2 * kM, kN));
    EXPECT_TRUE(device.isSilent([&] {
        TPipe pipe;
        MatmulClient<NdAt<half, false, TPosition::VECOUT>, NdAt<half>, NdAt<float>> mm;
        REGIST_MATMUL_OBJ(&pipe, workspace, mm, &tiling);
        // Its second half is never written.
        const LocalTensor<half> local(TPosition::VECOUT, 0, 2 * kM * kK);
        DataCopy(local, aGm, kM * kK);
        PipeBarrier<PIPE_ALL>();
        mm.SetTensorA(local);
        mm.SetTensorB(bGm);
        for (const uint8_t atomic : {0, 1}) mm.IterateAll(cGm[GetSubBlockIdx() * kM * kN], atomic);
    }));
    Matrix expected(2 * kM, kN);
    for (const int row : {0, kM}) expected.put(row, 0, product(a, b));
    for (double& value : expected.values) value *= 2;
    EXPECT_TRUE(near(Device::download(cGm), expected.values, 0));
}

TEST_F(MatmulAndUb, AProductOfHiFloatsMayBeScaledIntoAWideType) {
    device.type = KernelType::Cube;
    const auto left = uploadAs<hifloat8_t>(device, a);
    const auto right = uploadAs<hifloat8_t>(device, b);
    std::vector<uint64_t> factors(kN);
    for (int i = 0; i < kN; ++i) factors[i] = device::scalarBits(static_cast<float>(i - 9) / 4);
    const auto factorsGm = device.upload(factors);
    const auto cGm = uploadAs<float>(device, Matrix(kM, kN));
    EXPECT_TRUE(device.isSilent([&] {
        TPipe pipe;
        MatmulImpl<NdAt<hifloat8_t>, NdAt<hifloat8_t>, NdAt<float>> mm;
        REGIST_MATMUL_OBJ(&pipe, workspace, mm, &tiling);
        mm.SetTensorA(left);
        mm.SetTensorB(right);
        mm.SetQuantVector(factorsGm);
        mm.IterateAll(cGm);
    }));
    Matrix expected = product(a, b);
    for (int i = 0; i < kM * kN; ++i) expected.values[i] *= (i % kN - 9) / 4.0;
    EXPECT_TRUE(near(Device::download(cGm), expected.values, 0));
}

}  // namespace
}  // namespace belay::test
