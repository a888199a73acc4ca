// Deletes each flag pair and barrier of correct kernels in turn. The checker must speak exactly when the brute-force
// oracle says that the deleted one was needed.
#include <fmt/core.h>

#include <map>

#include "belay/ascendc/all.h"
#include "checked_device.h"
#include "lib/matmul_intf.h"
#include "reachability.h"
#include "tiling/tiling_api.h"

namespace belay::test {
namespace {

using namespace AscendC;
using machine::Role;

// Hides some instructions of a one-core launch from the checker, and lists all the others.
class Mutator : public machine::Observer {
public:
    Mutator(check::Checker& checker, std::set<size_t> deleted) : checker_(checker), deleted_(std::move(deleted)) {}

    std::unique_ptr<machine::CoreObserver> attach(machine::Core& core) override {
        return std::make_unique<Filter>(*this, checker_.attach(core));
    }

    std::vector<Step> steps;

private:
    struct Filter : machine::CoreObserver {
        Filter(Mutator& owner, std::unique_ptr<CoreObserver> inner) : mutator(owner), checker(std::move(inner)) {}

        void observe(const machine::Instruction& instruction, bool wasQueued) override {
            if (mutator.deleted_.contains(seen++)) return;
            Step& step = mutator.steps.emplace_back(Step{instruction.operation->role, instruction.pipe});
            if (step.role == Role::Raise || step.role == Role::Await)
                step.flag = instruction.parameters<machine::Flag>();
            step.orderedOnPipe = instruction.orderedOnPipe;
            for (const machine::Region& region : instruction.regions()) {
                std::vector<machine::Span> runs;
                region.forEachRun([&](uint64_t address, uint64_t bytes) {
                    runs.push_back({address, address + bytes});
                });
                step.touches.push_back({region.space, machine::writes(region.access), runs});
            }
            checker->observe(instruction, wasQueued);
        }
        void executed() override { checker->executed(); }
        void paused() override { checker->paused(); }

        Mutator& mutator;
        std::unique_ptr<CoreObserver> checker;
        size_t seen = 0;
    };

    check::Checker& checker_;
    std::set<size_t> deleted_;
};

std::vector<std::set<size_t>> deletionsOf(const std::vector<Step>& steps) {
    std::vector<std::set<size_t>> deletions;
    for (size_t i = 0; i < steps.size(); ++i) {
        if (steps[i].role == Role::Barrier) deletions.push_back({i});
        if (steps[i].role != Role::Raise) continue;
        size_t wait = i;
        while (steps.at(wait).role != Role::Await || steps[wait].flag != steps[i].flag) ++wait;
        deletions.push_back({i, wait});
    }
    return deletions;
}

void expectNeededOnesCaught(CheckedDevice& device, const std::function<void()>& kernel) {
    device.autoSync = false;
    std::vector<Step> steps;
    const auto racesWithout = [&](const std::set<size_t>& deleted) {
        check::Checker checker = device.makeChecker();
        Mutator mutator(checker, deleted);
        device.observers = {&mutator};
        EXPECT_TRUE(device.runs(kernel));
        steps = std::move(mutator.steps);
        const std::vector<Finding> found = checker.takeFindings("test");
        return std::any_of(found.begin(), found.end(),
                           [](const Finding& finding) { return finding.kind == Kind::Race; });
    };
    ASSERT_FALSE(racesWithout({}));
    const std::vector<std::set<size_t>> deletions = deletionsOf(steps);
    size_t needed = 0;
    for (const std::set<size_t>& deleted : deletions) {
        const bool caught = racesWithout(deleted);
        EXPECT_EQ(caught, !racingSteps(steps).empty()) << "without instruction " << *deleted.begin();
        needed += caught ? 1 : 0;
    }
    EXPECT_GT(needed, 0U);
    fmt::print("{}: {} deletions, {} needed and caught\n",
               testing::UnitTest::GetInstance()->current_test_info()->name(), deletions.size(), needed);
}

TEST(Mutation, QueuedVectorKernel) {
    CheckedDevice device;
    const auto x = device.upload(std::vector<float>(512, 1.0F));
    const auto y = device.upload(std::vector<float>(512));
    expectNeededOnesCaught(device, [&] {
        TPipe pipe;
        TQue<TPosition::VECIN, 1> in;
        TQue<TPosition::VECOUT, 1> out;
        pipe.InitBuffer(in, 2, 256);
        pipe.InitBuffer(out, 2, 256);
        for (uint32_t offset = 0; offset < 512; offset += 64) {
            const auto fetched = in.AllocTensor<float>();
            DataCopy(fetched, x[offset], 64);
            in.EnQue(fetched);
            const auto source = in.DeQue<float>();
            const auto result = out.AllocTensor<float>();
            Exp(result, source, 64);
            PipeBarrier<PIPE_V>();
            Add(result, result, source, 64);
            out.EnQue(result);
            in.FreeTensor(source);
            DataCopy(y[offset], out.DeQue<float>(), 64);
            out.FreeTensor(result);
        }
    });
}

TEST(Mutation, StaticKernelWithScalarWork) {
    CheckedDevice device;
    const auto data = device.upload(std::vector<float>(512, 1.0F));
    expectNeededOnesCaught(device, [&] {
        const LocalTensor<float> row(TPosition::VECCALC, 0, 96), work(TPosition::VECCALC, 512, 64);
        for (uint32_t offset = 0; offset < 384; offset += 64) {
            DataCopy(row, data[offset], 96);
            SetFlag<HardEvent::MTE2_V>(0);
            WaitFlag<HardEvent::MTE2_V>(0);
            WholeReduceSum(work, row, 64, 1, 1, 1, 8);
            SetFlag<HardEvent::V_S>(0);
            WaitFlag<HardEvent::V_S>(0);
            row.SetValue(95, work.GetValue(0));
            SetFlag<HardEvent::S_V>(0);
            WaitFlag<HardEvent::S_V>(0);
            Muls(row, row, 0.5F, 96);
            SetFlag<HardEvent::V_MTE3>(0);
            WaitFlag<HardEvent::V_MTE3>(0);
            DataCopy(data[offset], row, 96);
            PipeBarrier<PIPE_ALL>();
        }
    });
}

TEST(Mutation, MatmulLibrary) {
    using Input = MatmulType<TPosition::GM, CubeFormat::ND, half>;
    using Output = MatmulType<TPosition::GM, CubeFormat::ND, float>;
    static constexpr MatmulConfig kWithFlags = [] {
        MatmulConfig config = CFG_NORM;
        config.enUnitFlag = false;
        return config;
    }();
    matmul_tiling::MatmulApiTiling tiler;
    tiler.SetAType(matmul_tiling::TPosition::GM, matmul_tiling::CubeFormat::ND, matmul_tiling::DataType::DT_FLOAT16);
    tiler.SetBType(matmul_tiling::TPosition::GM, matmul_tiling::CubeFormat::ND, matmul_tiling::DataType::DT_FLOAT16);
    tiler.SetCType(matmul_tiling::TPosition::GM, matmul_tiling::CubeFormat::ND, matmul_tiling::DataType::DT_FLOAT);
    tiler.SetOrgShape(32, 32, 48);
    tiler.SetShape(32, 32, 48);
    tiler.SetFixSplit(16, 16, 16);
    TCubeTiling tiling;
    ASSERT_EQ(tiler.GetTiling(tiling), 0);

    CheckedDevice device(Arch::Dav2201, KernelType::Cube);
    const auto input = device.upload(std::vector<half>(size_t{32} * 48, half(1)));
    const auto output = device.upload(std::vector<float>(size_t{32} * 32));
    expectNeededOnesCaught(device, [&] {
        TPipe pipe;
        MatmulImpl<Input, Input, Output, Output, kWithFlags> product;
        product.Init(&tiling, &pipe);
        product.SetTensorA(input);
        product.SetTensorB(input);
        product.IterateAll(output);
        product.End();
    });
}

}  // namespace
}  // namespace belay::test
