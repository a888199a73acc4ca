#include "isa/vector/transpose.h"

namespace belay::isa {
namespace {

using enum ElementType;
constexpr uint32_t kTileBytes = kListedBlocks * kBlockBytes;

constexpr TypeSet k16Bits{Int16, Uint16, Half, BFloat16};
constexpr chip::PerArch<TypeSet> kTileTypes{k16Bits, k16Bits};
constexpr chip::PerArch<TypeSet> kBlockTypes{kMoved8 | TypeSet{Int16, Uint16, Half, Int32, Uint32, Float},
                                             kMoved8 | kMoved16And32};

constexpr chip::PerArch<TypeSet> kImageTypes{
    kBlockTypes.oldest(),
    kBlockTypes.newest() | TypeSet{Fp8E4M3, Fp8E5M2, Fp8E8M0, HiFloat8, Complex32, Fp4E2M1, Fp4E1M2, Int4}};

struct BlockLists {
    Addresses addresses[2];  // dst, src
    uint32_t strides[2];     // bytes
    uint32_t repeats;
};

struct Matrices {
    uint32_t count;
    uint32_t rows;
    uint32_t columns;
};

template <typename Word, size_t count>
void interleaveHalves(const Word (&from)[count], Word (&to)[count]) {
    for (size_t i = 0; i < count / 2; ++i) {
        to[2 * i] = from[i];
        to[2 * i + 1] = from[count / 2 + i];
    }
}

// Reads 16 rows, and writes their transpose in 16 equal pieces. Interleaving moves the top bit of an element's index
// to the bottom, so four rounds move the whole row number there.
template <typename Word, typename From, typename To>
void transposeRows(const From& from, const To& to) {
    constexpr size_t kColumns = sizeof(Word) == 1 ? kListedBlocks : kBlockBytes / sizeof(Word);
    alignas(64) Word even[kListedBlocks * kColumns];
    alignas(64) Word odd[kListedBlocks * kColumns];
    for (size_t row = 0; row < kListedBlocks; ++row)
        std::memcpy(even + row * kColumns, from(row), kColumns * sizeof(Word));
    for (int rounds = 0; rounds < 4; rounds += 2) {
        interleaveHalves(even, odd);
        interleaveHalves(odd, even);
    }
    for (size_t piece = 0; piece < kListedBlocks; ++piece)
        std::memcpy(to(piece), even + piece * kColumns, kColumns * sizeof(Word));
}

void executeTile(const Instruction& instruction, Core& core) {
    std::byte* const dst = core.at(instruction.region(0));
    const std::byte* const src = core.at(instruction.region(1));
    transposeRows<uint16_t>([&](size_t i) { return src + i * kBlockBytes; },
                            [&](size_t i) { return dst + i * kBlockBytes; });
}

// The lists are in the instruction, which moves if it waits in a queue.
void resolveBlocks(Instruction& instruction, Core&) {
    const auto& lists = instruction.parameters<BlockLists>();
    for (size_t i = 0; i < 2; ++i) {
        instruction.region(i)
            .scatteredAt(lists.addresses[i].data(), kListedBlocks)
            .times(lists.repeats, lists.strides[i]);
    }
}

void executeBlocks(const Instruction& instruction, Core& core) {
    const auto& lists = instruction.parameters<BlockLists>();
    visitWord(bytesOf(instruction.region(0).type), [&]<typename Word>(Word) {
        for (uint64_t repeat = 0; repeat < lists.repeats; ++repeat) {
            std::byte* const dst = core.at(instruction.region(0)) + repeat * lists.strides[0];
            const std::byte* const src = core.at(instruction.region(1)) + repeat * lists.strides[1];
            transposeRows<Word>([&](size_t i) { return src + lists.addresses[1][i]; },
                                [&](size_t i) { return dst + lists.addresses[0][i]; });
        }
    });
}

void executeImages(const Instruction& instruction, Core& core) {
    // What the chip leaves in the work buffer is of no use, and may not have been dst or src.
    const Region& work = instruction.region(2);
    if (work.run != 0) std::memset(core.at(work), kPoison, work.run);
    visitWord(bytesOf(instruction.region(0).type), [&]<typename Word>(Word) {
        const Matrices shape = instruction.parameters<Matrices>();
        Word* dst = core.at<Word>(instruction.region(0));
        const Word* src = core.at<Word>(instruction.region(1));
        for (uint32_t matrix = 0; matrix < shape.count; ++matrix, src += size_t{shape.rows} * shape.columns) {
            for (size_t column = 0; column < shape.columns; ++column) {
                for (size_t row = 0; row < shape.rows; ++row) *dst++ = src[row * shape.columns + column];
            }
        }
    });
}

constexpr Operation kTile{.name = "Transpose", .cost = CostClass::Shuffle, .flow = Flow::Moved, .execute = executeTile};
constexpr Operation kImages{
    .name = "Transpose4D", .cost = CostClass::Simple, .flow = Flow::Moved, .execute = executeImages};
constexpr Operation kBlocks{.name = "TransDataTo5HD",
                            .cost = CostClass::Simple,
                            .flow = Flow::Moved,
                            .execute = executeBlocks,
                            .resolve = resolveBlocks};

}  // namespace

void issueTile(Core& core, const Operand& dst, const Operand& src) {
    core.requireType(dst.type, kTileTypes);
    Instruction instruction(kTile, Pipe::V);
    addInUb(core, instruction, "dst", dst, Access::Write, kTileBytes);
    addInUb(core, instruction, "src", src, Access::Read, kTileBytes);
    core.issue(instruction);
}

void issueImages(Core& core, Operand dst, Operand src, const Operand& work, const AscendC::TransposeParamsExt& params) {
    constexpr int64_t kLongestAxis = 4095;
    core.requireType(dst.type, kImageTypes);
    // A pair of 4-bit values counts and moves as one element.
    if (bitsOf(dst.type) == 4) dst.type = src.type = Uint8;
    const uint32_t channels = params.cSize;
    const uint32_t pixels = uint32_t{params.hSize} * params.wSize;
    const uint64_t bytes = bytesOf(dst.type, uint64_t{params.nSize} * channels * pixels);
    if (bytes == 0) return;
    core.requireRange("cSize", channels, 0, kLongestAxis);
    // With one channel the call is a plain copy.
    if (channels > 1) core.requireRange("hSize * wSize", pixels, 0, kLongestAxis);
    if ((channels > 1 ? bytesOf(dst.type, pixels) : bytes) % kBlockBytes != 0) {
        core.refuse(Kind::BadParameter, "hSize * wSize is {} elements of {}, which is not a multiple of {} bytes",
                    pixels, nameOf(dst.type), kBlockBytes);
    }
    if (channels > 1 && Span{dst.address, dst.address + bytes}.overlaps({src.address, src.address + bytes})) {
        core.refuse(Kind::BadParameter, "dst at byte {} and src at byte {} overlap, as each takes {} bytes",
                    dst.address, src.address, bytes);
    }
    const bool toChannelsLast = params.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC;
    const uint64_t tiles = channels == 1 ? 0 : toChannelsLast ? channels + 2 : 2 * channels + 1;
    Instruction instruction(kImages, Pipe::V);
    instruction.setParameters(toChannelsLast ? Matrices{params.nSize, channels, pixels}
                                             : Matrices{params.nSize, pixels, channels});
    addInUb(core, instruction, "dst", dst, Access::Write, bytes);
    addInUb(core, instruction, "src", src, Access::Read, bytes);
    if (tiles != 0) core.requireSpace("sharedTmpBuffer", work, Space::UB);
    instruction.writes("sharedTmpBuffer", work, tiles * kTileBytes * (bitsOf(dst.type) == 8 ? 2 : 1));
    core.issue(instruction);
}

void issueBlocks(Core& core, const BlockList& dsts, const BlockList& srcs, const TransDataTo5HDParams& params) {
    core.requireType(dsts.origin.type, kBlockTypes);
    if (params.repeatTimes == 0) return;
    Instruction instruction(kBlocks, Pipe::V);
    instruction.beats = params.repeatTimes * kListedBlocks * kBlockBytes / kRepeatBytes;
    const BlockLists& lists =
        instruction.setParameters(BlockLists{{dsts.addresses, srcs.addresses},
                                             {params.dstRepStride * kBlockBytes, params.srcRepStride * kBlockBytes},
                                             params.repeatTimes});
    const uint32_t run = bitsOf(dsts.origin.type) == 8 ? kBlockBytes / 2 : kBlockBytes;
    const auto add = [&](const char* name, const BlockList& list, Access access, uint32_t stride, bool highHalf) {
        for (size_t i = 0; i < kListedBlocks; ++i) {
            if (list.addresses[i] % kBlockBytes == 0) continue;
            core.refuse(Kind::Misaligned, "{}[{}] is at byte {} of UB, which is not a multiple of {}", name, i,
                        list.addresses[i], kBlockBytes);
        }
        // A lone repeat is moved by the stride, unlike the first of several.
        const uint32_t start = (lists.repeats == 1 ? stride : 0) + (highHalf ? kBlockBytes - run : 0);
        instruction.add(name, list.origin.advanced(start), access, run).alignedTo(static_cast<uint16_t>(run));
    };
    add("dstList", dsts, Access::Write, lists.strides[0], params.dstHighHalf);
    add("srcList", srcs, Access::Read, lists.strides[1], params.srcHighHalf);
    core.issue(instruction);
}

}  // namespace belay::isa
