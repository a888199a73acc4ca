#include "isa/copy/padded.h"
#include <cstring>
#include "isa/copy/to_cube.h"
#include "numeric/arithmetic.h"

namespace belay::isa {
namespace {

void fill(std::byte* start, uint64_t first, uint64_t end, uint64_t pattern) {
    const uint64_t block[] = {pattern, pattern, pattern, pattern, pattern, pattern, pattern, pattern, pattern};
    std::memcpy(start + first, reinterpret_cast<const std::byte*>(block) + first % 8, end - first);
}

constexpr Operation kPaddedCopy{.name = "padded copy",
                                .cost = CostClass::Move,
                                .flow = Flow::Moved,
                                .execute = [](const Instruction& instruction, Core& core) {
                                    const auto& copy = instruction.parameters<PaddedCopy>();
                                    const uint64_t bytes = copy.bursts.bytes;
                                    const int64_t stride = copy.bursts.loops[0].srcStride;
                                    Bursts groups = copy.bursts;
                                    if (copy.group > 1) groups.loops[0].count = 1;
                                    const auto copyGroup = [&](std::byte* to, const std::byte* from) {
                                        for (int64_t i = 0; i < copy.group; ++i)
                                            std::memcpy(to + copy.left + i * bytes, from + i * stride, bytes);
                                        uint64_t pattern = copy.pattern;
                                        if (copy.padsWithFirst) {
                                            std::memcpy(&pattern, from, std::min<uint64_t>(copy.elementBytes, bytes));
                                            pattern = repeatedBits(pattern, copy.elementBytes);
                                        }
                                        fill(to, 0, copy.left, pattern);
                                        fill(to, copy.left + copy.group * bytes, copy.written, pattern);
                                    };
                                    groups.forEach(destinationOf(instruction, core), core.at(instruction.region(1)),
                                                   copyGroup);
                                }};

}  // namespace

void issuePaddedCopy(Core& core, const Route& route, const Operand& dst, const Operand& src, const PaddedCopy& copy,
                     bool compact) {
    Instruction instruction(kPaddedCopy, route.pipe);
    copy.bursts.describe(instruction, dst, src, Access::Write, copy.written);
    if (compact) {
        Region& packed = instruction.region(0);
        packed.run = copy.written;
        packed.rank = 0;
        for (const Loop& loop : std::span(copy.bursts.loops).subspan(1)) packed.times(loop.count, loop.dstStride);
    }
    instruction.setParameters(copy);
    issueCopy(core, instruction);
}

}  // namespace belay::isa
