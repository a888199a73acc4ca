// The vector calls that copy, interleave and transpose.
#include "api/ascendc/events.h"
#include "api/ascendc/mask.h"
#include "belay/ascendc/vector_interleave.h"
#include "belay/ascendc/vector_transpose.h"
#include "isa/vector/interleave.h"
#include "isa/vector/lane_copy.h"
#include "isa/vector/transpose.h"

namespace belay::device {
namespace {

using enum ElementType;

constexpr int64_t kMaxRepeatStride = 4095;
constexpr chip::PerArch<TypeSet> kMaskedTypes{kMoved16And32, kMoved16And32 | kMoved64};
constexpr chip::PerArch<TypeSet> kCountedTypes{
    {}, kMovedTypes.newest() | TypeSet{Fp8E4M3, Fp8E5M2, Fp8E8M0, HiFloat8, Fp4E2M1, Fp4E1M2}};

BlockList listOf(Core& core, const char* name, const Operand* blocks) {
    BlockList list{blocks[0], {}};
    list.origin.address = 0;
    for (size_t i = 0; i < kListedBlocks; ++i) {
        core.requireSpace(name, blocks[i], Space::UB);
        list.addresses[i] = static_cast<uint32_t>(blocks[i].address);
        if (blocks[i].owner.begin != list.origin.owner.begin) list.origin.owner = {};
    }
    return list;
}

// Auto-sync follows these addresses back to their tensors.
BlockList listOf(ElementType type, const uint64_t* pointers) {
    BlockList list{{0, {}, Space::UB, type, device::Placement::Plain, true, false}, {}};
    for (size_t i = 0; i < kListedBlocks; ++i) list.addresses[i] = static_cast<uint32_t>(pointers[i]);
    return list;
}

// The scalar unit packs the stored addresses into 16-bit block numbers, in place.
BlockList packStoredList(Core& core, ElementType type, const Operand& stored) {
    constexpr uint32_t kBlockNumbers = 0x2000;
    using device::ScalarAccess;
    uint64_t pointers[kListedBlocks];
    std::memcpy(pointers, device::accessScalar(core.api(), stored, sizeof(pointers), ScalarAccess::Read),
                sizeof(pointers));
    const BlockList list = listOf(type, pointers);
    uint16_t packed[kListedBlocks];
    for (size_t i = 0; i < kListedBlocks; ++i)
        packed[i] = static_cast<uint16_t>(list.addresses[i] / kBlockBytes % kBlockNumbers);
    std::memcpy(device::accessScalar(core.api(), stored, sizeof(packed), ScalarAccess::Write), packed, sizeof(packed));
    return list;
}

}  // namespace

void interleave(const Operand& dst0, const Operand& dst1, const Operand& src0, const Operand& src1, int32_t count) {
    if (Core* core = enterOn(CoreKind::Vector, "Interleave"))
        issueInterleave(*core, true, dst0, dst1, src0, &src1, count);
}

void deinterleave(const Operand& dst0, const Operand& dst1, const Operand& src0, const Operand* src1, int32_t count) {
    if (Core* core = enterOn(CoreKind::Vector, "DeInterleave"))
        issueInterleave(*core, false, dst0, dst1, src0, src1, count);
}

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
    if (controlOf(core).mask.counter && !counted) {
        chooseLanes(core, lanes, perRepeat);
        const uint64_t length = applyMask(core, lanes).bits.words[0];
        return issueRows(core, dst, src, {bytesOf(dst.type, length), lanes.repeats, dstStrides, srcStrides});
    }
    issueLanewise(core, kLaneCopy,
                  {.kernel = copyLaneElements,
                   .dst = &dst,
                   .src0 = &src,
                   .src1 = nullptr,
                   .strides = {dstStrides, srcStrides, {}},
                   .scalars = {bitsOf(dst.type), 0},
                   .readsDst = false},
                  chooseMasking(core, lanes, perRepeat));
}

void transposeTile(const Operand& dst, const Operand& src) {
    Core& core = Core::enter("Transpose");
    if (core.serves(CoreKind::Vector)) issueTile(core, dst, src);
}

void transposeImages(const Operand& dst, const Operand& src, const Operand& work,
                     const AscendC::TransposeParamsExt& params) {
    Core& core = Core::enter("Transpose");
    if (!core.serves(CoreKind::Vector)) return;
    switch (params.transposeType) {
        case TransposeType::TRANSPOSE_TYPE_NONE:
            return;
        case TransposeType::TRANSPOSE_ND2ND_B16:
            core.requireRange("hSize", params.hSize, kListedBlocks, kListedBlocks);
            core.requireRange("wSize", params.wSize, kListedBlocks, kListedBlocks);
            return issueTile(core, dst, src);
        case TransposeType::TRANSPOSE_NCHW2NHWC:
        case TransposeType::TRANSPOSE_NHWC2NCHW:
            return issueImages(core, dst, src, work, params);
        default:
            core.unsupported(fmt::format("transposeType {}", static_cast<int>(params.transposeType)),
                             "use TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC or TRANSPOSE_NHWC2NCHW");
    }
}

void transposeBlocks(const Operand* dsts, const Operand* srcs, const TransDataTo5HDParams& params) {
    Core& core = Core::enter("TransDataTo5HD");
    if (!core.serves(CoreKind::Vector)) return;
    issueBlocks(core, listOf(core, "dstList", dsts), listOf(core, "srcList", srcs), params);
}

void transposeBlocks(ElementType type, const uint64_t* dsts, const uint64_t* srcs, const TransDataTo5HDParams& params) {
    Core& core = Core::enter("TransDataTo5HD");
    if (core.serves(CoreKind::Vector)) issueBlocks(core, listOf(type, dsts), listOf(type, srcs), params);
}

void transposeBlocks(ElementType type, const Operand& dsts, const Operand& srcs, const TransDataTo5HDParams& params) {
    Core& core = Core::enter("TransDataTo5HD");
    if (!core.serves(CoreKind::Vector)) return;
    const Routine routine(core.api(), core.site());
    const BlockList dstList = packStoredList(core, type, dsts);
    const BlockList srcList = packStoredList(core, type, srcs);
    orderPipes(core, AscendC::HardEvent::S_V);
    issueBlocks(core, dstList, srcList, params);
}

}  // namespace belay::device
