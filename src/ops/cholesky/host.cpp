#include "ops/cholesky/host.h"

#include <atomic>
#include <memory>
#include <mutex>

#include "numeric/gemm_pack.h"
#include "numeric/scratch.h"
#include "ops/cholesky/host_lanes.h"
#include "ops/cholesky/host_panels.h"
#include "ops/common/elements.h"
#include "ops/common/ranges.h"

namespace belay::ops {
namespace {

using framework::Tensor;

constexpr int64_t kLargestInLanes = 160;
constexpr int64_t kSmallestShared = 384;  // a smaller matrix is not worth several threads
constexpr int64_t kStagedFloats = 4096;
constexpr uint64_t kAlignment = 64;

bool usesLanes(int64_t n, int64_t matrices) {
    const int64_t lanes = numeric::vectorFloats();
    const bool groupFits = n * n / 2 * lanes * int64_t{sizeof(float)} <= numeric::hostCaches().second * 2 / 3;
    return n <= kPanelWidth || (n <= kLargestInLanes && groupFits && matrices >= lanes / 2);
}

// How many matrices are in progress at once. Large ones that do not divide evenly among the threads share them all.
int64_t concurrentMatrices(int64_t n, int64_t matrices) {
    const int64_t threads = numeric::threadCount();
    const bool uneven = matrices % threads != 0 && matrices < kTasksPerThread * threads;
    return n >= kSmallestShared && (uneven || n >= 4 * kSmallestShared) ? 1 : std::min(matrices, threads);
}

class LowestFailure {
public:
    void add(std::optional<NotPositiveDefinite> failure, int64_t firstMatrix) {
        if (!failure) return;
        failure->matrix += firstMatrix;
        const std::lock_guard lock(mutex_);
        if (!lowest_ || failure->matrix < lowest_->matrix) lowest_ = failure;
    }
    std::optional<NotPositiveDefinite> get() const { return lowest_; }

private:
    std::mutex mutex_;
    std::optional<NotPositiveDefinite> lowest_;
};

struct Batch {
    explicit Batch(const Tensor& tensor)
        : data(firstElement(tensor)),
          type(floatTypeOf(tensor.dataType)),
          elements(tensor),
          matrices(Layout::ofBatch(tensor)),
          n(tensor.viewShape.back()),
          rowStride(tensor.strides[tensor.rank() - 2]),
          columnStride(tensor.strides.back()) {}

    std::byte* matrix(int64_t index) const { return data + bytesOf(type, matrices.offsetOf(index)); }
    float* floats(int64_t index) const { return reinterpret_cast<float*>(matrix(index)); }
    bool suitsLanes() const {
        return type == ElementType::Float && matrices.isLinear() && rowStride == n && columnStride == 1 &&
               n * n >= kFewestInPlace;
    }

    std::byte* data;
    ElementType type;
    Layout elements;
    Layout matrices;
    int64_t n;
    int64_t rowStride;
    int64_t columnStride;
};

// For other types and strides, and for the last matrices of a batch: through dense floats.
std::optional<NotPositiveDefinite> factorStaged(const CholeskyLanePlan& plan, const Batch& in, const Batch& out,
                                                int64_t first, int64_t count) {
    thread_local numeric::Scratch scratch;
    const int64_t size = in.n * in.n;
    const int64_t stride = std::max(size, kFewestInPlace);
    const int64_t padded = padTo(count, numeric::vectorFloats());
    float* staged = scratch.reserve(padded * stride);
    readFloats(in.type, in.data, in.elements, first * size, count * size, staged);
    for (int64_t i = count - 1; i > 0 && stride != size; --i) std::copy_n(staged + i * size, size, staged + i * stride);
    // Spare lanes repeat the first matrix, so they cannot be the lowest to fail.
    for (int64_t i = count; i < padded; ++i) std::copy_n(staged, size, staged + i * stride);
    const auto failure = choleskyInLanes(plan, staged, stride, staged, stride, padded);
    for (int64_t i = 1; i < count && stride != size; ++i) std::copy_n(staged + i * stride, size, staged + i * size);
    writeFloats(out.type, out.data, out.elements, first * size, count * size, staged);
    return failure;
}

void factorSmall(const Batch& in, bool upper, const Batch& out, LowestFailure& failures) {
    const CholeskyLanePlan plan(in.n, upper);
    const int64_t lanes = numeric::vectorFloats();
    const int64_t stagedStep = padTo(partsOf(kStagedFloats, std::max(in.n * in.n, kFewestInPlace)), lanes);
    const auto n = static_cast<double>(in.n);
    forEachRange(in.matrices.count(), n * (5 + n / 2 + n * n / 90), lanes, [&](int64_t first, int64_t end) {
        if (in.suitsLanes() && out.suitsLanes()) {
            const int64_t whole = (end - first) / lanes * lanes;
            failures.add(choleskyInLanes(plan, in.floats(first), in.matrices.innerStride(), out.floats(first),
                                         out.matrices.innerStride(), whole),
                         first);
            first += whole;
        }
        for (; first < end; first += stagedStep) {
            failures.add(factorStaged(plan, in, out, first, std::min(stagedStep, end - first)), first);
        }
    });
}

void loadPanel(const Panels& u, const numeric::Operand& matrix, int64_t panel) {
    const int64_t left = panel * kPanelWidth;
    const int64_t width = std::min(kPanelWidth, u.n - left);
    numeric::packB({.a = {}, .b = matrix, .c = {}}, {left, width, 0, left + width}, u.panel(panel));
    for (int64_t i = left; i < left + kPanelWidth; ++i) {
        // The other triangle may hold anything, and subnormals there would be slow.
        std::fill_n(&u.at(i, left), i < u.n ? i - left : kPanelWidth, 0.0F);
        if (i >= u.n) u.at(i, i) = 1;
    }
}

// Right-looking. The next diagonal step is factored while other threads still update the rest.
void factorPanels(const Panels& u, bool parallel) {
    const int64_t panels = u.count();
    const int64_t atOnce = panelsAtOnce();
    // A tile's panels fit in L1 at a step's depth. Smaller matrices take smaller steps, to have enough tasks.
    const int64_t fitting =
        numeric::hostCaches().first / ((atOnce + 1) * Panels::kBlockFloats * int64_t{sizeof(float)});
    const int64_t step =
        padTo(partsOf(panels, partsOf(panels, std::min<int64_t>(fitting, panels <= 128 ? 8 : 12))), atOnce);
    const auto stepFrom = [&](int64_t first) { return Span{first, std::min(panels, first + step)}; };
    finishBlocks(u, stepFrom(0), stepFrom(0));
    std::vector<std::pair<Span, Span>> updates;
    for (Span rows = stepFrom(0); rows.end < panels; rows = stepFrom(rows.end)) {
        forEachTask(parallel, partsOf(panels - rows.end, atOnce), [&](int64_t i) {
            finishBlocks(u, rows, {rows.end + i * atOnce, std::min(panels, rows.end + (i + 1) * atOnce)});
        });
        updates.clear();
        for (int64_t top = rows.end; top < panels; top += step) {
            for (int64_t left = top; left < panels; left += step) updates.emplace_back(stepFrom(top), stepFrom(left));
        }
        forEachTask(parallel, std::ssize(updates), [&](int64_t i) {
            updateBlocks(u, rows, updates[i].first, updates[i].second);
            if (i == 0) finishBlocks(u, updates[i].first, updates[i].second);
        });
    }
}

void storeBlock(const Panels& u, bool upper, const Batch& out, int64_t matrix, int64_t block) {
    const int64_t top = block * kPanelWidth;
    if (out.type == ElementType::Float && (out.columnStride == 1 || out.rowStride == 1)) {
        const bool transposed = out.columnStride != 1;
        const int64_t pitch = transposed ? out.columnStride : out.rowStride;
        return storeFactorRows(u, upper != transposed, block, out.floats(matrix) + top * pitch, pitch);
    }
    thread_local numeric::Scratch scratch;
    float* rows = scratch.reserve(kPanelWidth * u.n);
    storeFactorRows(u, upper, block, rows, u.n);
    writeFloats(out.type, out.data, out.elements, (matrix * u.n + top) * u.n, std::min(kPanelWidth, u.n - top) * u.n,
                rows);
}

// Asks for the square of 16 by 16 elements with that corner, if the matrix has whole rows or columns in a line.
void prefetchSquare(const Batch& batch, int64_t matrix, int64_t row, int64_t column) {
    if (std::max(row, column) >= batch.n || std::min(batch.rowStride, batch.columnStride) != 1) return;
    const std::byte* corner =
        batch.matrix(matrix) + bytesOf(batch.type, row * batch.rowStride + column * batch.columnStride);
    const uint64_t pitch = bytesOf(batch.type, std::max(batch.rowStride, batch.columnStride));
    for (int64_t line = 0; line < kPanelWidth; ++line) __builtin_prefetch(corner + line * pitch, 0, 2);
}

// Left-looking, for a factor that fits in one core's cache. Each block's arithmetic hides the fetch of one square of
// the next panel and of two of the result.
void factorInCache(const Panels& u, const numeric::Operand& source, const Batch& in, bool upper, const Batch& out,
                   int64_t matrix) {
    const int64_t atOnce = panelsAtOnce();
    // The first panels have the least work, so the odd ones go there.
    for (Span panels{0, (u.count() - 1) % atOnce + 1}; panels.first < u.count();
         panels = {panels.end, panels.end + atOnce}) {
        for (int64_t panel = panels.first; panel < panels.end; ++panel) loadPanel(u, source, panel);
        for (int64_t block = 0; block < panels.end; ++block) {
            const int64_t top = block * kPanelWidth;
            for (int64_t panel = std::max(block, panels.first); panel < panels.end; ++panel) {
                const int64_t left = panel * kPanelWidth;
                const int64_t next = left + atOnce * kPanelWidth;
                upper ? prefetchSquare(in, matrix, top, next) : prefetchSquare(in, matrix, next, top);
                prefetchSquare(out, matrix, top, left);
                prefetchSquare(out, matrix, left, top);
            }
            finishBlockRow(u, block, panels);
        }
    }
}

std::optional<NotPositiveDefinite> factorLarge(const Panels& u, const Batch& in, bool upper, const Batch& out,
                                               int64_t matrix, bool parallel) {
    const numeric::Operand source{in.matrix(matrix), in.type,
                                  numeric::Axis::linear(upper ? in.columnStride : in.rowStride),
                                  numeric::Axis::linear(upper ? in.rowStride : in.columnStride)};
    if (u.n < kSmallestShared) {
        factorInCache(u, source, in, upper, out, matrix);
    } else {
        forEachTask(parallel, u.count(), [&](int64_t panel) { loadPanel(u, source, panel); });
        factorPanels(u, parallel);
    }
    forEachTask(parallel, u.count(), [&](int64_t block) { storeBlock(u, upper, out, matrix, block); });
    for (int64_t j = 0; j < u.n; ++j) {
        if (!(u.at(j, j) > 0)) return NotPositiveDefinite{0, j + 1};
    }
    return std::nullopt;
}

}  // namespace

uint64_t choleskyHostWorkspace(int64_t n, int64_t matrices) {
    return usesLanes(n, matrices) ? 0
                                  : concurrentMatrices(n, matrices) * Panels::floatsFor(n) * sizeof(float) + kAlignment;
}

std::optional<NotPositiveDefinite> choleskyOnHost(const Tensor& self, bool upper, const Tensor& out,
                                                  std::span<std::byte> workspace) {
    const Batch source(self);
    const Batch target(out);
    const int64_t n = source.n;
    const int64_t matrices = source.matrices.count();
    LowestFailure failures;
    if (usesLanes(n, matrices)) {
        factorSmall(source, upper, target, failures);
        return failures.get();
    }
    void* aligned = workspace.data();
    size_t bytes = workspace.size();
    std::align(kAlignment, 1, aligned, bytes);
    const int64_t workers =
        std::min<int64_t>(concurrentMatrices(n, matrices), bytes / sizeof(float) / Panels::floatsFor(n));
    std::atomic<int64_t> next = 0;
    forEachTask(true, workers, [&](int64_t worker) {
        const Panels u{n, static_cast<float*>(aligned) + worker * Panels::floatsFor(n)};
        for (int64_t matrix = next++; matrix < matrices; matrix = next++) {
            failures.add(factorLarge(u, source, upper, target, matrix, workers == 1 && n >= kSmallestShared), matrix);
        }
    });
    return failures.get();
}

}  // namespace belay::ops
