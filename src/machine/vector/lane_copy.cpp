// Copy: from UB to UB, with a mask and strides.
#include "belay/ascendc/vector_transpose.h"
#include "machine/vector/moves.h"

namespace belay::machine {
namespace {

using enum ElementType;
using Form = LaneChoice::Form;

constexpr int64_t kMaxRepeatStride = 4095;
constexpr chip::PerArch<TypeSet> kMaskedTypes{kMoved16And32, kMoved16And32 | kMoved64};
constexpr chip::PerArch<TypeSet> kCountedTypes{
    {}, kMovedTypes.dav3510 | TypeSet{Fp8E4M3, Fp8E5M2, Fp8E8M0, HiFloat8, Fp4E2M1, Fp4E1M2}};

// In counter mode the mask register holds the length of each repeat, which may be any number of blocks.
struct Rows {
    uint64_t bytes;
    uint32_t count;
    Strides dst;
    Strides src;
};

void copyElements(void* dst, const void* src, const void*, size_t count, const uint64_t* scalars) {
    std::memmove(dst, src, (count * scalars[0] + 7) / 8);
}

// Up to eight blocks, which are all read before any is written.
void moveBlocks(std::byte* dst, const std::byte* src, uint64_t bytes, const Rows& rows) {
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
    const Rows rows = instruction.parameters<Rows>();
    for (uint64_t row = 0; row < rows.count; ++row) {
        std::byte* const dst = core.at(instruction.region(0)) + row * rows.dst.repeat * kBlockBytes;
        const std::byte* const src = core.at(instruction.region(1)) + row * rows.src.repeat * kBlockBytes;
        for (uint64_t done = 0; done < rows.bytes; done += kRepeatBytes) {
            moveBlocks(dst + done * rows.dst.block, src + done * rows.src.block,
                       std::min<uint64_t>(kRepeatBytes, rows.bytes - done), rows);
        }
    }
}

constexpr Operation kCopy{.name = "Copy", .flow = Flow::Lanewise, .execute = executeLanewise};
constexpr Operation kCopyRows{.name = "Copy", .flow = Flow::Moved, .execute = executeRows};

// Each operand is its whole blocks, and the part of a block that ends each row.
void issueRows(Core& core, const Operand& dst, const Operand& src, const Rows& rows) {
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

}  // namespace
}  // namespace belay::machine

namespace belay::device {

using namespace machine;

void copyLanes(const Operand& dst, const Operand& src, const LaneChoice& lanes,
               const AscendC::CopyRepeatParams& params) {
    Core& core = Core::enter("Copy");
    if (!core.serves(CoreKind::Vector)) return;
    const bool counted = lanes.form == Form::Count;
    if (!(counted ? kCountedTypes : kMaskedTypes)[core.arch().id].contains(dst.type)) {
        core.unsupported(fmt::format("{} with a {}", nameOf(dst.type), counted ? "count" : "mask"));
    }
    core.requireRange("dstRepeatSize", params.dstRepeatSize, 0, kMaxRepeatStride);
    core.requireRange("srcRepeatSize", params.srcRepeatSize, 0, kMaxRepeatStride);
    const Strides dstStrides{params.dstStride, params.dstRepeatSize};
    const Strides srcStrides{params.srcStride, params.srcRepeatSize};
    const uint32_t perRepeat = lanesPerRepeat(dst.type);
    if (core.mask.counter && !counted) {
        chooseLanes(core, lanes, perRepeat);
        const uint64_t length = applyMask(core, lanes).bits.words[0];
        return issueRows(core, dst, src, {bytesOf(dst.type, length), lanes.repeats, dstStrides, srcStrides});
    }
    issueLanewise(core, kCopy,
                  {.kernel = copyElements,
                   .dst = &dst,
                   .src0 = &src,
                   .src1 = nullptr,
                   .strides = {dstStrides, srcStrides, {}},
                   .scalars = {bitsOf(dst.type), 0},
                   .readsDst = false},
                  lanes);
}

}  // namespace belay::device
