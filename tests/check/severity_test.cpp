// What breaks a rule is a warning until it can change a result.
#include "belay/ascendc/all.h"
#include "checked_device.h"

namespace belay::test {
namespace {

using namespace AscendC;
using enum Severity;

constexpr uint32_t kUbBytes = 192 * 1024;

class Severities : public testing::Test {
protected:
    using Outcome = std::vector<std::pair<Kind, Severity>>;

    Outcome outcomeOf(const std::function<void()>& kernel) {
        Outcome outcome;
        for (const Finding& finding : device.findings(kernel)) outcome.emplace_back(finding.kind, finding.severity);
        return outcome;
    }

    CheckedDevice device;
    const GlobalTensor<float> x = device.upload(std::vector<float>(1024, 1.5F));
    const GlobalTensor<float> y = device.upload(std::vector<float>(1024));
};

// Each gives 128 floats, of which the second half lies past the end of UB.
const std::function<LocalTensor<float>(TPipe&)> kWaysToReserve[] = {
    [](TPipe& pipe) {
        TBuf<> most, rest;
        pipe.InitBuffer(most, kUbBytes - 256);
        pipe.InitBuffer(rest, 512);
        return rest.Get<float>();
    },
    [](TPipe& pipe) {
        TBuf<> most;
        TQue<TPosition::VECIN, 1> queue;
        pipe.InitBuffer(most, kUbBytes - 256);
        pipe.InitBuffer(queue, 2, 512);
        return queue.AllocTensor<float>();
    },
    [](TPipe& pipe) {
        TBufPool<TPosition::VECCALC> pool;
        TBuf<> all;
        pipe.InitBufPool(pool, kUbBytes + 256);
        pool.InitBuffer(all, kUbBytes + 256);
        return all.GetWithOffset<float>(128, kUbBytes - 256);
    },
    [](TPipe&) {
        LocalMemAllocator<> allocator;
        allocator.Alloc<uint8_t>(kUbBytes - 256);
        return allocator.Alloc<float>(128);
    },
    [](TPipe&) { return LocalTensor<float>(TPosition::VECCALC, kUbBytes - 256, 128); },
};

TEST_F(Severities, AReservationPastTheEndIsAWarningUntilItIsTouched) {
    for (const auto& reserve : kWaysToReserve) {
        const Outcome outcome = outcomeOf([&] {
            TPipe pipe;
            Duplicate(reserve(pipe), 2.0F, 64);
        });
        EXPECT_EQ(std::set(outcome.begin(), outcome.end()), std::set({std::pair(Kind::Capacity, Warning)}));

        const std::function<void(const LocalTensor<float>&)> touches[] = {
            [](const LocalTensor<float>& tile) { Duplicate(tile, 2.0F, 65); },
            [](const LocalTensor<float>& tile) { tile.GetValue(64); }};
        for (const auto& touch : touches) {
            const machine::LaunchResult result = device.launch([&] {
                TPipe pipe;
                touch(reserve(pipe));
            });
            const Finding fault = result.fault.value_or(Finding{});
            EXPECT_EQ(fault.kind, Kind::OutOfBounds);
            ASSERT_GE(fault.sites.size(), 2U);
            EXPECT_EQ(fault.sites[1].note, "reserved here, with no room for it");
        }
    }
}

template <TPosition position>
void reserve(uint32_t bytes) {
    TPipe pipe;
    TBuf<position> buffer;
    pipe.InitBuffer(buffer, bytes);
}

TEST_F(Severities, EveryBufferOfACubeCoreMayBeOverReserved) {
    const std::pair<Space, void (*)(uint32_t)> buffers[] = {
        {Space::L1, reserve<TPosition::A1>},   {Space::L0A, reserve<TPosition::A2>},
        {Space::L0B, reserve<TPosition::B2>},  {Space::L0C, reserve<TPosition::CO1>},
        {Space::Bias, reserve<TPosition::C2>}, {Space::Fixpipe, reserve<TPosition::C2PIPE2GM>}};
    for (const Arch arch : kArchs) {
        CheckedDevice cube(arch, KernelType::Cube);
        for (const auto& buffer : buffers) {
            EXPECT_TRUE(cube.needsRepair(Kind::Capacity, Warning, nameOf(buffer.first), [&](bool repaired) {
                buffer.second(cube.soc->arch->capacityOf(buffer.first) + (repaired ? 0 : 1));
            }));
        }
    }
}

TEST_F(Severities, OverrunningTheLastTensorOfTheBiasTableHarmsNothing) {
    device.type = KernelType::Cube;
    const auto overrun = [](bool hasNeighbour) {
        return [hasNeighbour] {
            const LocalTensor<float> source(TPosition::C1, 0, 64);
            if (hasNeighbour) DataCopy(LocalTensor<float>(TPosition::C2, 512, 16), source, 16);
            DataCopy(LocalTensor<float>(TPosition::C2, 0, 16), source, 64);
        };
    };
    EXPECT_EQ(outcomeOf(overrun(false)), (Outcome{{Kind::OutOfBounds, Warning}}));
    EXPECT_EQ(outcomeOf(overrun(true)), (Outcome{{Kind::OutOfBounds, Error}}));
}

TEST_F(Severities, WhatAPoolHadNoRoomForMustNotBeTouched) {
    const auto fill = [](int32_t count) {
        return [count] {
            TPipe pipe;
            TBufPool<TPosition::VECCALC> pool;
            TBuf<> inPool, behind;
            pipe.InitBufPool(pool, 256);
            pipe.InitBuffer(behind, 256);
            pool.InitBuffer(inPool, 512);
            Duplicate(inPool.Get<float>(), 1.0F, 64);
            Duplicate(behind.Get<float>(), 2.0F, 64);
            Duplicate(inPool.Get<float>(), 3.0F, count);
        };
    };
    EXPECT_EQ(outcomeOf(fill(64)), (Outcome{{Kind::Capacity, Warning}}));
    EXPECT_EQ(outcomeOf(fill(65)), (Outcome{{Kind::OutOfBounds, Error}}));
}

TEST_F(Severities, APoolMayBeDividedOnACoreThatLacksItsBuffer) {
    device.type = KernelType::Mixed1To2;
    EXPECT_TRUE(device.needsRepair(Kind::Capacity, Warning, "the pool's 0", [](bool setsUp) {
        TPipe pipe;
        TBufPool<TPosition::VECCALC> pool;
        TQue<TPosition::VECIN, 2> queue;
        if (setsUp && g_coreType == AIV) pipe.InitBufPool(pool, 1024);
        pool.InitBuffer(queue, 2, 512);
    }));
}

TEST_F(Severities, APoolPassesOnWhatItsParentHadNoRoomFor) {
    for (const int32_t count : {64, 65}) {
        const Outcome outcome = outcomeOf([count] {
            TPipe pipe;
            TBufPool<TPosition::VECCALC> parent, child;
            TBuf<> buffer;
            pipe.InitBufPool(parent, 256);
            parent.InitBufPool(child, 512);
            child.InitBuffer(buffer, 512);
            Duplicate(buffer.Get<float>(), 1.0F, count);
        });
        ASSERT_FALSE(outcome.empty());
        EXPECT_EQ(outcome[0], count == 64 ? std::pair(Kind::Capacity, Warning) : std::pair(Kind::OutOfBounds, Error));
    }
}

TEST_F(Severities, AFreedTensorIsIntactUntilItsBufferIsHandedOutAgain) {
    using Queue = TQue<TPosition::VECIN, 1>;
    const auto around = [&](uint8_t buffers, void (*before)(TPipe&, Queue&), bool refills) {
        return outcomeOf([&] {
            TPipe pipe;
            Queue queue;
            pipe.InitBuffer(queue, buffers, 256);
            LocalTensor<float> tile = queue.AllocTensor<float>();
            DataCopy(tile, x, 64);
            queue.EnQue(tile);
            tile = queue.DeQue<float>();
            queue.FreeTensor(tile);
            before(pipe, queue);
            Muls(LocalTensor<float>(TPosition::VECCALC, 4096, 64), tile, 2.0F, 64);
            if (refills) DataCopy(queue.AllocTensor<float>(), x[64], 64);
        });
    };
    const auto nothing = [](TPipe&, Queue&) {};
    const auto allocate = [](TPipe&, Queue& queue) { queue.AllocTensor<float>(); };
    const auto cycle = [](TPipe&, Queue& queue) { queue.FreeTensor(queue.AllocTensor<float>()); };
    const auto reuse = [](TPipe& pipe, Queue&) {
        TBuf<> other;
        pipe.Reset();
        pipe.InitBuffer(other, 32);
    };
    const Outcome warning = {{Kind::QueueMisuse, Warning}};
    const Outcome error = {{Kind::QueueMisuse, Error}};
    EXPECT_EQ(around(1, nothing, false), warning);
    EXPECT_EQ(around(2, allocate, false), warning);
    EXPECT_EQ(around(2, nothing, true), warning);
    EXPECT_EQ(around(1, allocate, false), error);
    EXPECT_EQ(around(1, cycle, false), error);
    EXPECT_EQ(around(1, reuse, false), error);
    EXPECT_EQ(around(1, nothing, true), (Outcome{{Kind::Race, Error}, {Kind::QueueMisuse, Warning}}));
}

TEST_F(Severities, ACopyByCountSaysWhatItDrops) {
    const LocalTensor<float> a(TPosition::VECCALC, 0, 64);
    const LocalTensor<float> b(TPosition::VECCALC, 256, 64);
    const std::function<void(uint32_t)> copies[] = {[&](uint32_t count) { DataCopy(b, x, count); },
                                                    [&](uint32_t count) { DataCopy(y, a, count); },
                                                    [&](uint32_t count) { DataCopy(b, a, count); }};
    for (const Arch arch : kArchs) {
        device.soc = &chip::defaultSoc(arch);
        for (const auto& copy : copies) {
            const auto ofCount = [&](uint32_t wrong, uint32_t right) {
                return [&, wrong, right](bool repaired) {
                    Duplicate(a, 1.0F, 64);
                    PipeBarrier<PIPE_ALL>();
                    copy(repaired ? right : wrong);
                };
            };
            EXPECT_TRUE(device.needsRepair(Kind::BadParameter, Error, "moves nothing", ofCount(7, 8)));
            EXPECT_TRUE(device.needsRepair(Kind::BadParameter, Error, "DataCopyPad", ofCount(1, 0)));
            EXPECT_TRUE(device.needsRepair(Kind::BadParameter, Warning, "the last 12 of its 76", ofCount(19, 24)));
            EXPECT_TRUE(device.needsRepair(Kind::BadParameter, Warning, "DataCopyPad", ofCount(9, 16)));
        }
    }
}

TEST_F(Severities, ACopyToTheBiasTableCountsItsOwnBlocks) {
    device.type = KernelType::Cube;
    EXPECT_TRUE(device.needsRepair(Kind::BadParameter, Error, "whole blocks of 64", [&](bool repaired) {
        const LocalTensor<float> staged(TPosition::C1, 0, 16);
        DataCopy(staged, x, 16);
        PipeBarrier<PIPE_ALL>();
        DataCopy(LocalTensor<float>(TPosition::C2, 0, 16), staged, repaired ? 16 : 8);
    }));
}

}  // namespace
}  // namespace belay::test
