#include "library/sort/radix.h"

#include <numeric>

#include "isa/moves.h"
#include "numeric/scratch.h"

namespace belay::library {
namespace {

using namespace isa;
using enum ElementType;

struct RankingMemory {
    numeric::Scratch memory;
};

struct Entry {
    uint64_t key;
    uint32_t position;
};

// An unsigned integer in the order of the values.
template <typename Word>
Word keyOf(Word bits, ElementType type) {
    constexpr auto kSign = static_cast<Word>(Word{1} << (8 * sizeof(Word) - 1));
    if (TypeSet(Uint8, Uint16, Uint32, Uint64).contains(type)) return bits;
    return TypeSet(Half, BFloat16, Float).contains(type) && (bits & kSign) != 0 ? ~bits : bits ^ kSign;
}

void executeRanking(const Instruction& instruction, Core& core) {
    const Region& values = instruction.region(1);
    const uint64_t size = bytesOf(values.type);
    const auto count = static_cast<uint32_t>(values.run / size);
    const uint64_t flip = instruction.parameters<bool>() ? ~uint64_t{0} : 0;
    Entry* entries = core.state<RankingMemory>().memory.reserve<Entry>(2 * size_t{count});
    Entry* sorted = entries + count;
    visitWord(size, [&]<typename Word>(Word) {
        for (uint32_t i = 0; i < count; ++i) entries[i] = {keyOf(core.at<Word>(values)[i], values.type) ^ flip, i};
    });
    for (uint64_t shift = 0; shift < 8 * size; shift += 8, std::swap(entries, sorted)) {
        uint32_t starts[256] = {};
        for (uint32_t i = 0; i < count; ++i) ++starts[entries[i].key >> shift & 255];
        std::exclusive_scan(std::begin(starts), std::end(starts), starts, 0U);
        for (uint32_t i = 0; i < count; ++i) sorted[starts[entries[i].key >> shift & 255]++] = entries[i];
    }
    for (uint32_t i = 0; i < count; ++i) core.at<uint32_t>(instruction.region(0))[i] = entries[i].position;
}

constexpr Operation kRanking{.name = "RadixSort", .cost = CostClass::RadixSort, .execute = executeRanking};

}  // namespace

void rankByDigits(const Operand& positions, const Operand& values, uint64_t count, bool descending) {
    Core& core = *Core::running();
    Instruction instruction(kRanking, Pipe::V);
    instruction.setParameters(descending);
    addInUb(core, instruction, "the temporary buffer", positions, Access::Write, bytesOf(Uint32, count));
    addInUb(core, instruction, "src", values, Access::Read, bytesOf(values.type, count));
    core.issue(instruction);
    settle();
}

}  // namespace belay::library
