#include "isa/vector/interleave.h"

namespace belay::isa {
namespace {

constexpr chip::PerArch<TypeSet> kTypes = {{}, kMovedTypes.newest()};
constexpr size_t kFirstSource = 2;

template <typename Word>
void zip(std::byte* __restrict pairs, const std::byte* __restrict even, const std::byte* __restrict odd, size_t bytes) {
    for (size_t at = 0; at < bytes; at += sizeof(Word)) {
        storeAs(pairs + 2 * at, loadAs<Word>(even + at));
        storeAs(pairs + 2 * at + sizeof(Word), loadAs<Word>(odd + at));
    }
}

template <typename Word>
void unzip(const std::byte* __restrict pairs, std::byte* __restrict even, std::byte* __restrict odd, size_t bytes) {
    for (size_t at = 0; at < bytes; at += sizeof(Word)) {
        storeAs(even + at, loadAs<Word>(pairs + 2 * at));
        storeAs(odd + at, loadAs<Word>(pairs + 2 * at + sizeof(Word)));
    }
}

template <bool zips>
void execute(const Instruction& instruction, Core& core) {
    const size_t sources = instruction.regions().size() - kFirstSource;
    const size_t bytes = instruction.region(kFirstSource).run;
    std::byte* const dst[] = {core.at(instruction.region(0)), core.at(instruction.region(1))};
    const std::byte* src[2] = {};
    // The chip loads a register of each source before it stores any, so that much works in place.
    std::byte registers[2][kRepeatBytes];
    for (size_t i = 0; i < sources; ++i) {
        src[i] = core.at(instruction.region(kFirstSource + i));
        if (bytes <= kRepeatBytes) src[i] = static_cast<std::byte*>(std::memcpy(registers[i], src[i], bytes));
    }
    visitWord(bytesOf(instruction.region(0).type), [&]<typename Word>(Word) {
        const size_t half = bytes / 2;
        for (size_t i = 0; i < sources; ++i) {
            if constexpr (zips) {
                zip<Word>(dst[i], src[0] + i * half, src[1] + i * half, half);
            } else {
                unzip<Word>(src[i], dst[0] + i * half, dst[1] + i * half, half);
            }
        }
    });
}

constexpr Operation kInterleave{"Interleave", CostClass::Shuffle, Flow::Moved, execute<true>};
constexpr Operation kDeinterleave{"DeInterleave", CostClass::Shuffle, Flow::Moved, execute<false>};

}  // namespace

void issueInterleave(Core& core, bool zips, const Operand& dst0, const Operand& dst1, const Operand& src0,
                     const Operand* src1, int32_t count) {
    core.requireType(src0.type, kTypes);
    if (count < 0 || count % 2 != 0)
        core.refuse(Kind::BadParameter, "count is {}, but must be even and not negative", count);
    if (count == 0) return;
    const uint64_t bytes = bytesOf(src0.type, count);
    Instruction instruction(zips ? kInterleave : kDeinterleave, Pipe::V);
    addInUb(core, instruction, "dst0", dst0, Access::Write, src1 != nullptr ? bytes : bytes / 2);
    addInUb(core, instruction, "dst1", dst1, Access::Write, src1 != nullptr ? bytes : bytes / 2);
    addInUb(core, instruction, src1 != nullptr ? "src0" : "src", src0, Access::Read, bytes);
    if (src1 != nullptr) addInUb(core, instruction, "src1", *src1, Access::Read, bytes);
    const std::span<const Region> regions = instruction.regions();
    for (size_t i = 0; i < kFirstSource; ++i) {
        for (size_t j = i + 1; j < (bytes <= kRepeatBytes ? kFirstSource : regions.size()); ++j) {
            if (!regions[i].hull().overlaps(regions[j].hull())) continue;
            core.refuse(Kind::BadParameter, "{} at byte {} of UB overlaps {} at byte {}", regions[i].name,
                        regions[i].address, regions[j].name, regions[j].address);
        }
    }
    core.issue(instruction);
}

}  // namespace belay::isa
