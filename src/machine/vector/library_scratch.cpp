#include "machine/vector/library_scratch.h"

#include "machine/sync/flags.h"
#include "machine/vector/moves.h"

namespace belay::machine {
namespace {

void executeFill(const Instruction& instruction, Core& core) {
    const Region& dst = instruction.region(0);
    visitWord(bytesOf(dst.type), [&]<typename Word>(Word) {
        std::fill_n(core.at<Word>(dst), dst.run / sizeof(Word), static_cast<Word>(instruction.parameters<uint64_t>()));
    });
}

constexpr Operation kOverwrite{.name = "Duplicate", .flow = Flow::Lanewise, .execute = executeFill};

}  // namespace

Operand fillLibraryScratch(Core& core, ElementType type, uint64_t value, uint64_t count) {
    const Operand scratch{libraryScratchBegin(core.arch()), {},    Space::UB, type,
                          AscendC::TPosition::VECCALC,      false, false};
    Instruction fill(kOverwrite, Pipe::V);
    fill.writes(kLibraryScratch, scratch, std::min<uint64_t>(bytesOf(type, count), core.arch().scratchBytes));
    fill.setParameters(value);
    core.issue(fill);
    barrier(core, Pipe::V);
    return scratch;
}

}  // namespace belay::machine
