#include "ops/weight_layout/npu.h"

#include "ops/common/elements.h"
#include "ops/staging/npu.h"
#include "ops/weight_layout/nz_shape.h"
#include "ops/weight_layout/tiling.h"

namespace belay::ops {
namespace {

using framework::Tensor;

int64_t rowsOf(const Tensor& tensor) { return tensor.viewShape[tensor.rank() - 2]; }
int64_t rowBytesOf(const Tensor& tensor) { return tensor.viewShape.back() * framework::bitsOf(tensor.dataType) / 8; }

}  // namespace

std::string lackedByPackKernel(const Tensor& from, const Tensor& to) {
    if (framework::isTiled(from.storageFormat)) return "for NZ to ND";
    if (to.storageShape.back() != fractalColumnsOf(to.dataType)) return "for a C0 of other than 32 bytes";
    const int64_t bits = framework::bitsOf(from.dataType);
    if (bits < 8 && (from.viewShape.back() | from.offset | to.offset) % 2 != 0) return "for rows that split a byte";
    if (!canPack(rowsOf(from), rowBytesOf(from))) return "for rows or panels of more than 4 GiB";
    return "";
}

void planPackOnNpu(bool inPlace, framework::Plan& plan) {
    const Tensor& nd = plan.operands[0].descriptor;
    const PackTiling tiling = tilePack(Layout::ofBatch(nd).count(), rowsOf(nd), rowBytesOf(nd), runtime::currentSoc());
    const int64_t nzBytes = tiling.matrices * tiling.nzBytes();
    WorkspaceLayout layout;
    const DenseArray source(nd, nd.dataType, layout);
    // In place, one core would overwrite what another has yet to read, unless that is a copy already.
    const auto spare = inPlace && nd.contiguous() ? std::optional(layout.reserve(nzBytes)) : std::nullopt;
    plan.workspaceBytes = layout.bytes();
    plan.job = [=](std::span<const Tensor> tensors, std::span<std::byte> workspace) {
        uint8_t* const from = source.read(tensors[0], workspace);
        uint8_t* const to = spare ? spare->in(workspace) : deviceAddress(tensors[1]);
        onCurrentChip([&](auto stream) { launchPackNz(stream, from, to, tiling); });
        if (spare) copyBytesOnNpu(to, deviceAddress(tensors[1]), nzBytes);
    };
}

}  // namespace belay::ops
