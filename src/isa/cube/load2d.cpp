#include "isa/cube/load2d.h"
#include <algorithm>
#include <cstring>

namespace belay::isa::cube {
namespace {

constexpr Operation kFill{.name = "fill",
                          .cost = CostClass::Move,
                          .flow = Flow::Lanewise,
                          .execute = [](const Instruction& fill, Core& core) {
                              uint32_t block[kRowBytes / sizeof(uint32_t)];
                              std::ranges::fill(block, fill.parameters<uint32_t>());
                              fill.region(0).forEachRun([&](uint64_t address, uint64_t bytes) {
                                  std::byte* run = core.at(fill.region(0).space, address);
                                  for (uint64_t i = 0; i < bytes; i += sizeof(block)) {
                                      std::memcpy(run + i, block, sizeof(block));
                                  }
                              });
                          }};

void executeSparseLoad(const Instruction& load, Core& core) {
    executeWalk(load, core);
    const Region& indices = load.region(2);
    std::memcpy(core.state<SparseIndices>().besideL0B(core, load.region(0).address), core.at(indices), indices.run);
}

constexpr Operation kSparseLoad{
    .name = "load2d_sparse", .cost = CostClass::SparseLoad, .flow = Flow::Moved, .execute = executeSparseLoad};

}  // namespace

void issueBlockFill(Core& core, const Operand& dst, uint16_t repeatTimes, uint16_t blockNum, uint16_t dstGap,
                    uint64_t valueBits) {
    const bool inL0 = dst.space != Space::L1;
    if (repeatTimes == 0 || blockNum == 0) return;

    const int64_t block = inL0 ? kFractal : kRowBytes;
    Instruction instruction(kFill, inL0 ? Pipe::MTE1 : Pipe::MTE2);
    instruction.writes("dst", dst, blockNum * block).times(repeatTimes, (blockNum + dstGap) * block);
    instruction.setParameters(static_cast<uint32_t>(bitsOf(dst.type) == 16 ? valueBits * 0x10001 : valueBits));
    core.issue(instruction);
}

void issueSparseLoad(Core& core, const Operand& dst, const Operand& src, const Operand& indices, int64_t first,
                     int64_t fractals) {
    if (fractals == 0) return;

    constexpr int64_t kIndexFractal = kFractal / SparseIndices::kPerByte;
    Instruction instruction(kSparseLoad, Pipe::MTE1);
    const FractalWalk walk{.pieceBytes = fractals * kFractal};
    walk.describe(instruction, dst, src.advanced(first * kFractal), "src");
    instruction.reads("idx", indices.advanced(first * kIndexFractal), fractals * kIndexFractal);
    core.issue(instruction);
}

}  // namespace belay::isa::cube
