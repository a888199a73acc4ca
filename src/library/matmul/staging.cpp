#include "library/matmul/staging.h"

#include "belay/ascendc/copy.h"
#include "belay/ascendc/pipe.h"
#include "library/matmul/fence.h"

namespace belay::matmul {
namespace {

constexpr int64_t kPlaceAlignment = 512;
using chip::kBlockBytes;

}  // namespace

void Staging::open(const void* workspace) {
    *this = {};
    workspace_ = reinterpret_cast<uint64_t>(workspace);
}

Operand Staging::placeFor(Core& vector, uint64_t object, int slot, uint64_t bytes, ElementType type) {
    if (workspace_ == 0) {
        vector.fault(
            Kind::BadParameter,
            fmt::format("{}: a tensor in UB travels through the system workspace, which is null", vector.api()),
            "mark the kernel's workspace parameter __kfc_workspace__, and pass GetSysWorkSpacePtr()");
    }
    const uint64_t cores = uint64_t{vector.place().blocks} * vector.place().subBlocks;
    const uint64_t share = AscendC::RESERVED_WORKSPACE / cores / kPlaceAlignment * kPlaceAlignment;
    Place& place = places_[{object, slot}];
    if (bytes > place.bytes) {
        if (place.offset + place.bytes == used_) used_ = place.offset;
        place = {used_, static_cast<uint64_t>(roundUp(static_cast<int64_t>(bytes), kPlaceAlignment))};
        used_ += place.bytes;
    }
    if (used_ > share) {
        vector.refuse(Kind::Capacity,
                      "tensors in UB need {} bytes of the system workspace, but each of {} vector cores has {}", used_,
                      cores, share);
    }
    return globalOperand(workspace_, type).advanced(vector.index() * share + place.offset);
}

Operand globalOperand(uint64_t address, ElementType type) { return Operand::raw(Space::Global, address, type); }

void copyFromUb(Core& vector, const Operand& dst, const Operand& src, uint64_t bytes) {
    order(vector, HardEvent::V_MTE3);
    isa::barrier(vector, machine::Pipe::MTE3);
    device::copyBytes(dst, src, roundUp(static_cast<int64_t>(bytes), kBlockBytes));
}

void copyToUb(Core& vector, const Operand& dst, const Operand& src, int64_t rows, int64_t rowBytes,
              int64_t pitchBytes) {
    if (rows == 1) {
        device::copyBytes(dst, src, roundUp(rowBytes, kBlockBytes));
    } else {
        const int64_t gap = pitchBytes - rowBytes;
        device::copyPaddedIn(dst, src,
                             {static_cast<uint16_t>(rows), static_cast<uint32_t>(rowBytes), gap, gap / kBlockBytes, 0},
                             {}, AscendC::PaddingMode::Normal);
    }
    order(vector, HardEvent::MTE2_V);
}

}  // namespace belay::matmul
