#include "isa/vector/elementwise_bilinear.h"
#include "isa/vector/cast_scalar.h"
#include "isa/vector/elementwise_table.h"

namespace belay::isa {
namespace {

constexpr uint32_t kLanes = lanesPerRepeat(ElementType::Half);
constexpr uint32_t kHalvesPerBlock = lanesPerBlock(ElementType::Half);
constexpr chip::PerArch<bool> kUsesScratch = {true, false};

enum RegionIndex : uint8_t { Dst, Source, Offsets, Weights, Scratch };

struct BilinearWork {
    Lanes lanes;
    Strides strides;
    uint32_t terms;
    bool weightPerBlock;
    KernelMode mode;
};

// A copy, because dst or an observer's replay may overwrite the offsets in UB after they have been checked.
struct CheckedOffsets {
    std::vector<uint32_t> list;
};

void resolveGatheredBlocks(Instruction& instruction, Core& core) {
    const Region& offsets = instruction.region(Offsets);
    core.check(offsets);
    const auto count = static_cast<uint32_t>(offsets.run / sizeof(uint32_t));
    std::vector<uint32_t>& list = core.state<CheckedOffsets>().list;
    list.assign(core.at<uint32_t>(offsets), core.at<uint32_t>(offsets) + count);
    for (uint32_t i = 0; i < count; ++i) {
        if (list[i] % kBlockBytes != 0) {
            core.refuse(Kind::Misaligned, "src0Offset[{}] is {}, which is not a multiple of {}", i, list[i],
                        kBlockBytes);
        }
    }
    instruction.region(Source).scatteredAt(list.data(), count);
}

void executeBilinear(const Instruction& instruction, Core& core) {
    const auto& work = instruction.parameters<BilinearWork>();
    const Region& source = instruction.region(Source);
    const LaneKernel accumulate = elementwiseTable.rows[static_cast<size_t>(device::VectorOp::MulAddDst)].kernels[F16];
    const uint64_t scalars[] = {0, work.mode.packed()};
    size_t block = 0;
    for (uint64_t repeat = 0; repeat < work.lanes.repeats; ++repeat) {
        belay::Half sum[kLanes] = {};
        for (uint32_t term = 0; term < work.terms; ++term) {
            belay::Half values[kLanes];
            belay::Half weights[kLanes];
            for (uint32_t lane = 0; lane < kLanes; lane += kHalvesPerBlock, ++block) {
                std::memcpy(values + lane, core.at(source) + source.offsets[block], kBlockBytes);
                const size_t weight = work.weightPerBlock ? block : block / kBlocksPerRepeat;
                std::fill_n(weights + lane, kHalvesPerBlock,
                            loadElement<belay::Half>(core.at(instruction.region(Weights)), weight));
            }
            accumulate(sum, values, weights, kLanes, scalars);
        }
        scatterRepeat(core.at(instruction.region(Dst)) + repeat * work.strides.repeat * kBlockBytes, ElementType::Half,
                      work.strides.block, work.lanes.mask, reinterpret_cast<const std::byte*>(sum));
    }
    // What the chip leaves there is of no use to anyone, so it becomes NaNs.
    if (instruction.regions().size() > Scratch) {
        std::memset(core.at(instruction.region(Scratch)), 0xFF, instruction.region(Scratch).run);
    }
}

constexpr Operation kBilinear{"vbi", CostClass::Simple, Flow::Mixed, executeBilinear, resolveGatheredBlocks};

}  // namespace

void issueBilinear(Core& core, const Operand& dst, const Operand& src, const Operand& offsets, const Operand& weights,
                   const Operand& scratch, const device::BilinearShape& shape, const Lanes& lanes) {
    core.requireType(dst.type, {{ElementType::Half}, {ElementType::Half}});
    core.requireRange("hRepeat", shape.terms, 1, UINT8_MAX);
    core.requireRange("vRepeat", shape.lanes.repeats, 1, UINT8_MAX);
    core.requireRange("vROffset", shape.dstElementsPerRepeat, kLanes, UINT16_MAX - 1);
    if (shape.dstElementsPerRepeat % kHalvesPerBlock != 0) {
        core.refuse(Kind::Misaligned, "vROffset is {}, which is not a multiple of {}", shape.dstElementsPerRepeat,
                    kHalvesPerBlock);
    }
    if (lanes.repeats == 0) return;

    const uint64_t products = lanes.repeats * shape.terms;
    const uint64_t weightCount = shape.weightPerBlock ? products * kBlocksPerRepeat : products;
    const Strides strides{shape.dstBlockStride, static_cast<uint16_t>(shape.dstElementsPerRepeat / kHalvesPerBlock)};
    Instruction instruction(kBilinear, Pipe::V);
    const auto add = [&](const char* name, const Operand& operand, Access access, uint64_t bytes) {
        core.requireSpace(name, operand, Space::UB);
        instruction.add(name, operand, access, bytes);
    };
    addLanes(core, instruction, "dst", dst, Access::Write, lanes, strides);
    add("src0", src, Access::Read, kBlockBytes);
    add("src0Offset", offsets, Access::Read, products * kBlocksPerRepeat * sizeof(uint32_t));
    add("src1", weights, Access::Read, weightCount * sizeof(belay::Half));
    // The gathered blocks, then a block for each weight.
    if (kUsesScratch[core.arch().id])
        add("sharedTmpBuffer", scratch, Access::Write, products * kRepeatBytes + weightCount * kBlockBytes);
    const KernelMode mode{.dst = dst.type, .src = dst.type, .saturates = controlOf(core).saturation.narrowFloats};
    instruction.setParameters(BilinearWork{lanes, strides, shape.terms, shape.weightPerBlock, mode});
    core.issue(instruction);
}

}  // namespace belay::isa
