#include <cstring>

#include "belay/ascendc/copy.h"
#include "machine/core.h"

namespace belay::device {
namespace {

using namespace machine;

constexpr Operation kCopy{.name = "copy", .flow = Flow::Lanewise, .execute = [](const Instruction& copy, Core& core) {
                              std::memmove(core.at(copy.region(0)), core.at(copy.region(1)), copy.region(0).run);
                          }};

}  // namespace

void copyElements(const Operand& dst, const Operand& src, uint32_t count) {
    Core& core = Core::enter("DataCopy");
    const bool inward = src.space == Space::Global;
    if (!core.serves((inward ? dst : src).space == Space::UB ? CoreKind::Vector : CoreKind::Cube)) return;
    // The chip moves whole 32-byte blocks and drops the rest.
    const uint64_t bytes = bytesOf(src.type, count) / 32 * 32;
    Instruction instruction(kCopy, inward ? Pipe::MTE2 : Pipe::MTE3);
    instruction.writes("dst", dst, bytes);
    instruction.reads("src", src, bytes);
    core.issue(instruction);
}

}  // namespace belay::device
