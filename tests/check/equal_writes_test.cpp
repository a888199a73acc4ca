// Cores that write the same bytes with nothing between them, at several thread counts.
#include <random>

#include "belay/ascendc/all.h"
#include "checked_device.h"
#include "numeric/thread_pool.h"

namespace belay::test {
namespace {

using namespace AscendC;
using enum Severity;

class EqualWrites : public testing::TestWithParam<int> {
protected:
    static constexpr uint32_t kCores = 5;

    EqualWrites() { numeric::setThreadCount(GetParam()); }
    ~EqualWrites() override { numeric::setThreadCount(threads_); }

    static uint32_t self() { return static_cast<uint32_t>(GetBlockIdx()); }

    // Element i gets base + i, wherever the write starts.
    void write(uint32_t offset, uint32_t count, int32_t base) const {
        CreateVecIndex(tile, base + static_cast<int32_t>(offset), 256);
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(data[offset], tile, DataCopyExtParams{1, count * 4, 0, 0, 0});
        PipeBarrier<PIPE_ALL>();
    }

    // The gravest finding, with Fault for none. Memory starts as `initial`.
    Severity worst(const std::function<void()>& kernel, int32_t initial = -7) {
        std::fill_n(data.GetPhyAddr(0), data.GetSize(), initial);
        const std::vector<Finding> found = device.findings(kernel);
        return found.empty() ? Fault : found[0].severity;
    }

    CheckedDevice device{Arch::Dav2201, KernelType::Vector, kCores};
    const GlobalTensor<int32_t> data = device.upload(std::vector<int32_t>(2048));
    const LocalTensor<int32_t> tile{TPosition::VECCALC, 0, 256};

private:
    int threads_ = numeric::threadCount();
};

INSTANTIATE_TEST_SUITE_P(Threads, EqualWrites, testing::Values(1, 4));

TEST_P(EqualWrites, AreAWarningWhereverTheyOverlap) {
    EXPECT_TRUE(device.needsRepair(Kind::Race, Warning, "vector1 writes the same values as DataCopyPad on vector0",
                                   [&](bool repaired) { write(self() * 13, repaired ? 13 : 30, 100); }));
    EXPECT_EQ(worst([&] {
                  for (int i = 0; i < 3; ++i) write(3, 77, 100);
              }),
              Warning);
}

TEST_P(EqualWrites, OneElementOfAnyCoreMakesAnError) {
    for (uint32_t odd = 0; odd < kCores; ++odd) {
        // In the second run the odd value is the one that memory holds already.
        for (const int32_t initial : {-7, 555}) {
            const auto kernel = [&] {
                Duplicate(tile, 9, 256);
                PipeBarrier<PIPE_ALL>();
                if (self() == odd) tile.SetValue(203, 555);
                PipeBarrier<PIPE_ALL>();
                DataCopy(data, tile, DataCopyParams{4, 7, 0, 3});
            };
            EXPECT_EQ(worst(kernel, initial), Error) << odd;
        }
    }
}

TEST_P(EqualWrites, AnEarlierValueCountsUnlessAllAreOrderedAfterIt) {
    for (uint32_t first = 0; first < kCores; ++first) {
        for (const bool ordered : {false, true}) {
            const auto kernel = [&] {
                if (self() == first) write(0, 40, 0);
                if (ordered) SyncAll();
                write(0, 40, 100);
            };
            EXPECT_EQ(worst(kernel), ordered ? Warning : Error) << first;
        }
    }
}

// The oracle: two cores give one element different values between the same two barriers.
TEST_P(EqualWrites, RandomProgramsAgreeWithAComparisonOfAllPairs) {
    struct Write {
        uint32_t round, core, offset, count;
        int32_t base;
    };
    std::mt19937 random(5);
    const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
    std::map<Severity, int> seen;
    for (int program = 0; program < 300; ++program) {
        std::vector<Write> writes;
        for (uint32_t i = 0; i < 9; ++i) {
            const auto base = static_cast<int32_t>(i / 3 * 1000 + (below(7) == 0 ? 256 : 0));
            writes.push_back({i / 3, below(kCores), below(150), 1 + below(40), base});
        }
        Severity expected = Fault;
        for (const Write& a : writes) {
            for (const Write& b : writes) {
                if (a.round != b.round || a.core == b.core || b.offset - a.offset >= a.count) continue;
                expected = a.base != b.base || expected == Error ? Error : Warning;
            }
        }
        const auto kernel = [&] {
            for (size_t i = 0; i < writes.size(); ++i) {
                if (i % 3 == 0) SyncAll();
                if (writes[i].core == self()) write(writes[i].offset, writes[i].count, writes[i].base);
            }
        };
        EXPECT_EQ(worst(kernel), expected) << program;
        ++seen[expected];
    }
    for (const Severity severity : {Fault, Error, Warning}) EXPECT_GT(seen[severity], 20);
}

TEST_P(EqualWrites, DoNotExcuseAReaderOrAnAtomic) {
    EXPECT_EQ(worst([&] { self() == 2 ? DataCopy(tile, data, 8) : write(0, 8, 100); }), Error);
    EXPECT_EQ(worst([&] {
                  if (self() == 2) SetAtomicAdd<int32_t>();
                  write(0, 8, 100);
                  SetAtomicNone();
              }),
              Error);
}

TEST_P(EqualWrites, ScalarStoresMustAgreeOnTheWholeLine) {
    const auto both = [&] {
        data.SetValue(3, 11);
        data.SetValue(4, 12);
    };
    EXPECT_EQ(worst(both), Warning);
    EXPECT_EQ(worst([&] { self() == 1 ? write(3, 2, 8) : both(); }), Warning);
    EXPECT_EQ(worst([&] {
                  if (self() == 0) write(0, 16, 0);
                  SyncAll();
                  both();
              }),
              Warning);
    for (uint32_t odd = 0; odd < kCores; ++odd) {
        EXPECT_EQ(worst([&] { data.SetValue(3, self() == odd ? 12 : 11); }), Error);
        EXPECT_EQ(worst([&] { self() == odd ? both() : data.SetValue(3, 11); }), Error);
        EXPECT_EQ(worst([&] { self() == odd ? write(3, 3, 8) : both(); }), Error);
    }
}

TEST_P(EqualWrites, FixpipeIsJudgedByItsResults) {
    device.type = KernelType::Cube;
    const auto out = device.upload(std::vector<float>(1024));
    for (const uint32_t odd : {0U, kCores - 1, kCores}) {
        const auto kernel = [&] {
            // The odd value lies in the second column of fractals, which is written in part.
            const LocalTensor<float> sums(TPosition::CO1, 0, 512);
            std::vector<float> values(512, 1.5F);
            if (self() == odd) values[256 + 10 * 16 + 2] = 2.5F;
            poke(sums, values);
            sums.GetPhyAddr();
            Fixpipe(out, sums, FixpipeParamsV220(19, 11, 16, 21, false));
        };
        EXPECT_EQ(worst(kernel), odd < kCores ? Error : Warning);
    }
}

TEST_P(EqualWrites, BothVectorCoresMayFillTheSameL1) {
    CheckedDevice mixed(Arch::Dav3510, KernelType::Mixed1To2);
    for (const bool same : {true, false}) {
        EXPECT_TRUE(mixed.needsRepair(Kind::Race, same ? Warning : Error, "of L1", [&](bool repaired) {
            if (g_coreType == AIC) return;
            Duplicate(tile, same ? 4 : static_cast<int32_t>(self()), 64);
            PipeBarrier<PIPE_ALL>();
            DataCopy(LocalTensor<int32_t>(TPosition::A1, repaired ? self() * 256 : 0, 64), tile, 64);
        }));
    }
}

}  // namespace
}  // namespace belay::test
