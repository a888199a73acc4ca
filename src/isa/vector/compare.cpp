// Compare, Compares and the compare register.
#include "isa/vector/compare.h"
#include "chip/call_types.h"
#include "numeric/convert.h"

namespace belay::isa {
namespace {

using enum ElementType;
using AscendC::CMPMODE;
constexpr uint16_t kRegisterAlignment = sizeof(CompareRegister);

using chip::call_types::kEqualityTypes, chip::call_types::kOrderedTypes;

constexpr chip::PerArch<TypeSet> kRegisterTypes{{Half, Float}, {Half, Float}};
struct Comparison {
    Lanes lanes;
    Strides strides[2];
    uint64_t scalar;
    CMPMODE mode;
    uint8_t sources;
    bool scalarFirst;
    bool scalarInElement;
};

template <typename T>
void compareAs(CMPMODE mode, const void* left, const void* right, uint32_t count, uint8_t* __restrict truths) {
    const bool swapped = mode == CMPMODE::GT || mode == CMPMODE::GE;
    const T* const a = static_cast<const T*>(swapped ? right : left);
    const T* const b = static_cast<const T*>(swapped ? left : right);
    if (mode == CMPMODE::LT || mode == CMPMODE::GT) {
        for (uint32_t i = 0; i < count; ++i) truths[i] = a[i] < b[i];
    } else if (mode == CMPMODE::LE || mode == CMPMODE::GE) {
        for (uint32_t i = 0; i < count; ++i) truths[i] = a[i] <= b[i];
    } else {
        const uint8_t negated = mode == CMPMODE::NE ? 1 : 0;
        for (uint32_t i = 0; i < count; ++i) truths[i] = static_cast<uint8_t>(a[i] == b[i]) ^ negated;
    }
}

LaneMask compareLanes(CMPMODE mode, ElementType type, const void* left, const void* right, uint32_t count) {
    alignas(64) uint8_t truths[kMaxLanes] = {};
    if (type == Half || type == BFloat16) {
        alignas(64) float wide[2][kMaxLanes];
        numeric::widenToFloat(type, left, wide[0], count);
        numeric::widenToFloat(type, right, wide[1], count);
        compareAs<float>(mode, wide[0], wide[1], count, truths);
    } else if (type == Float) {
        compareAs<float>(mode, left, right, count, truths);
    } else if (type == Double) {
        compareAs<double>(mode, left, right, count, truths);
    } else {
        visitWord(bytesOf(type), [&]<typename Word>(Word) {
            const bool isSigned = TypeSet{Int8, Int16, Int32, Int64}.contains(type);
            (isSigned ? compareAs<std::make_signed_t<Word>> : compareAs<Word>)(mode, left, right, count, truths);
        });
    }
    LaneMask bits{};
    for (uint32_t lane = 0; lane < count; lane += 8) {
        // The product moves the low bit of each byte into the top byte.
        const auto eight = loadAs<uint64_t>(reinterpret_cast<const std::byte*>(truths + lane));
        bits.words[lane / 64] |= (eight * 0x0102040810204080 >> 56) << (lane % 64);
    }
    return bits;
}

// The sources are the first regions. Without a written one after them the bits go to the register.
void executeCompare(const Instruction& instruction, Core& core) {
    const Comparison& work = instruction.parameters<Comparison>();
    const ElementType type = instruction.region(0).type;
    alignas(64) std::byte stages[2][kRepeatBytes];
    if (work.sources == 1) {
        fillRepeat(stages[1], type, work.scalarInElement ? core.at<const void>(instruction.region(1)) : &work.scalar);
    }
    const Region* const dst = writes(instruction.regions().back().access) ? &instruction.regions().back() : nullptr;
    const size_t left = work.scalarFirst ? 1 : 0;
    const uint64_t step = work.lanes.perRepeat / 8;
    for (uint64_t repeat = 0; repeat < work.lanes.repeats; ++repeat) {
        const LaneMask& mask = work.lanes.maskOf(repeat);
        const auto lanesOf = [&](size_t i) -> const std::byte* {
            if (i == work.sources) return stages[i];
            const uint64_t offset = repeat * repeatBytesOf(work.lanes, type, work.strides[i]);
            return gatherRepeat(core.at(instruction.region(i)) + offset, type, work.strides[i].block, mask, stages[i]);
        };
        const LaneMask bits = compareLanes(work.mode, type, lanesOf(left), lanesOf(1 - left), mask.end()) & mask;
        if (dst == nullptr) {
            storeAs(core.state<CompareRegister>().bytes, bits);
        } else {
            std::memcpy(core.at(*dst) + repeat * step, &bits, std::min(step, dst->run - repeat * step));
        }
    }
}

void executeLoad(const Instruction& instruction, Core& core) {
    CompareRegister& loaded = core.state<CompareRegister>() = {};
    std::memcpy(loaded.bytes, core.at(instruction.region(0)), instruction.region(0).run);
}

void executeStore(const Instruction& instruction, Core& core) {
    storeAs(core.at(instruction.region(0)), core.state<CompareRegister>());
}

constexpr Operation kCompare{.name = "Compare", .cost = CostClass::Simple, .execute = executeCompare};
constexpr Operation kLoad{.name = "SetCmpMask", .cost = CostClass::Simple, .execute = executeLoad};
constexpr Operation kStore{.name = "GetCmpMask", .cost = CostClass::Simple, .execute = executeStore};

}  // namespace

bool isComparison(const Instruction& instruction) { return instruction.operation == &kCompare; }

void forEachCompared(const Instruction& comparison, const std::function<void(const ComparedBlock&)>& visit) {
    const Comparison& work = comparison.parameters<Comparison>();
    const ElementType type = comparison.region(0).type;
    const uint32_t perBlock = lanesPerBlock(type);
    // The register keeps the last repeat.
    const bool intoRegister = !writes(comparison.regions().back().access);
    for (uint64_t repeat = intoRegister ? work.lanes.repeats - 1 : 0; repeat < work.lanes.repeats; ++repeat) {
        const LaneMask& mask = work.lanes.maskOf(repeat);
        for (uint32_t lane = 0; lane < std::min(mask.end(), work.lanes.perRepeat); lane += perBlock) {
            const auto on =
                static_cast<uint32_t>(mask.words[lane / 64] >> (lane % 64) & ((uint64_t{1} << perBlock) - 1));
            if (on == 0) continue;
            const uint64_t firstBit = (intoRegister ? 0 : repeat * work.lanes.perRepeat) + lane;
            for (size_t i = 0; i < work.sources; ++i) {
                const uint64_t offset = repeat * repeatBytesOf(work.lanes, type, work.strides[i]) +
                                        uint64_t{lane} / perBlock * work.strides[i].block * kBlockBytes;
                visit({comparison.region(i).address + offset, bytesOf(type), firstBit, on});
            }
            if (work.scalarInElement) visit({comparison.region(1).address, 0, firstBit, on});
        }
    }
}

void issueRegisterLoad(Core& core, const char* name, const Operand& src, uint64_t bytes) {
    Instruction instruction(kLoad, Pipe::V);
    addInUb(core, instruction, name, src, Access::Read, bytes).alignedTo(kRegisterAlignment);
    core.issue(instruction);
}

void issueCompare(Core& core, const device::Comparison& how, const Lanes& lanes, const Operand* dst,
                  const device::TensorAndScalar& given, const Operand* src1) {
    const Operand& src0 = given.tensor;
    core.requireRange("cmpMode", static_cast<int>(how.mode), 0, static_cast<int>(CMPMODE::NE));
    core.requireType(src0.type, dst == nullptr ? kRegisterTypes : kEqualityTypes);
    if (how.mode != CMPMODE::EQ && !kOrderedTypes[core.arch().id].contains(src0.type)) {
        core.unsupported(fmt::format("{} in any mode but EQ", nameOf(src0.type)));
    }
    if (lanes.repeats == 0) return;
    Instruction instruction(kCompare, Pipe::V);
    const uint8_t sources = src1 != nullptr ? 2 : 1;
    instruction.setParameters(
        Comparison{lanes, {how.src0, how.src1}, given.scalar, how.mode, sources, given.scalarFirst, given.inElement});
    addLanes(core, instruction, "src0", src0, Access::Read, lanes, how.src0);
    if (src1 != nullptr) addLanes(core, instruction, "src1", *src1, Access::Read, lanes, how.src1);
    addScalar(core, instruction, given);
    if (dst != nullptr) {
        const uint64_t bytes = lanes.count != 0 ? bitBytesOf(lanes) : lanes.repeats * lanes.perRepeat / 8;
        addInUb(core, instruction, "dst", *dst, Access::Write, bytes);
    }
    core.issue(instruction);
}

void issueRegisterStore(Core& core, const Operand& dst) {
    Instruction instruction(kStore, Pipe::V);
    addInUb(core, instruction, "dst", dst, Access::Write, sizeof(CompareRegister)).alignedTo(kRegisterAlignment);
    core.issue(instruction);
}

}  // namespace belay::isa
