// Loads and stores, vector functions as work of the V pipe, and what the checker finds in them.
#include "api/ascendc/front_end.h"
#include "belay/ascendc/copy.h"
#include "belay/ascendc/cross_core.h"
#include "belay/ascendc/sync.h"
#include "belay/ascendc/vector_fill.h"
#include "check/checked_device.h"
#include "isa/register/table.h"
#include "machine/core.h"
#include "machine/register_step.h"
#include "registers.h"

namespace belay::test {
namespace {

using AscendC::HardEvent;
using AscendC::LocalTensor;
using AscendC::TPosition;
using Bytes = std::vector<uint8_t>;

constexpr size_t kBytes = 2048;
constexpr auto kUpdate = PostLiteral::POST_MODE_UPDATE;
constexpr auto kBlocks = DataCopyMode::DATA_BLOCK_COPY;

// The start of UB, full of distinct values.
struct Memory {
    Memory() {
        for (uint8_t& byte : before) byte = static_cast<uint8_t>(random()());
        std::memcpy(live, before.data(), kBytes);
    }

    template <typename T>
    T* at(size_t byte = 0) const {
        return reinterpret_cast<T*>(live + byte);
    }
    uint64_t value(size_t byte, size_t width) const {
        uint64_t bits = 0;
        std::memcpy(&bits, &before.at(byte), width);
        return bits;
    }
    void expect(size_t byte, size_t width, uint64_t bits) { std::memcpy(&before.at(byte), &bits, width); }
    // Nothing but what was expected has changed.
    bool matches() const { return std::equal(before.begin(), before.end(), live); }

    uint8_t* live = reinterpret_cast<uint8_t*>(onChip(Space::UB, 0, kBytes));
    Bytes before = Bytes(kBytes);
};

// On the quick path, and as instructions whose regions are audited.
void onBothPaths(const std::function<void(Memory&)>& kernel) {
    for (const bool watched : {false, true}) {
        Device device(Arch::Dav3510);
        device.audit = watched;
        EXPECT_TRUE(device.runs([&] {
            Memory memory;
            kernel(memory);
        }));
    }
}

// `element` says which element from byte 64 on a lane gets, or is negative for a zero.
template <typename T, LoadDist dist, typename R = RegTensor<T>>
void checkLoad(const Memory& memory, int (*element)(int lane)) {
    auto reg = scrambled<R>();
    DataCopy<T, dist>(reg, memory.at<T>(64));
    EXPECT_TRUE(holds(reg,
                      [&](size_t i) {
                          const int from = element(static_cast<int>(i));
                          return from < 0 ? 0 : memory.value(64 + from * sizeof(T), sizeof(T));
                      }))
        << "LoadDist " << static_cast<int>(dist);
}

template <typename T, LoadDist load, StoreDist store>
void checkPair(Memory& memory) {
    RegTensor<T> even, odd;
    MaskReg none{};
    LoadAlign<T, load>(even, odd, memory.at<T>());
    EXPECT_TRUE(holds(odd, [&](size_t i) { return memory.value((2 * i + 1) * sizeof(T), sizeof(T)); }));
    StoreAlign<T, store>(memory.at<T>(1024), even, odd, none);
    std::copy_n(memory.before.begin(), 512, memory.before.begin() + 1024);
    EXPECT_TRUE(memory.matches());
}

#define LANE(...) []([[maybe_unused]] int i) { return __VA_ARGS__; }

TEST(RegisterLoads, SpreadByEveryDistribution) {
    onBothPaths([](Memory& memory) {
        using enum LoadDist;
        checkLoad<float, DIST_NORM>(memory, LANE(i));
        checkLoad<int64_t, DIST_NORM, Two<int64_t>>(memory, LANE(i));
        checkLoad<complex32, DIST_NORM, Two<complex32>>(memory, LANE(i));
        checkLoad<uint8_t, DIST_BRC_B8>(memory, LANE(0));
        checkLoad<half, DIST_BRC_B16>(memory, LANE(0));
        checkLoad<float, DIST_BRC_B32>(memory, LANE(0));
        checkLoad<uint8_t, DIST_US_B8>(memory, LANE(i / 2));
        checkLoad<half, DIST_US_B16>(memory, LANE(i / 2));
        checkLoad<uint8_t, DIST_DS_B8>(memory, LANE(2 * i));
        checkLoad<half, DIST_DS_B16>(memory, LANE(2 * i));
        checkLoad<uint8_t, DIST_UNPACK_B8>(memory, LANE(i % 2 == 0 ? i / 2 : -1));
        checkLoad<half, DIST_UNPACK_B16>(memory, LANE(i % 2 == 0 ? i / 2 : -1));
        checkLoad<float, DIST_UNPACK_B32>(memory, LANE(i % 2 == 0 ? i / 2 : -1));
        checkLoad<uint8_t, DIST_UNPACK4_B8>(memory, LANE(i % 4 == 0 ? i / 4 : -1));
        checkLoad<float, DIST_BLK>(memory, LANE(i % 8));
        checkLoad<half, DIST_E2B_B16>(memory, LANE(i / 16));
        checkLoad<float, DIST_E2B_B32>(memory, LANE(i / 8));
        checkPair<uint8_t, DIST_DINTLV_B8, StoreDist::DIST_INTLV_B8>(memory);
        checkPair<half, DIST_DINTLV_B16, StoreDist::DIST_INTLV_B16>(memory);
        checkPair<float, DIST_DINTLV_B32, StoreDist::DIST_INTLV_B32>(memory);
    });
}

// `kept` bytes of each lane are stored; 0 stands for the first lane alone, whatever the mask.
template <typename T, StoreDist dist, typename R = RegTensor<T>>
void checkStore(Memory& memory, size_t kept) {
    for (MaskReg mask : {randomMask(), maskWhere([](size_t bit) { return bit < 147; }), MaskReg{}}) {
        auto reg = scrambled<R>();
        const Lanes lanes = reg;
        DataCopy<T, dist>(memory.at<T>(96), reg, mask);
        if (kept == 0) memory.expect(96, sizeof(T), lanes[0]);
        for (size_t i = 0; i < lanes.count(); ++i)
            memory.expect(96 + i * kept, bitOf(mask, i * lanes.stride()) ? kept : 0, lanes[i]);
        EXPECT_TRUE(memory.matches()) << "StoreDist " << static_cast<int>(dist);
    }
}

TEST(RegisterStores, CollectByEveryDistribution) {
    onBothPaths([](Memory& memory) {
        using enum StoreDist;
        checkStore<uint8_t, DIST_NORM_B8>(memory, 1);
        checkStore<half, DIST_NORM_B16>(memory, 2);
        checkStore<float, DIST_NORM_B32>(memory, 4);
        checkStore<int64_t, DIST_NORM>(memory, 8);
        checkStore<int64_t, DIST_NORM, Two<int64_t>>(memory, 8);
        checkStore<uint8_t, DIST_FIRST_ELEMENT_B8>(memory, 0);
        checkStore<half, DIST_FIRST_ELEMENT_B16>(memory, 0);
        checkStore<float, DIST_FIRST_ELEMENT_B32>(memory, 0);
        checkStore<half, DIST_PACK_B16>(memory, 1);
        checkStore<float, DIST_PACK_B32>(memory, 2);
        checkStore<int64_t, DIST_PACK_B64>(memory, 4);
        checkStore<float, DIST_PACK4_B32>(memory, 1);
    });
}

TEST(RegisterTransfers, FollowPointersOffsetsAndBlockStrides) {
    onBothPaths([](Memory& memory) {
        RegTensor<float> reg;
        float* pointer = memory.at<float>(32);
        LoadAlign<float, kUpdate>(reg, pointer, 24);
        EXPECT_EQ(pointer, memory.at<float>(128));
        EXPECT_TRUE(holds(reg, [&](size_t i) { return memory.value(32 + 4 * i, 4); }));
        LoadAlign(reg, pointer, CreateAddrReg<float>(2, 64, 3, 8));
        EXPECT_TRUE(holds(reg, [&](size_t i) { return memory.value(128 + 4 * (152 + i), 4); }));

        // Block 2 is off, and block 5 has one lane on.
        MaskReg mask = maskWhere([](size_t bit) { return bit / 32 != 2 && (bit / 32 != 5 || bit == 172); });
        LoadAlign<float, kBlocks, kUpdate>(reg, pointer, 3, 2, mask);
        EXPECT_EQ(pointer, memory.at<float>(192));
        EXPECT_TRUE(
            holds(reg, [&](size_t i) { return i / 8 == 2 ? 0 : memory.value(128 + i / 8 * 96 + i % 8 * 4, 4); }));
        StoreAlign<float, kBlocks, PostLiteral::POST_MODE_NORMAL>(pointer, reg, 2, 30, mask);
        for (size_t i = 0; i < 64; ++i)
            memory.expect(192 + 960 + i / 8 * 64 + i % 8 * 4, bitOf(mask, 4 * i) ? 4 : 0, Lanes(reg)[i]);
        EXPECT_TRUE(memory.matches());
    });
}

TEST(RegisterTransfers, HoldBackTheEndOfAnUnalignedStore) {
    onBothPaths([](Memory& memory) {
        RegTensor<half> reg;
        UnalignReg in, out;
        half* from = memory.at<half>(6);
        half* to = memory.at<half>(1034);
        DataCopyUnAlignPre(in, from);
        for (const uint32_t count : {3, 2, 128, 0, 77}) {
            DataCopyUnAlign(reg, in, from, count);
            DataCopyUnAlign(to, reg, out, count);
        }
        // They end at byte 1454, in the block that starts at 1440.
        std::copy_n(memory.before.begin() + 6, 1440 - 1034, memory.before.begin() + 1034);
        EXPECT_TRUE(memory.matches());
        DataCopyUnAlignPost(to, out, 0);
        std::copy_n(memory.before.begin() + 6, 1454 - 1034, memory.before.begin() + 1034);
        EXPECT_TRUE(memory.matches());

        Load(reg, memory.at<half>(10));
        Store(memory.at<half>(702), reg, 19);
        std::copy_n(memory.before.begin() + 10, 38, memory.before.begin() + 702);
        EXPECT_TRUE(memory.matches());

        from = memory.at<half>(2);
        to = memory.at<half>(300);
        AddrReg offset = CreateAddrReg<half>(1, 9);
        LoadUnAlignPre(in, from, offset);
        LoadUnAlign(reg, in, from, offset, 0);
        StoreUnAlign(to, reg, out, offset);
        StoreUnAlignPost(to, out, offset);
        std::copy_n(memory.before.begin() + 20, 256, memory.before.begin() + 318);
        EXPECT_TRUE(memory.matches());

        size_t bytes = 0;
        ClearSpr<AscendC::SpecialPurposeReg::AR>();
        for (MaskReg mask : {randomMask(), randomMask()}) {
            RegTensor<half> squeezed;
            Squeeze<half, GatherMaskMode::STORE_REG>(squeezed, reg, mask);
            StoreUnAlign(memory.at<half>(1502), squeezed, out);
            for (size_t i = 0; i < 128; ++i) {
                if (bitOf(mask, 2 * i)) memory.expect(1502 + std::exchange(bytes, bytes + 2), 2, Lanes(reg)[i]);
            }
        }
        StoreUnAlignPost(memory.at<half>(1502), out);
        EXPECT_EQ(AscendC::GetSpr<AscendC::SpecialPurposeReg::AR>(), bytes);
        EXPECT_TRUE(memory.matches());
    });
}

template <typename R, typename T, typename Index, typename Scattered = R>
void checkIndexed(Memory& memory) {
    R reg;
    Index index;
    const Lanes lanes = reg, indices = index;
    MaskReg mask = randomMask();
    const auto on = [&](size_t i) { return bitOf(mask, i * lanes.stride()); };
    for (size_t i = 0; i < lanes.count(); ++i) indices.set(i, on(i) ? i * 37 % 251 : UINT64_MAX);
    DataCopyGather(reg, memory.at<T>(), index, mask);
    EXPECT_TRUE(holds(reg, [&](size_t i) { return on(i) ? memory.value(indices[i] * sizeof(T), sizeof(T)) : 0; }));
    lanes.scramble();
    DataCopyScatter(memory.at<T>(), reinterpret_cast<Scattered&>(reg), index, mask);
    for (size_t i = 0; i < lanes.count(); ++i) {
        if (on(i)) memory.expect(indices[i] * sizeof(T), sizeof(T), lanes[i]);
    }
    EXPECT_TRUE(memory.matches());
}

TEST(RegisterTransfers, GatherAndScatter) {
    onBothPaths([](Memory& memory) {
        checkIndexed<RegTensor<int16_t>, int8_t, RegTensor<uint16_t>, RegTensor<int8_t>>(memory);
        checkIndexed<RegTensor<float>, float, RegTensor<uint32_t>>(memory);
        checkIndexed<RegTensor<int64_t>, int64_t, RegTensor<uint32_t>>(memory);
        checkIndexed<Two<int64_t>, int64_t, Two<uint64_t>>(memory);
        RegTensor<uint8_t> reg;
        RegTensor<uint32_t> index;
        for (size_t i = 0; i < 8; ++i) Lanes(index).set(i, (7 - i) * 96);
        MaskReg mask = maskWhere([](size_t bit) { return bit != 12; });
        GatherB(reg, memory.at<uint8_t>(), index, mask);
        EXPECT_TRUE(
            holds(reg, [&](size_t i) { return i / 32 == 3 ? 0 : memory.value((7 - i / 32) * 96 + i % 32, 1); }));
    });
}

TEST(RegisterTransfers, MoveMasks) {
    onBothPaths([](Memory& memory) {
        const auto bit = [&](size_t byte, size_t i) { return (memory.live[byte + i / 8] >> (i % 8) & 1) != 0; };
        MaskReg mask;
        LoadAlign<uint8_t, MaskDist::DIST_US>(mask, memory.at<uint8_t>(16));
        EXPECT_TRUE(holds(mask, [&](size_t i) { return bit(16, i / 2); }));
        DataCopy<uint8_t, MaskDist::DIST_DS>(mask, memory.at<uint8_t>(32));
        EXPECT_TRUE(holds(mask, [&](size_t i) { return bit(32, 2 * i); }));
        auto* pointer = memory.at<uint32_t>(64);
        LoadAlign<uint32_t, kUpdate>(mask, pointer, 64);
        EXPECT_TRUE(holds(mask, [&](size_t i) { return bit(64, i); }));
        StoreAlign<uint32_t, kUpdate>(pointer, mask, 32);
        StoreAlign<uint32_t, kUpdate, MaskDist::DIST_PACK>(pointer, mask, 16);
        UnalignRegForStore held;
        StoreUnAlign(pointer, mask, held);
        StoreUnAlignPost(pointer, held, 0);
        EXPECT_EQ(pointer, memory.at<uint32_t>(184));
        EXPECT_TRUE(holds(mask, [&](size_t i) { return bit(128, i); }));
        for (size_t i = 0; i < 128; ++i) EXPECT_EQ(bit(160, i), bitOf(mask, 2 * i));
        for (size_t i = 0; i < 64; ++i) EXPECT_EQ(bit(176, i), bitOf(mask, 4 * i));
    });
}

TEST(RegisterTransfers, FaultOnBadAddresses) {
    static RegTensor<uint32_t> reg;
    static MaskReg all = maskWhere([](size_t) { return true; });
    const auto faults = [](Kind kind, const char* text, void (*call)(uint32_t*)) {
        Device device(Arch::Dav3510);
        device.audit = false;
        EXPECT_TRUE(device.faults(kind, text, [&] { call(Memory().at<uint32_t>()); }));
    };
    faults(Kind::Misaligned, "srcAddr starts at byte 4", [](uint32_t* ub) { LoadAlign(reg, ub + 1); });
    faults(Kind::OutOfBounds, "byte -32 of UB", [](uint32_t* ub) { StoreAlign(ub - 8, reg, all); });
    faults(Kind::OutOfBounds, "Gather: srcAddr reads", [](uint32_t* ub) {
        Duplicate(reg, 1U << 30);
        Gather(reg, ub, reg, all);
    });
    faults(Kind::BadParameter, "count is 65", [](uint32_t* ub) { Store(ub, reg, 65); });
    faults(Kind::BadParameter, "ureg holds nothing", [](uint32_t* ub) {
        UnalignRegForLoad fresh;
        LoadUnAlign(reg, fresh, ub + 1);
    });
    faults(Kind::BadParameter, "ureg holds the block at", [](uint32_t* ub) {
        UnalignRegForLoad ureg;
        LoadUnAlignPre(ureg, ub + 1);
        LoadUnAlign(reg, ureg, ub + 9);
    });
    faults(Kind::Unsupported, "an inc other than 0", [](uint32_t* ub) {
        UnalignRegForLoad ureg;
        AddrReg offset;
        LoadUnAlign(reg, ureg, ub, offset, 8);
    });
    faults(Kind::Unsupported, "LoadDist 19 for one register",
           [](uint32_t* ub) { LoadAlign<uint32_t, LoadDist::DIST_DINTLV_B32>(reg, ub); });
}

LocalTensor<float> tensorAt(uint32_t byte, uint32_t count) { return {TPosition::VECCALC, byte, count}; }
float* pointerTo(const LocalTensor<float>& tensor) { return reinterpret_cast<float*>(tensor.GetPhyAddr()); }

template <HardEvent event>
void order() {
    AscendC::SetFlag<event>(0);
    AscendC::WaitFlag<event>(0);
}

void addOne(float* to, float* from, uint32_t count) {
    RegTensor<float> reg;
    MaskReg mask = UpdateMask<float>(count);
    LoadAlign(reg, from);
    Adds(reg, reg, 1, mask);
    StoreAlign(to, reg, mask);
}

TEST(VectorFunctions, RunOnVectorCoresAfterWhatTheirPipeWaitsFor) {
    Device device(Arch::Dav3510, KernelType::Mixed1To1);
    float result = 0;
    EXPECT_TRUE(device.runs([&] {
        const LocalTensor<float> tile = tensorAt(0, 64);
        if ASCEND_IS_AIC {
            asc_vf_call<addOne>(nullptr, nullptr, 64);
            AscendC::CrossCoreWaitFlag<2, PIPE_FIX>(1);
            return AscendC::CrossCoreSetFlag<2, PIPE_FIX>(0);
        }
        AscendC::CrossCoreSetFlag<2, PIPE_MTE3>(1);
        AscendC::CrossCoreWaitFlag<2, PIPE_V>(0);
        AscendC::Duplicate(tile, 5.0F, 64);
        AscendC::VF_CALL<addOne>(pointerTo(tile), pointerTo(tile), 64);
        result = peek(tile, 64)[63];
    }));
    EXPECT_EQ(result, 6);
}

struct StepLog : machine::Observer {
    struct OfCore : machine::CoreObserver {
        explicit OfCore(std::string& text) : log(text) {}
        void observe(const machine::Instruction& instruction, bool) override {
            log += std::to_string(instruction.region(0).bytes()) + " ";
        }
        void enterVectorFunction() override { log += "{"; }
        void step(const machine::RegisterStep& step) override { log.append(isa::rowOf(step.call->op).api).append(";"); }
        void leaveVectorFunction(machine::FunctionRun) override { log += "}"; }
        std::string& log;
    };
    std::unique_ptr<machine::CoreObserver> attach(machine::Core&) override { return std::make_unique<OfCore>(text); }
    std::string text;
};

TEST(VectorFunctions, AnnounceEveryStepEvenWithoutArithmetic) {
    for (const bool skips : {false, true}) {
        const Device device(Arch::Dav3510);
        StepLog log;
        const auto run = +[](const void* skipping) {
            Memory memory;
            __VEC_SCOPE__ { asc_vf_call<addOne>(memory.at<float>(512), memory.at<float>(), 5); }
            EXPECT_EQ(memory.matches(), *static_cast<const bool*>(skipping));
        };
        const machine::LaunchResult result = machine::runLaunch({.frontEnd = api::kAscendC,
                                                                 .kernel = {"test", KernelType::Vector, 3510, false},
                                                                 .body = {{run, run}, &skips},
                                                                 .soc = device.soc,
                                                                 .memory = &device,
                                                                 .observers = {&log},
                                                                 .skipsArithmetic = skips});
        EXPECT_FALSE(result.fault);
        EXPECT_EQ(log.text, "{UpdateMask;256 LoadAlign;Adds;20 StoreAlign;}");
    }
}

TEST(VectorFunctions, DumpRegisters) {
    const machine::LaunchResult result = Device(Arch::Dav3510).launch([] {
        RegTensor<int16_t> reg;
        Arange(reg, -1);
        asc_dump<int16_t>(reg, 7, 3);
    });
    EXPECT_NE(result.output.find("data_type=int16, position=REG, dump_size=3\n[-1, 0, 1]"), std::string::npos)
        << result.output;
}

class RegisterChecks : public testing::Test {
protected:
    // The body has two tiles of 128 written floats.
    testing::AssertionResult needsBarrier(Severity severity, const char* fix,
                                          void (*body)(float* x, float* y, bool repaired)) {
        return device.needsRepair(Kind::Race, severity, fix, [&](bool repaired) {
            AscendC::Duplicate(tensorAt(0, 256), 1.0F, 256);
            __VEC_SCOPE__ { body(pointerTo(tensorAt(0, 128)), pointerTo(tensorAt(512, 128)), repaired); }
        });
    }

    CheckedDevice device{Arch::Dav3510};
    AscendC::GlobalTensor<float> global = device.upload(std::vector<float>(128, 2));
};

TEST_F(RegisterChecks, AskForLocalMemBarBetweenDifferentRegisters) {
    static RegTensor<float> a, b;
    static MaskReg all = maskWhere([](size_t) { return true; });
    EXPECT_TRUE(
        needsBarrier(Severity::Error, "<MemType::VEC_STORE, MemType::VEC_LOAD>", [](float* x, float* y, bool repaired) {
            LoadAlign(a, x);
            StoreAlign(y, a, all);
            LoadAlign(a, y);
            repaired ? LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>()
                     : LocalMemBar<MemType::VEC_LOAD, MemType::VEC_STORE>();
            LoadAlign(b, y);
        }));
    EXPECT_TRUE(
        needsBarrier(Severity::Warning, "<MemType::VEC_LOAD, MemType::VEC_STORE>", [](float* x, float*, bool repaired) {
            LoadAlign(a, x);
            repaired ? Exp(b, a, all) : Duplicate(b, 0);
            StoreAlign(x, b, all);
        }));
    EXPECT_TRUE(needsBarrier(Severity::Warning, "<MemType::VEC_STORE, MemType::VEC_STORE>",
                             [](float* x, float*, bool repaired) {
                                 StoreAlign(x, a, all);
                                 if (repaired) LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>();
                                 Store(x + 63, b, 1);
                             }));
}

TEST_F(RegisterChecks, FindRacesAndOverrunsThroughPointers) {
    EXPECT_TRUE(device.needsRepair(Kind::Race, Severity::Error, "MTE2_V", [&](bool repaired) {
        const LocalTensor<float> x = tensorAt(0, 8), next = tensorAt(32, 64);
        AscendC::DataCopy(x, global, 8);
        if (repaired) order<HardEvent::MTE2_V>();
        // The load runs on into this one, but nothing of it is used.
        AscendC::DataCopy(next, global, 64);
        asc_vf_call<addOne>(pointerTo(tensorAt(1024, 8)), pointerTo(x), 8);
    }));
    EXPECT_TRUE(device.needsRepair(
        Kind::OutOfBounds, Severity::Error, "bytes 0 to 67 of a tensor that was given 64", [](bool repaired) {
            asc_vf_call<addOne>(pointerTo(tensorAt(1024, 16)), pointerTo(tensorAt(0, 64)), repaired ? 16 : 17);
        }));
}

TEST_F(RegisterChecks, FollowUnwrittenBytesThroughRegisters) {
    // Eight floats are written; the body leaves eight results.
    const auto needsMask = [&](void (*body)(RegTensor<float> & reg, MaskReg & mask)) {
        return device.needsRepair(Kind::Uninitialized, Severity::Warning, "never written", [&](bool repaired) {
            const LocalTensor<float> x = tensorAt(0, 64), y = tensorAt(256, 64);
            AscendC::Duplicate(x, 1.0F, 8);
            __VEC_SCOPE__ {
                RegTensor<float> reg;
                MaskReg all = CreateMask<float>();
                MaskReg mask = repaired ? CreateMask<float, MaskPattern::VL8>() : all;
                LoadAlign(reg, pointerTo(x));
                body(reg, mask);
                StoreAlign(pointerTo(y), reg, all);
            }
            order<HardEvent::V_MTE3>();
            AscendC::DataCopy(global, y, 8);
        });
    };
    EXPECT_TRUE(needsMask([](RegTensor<float>& reg, MaskReg& mask) { ReduceSum(reg, reg, mask); }));
    EXPECT_TRUE(needsMask([](RegTensor<float>& reg, MaskReg& mask) {
        MaskReg numbers;
        RegTensor<float> ones;
        Compare(numbers, reg, reg, mask);
        Duplicate(ones, 1, numbers);
        ReduceSum(reg, ones, CreateMask<float>());
    }));
}

TEST_F(RegisterChecks, TakingAPointerWritesNothing) {
    EXPECT_TRUE(device.needsRepair(Kind::Uninitialized, Severity::Warning, "never written", [&](bool repaired) {
        const LocalTensor<float> x = tensorAt(0, 64), y = tensorAt(256, 64);
        float* const values = pointerTo(x);
        for (uint32_t i = 0; i < (repaired ? 16 : 8); ++i) x.SetValue(i, 3.0F);
        order<HardEvent::S_V>();

        asc_vf_call<addOne>(pointerTo(y), values, 16);
        order<HardEvent::V_MTE3>();
        AscendC::DataCopy(global, y, 16);
    }));
}

}  // namespace
}  // namespace belay::test
