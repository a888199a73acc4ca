#include "ops/staging/tiling.h"

#include <algorithm>

namespace belay::ops {
namespace {

// The gap between two rows of one copy instruction is an unsigned 32-bit field.
bool canStepAlong(const CopyAxis& axis, int64_t rowBytes) {
    const auto fits = [&](int64_t stride) { return stride >= rowBytes && stride <= UINT32_MAX; };
    return fits(axis.fromStride) && fits(axis.toStride);
}

}  // namespace

CopyTiling tileCopy(const framework::Tensor& from, const framework::Tensor& to, const chip::Soc& soc) {
    const int64_t elementBytes = framework::bitsOf(from.dataType) / 8;
    CopyTiling tiling;
    tiling.rowBytes = elementBytes;
    std::vector<CopyAxis> axes;
    for (size_t index = from.rank(); index-- > 0;) {
        if (from.viewShape[index] == 1) continue;
        const CopyAxis axis = {from.viewShape[index], from.strides[index] * elementBytes,
                               to.strides[index] * elementBytes};
        if (axis.fromStride == tiling.rowBytes && axis.toStride == tiling.rowBytes) {
            tiling.rowBytes *= axis.size;
        } else {
            axes.push_back(axis);
        }
    }
    tiling.bytesPerPiece = std::min(tiling.rowBytes, kStagingBytes);
    tiling.rowsPerPiece = kStagingBytes / padTo(tiling.bytesPerPiece, kBlockBytes);

    // The longest axis that an instruction can step along gives the rows.
    tiling.rows = {1, tiling.bytesPerPiece, tiling.bytesPerPiece};
    for (CopyAxis& axis : axes) {
        if (axis.size <= tiling.rows.size || !canStepAlong(axis, tiling.bytesPerPiece)) continue;
        std::swap(axis, tiling.rows);
    }
    std::ranges::copy(axes, tiling.outer);

    tiling.pieces = partsOf(tiling.rowBytes, tiling.bytesPerPiece) * partsOf(tiling.rows.size, tiling.rowsPerPiece);
    for (const CopyAxis& axis : axes) tiling.pieces *= axis.size;
    tiling.blocks = std::min<int64_t>(tiling.pieces, soc.vectorCores);
    return tiling;
}

ConvertTiling tileConversion(aclDataType from, aclDataType to, int64_t count, const chip::Soc& soc) {
    const Conversion conversion = from == ACL_FLOAT16 ? Conversion::HalfToFloat
                                  : from == ACL_BF16  ? Conversion::BFloat16ToFloat
                                  : to == ACL_FLOAT16 ? Conversion::FloatToHalf
                                                      : Conversion::FloatToBFloat16;
    const int64_t blocks = std::min<int64_t>(partsOf(count, kConvertedAtOnce), soc.vectorCores);
    return {conversion, count, static_cast<uint32_t>(blocks)};
}

}  // namespace belay::ops
