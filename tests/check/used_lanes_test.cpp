// A copy into UB races with a vector instruction only through the lanes that reach a result.
#include "belay/ascendc/all.h"
#include "belay/reg/all.h"
#include "checked_device.h"

namespace belay::test {
namespace {

using namespace AscendC;
using namespace AscendC::Reg;
using Floats = RegTensor<float>;

MaskReg first(uint32_t lanes) { return UpdateMask<float>(lanes); }

class UsedLanes : public testing::Test {
protected:
    using Blocks = std::vector<uint32_t>;

    // The 32-byte blocks of `in` that an unordered copy may not write. It is the same before the work and after.
    Blocks racingBlocks(const std::function<void()>& work) {
        Blocks blocks[2];
        for (const bool after : {false, true}) {
            for (uint32_t block = 0; block < 16; ++block) {
                const std::vector<Finding> found = device.findings([&] {
                    Duplicate(in, 1.0F, 256);
                    PipeBarrier<PIPE_ALL>();
                    if (after) work();
                    DataCopy(in[block * 8], x, 8);
                    if (!after) work();
                });
                if (found.empty()) continue;
                EXPECT_EQ(std::pair(found[0].kind, found[0].severity), std::pair(Kind::Race, Severity::Error));
                blocks[after].push_back(block);
            }
        }
        EXPECT_EQ(blocks[0], blocks[1]);
        return blocks[0];
    }

    Blocks inFunction(void (*function)(float* from, float* to)) {
        return racingBlocks([&] {
            auto* from = reinterpret_cast<float*>(in.GetPhyAddr());
            auto* to = reinterpret_cast<float*>(out.GetPhyAddr());
            __VEC_SCOPE__ { function(from, to); }
        });
    }

    CheckedDevice device{Arch::Dav3510};
    const GlobalTensor<float> x = device.upload(std::vector<float>(8, 1.0F));
    const LocalTensor<float> in{TPosition::VECCALC, 0, 256};
    const LocalTensor<float> out{TPosition::VECCALC, 1024, 256};
};

Floats a, b, c;
MaskReg all, some;

TEST_F(UsedLanes, AStoreOfNoLaneUsesNothing) {
    EXPECT_EQ(inFunction([](float* from, float* to) {
                  LoadAlign(a, from);
                  StoreAlign(to, a, some = first(0));
                  LoadAlign(b, from + 64);
                  StoreAlign(to, b, some = first(3));
              }),
              (Blocks{8}));
}

TEST_F(UsedLanes, TheNarrowestMaskOnTheWayDecides) {
    EXPECT_EQ(inFunction([](float* from, float* to) {
                  LoadAlign(a, from);
                  Muls(b, a, 0.0F, some = first(17));
                  StoreAlign(to, b, all = first(64));
              }),
              (Blocks{0, 1, 2}));
    EXPECT_EQ(inFunction([](float* from, float* to) {
                  LoadAlign(a, from);
                  LoadAlign(b, from + 64);
                  Max(a, a, b, all = first(64));
                  Exp(a, a, all);
                  StoreAlign(to, a, some = first(8));
              }),
              (Blocks{0, 8}));
    EXPECT_EQ(inFunction([](float* from, float* to) {
                  LoadAlign(a, from);
                  StoreAlign(to, a, some = first(1));
                  Store(to + 64, a, 25);
              }),
              (Blocks{0, 1, 2, 3}));
}

TEST_F(UsedLanes, ALoopKeepsTheGapsBetweenItsRows) {
    EXPECT_EQ(inFunction([](float* from, float* to) {
                  for (size_t row = 0; row < 4; ++row) {
                      LoadAlign(a, from + row * 24);
                      StoreAlign(to + row * 24, a, some = first(row < 2 ? 24 : 9));
                  }
              }),
              (Blocks{0, 1, 2, 3, 4, 5, 6, 7, 9, 10}));
}

TEST_F(UsedLanes, SelectionsAndComparisonsAreFollowed) {
    EXPECT_EQ(inFunction([](float* from, float* to) {
                  LoadAlign(a, from);
                  LoadAlign(b, from + 64);
                  Select(c, a, b, some = first(48));
                  StoreAlign(to, c, all = first(56));
              }),
              (Blocks{0, 1, 2, 3, 4, 5, 14}));
    EXPECT_EQ(inFunction([](float* from, float* to) {
                  LoadAlign(a, from);
                  Compares<float, CMPMODE::GT>(some, a, 5.0F, all = first(9));
                  Duplicate(b, 3.0F);
                  StoreAlign(to, b, some);
              }),
              (Blocks{0, 1}));
}

TEST_F(UsedLanes, AReductionUsesAllThatItsMaskKeeps) {
    EXPECT_EQ(inFunction([](float* from, float* to) {
                  LoadAlign(a, from);
                  Reduce<ReduceType::MAX>(b, a, some = first(24));
                  StoreAlign(to, b, all = first(1));
              }),
              (Blocks{0, 1, 2}));
}

TEST_F(UsedLanes, EachFormOfLoadHasItsOwnBytes) {
    EXPECT_EQ(inFunction([](float* from, float* to) {
                  LoadAlign<float, LoadDist::DIST_DINTLV_B32>(a, b, from);
                  Add(c, a, b, some = first(13));
                  StoreAlign(to, c, some);
              }),
              (Blocks{0, 1, 2, 3}));
    EXPECT_EQ(inFunction([](float* from, float* to) {
                  static constexpr CastTrait kTrait = {RegLayout::ZERO, SatMode::UNKNOWN, MaskMergeMode::ZEROING,
                                                       RoundMode::UNKNOWN};
                  RegTensor<half> narrow;
                  LoadAlign<half, LoadDist::DIST_UNPACK_B16>(narrow, reinterpret_cast<half*>(from));
                  Cast<float, half, kTrait>(a, narrow, all = first(64));
                  StoreAlign(to, a, some = first(17));
              }),
              (Blocks{0, 1}));
    EXPECT_EQ(inFunction([](float* from, float* to) {
                  UnalignRegForLoad loading;
                  UnalignRegForStore storing;
                  LoadUnAlignPre(loading, from + 13);
                  LoadUnAlign(a, loading, from + 13);
                  StoreUnAlign(to, a, storing, 5);
                  StoreUnAlignPost(to, storing, 0);
              }),
              (Blocks{1, 2}));
    EXPECT_EQ(inFunction([](float* from, float* to) {
                  LoadAlign<float, DataCopyMode::DATA_BLOCK_COPY>(a, from, 2, all = first(64));
                  StoreAlign(to, a, some = first(20));
              }),
              (Blocks{0, 2, 4}));
}

TEST_F(UsedLanes, LanesThatMoveAreFollowedToWhereTheyGo) {
    EXPECT_EQ(inFunction([](float* from, float* to) {
                  LoadAlign(a, from);
                  LoadAlign(b, from + 64);
                  DeInterleave(a, c, a, b);
                  Add(a, a, c, some = first(36));
                  StoreAlign(to, a, some);
              }),
              (Blocks{0, 1, 2, 3, 4, 5, 6, 7, 8}));
    EXPECT_EQ(inFunction([](float* from, float* to) {
                  LoadAlign(a, from);
                  Duplicate<float, HighLowPart::HIGHEST>(b, a, all = first(64));
                  StoreAlign(to, b, some = first(1));
              }),
              (Blocks{7}));
}

TEST_F(UsedLanes, AnAssignedRegisterMayUseAnyLane) {
    EXPECT_EQ(inFunction([](float* from, float* to) {
                  LoadAlign(a, from);
                  b = a;
                  StoreAlign(to, a, some = first(1));
                  StoreAlign(to + 64, b, all = first(64));
              }),
              (Blocks{0, 1, 2, 3, 4, 5, 6, 7}));
}

TEST_F(UsedLanes, MasksOfStoresAndOfCallsOnTensorsAreExact) {
    EXPECT_EQ(inFunction([](float* from, float*) {
                  Duplicate(a, 2.0F);
                  StoreAlign(from, a, some = first(9));
              }),
              (Blocks{0, 1}));
    for (const Arch arch : kArchs) {
        device.soc = &chip::defaultSoc(arch);
        EXPECT_EQ(racingBlocks([&] {
                      uint64_t mask[] = {0x0100'0000'0080, 0};
                      Adds(out, in, 1.0F, mask, 2, {1, 1, 8, 8});
                  }),
                  (Blocks{0, 5, 8, 13}));
        EXPECT_EQ(racingBlocks([&] { WholeReduceSum(out, in, 9, 2, 1, 1, 8); }), (Blocks{0, 1, 8, 9}));
    }
}

}  // namespace
}  // namespace belay::test
