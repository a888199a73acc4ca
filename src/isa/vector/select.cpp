#include "isa/vector/select.h"
#include "chip/call_types.h"
#include "isa/sync/flags.h"
#include "isa/vector/library_scratch.h"

namespace belay::isa {
namespace {

using enum ElementType;
enum : size_t { kDst, kSrc0, kSrc1 };

template <typename Word>
void selectLanes(const LaneMask& bits, const std::byte* ones, const std::byte* zeros, uint32_t count, std::byte* out) {
    if constexpr (sizeof(Word) == 1) {
        for (uint32_t i = 0; i < count; ++i) out[i] = bits.has(i) ? ones[i] : zeros[i];
    } else {
        using Vector [[gnu::vector_size(16)]] = Word;
        constexpr uint32_t kLanes = sizeof(Vector) / sizeof(Word);
        Vector laneBits{};
        for (uint32_t i = 0; i < kLanes; ++i) laneBits[i] = static_cast<Word>(uint64_t{1} << i);
        for (uint32_t i = 0; i < count; i += kLanes) {
            const size_t at = i * sizeof(Word);
            Vector one;
            Vector zero;
            std::memcpy(&one, ones + at, sizeof(one));
            std::memcpy(&zero, zeros + at, sizeof(zero));
            const auto group = static_cast<Word>(bits.words[i / 64] >> (i % 64));
            const Vector chosen = (laneBits & group) != 0 ? one : zero;
            std::memcpy(out + at, &chosen, sizeof(chosen));
        }
    }
}

void resolveAddressOfBits(Instruction& instruction, Core& core) {
    Region& bits = instruction.region(instruction.regions().size() - 1);
    bits.address = loadAs<uint32_t>(core.state<CompareRegister>().bytes);
    // The high-level library may keep its bits there.
    if (bits.address - kRegisterFileAddress < kRegisterFileBytes) bits.owner.begin = kRegisterFileAddress;
}

// After dst and src0 come src1 or the scalar's element, if there is one, and last the bits unless the register has
// them.
void executeSelect(const Instruction& instruction, Core& core) {
    const SelectWork& work = instruction.parameters<SelectWork>();
    const ElementType type = instruction.region(kDst).type;
    const std::byte* const held = core.state<CompareRegister>().bytes;
    const bool withScalar = work.mode == SELMODE::VSEL_TENSOR_SCALAR_MODE;
    alignas(64) std::byte stages[3][kRepeatBytes];
    if (withScalar) {
        const void* const passed = work.fromRegister ? static_cast<const void*>(held) : &work.scalar;
        fillRepeat(stages[kSrc1], type, work.scalarInElement ? core.at(instruction.region(kSrc1)) : passed);
    }
    const size_t ones = work.scalarFirst ? kSrc1 : kSrc0;
    for (uint64_t repeat = 0; repeat < work.lanes.repeats; ++repeat) {
        const LaneMask& mask = work.lanes.maskOf(repeat);
        const auto start = [&](size_t i) {
            return core.at(instruction.region(i)) + repeat * repeatBytesOf(work.lanes, type, work.strides[i]);
        };
        const auto lanesOf = [&](size_t i) -> const std::byte* {
            if (withScalar && i == kSrc1) return stages[i];
            return gatherRepeat(start(i), type, work.strides[i].block, mask, stages[i]);
        };
        auto bits = loadAs<LaneMask>(held);
        if (work.mode != SELMODE::VSEL_CMPMASK_SPR) {
            std::memcpy(&bits, core.at(instruction.regions().back()) + repeat * work.lanes.perRepeat / 8,
                        ceilDiv(mask.end(), 8));
        }
        const std::byte* const sources[] = {lanesOf(ones), lanesOf(kSrc0 + kSrc1 - ones)};
        const bool direct = work.strides[kDst].block == 1 && mask.count() == work.lanes.perRepeat &&
                            std::ranges::none_of(sources, [&](const std::byte* src) {
                                return overtakes(reinterpret_cast<uintptr_t>(start(kDst)), kRepeatBytes,
                                                 reinterpret_cast<uintptr_t>(src), kRepeatBytes);
                            });
        visitWord(bytesOf(type), [&]<typename Word>(Word) {
            selectLanes<Word>(bits, sources[0], sources[1], mask.end(), direct ? start(kDst) : stages[kDst]);
        });
        if (!direct) scatterRepeat(start(kDst), type, work.strides[kDst].block, mask, stages[kDst]);
    }
}

constexpr Operation kSelect{.name = "Select", .cost = CostClass::Simple, .execute = executeSelect};
constexpr Operation kSelectByAddress{
    .name = "Select", .cost = CostClass::Simple, .execute = executeSelect, .resolve = resolveAddressOfBits};

}  // namespace

void issueSelect(Core& core, const SelectWork& work, const Operand& dst, const Operand& bits,
                 const device::TensorAndScalar& given, const Operand* src1) {
    const Lanes& lanes = work.lanes;
    if (lanes.repeats == 0) return;
    const bool byAddress = work.fromRegister && work.mode == SELMODE::VSEL_TENSOR_TENSOR_MODE;
    Instruction instruction(byAddress ? kSelectByAddress : kSelect, Pipe::V);
    instruction.setParameters(work);
    addLanes(core, instruction, "dst", dst, Access::Write, lanes, work.strides[0]);
    addLanes(core, instruction, given.scalarFirst ? "src1" : "src0", given.tensor, Access::Read, lanes,
             work.strides[1]);
    addScalar(core, instruction, given);
    if (src1 != nullptr) addLanes(core, instruction, "src1", *src1, Access::Read, lanes, work.strides[2]);
    if (work.mode != SELMODE::VSEL_CMPMASK_SPR) {
        Region& read = addInUb(core, instruction, "selMask", bits, Access::Read, bitBytesOf(lanes));
        if (lanes.mask == lanes.lastMask) {
            read.run = ceilDiv(lanes.mask.end(), 8);
            read.times(lanes.repeats, lanes.perRepeat / 8);
        }
    }
    core.issue(instruction);
}

}  // namespace belay::isa
