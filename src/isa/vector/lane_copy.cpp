#include "isa/vector/lane_copy.h"

namespace belay::isa {
namespace {

using enum ElementType;
// Up to eight blocks, which are all read before any is written.
void moveBlocks(std::byte* dst, const std::byte* src, uint64_t bytes, const LaneRows& rows) {
    if (rows.dst.block == 1 && rows.src.block == 1) {
        std::memmove(dst, src, bytes);
        return;
    }
    std::byte stage[kRepeatBytes];
    const auto lengthAt = [&](uint64_t at) { return std::min<uint64_t>(kBlockBytes, bytes - at); };
    for (uint64_t at = 0; at < bytes; at += kBlockBytes)
        std::memcpy(stage + at, src + at * rows.src.block, lengthAt(at));
    for (uint64_t at = 0; at < bytes; at += kBlockBytes)
        std::memcpy(dst + at * rows.dst.block, stage + at, lengthAt(at));
}

void executeRows(const Instruction& instruction, Core& core) {
    const LaneRows rows = instruction.parameters<LaneRows>();
    for (uint64_t row = 0; row < rows.count; ++row) {
        std::byte* const dst = core.at(instruction.region(0)) + row * rows.dst.repeat * kBlockBytes;
        const std::byte* const src = core.at(instruction.region(1)) + row * rows.src.repeat * kBlockBytes;
        for (uint64_t done = 0; done < rows.bytes; done += kRepeatBytes) {
            moveBlocks(dst + done * rows.dst.block, src + done * rows.src.block,
                       std::min<uint64_t>(kRepeatBytes, rows.bytes - done), rows);
        }
    }
}

constexpr Operation kCopyRows{.name = "Copy", .cost = CostClass::Simple, .flow = Flow::Moved, .execute = executeRows};

}  // namespace

void copyLaneElements(void* dst, const void* src, const void*, size_t count, const uint64_t* scalars) {
    std::memmove(dst, src, (count * scalars[0] + 7) / 8);
}

void issueRows(Core& core, const Operand& dst, const Operand& src, const LaneRows& rows) {
    if (rows.count == 0 || rows.bytes == 0) return;
    Instruction instruction(kCopyRows, Pipe::V);
    instruction.setParameters(rows);
    const auto add = [&](uint64_t firstBlock, uint64_t blocks, uint64_t run) {
        const auto addOne = [&](const char* name, const Operand& operand, Access access, Strides strides) {
            const int64_t blockStride = int64_t{strides.block} * kBlockBytes;
            addInUb(core, instruction, name, operand.advanced(firstBlock * blockStride), access, run)
                .times(blocks, blockStride)
                .times(rows.count, int64_t{strides.repeat} * kBlockBytes);
        };
        addOne("dst", dst, Access::Write, rows.dst);
        addOne("src", src, Access::Read, rows.src);
    };
    const uint64_t blocks = rows.bytes / kBlockBytes;
    if (blocks != 0) add(0, blocks, kBlockBytes);
    if (rows.bytes % kBlockBytes != 0) add(blocks, 1, rows.bytes % kBlockBytes);
    core.issue(instruction);
}

}  // namespace belay::isa
