// Values that once crashed Belay, hung it or made it take all memory.
#include "belay/ascendc/copy.h"
#include "belay/ascendc/pipe.h"
#include "belay/ascendc/vector_bilinear.h"
#include "belay/ascendc/vector_call.h"
#include "belay/ascendc/vector_reduce.h"
#include "belay/matmul/handle.h"
#include "belay/reg/function.h"
#include "trial.h"

namespace belay::test {
namespace {

using namespace AscendC;
using namespace device;
using enum ElementType;

// Watched or not, the call ends in a fault with that text, or with no text in a result.
void expectOutcome(Arch arch, KernelType type, std::string_view text, void (*call)()) {
    for (const Watch watch : {Watch::Nothing, Watch::Both}) {
        const Verdict verdict = run({{"regression", type, call}, arch, watch});
        EXPECT_EQ(verdict.defect, "");
        const std::string message = verdict.fault ? verdict.fault->message : "";
        EXPECT_TRUE(text.empty() ? message.empty() : message.find(text) != std::string::npos) << message;
    }
}

void multiplyAhead(CubeFormat format, int32_t rows, matmul::Coverage coverage = matmul::Coverage::Whole) {
    using namespace belay::matmul;
    TPipe pipe;
    const auto matrix = [](CubeFormat as) {
        return MatrixType{TPosition::GM, as, Float, LayoutMode::NONE, false, false, false};
    };
    const Descriptor descriptor{
        matrix(format), matrix(CubeFormat::ND), matrix(CubeFormat::ND), matrix(CubeFormat::ND), {}, {}, coverage, true};
    const TCubeTiling tiling{1, rows, 16, 16, 16, rows, 16, 16, 16, 16, 16, 1, 1};
    Registered<Handle> object{Handle(descriptor)};
    Session session;
    if (!session.open(&pipe, nullptr, object, &tiling)) return;
    object.handle_.setInput(Input::A, gm(0, Float), 0, false);
    object.handle_.setInput(Input::B, gm(1, Float), 0, false);
    object.handle_.setWorkspace(pointerTo(gm(2)));
    object.handle_.iterate(false, false, nullptr);
}

TEST(Regression, AnUnknownCubeFormat) {
    expectOutcome(Arch::Dav2201, KernelType::Mixed1To1, "the CubeFormat is 512",
                  [] { multiplyAhead(static_cast<CubeFormat>(512), 16); });
}

TEST(Regression, MoreAsynchronousBlocksThanTheWorkspaceHolds) {
    expectOutcome(Arch::Dav2201, KernelType::Mixed1To1, "", [] { multiplyAhead(CubeFormat::ND, 500); });
    expectOutcome(Arch::Dav2201, KernelType::Mixed1To1, "the workspace writes",
                  [] { multiplyAhead(CubeFormat::ND, INT32_MAX); });
}

TEST(Regression, ATriangleOfEndlessSkippedBlocks) {
    expectOutcome(Arch::Dav2201, KernelType::Mixed1To1, "a triangular C is 67108864",
                  [] { multiplyAhead(CubeFormat::ND, 1 << 30, matmul::Coverage::UpperTriangle); });
}

// The checker inverts bytes that it has not seen written, to learn where they go.
TEST(Regression, BilinearOffsetsThatTheCheckerTakesForUndefined) {
    expectOutcome(Arch::Dav2201, KernelType::Vector, "", [] {
        interpolate(ub(0), ub(2), offsetTable(4, 32), ub(5), ub(6, Uint8),
                    {{LaneChoice::Form::Prefix, 2, {128, 0}}, 2, false, 1, 128});
    });
}

TEST(Regression, AnUnknownHalfOfARegister) {
    expectOutcome(Arch::Dav3510, KernelType::Vector, "the HighLowPart is 255", [] {
        vector_u16 narrow = {};
        const vector_u32 wide = {};
        compute({RegisterOp::Pack, {Uint16, 1}, {Uint32, 1}, {false, 255}, {&narrow}, {&wide}, nullptr, 0});
    });
}

TEST(Regression, StridesOfZeroWithHugeCounts) {
    expectOutcome(Arch::Dav3510, KernelType::Vector, "dst cover 35184372088832 bytes within a span of 32", [] {
        setCopyLoops({1 << 20, 1 << 20, 0, 0, 0, 0}, DataCopyMVType::OUT_TO_UB);
        copyBursts(ub(0), gm(0), {1, 1, 0, 0});
    });
    expectOutcome(Arch::Dav2201, KernelType::Vector, "dst cover 4294967296 bytes within a span of 256", [] {
        setCounterMode(true);
        SetVectorMask<float, MaskMode::COUNTER>(1 << 30);
        compute(VectorOp::Abs, {"Abs", {LaneChoice::Form::MaskInRegister, 1, {}}, {{1, 0}, {1, 0}}}, ub(0, Float),
                ub(2, Float));
    });
}

TEST(Regression, ASourceStrideOfZeroWithAHugeCount) {
    expectOutcome(Arch::Dav2201, KernelType::Vector, "src cover", [] {
        const LocalTensor<half> tile(TPosition::VECCALC, 0, 128);
        setCounterMode(true);
        SetVectorMask<half, MaskMode::COUNTER>(1 << 26);
        WholeReduceSum<half, false>(LocalTensor<half>(TPosition::VECCALC, 256, 16), tile, MASK_PLACEHOLDER, 1, 0, 1, 0);
    });
}

}  // namespace
}  // namespace belay::test
