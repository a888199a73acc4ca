// The loads and stores of the C API and of the builtins, and what the checker says of them.
#include "belay/ascendc/copy.h"
#include "belay/ascendc/sync.h"
#include "c_api/reg_compute/reg_load.h"
#include "c_api/reg_compute/reg_store.h"
#include "c_api/reg_compute/reg_vector.h"
#include "check/checked_device.h"
#include "machine/register/registers.h"

namespace belay::test {
namespace {

constexpr int kElements = 1024;

// Element i of UB is i, and lane i of `reg` and `other` is 2000 + i and 3000 + i.
struct Moves {
    Moves() {
        for (int i = 0; i < kElements; ++i) ub[i] = static_cast<uint16_t>(i);
        for (int i = 0; i < 128; ++i) {
            reg.lanes[i] = static_cast<uint16_t>(2000 + i);
            other.lanes[i] = static_cast<uint16_t>(3000 + i);
            index.lanes[i] = static_cast<uint16_t>(i * 5 % 131);
            offsets.lanes[i / 2] = (7 - i / 2 % 8) * 64;
        }
    }

    uint16_t* const ub = reinterpret_cast<uint16_t*>(onChip(Space::UB, 0, kElements * sizeof(uint16_t)));
    uint16_t* p = ub;
    vector_u16 reg, other, index;
    vector_u32 offsets;
    vector_align ureg;
    addr_reg at = {64};
    uint32_t count = 77;
    const vector_bool mask = asc_update_mask_b16(count);
};

struct Move {
    const char* name;
    void (*call)(Moves& x);
    int advance;  // of the pointer
    // For a load, lane i. For a store, element i of UB, or -1 if it stays.
    int (*expected)(int i);
};

// clang-format off
#define MOVE(call, advance, ...) \
    {#call, [](Moves& x) { call; }, advance, []([[maybe_unused]] int i) -> int { return __VA_ARGS__; }}
// The same elements through an offset and an address register, with the pointer moved, and by the builtins.
#define LOADS(name, dist, ...)                                       \
    MOVE(name(x.reg, x.p), 0, __VA_ARGS__),                          \
    MOVE(name(x.reg, x.p, 32), 0, 32 + (__VA_ARGS__)),               \
    MOVE(name(x.reg, x.p, x.at), 0, 32 + (__VA_ARGS__)),             \
    MOVE(name##_postupdate(x.reg, x.p, 48), 48, __VA_ARGS__),        \
    MOVE(vlds(x.reg, x.p, 32, dist), 0, 32 + (__VA_ARGS__))
// clang-format on

TEST(CRegisterMoves, Load) {
    constexpr Move kLoads[] = {
        LOADS(asc_loadalign, NORM, i),
        LOADS(asc_loadalign_brc, BRC_B16, 0),
        LOADS(asc_loadalign_brc_elem, BRC_B16, 0),
        LOADS(asc_loadalign_upsample, US_B16, i / 2),
        LOADS(asc_loadalign_downsample, DS_B16, i * 2),
        LOADS(asc_loadalign_brc_datablock, BLK, i % 16),
        LOADS(asc_loadalign_brc_elem2datablock, E2B_B16, i / 16),
        MOVE(asc_loadalign_unpack(x.reg, x.p, 16), 0, i % 2 == 0 ? 16 + i / 2 : 0),
        MOVE(vlds(x.reg, x.p, 16, UNPK_B16, POST_UPDATE), 16, i % 2 == 0 ? i / 2 : 0),
        MOVE(asc_loadalign_unpack4(reinterpret_cast<vector_u8&>(x.reg), reinterpret_cast<uint8_t*>(x.p), 32), 0,
             i % 4 == 0 ? 16 + i / 4 : 0),
        MOVE(vld(x.reg, x.p, x.at, NORM), 0, 32 + i),
        MOVE(asc_loadalign_deintlv(x.other, x.reg, x.p, 16), 0, 17 + 2 * i),
        MOVE(asc_loadalign_deintlv_postupdate(x.reg, x.other, x.p, 16), 16, 2 * i),
        MOVE(vlds(x.other, x.reg, x.p, 16, DINTLV_B16), 0, 17 + 2 * i),
        MOVE(asc_loadalign(x.reg, x.p, 3, 2, x.mask), 0, i < 80 ? 32 + i / 16 * 48 + i % 16 : 0),
        MOVE(asc_loadalign_postupdate(x.reg, x.p, 3, 2, x.mask), 32, i < 80 ? i / 16 * 48 + i % 16 : 0),
        MOVE(vsldb(x.reg, x.p, 3 << 16 | 2, x.mask), 0, i < 80 ? 32 + i / 16 * 48 + i % 16 : 0),
        MOVE(asc_load(x.reg, x.p + 5), 0, 5 + i),
        MOVE((asc_loadunalign_pre(x.ureg, x.p + 5), asc_loadunalign(x.reg, x.ureg, x.p + 5)), 0, 5 + i),
        MOVE((asc_loadunalign_pre(x.ureg, x.p += 5), asc_loadunalign_postupdate(x.reg, x.ureg, x.p, 9)), 14, 5 + i),
        MOVE((asc_loadunalign_pre(x.ureg, x.p + 5, x.at), asc_loadunalign_postupdate(x.reg, x.ureg, x.p + 5, x.at, 0)),
             0, 37 + i),
        MOVE((vldas(x.ureg, x.p += 5), vldus(x.reg, x.ureg, x.p, 9, POST_UPDATE)), 14, 5 + i),
        MOVE((vlda(x.ureg, x.p + 5, x.at), vldu(x.reg, x.ureg, x.at, x.p + 5, 0)), 0, 37 + i),
        MOVE(asc_gather(x.reg, x.p + 16, x.index, x.mask), 0, i < 77 ? 16 + i * 5 % 131 : 0),
        MOVE(vgather2(x.reg, reinterpret_cast<uint8_t*>(x.p), x.index, x.mask), 0,
             i < 77 && i * 5 % 131 % 2 == 0 ? i * 5 % 131 / 2 : 0),
        MOVE(asc_gather_datablock(x.reg, x.p, x.offsets), 0, (7 - i / 16) * 32 + i % 16),
        MOVE(vgatherb(x.reg, x.p, x.offsets, pset_b32(PAT_VL3)), 0, i < 48 ? (7 - i / 16) * 32 + i % 16 : 0),
    };
    onVectorCore([&] {
        for (const Move& load : kLoads) {
            Moves x;
            load.call(x);
            EXPECT_EQ(x.p - x.ub, load.advance) << load.name;
            for (int i = 0; i < 128; ++i) ASSERT_EQ(x.reg.lanes[i], load.expected(i)) << load.name << ", lane " << i;
        }
    });
}

// `count` lanes of the register from element `first` on.
int run(int i, int first, int count) { return i >= first && i < first + count ? 2000 + i - first : -1; }
// The low bytes of two neighbouring lanes.
int packed(int i) { return i >= 0 && i < 8 ? (2000 + 2 * i) % 256 + (2001 + 2 * i) % 256 * 256 : -1; }
int strided(int i) { return i >= 0 && i % 48 < 16 ? run(i / 48 * 16 + i % 48, 0, 77) : -1; }
int zipped(int i) { return i >= 0 && i < 256 ? (i % 2 == 0 ? 2000 : 3000) + i / 2 : -1; }
// 105 undoes a product with 5, modulo 131.
int scattered(int i) { return i < 131 ? run(i * 105 % 131, 0, 77) : -1; }
int squeezedTwice(int i) { return i >= 3 && i < 3 + 86 ? 2000 + (i - 3) % 43 * 3 : -1; }

TEST(CRegisterMoves, Store) {
    constexpr Move kStores[] = {
        MOVE(asc_storealign(x.p, x.reg, x.mask), 0, run(i, 0, 77)),
        MOVE(asc_storealign(x.p, x.reg, 16, x.mask), 0, run(i, 16, 77)),
        MOVE(asc_storealign(x.p, x.reg, x.at, x.mask), 0, run(i, 32, 77)),
        MOVE(asc_storealign_postupdate(x.p, x.reg, 16, x.mask), 16, run(i, 0, 77)),
        MOVE(vsts(x.reg, x.p, 16, NORM_B16, x.mask), 0, run(i, 16, 77)),
        MOVE(vsts(x.reg, x.p, 16, NORM_B32, x.mask, POST_UPDATE), 16, run(i, 0, 78)),
        MOVE(vst(x.reg, x.p, x.at, ONEPT_B16, x.mask), 0, run(i, 32, 1)),
        MOVE(asc_storealign_1st(x.p, x.reg, 3), 0, run(i, 3, 1)),
        MOVE(asc_storealign_1st_postupdate(x.p, x.reg, 3), 3, run(i, 0, 1)),
        MOVE(asc_storealign_pack(x.p, x.reg, 16, pset_b16(PAT_VL16)), 0, packed(i - 16)),
        MOVE(asc_storealign_pack_postupdate(x.p, x.reg, 16, pset_b16(PAT_VL16)), 16, packed(i)),
        MOVE(asc_storealign_pack(reinterpret_cast<int32_t*>(x.p), static_cast<vector_s32>(x.reg), x.mask), 0,
             i < 39 ? 2000 + 2 * i : -1),
        MOVE(asc_storealign_pack_quarter(reinterpret_cast<int32_t*>(x.p), static_cast<vector_s32>(x.reg),
                                         pset_b32(PAT_VL2)),
             0, i == 0 ? 2000 % 256 + 2002 % 256 * 256 : -1),
        MOVE(asc_storealign_intlv(x.p, x.reg, x.other, 16), 0, zipped(i - 16)),
        MOVE(vsts(x.reg, x.other, x.p, 16, INTLV_B16, x.mask), 0, zipped(i - 16)),
        MOVE(asc_storealign(x.p, x.reg, 3, 2, x.mask), 0, strided(i - 32)),
        MOVE(asc_storealign_postupdate(x.p, x.reg, 3, 2, x.mask), 32, strided(i)),
        MOVE(vsstb(x.reg, x.p, 3 << 16 | 2, x.mask, POST_UPDATE), 32, strided(i)),
        MOVE(asc_store(x.p + 5, x.reg), 0, run(i, 5, 128)),
        MOVE(asc_store(x.p + 5, x.reg, 21), 0, run(i, 5, 21)),
        MOVE(asc_storeunalign(x.p + 5, x.ureg, x.reg, 21), 0, run(i, 5, 11)),
        MOVE((asc_storeunalign(x.p + 5, x.ureg, x.reg, 21), asc_storeunalign_post(x.p, x.ureg, 26)), 0, run(i, 5, 21)),
        MOVE((asc_storeunalign_postupdate(x.p, x.ureg, x.reg, 21), asc_storeunalign_post_postupdate(x.p, x.ureg, 2)),
             23, run(i, 0, 21)),
        MOVE((asc_storeunalign_postupdate(x.p + 5, x.ureg, x.reg, x.at), asc_storeunalign_post(x.p + 5, x.ureg, x.at)),
             0, run(i, 37, 128)),
        MOVE((vstus(x.ureg, 21, x.reg, x.p, POST_UPDATE), vstas(x.ureg, x.p, 0)), 21, run(i, 0, 21)),
        MOVE((vstu(x.ureg, x.at, x.reg, x.p + 5, POST_UPDATE), vsta(x.ureg, x.p + 5, x.at)), 0, run(i, 37, 128)),
        MOVE(
            (asc_clear_ar_spr(), asc_squeeze_with_status(x.other, x.reg, pset_b16(PAT_M3)),
             asc_storeunalign_postupdate(x.p + 3, x.ureg, x.other), vsqz(x.other, x.reg, pset_b16(PAT_M3), MODE_STORED),
             vstur(x.ureg, x.other, x.p + 3, POST_UPDATE), asc_storeunalign_post(x.p + 3, x.ureg)),
            0, squeezedTwice(i)),
        MOVE(asc_scatter(x.p, x.reg, x.index, x.mask), 0, scattered(i)),
        MOVE(vscatter(x.reg, x.p, x.index, x.mask), 0, scattered(i)),
        // The mask has 77 lanes of two bits, or 39 of four.
        MOVE(asc_storealign(x.p, x.mask, 32), 0,
             i < 16 || i >= 32 ? -1
             : i < 25          ? 0x5555
             : i == 25         ? 0x155
                               : 0),
        MOVE(asc_storealign_pack_postupdate(x.p, x.mask, 16), 8,
             i >= 8   ? -1
             : i < 4  ? 0xFFFF
             : i == 4 ? 0x1FFF
                      : 0),
        MOVE(psts(x.mask, x.p, 16, PK), 0,
             i < 8 || i >= 16 ? -1
             : i < 12         ? 0xFFFF
             : i == 12        ? 0x1FFF
                              : 0),
        MOVE((asc_storeunalign_postupdate(x.p, x.ureg, x.mask), pstu(x.ureg, x.mask, x.p), vstas(x.ureg, x.p, 0)), 16,
             i >= 16      ? -1
             : i % 8 < 4  ? 0xFFFF
             : i % 8 == 4 ? 0x1FFF
                          : 0),
    };
    onVectorCore([&] {
        for (const Move& store : kStores) {
            Moves x;
            store.call(x);
            EXPECT_EQ(x.p - x.ub, store.advance) << store.name;
            for (int i = 0; i < kElements; ++i)
                ASSERT_EQ(x.ub[i], store.expected(i) < 0 ? i : store.expected(i)) << store.name << ", element " << i;
        }
    });
}

#undef LOADS
#undef MOVE

TEST(CRegisterMoves, LoadMasks) {
    onVectorCore([] {
        const Moves x;
        const auto bit = [](size_t at) { return (at / 16 >> at % 16 & 1) != 0; };
        auto* words = reinterpret_cast<uint32_t*>(x.ub);
        vector_bool mask;
        asc_loadalign(mask, words, 32);
        EXPECT_TRUE(holds(mask, [&](size_t i) { return bit(256 + i); }));
        asc_loadalign_upsample(mask, words, x.at);
        EXPECT_TRUE(holds(mask, [&](size_t i) { return bit(512 + i / 2); }));
        asc_loadalign_downsample_postupdate(mask, words, 96);
        EXPECT_TRUE(holds(mask, [&](size_t i) { return bit(2 * i); }));
        plds(mask, words, 32, NORM);
        EXPECT_TRUE(holds(mask, [&](size_t i) { return bit(1024 + i); }));
    });
}

class CRegisterChecks : public testing::Test {
protected:
    float* filled(const AscendC::LocalTensor<float>& tensor, bool waits = true) const {
        AscendC::DataCopy(tensor, x, 64);
        if (waits) AscendC::PipeBarrier<PIPE_ALL>();
        return reinterpret_cast<float*>(tensor.GetPhyAddr());
    }

    CheckedDevice device{Arch::Dav3510};
    const AscendC::GlobalTensor<float> x = device.upload(std::vector<float>(64, 1.0F));
    const AscendC::LocalTensor<float> in{AscendC::TPosition::VECCALC, 0, 64};
    const AscendC::LocalTensor<float> out{AscendC::TPosition::VECCALC, 1024, 64};
    vector_float first, second;
};

TEST_F(CRegisterChecks, ALoadRacesWithACopy) {
    EXPECT_TRUE(device.needsRepair(Kind::Race, Severity::Error, "asc_loadalign", [&](bool repaired) {
        float* const to = filled(out);
        float* const from = filled(in, repaired);
        __VEC_SCOPE__ {
            asc_loadalign(first, from);
            asc_storealign(to, first, asc_create_mask_b32(PAT_ALL));
        }
    }));
}

TEST_F(CRegisterChecks, AMissingBarrierIsNamedAsTheProgramWouldSpellIt) {
    for (const bool builtins : {false, true}) {
        const char* const fix = builtins ? "call mem_bar(VST_VLD)" : "call asc_mem_bar(VST_VLD)";
        EXPECT_TRUE(device.needsRepair(Kind::Race, Severity::Error, fix, [&](bool repaired) {
            float* const ub = filled(in);
            __VEC_SCOPE__ {
                asc_duplicate_scalar(first, 2);
                asc_store(ub, first);
                asc_mem_bar(repaired ? VST_VLD : SS_ALL);
                builtins ? vlds(second, ub, 0, NORM) : asc_loadalign(second, ub);
            }
        }));
    }
}

TEST_F(CRegisterChecks, AStorePastItsTensorIsReported) {
    const auto store = [&](int32_t offset) {
        float* const ub = filled(in);
        __VEC_SCOPE__ {
            vbr(first, 2);
            asc_storealign(ub, first, offset, asc_create_mask_b32(PAT_ALL));
        }
    };
    EXPECT_TRUE(device.isSilent([&] { store(0); }));
    const std::vector<Finding> found = device.findings([&] { store(8); });
    ASSERT_EQ(found.size(), 1U);
    EXPECT_TRUE(found[0].message.starts_with("asc_storealign")) << found[0].message;
    EXPECT_TRUE(device.faults(Kind::Misaligned, "asc_storealign", [&] { store(3); }));
}

}  // namespace
}  // namespace belay::test
