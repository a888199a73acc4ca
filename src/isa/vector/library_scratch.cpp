#include "isa/vector/library_scratch.h"

#include "isa/moves.h"
#include "isa/sync/flags.h"

namespace belay::isa {
namespace {

void executeFill(const Instruction& instruction, Core& core) {
    const Region& dst = instruction.region(0);
    visitWord(bytesOf(dst.type), [&]<typename Word>(Word) {
        std::fill_n(core.at<Word>(dst), dst.run / sizeof(Word), static_cast<Word>(instruction.parameters<uint64_t>()));
    });
}

constexpr Operation kOverwrite{
    .name = "Duplicate", .cost = CostClass::Simple, .flow = Flow::Lanewise, .execute = executeFill};

}  // namespace

void issueOverwrite(Core& core, const char* name, const Operand& dst, uint64_t bytes, uint64_t value) {
    Instruction fill(kOverwrite, Pipe::V);
    fill.writes(name, dst, bytes);
    fill.setParameters(value);
    core.issue(fill);
}

Operand fillLibraryScratch(Core& core, ElementType type, uint64_t value, uint64_t count) {
    const Operand scratch = Operand::raw(Space::UB, libraryScratchBegin(core.arch()), type);
    issueOverwrite(core, kLibraryScratch, scratch, std::min<uint64_t>(bytesOf(type, count), core.arch().scratchBytes),
                   value);
    barrier(core, Pipe::V);
    return scratch;
}

}  // namespace belay::isa
