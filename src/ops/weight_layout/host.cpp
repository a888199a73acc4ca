#include "ops/weight_layout/host.h"

#include <cstring>

#include "ops/common/elements.h"
#include "ops/common/ranges.h"
#include "ops/weight_layout/nz_shape.h"

namespace belay::ops {
namespace {

using framework::Tensor;

enum class Direction : uint8_t { ToNz, ToNd };

// Works through bands of 16 rows, so that both sides touch whole cache lines.
void moveFractals(const Tensor& nd, const Tensor& nz, Direction direction) {
    constexpr int64_t kRows = numeric::kFractalRows;
    const int64_t c0 = nz.storageShape.back();
    const numeric::NzLayout layout = nzLayoutOf(nd.viewShape, c0);
    const Layout batch = Layout::ofBatch(nd);
    const uint32_t bits = framework::bitsOf(nd.dataType);
    const int64_t rows = nd.viewShape[nd.rank() - 2];
    const int64_t columns = nd.viewShape.back();
    const int64_t rowStride = nd.strides[nd.rank() - 2];
    const int64_t columnStride = nd.strides.back();
    const int64_t bands = partsOf(rows, kRows);
    uint32_t zero = 0;

    const auto moveBand = [&](int64_t matrix, int64_t top) {
        const int64_t height = std::min(kRows, rows - top);
        const int64_t band = nd.offset + batch.offsetOf(matrix) + top * rowStride;
        for (int64_t left = 0; left < columns; left += c0) {
            const int64_t width = std::min(c0, columns - left);
            const auto fractal = static_cast<int64_t>(nz.offset + matrix * layout.size() + layout.offsetOf(top, left));
            if (direction == Direction::ToNz && height * width < kRows * c0) {
                copyRun(bits, {&zero, 0, 0}, {nz.data, fractal}, kRows * c0);
            }
            for (int64_t row = 0; row < height; ++row) {
                const Run plain{nd.data, band + row * rowStride + left * columnStride, columnStride};
                const Run tiled{nz.data, fractal + row * c0};
                direction == Direction::ToNz ? copyRun(bits, plain, tiled, width) : copyRun(bits, tiled, plain, width);
            }
        }
    };
    // Bands of 4-bit elements may share a byte, so those stay on one thread.
    const bool sharesBytes = bits == 4 && (columns | nd.offset | nz.offset) % 2 != 0;
    const double cycles = sharesBytes ? 0 : static_cast<double>(kRows * columns);
    forEachRange(batch.count() * bands, cycles, 1, [&](int64_t first, int64_t end) {
        for (int64_t band = first; band < end; ++band) moveBand(band / bands, band % bands * kRows);
    });
}

}  // namespace

void packNzOnHost(const Tensor& nd, const Tensor& nz) { moveFractals(nd, nz, Direction::ToNz); }

void unpackNzOnHost(const Tensor& nz, const Tensor& nd) { moveFractals(nd, nz, Direction::ToNd); }

void packNzInPlaceOnHost(const Tensor& nd, const Tensor& nz, void* workspace, uint64_t bytes) {
    Tensor staged = nz;
    staged.data = workspace;
    staged.offset = 0;
    packNzOnHost(nd, staged);
    forEachRange(static_cast<int64_t>(bytes), 0.2, numeric::kFractalBytes, [&](int64_t first, int64_t end) {
        std::memcpy(firstElement(nz) + first, firstElement(staged) + first, end - first);
    });
}

}  // namespace belay::ops
