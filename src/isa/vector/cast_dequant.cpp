#include "isa/vector/cast_dequant.h"
#include <belay/ascendc/vector_cast.h>
#include "isa/moves.h"
#include "isa/sync/flags.h"
#include "isa/vector/cast_scalar.h"
#include "isa/vector/elementwise.h"
#include "isa/vector/library_scratch.h"

namespace belay::isa {
namespace {

using AscendC::VDEQ_TENSOR_SIZE;
constexpr uint32_t kLanesPerBlock = kBlockBytes / sizeof(int16_t);
constexpr int kOffsetShift = 37;
constexpr int kOffsetBits = 9;
constexpr int kSignedShift = 46;
constexpr uint64_t kTableBlockMask = 0x3FFF;

// The scale has 10 fraction bits, and the product saturates to 9 bits before the offset is added.
uint8_t quantize(int16_t value, uint64_t packed) {
    const auto scale = std::bit_cast<float>(static_cast<uint32_t>(packed) & 0xFFFFE000);
    const int64_t offset = static_cast<int64_t>(packed << (64 - kOffsetShift - kOffsetBits)) >> (64 - kOffsetBits);
    const int64_t sum = toInteger(std::nearbyint(static_cast<float>(value) * scale), -256, 255, true) + offset;
    const bool isSigned = ((packed >> kSignedShift) & 1) != 0;
    return static_cast<uint8_t>(std::clamp<int64_t>(sum, isSigned ? INT8_MIN : 0, isSigned ? INT8_MAX : UINT8_MAX));
}

struct QuantizeWork {
    Lanes lanes;
    Strides dst;
    Strides src;
    uint64_t packed;
};

void executeQuantize(const Instruction& instruction, Core& core) {
    const auto& work = instruction.parameters<QuantizeWork>();
    uint64_t scales[kLanesPerBlock];
    std::fill_n(scales, kLanesPerBlock, work.packed);
    if (instruction.regions().size() > 2) std::memcpy(scales, core.at(instruction.region(2)), sizeof(scales));
    for (uint64_t repeat = 0; repeat < work.lanes.repeats; ++repeat) {
        const LaneMask& mask = work.lanes.maskOf(repeat);
        const auto block = [&](size_t region, Strides strides, uint32_t lane) {
            return core.at(instruction.region(region)) +
                   (repeat * strides.repeat + uint64_t{lane} / kLanesPerBlock * strides.block) * kBlockBytes;
        };
        uint8_t results[kRepeatBytes / sizeof(int16_t)];
        for (uint32_t lane = 0; lane < mask.end(); ++lane) {
            if (!mask.has(lane)) continue;
            const uint32_t inBlock = lane % kLanesPerBlock;
            results[lane] = quantize(loadElement<int16_t>(block(1, work.src, lane), inBlock), scales[inBlock]);
        }
        mask.forEachStretch(kLanesPerBlock, [&](uint32_t first, uint32_t count) {
            std::memcpy(block(0, work.dst, first) + first % kLanesPerBlock, results + first, count);
        });
    }
}

constexpr Operation kQuantize{"vconv_deqs162b8", CostClass::Simple, Flow::Lanewise, executeQuantize};
constexpr Operation kQuantizePerLane{"vconv_vdeqs162b8", CostClass::Simple, Flow::Mixed, executeQuantize};

float scaledSum(const void* src0, const void* src1, size_t i, const uint64_t* scalars) {
    const auto sum = static_cast<int32_t>(loadElement<uint32_t>(src0, i) + loadElement<uint32_t>(src1, i));
    return static_cast<float>(sum) * static_cast<float>(scalarOf<Half>(scalars));
}

}  // namespace

uint64_t packDeqScale(float scale, int16_t offset, bool isSigned) {
    const uint64_t offsetField = static_cast<uint64_t>(offset) & ((1U << kOffsetBits) - 1);
    return std::bit_cast<uint32_t>(scale) | offsetField << kOffsetShift | uint64_t{isSigned} << kSignedShift;
}

void issueQuantize(Core& core, const Lanes& lanes, const Strides* strides, const Operand& dst, const Operand& src,
                   bool scalePerLane, bool secondHalf) {
    if (lanes.repeats == 0) return;
    const DeqScale& scale = controlOf(core).deqScale;
    Instruction instruction(scalePerLane ? kQuantizePerLane : kQuantize, Pipe::V);
    core.requireSpace("dst", dst, Space::UB);
    // The operand itself must start on a block, whichever half is written.
    core.check(Region::of("dst", dst, Access::Write, 1));
    Region& halves = instruction.writes("dst", dst.advanced(secondHalf ? kLanesPerBlock : 0), kLanesPerBlock);
    maskRegion(halves.alignedTo(kLanesPerBlock), lanes, strides[0]);
    addLanes(core, instruction, "src", src, Access::Read, lanes, strides[1]);
    if (scalePerLane) {
        const Operand table{(scale.bits & kTableBlockMask) * kBlockBytes,
                            scale.tableOwner,
                            Space::UB,
                            ElementType::Uint64,
                            device::Placement::Plain,
                            scale.tableIsTensor,
                            false};
        instruction.reads("the scales of SetDeqScale", table, VDEQ_TENSOR_SIZE * sizeof(uint64_t));
    }
    instruction.setParameters(QuantizeWork{lanes, strides[0], strides[1], scale.bits});
    core.issue(instruction);
}

void addDequantizeReluKernel(void* dst, const void* src0, const void* src1, size_t count, const uint64_t* scalars) {
    const KernelMode mode = KernelMode::of(scalars);
    for (size_t i = 0; i < count; ++i) {
        const float scaled = scaledSum(src0, src1, i, scalars);
        storeElement(toNarrowFloat<Half>(scaled <= 0 ? 0 : scaled, mode), dst, i);
    }
}

void scaledSumKernel(void* dst, const void* src0, const void* src1, size_t count, const uint64_t* scalars) {
    for (size_t i = 0; i < count; ++i) storeElement(scaledSum(src0, src1, i, scalars), dst, i);
}

}  // namespace belay::isa
