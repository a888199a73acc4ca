// DataCopy of whole blocks, by count, in bursts and by slices.
#include "isa/copy/plain.h"
#include "api/entry.h"
#include "belay/ascendc/copy.h"

namespace belay::device {
namespace {

using AscendC::SliceInfo;

[[gnu::always_inline]] inline void checkOnElement(Core& core, const Operand& dst, const Operand& src) {
    const Operand& global = src.space == Space::Global ? src : dst;
    if (const uint64_t size = bytesOf(global.type);
        (global.address & (size - 1)) != 0 && global.space == Space::Global) {
        core.warn(fmt::format("the address in global memory is not a multiple of the element's {} bytes", size),
                  "use DataCopyPad, which starts at any byte");
    }
}

void copyWithParams(Core& core, const Operand& dst, const Operand& src, const AscendC::DataCopyParams& params) {
    const Route* route = routeFor(core, dst, src);
    if (route == nullptr) return;
    core.requireRange("blockCount", params.blockCount, 0, kMaxBursts);
    checkOnElement(core, dst, src);
    copyUnits(core, *route, dst, src, params.blockCount, params.blockLen, params.srcGap, params.dstGap);
}

// Dropping a tail may be meant, as when a DataCopyPad follows for it. Dropping everything cannot be.
[[gnu::cold]] void reportDropped(Core& core, const Route& route, uint64_t bytes) {
    const uint64_t unit = route.unit[core.arch().id];
    const bool pads = (route.from == Space::Global && route.to == Space::UB) ||
                      (route.from == Space::UB && route.to == Space::Global);
    core.notice(Kind::BadParameter, bytes < unit ? Severity::Error : Severity::Warning,
                bytes < unit
                    ? fmt::format("{} moves nothing: its count makes {} bytes, and it copies whole blocks of {}",
                                  core.api(), bytes, unit)
                    : fmt::format("{} drops the last {} of its {} bytes: it copies whole blocks of {}", core.api(),
                                  bytes % unit, bytes, unit),
                pads ? "use DataCopyPad, which moves any number of elements"
                     : "round the count up; DataCopyPad moves parts of blocks only to or from global memory");
}

// One side of a copy by slices. Dimension 0 is a row of bursts; the others pick rows.
class SliceWalk {
public:
    SliceWalk(Core& core, const char* name, const SliceInfo slices[], uint32_t dimensions, const uint32_t* shape,
              uint64_t elementBytes) {
        uint64_t pitch = elementBytes;
        for (uint32_t i = 0; i < dimensions; ++i) {
            const SliceInfo& slice = slices[i];
            const uint32_t extent = shape != nullptr ? shape[i] : slice.shapeValue;
            if (slice.startIndex > slice.endIndex || (extent != 0 && slice.endIndex > extent)) {
                core.refuse(Kind::BadParameter, "{}[{}] runs from {} to {} in a dimension of {}", name, i,
                            slice.startIndex, slice.endIndex, extent);
            }
            if (extent == 0 && i + 1 < dimensions) {
                core.refuse(Kind::BadParameter, "{}[{}] has no shapeValue, and its tensor no shape", name, i);
            }
            core.requireRange("burstLen", slice.burstLen, 1, i == 0 ? UINT16_MAX : 1);
            const uint64_t step = slice.stride + (i == 0 ? uint64_t{slice.burstLen} * kBlockBytes / elementBytes : 1);
            axes_[i] = {(uint64_t{slice.endIndex} - slice.startIndex + 1 + slice.stride) / step,
                        static_cast<int64_t>(step * pitch)};
            start_ += slice.startIndex * pitch;
            if (i > 0) rows_ = std::min<uint64_t>(rows_ * axes_[i].count, UINT32_MAX);
            pitch *= extent;
        }
    }

    const Axis& burstsOfRow() const { return axes_[0]; }
    uint64_t rows() const { return rows_; }
    uint64_t offsetOf(uint64_t row) const {
        uint64_t offset = start_;
        for (const Axis* axis = axes_ + 1; row != 0; row /= axis->count, ++axis) {
            offset += row % axis->count * axis->stride;
        }
        return offset;
    }

private:
    Axis axes_[AscendC::ShapeInfo::kMaxDims] = {};
    uint64_t start_ = 0;
    uint64_t rows_ = 1;
};

}  // namespace

// The chip moves whole units and drops the rest. A count of 0 is how an empty tail is copied.
void copyBytes(const Operand& dst, const Operand& src, uint64_t bytes) {
    Core& core = Core::enter("DataCopy");
    const Route* route = routeFor(core, dst, src);
    if (route == nullptr) return;
    checkOnElement(core, dst, src);
    const int unitBits = std::countr_zero(route->unit[core.arch().id]);
    const uint64_t units = bytes >> unitBits;
    if (units << unitBits != bytes) reportDropped(core, *route, bytes);
    if (units != 0 && !core.has(Feature::LoopMode)) return issueRun(core, *route, dst, src, units << unitBits);
    constexpr uint64_t kBeyondAnyBuffer = uint64_t{1} << 48;
    copyUnits(core, *route, dst, src, 1, static_cast<int64_t>(std::min(units, kBeyondAnyBuffer)), 0, 0);
}

void copyBursts(const Operand& dst, const Operand& src, const AscendC::DataCopyParams& params) {
    copyWithParams(Core::enter("DataCopy"), dst, src, params);
}

// The extra parameters belong to paths of earlier chips. These chips take the call and copy plainly.
void copyEnhanced(const Operand& dst, const Operand& src, const AscendC::DataCopyParams& params,
                  const AscendC::DataCopyEnhancedParams& enhanced) {
    Core& core = Core::enter("DataCopy");
    if (enhanced.deqScale != AscendC::DeqScale::DEQ_NONE || enhanced.isRelu || enhanced.padMode != PAD_NONE) {
        core.unsupported("deqScale, isRelu or padMode in DataCopyEnhancedParams",
                         "the chip would copy without them; quantise and apply ReLU with Fixpipe");
    }
    copyWithParams(core, dst, src, params);
}

void copySlices(const Operand& dst, const Operand& src, const SliceInfo dstSlices[], const SliceInfo srcSlices[],
                uint32_t dimensions, const AscendC::ShapeInfo& dstShape, const AscendC::ShapeInfo& srcShape) {
    Core& core = Core::enter("DataCopy");
    const bool inward = src.space == Space::Global;
    core.requireSpace(inward ? "dst" : "src", inward ? dst : src, Space::UB);
    const Route* route = routeFor(core, dst, src);
    if (route == nullptr) return;
    core.requireRange("dimValue", dimensions, 1, AscendC::ShapeInfo::kMaxDims);
    const bool ownShapes = srcSlices[0].shapeValue != 0;
    const uint64_t size = bytesOf(src.type);
    const SliceWalk to(core, "dstSliceInfo", dstSlices, dimensions, ownShapes ? nullptr : dstShape.shape, size);
    const SliceWalk from(core, "srcSliceInfo", srcSlices, dimensions, ownShapes ? nullptr : srcShape.shape, size);
    core.requireRange("dstSliceInfo[0].burstLen", dstSlices[0].burstLen, srcSlices[0].burstLen, srcSlices[0].burstLen);
    if (to.rows() < from.rows()) {
        core.refuse(Kind::BadParameter, "srcSliceInfo picks {} rows, but dstSliceInfo only {}", from.rows(), to.rows());
    }
    Loop row{from.burstsOfRow().count, to.burstsOfRow().stride, from.burstsOfRow().stride};
    core.requireRange("the number of slices in a row", static_cast<int64_t>(row.count), 0, kMaxBursts);
    // A gap in UB is a whole number of blocks.
    int64_t& onChip = inward ? row.dstStride : row.srcStride;
    onChip -= onChip % kBlockBytes;
    const Bursts bursts{uint64_t{srcSlices[0].burstLen} * kBlockBytes, {row}};
    for (uint64_t i = 0; i < from.rows() && !bursts.empty(); ++i) {
        issueBursts(core, *route, dst.advanced(to.offsetOf(i)), src.advanced(from.offsetOf(i)), bursts);
    }
}

}  // namespace belay::device
