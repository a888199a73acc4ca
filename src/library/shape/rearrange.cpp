#include "library/shape/rearrange.h"

#include <algorithm>

#include "isa/moves.h"

namespace belay::library {
namespace {

using namespace isa;

// One instruction: runs of bytes along axes whose strides are in bytes, innermost first.
struct Walk {
    uint64_t run;
    MoveAxis axes[Region::kMaxAxes];
};

template <typename MoveRow>
void forEachRow(const Instruction& instruction, Core& core, const MoveRow& moveRow) {
    const auto [run, axes] = instruction.parameters<Walk>();
    for (uint64_t k = 0; k < axes[3].count; ++k) {
        for (uint64_t j = 0; j < axes[2].count; ++j) {
            std::byte* to = core.at(instruction.region(0)) + k * axes[3].dstStride + j * axes[2].dstStride;
            const std::byte* from = core.at(instruction.region(1)) + k * axes[3].srcStride + j * axes[2].srcStride;
            for (uint64_t i = 0; i < axes[1].count; ++i, to += axes[1].dstStride, from += axes[1].srcStride)
                moveRow(to, from);
        }
    }
}

void executeWalk(const Instruction& instruction, Core& core) {
    const uint64_t run = instruction.parameters<Walk>().run;
    const MoveAxis row = instruction.parameters<Walk>().axes[0];
    if (run > sizeof(uint64_t) || !std::has_single_bit(run)) {
        return forEachRow(instruction, core, [=](std::byte* to, const std::byte* from) {
            for (uint64_t i = 0; i < row.count; ++i)
                std::memmove(to + i * row.dstStride, from + i * row.srcStride, run);
        });
    }
    visitWord(run, [&]<typename Word>(Word) {
        forEachRow(instruction, core, [=](std::byte* to, const std::byte* from) {
            if (row.srcStride == 0 && row.dstStride == sizeof(Word)) {
                const Word value = loadAs<Word>(from);
                for (uint64_t i = 0; i < row.count; ++i) storeAs(to + i * sizeof(Word), value);
            } else {
                for (uint64_t i = 0; i < row.count; ++i)
                    storeAs(to + i * row.dstStride, loadAs<Word>(from + i * row.srcStride));
            }
        });
    });
}

constexpr Operation kRearrange{.name = "Copy", .cost = CostClass::Simple, .flow = Flow::Moved, .execute = executeWalk};

// In the order of its addresses, in which a region is usually one run.
void layOut(Region& region, Walk walk, uint64_t MoveAxis::*stride) {
    std::ranges::sort(walk.axes, {}, stride);
    for (const MoveAxis& axis : walk.axes) {
        if (axis.*stride != 0) region.times(axis.count, static_cast<int64_t>(axis.*stride));
    }
    region.alignedTo(1);
}

void issueWalks(Core& core, const Operand& dst, const Operand& src, uint64_t run, std::span<const MoveAxis> axes) {
    if (axes.size() > Region::kMaxAxes) {
        const MoveAxis& outer = axes.back();
        for (uint64_t i = 0; i < outer.count; ++i) {
            issueWalks(core, dst.advanced(i * outer.dstStride), src.advanced(i * outer.srcStride), run,
                       axes.first(axes.size() - 1));
        }
        return;
    }
    Walk walk{run, {{1, 0, 0}, {1, 0, 0}, {1, 0, 0}, {1, 0, 0}}};
    std::ranges::copy(axes, walk.axes);
    Instruction instruction(kRearrange, Pipe::V);
    instruction.setParameters(walk);
    layOut(addInUb(core, instruction, "dst", dst, Access::Write, run), walk, &MoveAxis::dstStride);
    layOut(addInUb(core, instruction, "src", src, Access::Read, run), walk, &MoveAxis::srcStride);
    core.issue(instruction);
}

}  // namespace

void rearrange(const Operand& dst, const Operand& src, std::span<const MoveAxis> axes) {
    Core& core = *Core::running();
    const uint64_t size = bytesOf(dst.type);
    double elements = 1;
    for (const MoveAxis& axis : axes) elements *= static_cast<double>(axis.count);
    if (elements == 0) return;
    if (elements > core.arch().capacityOf(Space::UB))
        core.refuse(Kind::OutOfBounds, "the shape has {} elements, which is more than UB holds", elements);

    uint64_t run = size;
    MoveAxis merged[kMaxMoveAxes];
    size_t rank = 0;
    for (auto given = axes.rbegin(); given != axes.rend(); ++given) {
        const MoveAxis axis{given->count, given->dstStride * size, given->srcStride * size};
        if (axis.count == 1) continue;
        if (rank == 0 && axis.dstStride == run && axis.srcStride == run) {
            run *= axis.count;
        } else if (rank != 0 && axis.dstStride == merged[rank - 1].dstStride * merged[rank - 1].count &&
                   axis.srcStride == merged[rank - 1].srcStride * merged[rank - 1].count) {
            merged[rank - 1].count *= axis.count;
        } else {
            merged[rank++] = axis;
        }
    }
    issueWalks(core, dst, src, run, {merged, rank});
    settle();
}

void requireBlockInUb(Core& core, const char* name, const Operand& operand) {
    core.requireSpace(name, operand, Space::UB);
    if (operand.address % kBlockBytes != 0) {
        core.refuse(Kind::Misaligned, "{} starts at byte {} of UB, which is not a multiple of {}", name,
                    operand.address, kBlockBytes);
    }
}

void requireRowsOfBlocks(Core& core, const char* rows, ElementType type, uint64_t length) {
    if (bytesOf(type, length) % kBlockBytes == 0) return;
    core.refuse(Kind::Misaligned, "{} have {} elements in {} bytes, which is not a multiple of {}", rows, length,
                bytesOf(type, length), kBlockBytes);
}

Scratch scratchIfNeeded(Core& core, const Temporary& temporary, uint64_t minimum, const char* query) {
    return minimum != 0 ? Scratch(core, temporary, minimum, query) : Scratch(core);
}

void spoilBuffer(Core& core, const Temporary& temporary, uint64_t minimum, const char* query) {
    if (minimum == 0) return;
    const uint64_t words = minimum / kBlockBytes * lanesPerBlock(ElementType::Int32);
    fill(Scratch(core, temporary, minimum, query).take(ElementType::Int32, words), -1, words);
}

}  // namespace belay::library
