// Random types, formats, shapes and tilings against a plain product, with the checker watching.
#include <fmt/core.h>

#include "belay/ascendc/pipe.h"
#include "matrices.h"
#include "support/compare.h"

namespace belay::test {
namespace {

using namespace belay::matmul;
using enum ElementType;
using AscendC::TPosition;

constexpr double kUntouched = 96;

struct Types {
    ElementType factor;
    ElementType c;
    ElementType bias;
};

class Trial : Dice {
public:
    Trial(Arch arch, unsigned seed) : Dice(seed), arch_(arch) {}

    void run();

private:
    Descriptor chooseTypes();
    TCubeTiling chooseTiling(const Descriptor& d);
    Operand place(Device& device, const MatrixType& type, const Matrix& matrix);

    Arch arch_;
};

Descriptor Trial::chooseTypes() {
    const bool later = arch_ == Arch::Dav3510;
    const Types choices[] = {{Half, Float, Float},
                             {Half, Half, Half},
                             {BFloat16, BFloat16, Float},
                             {Float, Float, Float},
                             {Int8, Int32, Int32},
                             later ? Types{oneIn(2) ? Fp8E4M3 : HiFloat8, Float, BFloat16} : Types{Int4, Int32, Int32}};
    const Types types = choices[between(0, 5)];
    const auto format = [&] {
        return oneIn(4) ? CubeFormat::NZ : later && oneIn(4) ? CubeFormat::COLUMN_MAJOR : CubeFormat::ND;
    };
    Descriptor d{};
    d.a = {TPosition::GM, format(), types.factor, LayoutMode::NONE, types.factor != Int4 && oneIn(2), false, false};
    d.b = {TPosition::GM, format(), types.factor, LayoutMode::NONE, oneIn(2), false, false};
    d.c = {TPosition::GM, format(), types.c, LayoutMode::NONE, false, false, false};
    d.bias = {TPosition::GM, CubeFormat::ND, types.bias, LayoutMode::NONE, false, false, false};
    if (oneIn(10)) d.a = {TPosition::GM, CubeFormat::VECTOR, types.factor, LayoutMode::NONE, false, false, false};
    d.constants.cfg = oneIn(2) ? CFG_MDL : CFG_NORM;
    d.constants.cfg.enableKdimReorderLoad = oneIn(3);
    d.constants.cfg.enUnitFlag = oneIn(2);
    d.constants.cfg.isEnableChannelSplit = d.c.format == CubeFormat::NZ && types.c == Float && oneIn(2);
    d.served = oneIn(2);
    return d;
}

TCubeTiling Trial::chooseTiling(const Descriptor& d) {
    const int unit = std::max(16, static_cast<int>(fractalWidth(d.a.element)));
    const int even = d.a.element == Int4 ? 2 : 1;
    const bool vector = d.a.format == CubeFormat::VECTOR;
    const bool nzResult = d.c.format == CubeFormat::NZ;
    TCubeTiling t = plainTiling(vector ? 1 : ragged(80, 1), ragged(100, nzResult ? 16 : even), ragged(200, even),
                                unit * between(1, 2), unit * between(1, 2), unit * between(1, 2));
    // The matrices are larger than the part that is multiplied.
    const bool inFractals = d.a.format == CubeFormat::NZ || d.b.format == CubeFormat::NZ || nzResult;
    for (int32_t* length : {&t.M, &t.N, &t.Ka, &t.Kb}) {
        *length = static_cast<int32_t>(matmul::roundUp(*length + between(0, 5), inFractals ? unit : even));
    }
    chooseBuffering(t);
    return t;
}

Operand Trial::place(Device& device, const MatrixType& type, const Matrix& matrix) {
    Matrix stored = type.transposable != (type.format == CubeFormat::COLUMN_MAJOR) ? matrix.transposed() : matrix;
    if (type.format == CubeFormat::NZ) stored = stored.inFractals(static_cast<int>(fractalWidth(type.element)));
    Operand operand = device.upload(encode(stored.values, type.element)).operand();
    operand.type = type.element;
    return operand;
}

void Trial::run() {
    const Descriptor d = chooseTypes();
    const TCubeTiling t = chooseTiling(d);
    SCOPED_TRACE(fmt::format("{} by {} by {} of {}; transposed: {}, {}", t.singleCoreM, t.singleCoreN, t.singleCoreK,
                             nameOf(d.a.element), d.a.transposable, d.b.transposable));
    const Matrix a(t.M, t.Ka, random_);
    const Matrix b(t.Kb, t.N, random_);
    const Matrix bias(1, t.singleCoreN, random_);
    const bool byBlocks = oneIn(2);

    CheckedDevice device(arch_, d.served ? KernelType::Mixed1To2 : KernelType::Cube, 2);
    const void* workspace = device.systemWorkspace();

    const Operand inputs[] = {place(device, d.a, a), place(device, d.b, b), place(device, d.bias, bias)};
    Matrix expected(t.M, t.N, kUntouched);
    std::vector<AscendC::GlobalTensor<uint8_t>> results(d.served ? 4 : 2);
    for (auto& result : results) result = device.upload(encode(expected.values, d.c.element));

    ASSERT_TRUE(device.isSilent([&] {
        AscendC::TPipe pipe;
        AnyMatmul object{Handle(d)};
        REGIST_MATMUL_OBJ(&pipe, workspace, object, &t);
        Handle& mm = object.handle_;
        mm.setInput(Input::A, inputs[0], 0, d.a.transposable);
        mm.setInput(Input::B, inputs[1], 0, d.b.transposable);
        if (t.isBias != 0) mm.setInput(Input::Bias, inputs[2], 0, false);
        Destination to{results[AscendC::GetBlockIdx()].operand(), 0, 0, false};
        to.tensor.type = d.c.element;
        while (byBlocks && mm.iterate(true, false, nullptr)) mm.getTensorC(to, true);
        if (!byBlocks) mm.iterateAll(to, Wait::Now, false);
    }));

    expected.put(0, 0,
                 product(a.part(0, 0, t.singleCoreM, t.singleCoreK), b.part(0, 0, t.singleCoreK, t.singleCoreN),
                         t.isBias != 0 ? &bias : nullptr));
    if (d.c.format == CubeFormat::NZ) expected = expected.inFractals(d.constants.cfg.isEnableChannelSplit ? 8 : 16);
    if (d.c.format == CubeFormat::COLUMN_MAJOR) expected = expected.transposed();
    const std::vector<double> rounded = decode(encode(expected.values, d.c.element), d.c.element);
    for (const auto& result : results) ASSERT_TRUE(near(decode(Device::download(result), d.c.element), rounded, 0));
}

TEST(MatmulSweep, MatchesAPlainProductAndTheCheckerIsSilent) {
    for (const Arch arch : kArchs) {
        for (unsigned seed = 0; seed < 200; ++seed) {
            SCOPED_TRACE(fmt::format("dav-{}, seed {}", static_cast<int>(arch), seed));
            Trial(arch, seed).run();
        }
    }
}

}  // namespace
}  // namespace belay::test
