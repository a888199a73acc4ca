#include "ops/cholesky/npu.h"

#include <cstring>

#include "ops/cholesky/tiling.h"
#include "ops/common/elements.h"

namespace belay::ops {
namespace {

std::optional<NotPositiveDefinite> lowestFailure(const uint8_t* reports, int64_t cores) {
    std::optional<NotPositiveDefinite> lowest;
    for (int64_t core = 0; core < cores; ++core) {
        PivotReport report;
        std::memcpy(&report, reports + core * sizeof report, sizeof report);
        // All pivots of one matrix fall to the same core.
        if (report.order != 0 && (!lowest || report.matrix < lowest->matrix)) lowest = {report.matrix, report.order};
    }
    return lowest;
}

}  // namespace

CholeskyOnNpu::CholeskyOnNpu(const framework::Tensor& self, bool upper, const framework::Tensor& out)
    : tiling_(tileCholesky(self.viewShape.back(), Layout::ofBatch(self).count(), upper, runtime::currentSoc())),
      self_(self, ACL_FLOAT, layout_),
      out_(out, ACL_FLOAT, layout_),
      work_(layout_.reserve(tiling_.matrices * tiling_.workFloats(), sizeof(float))),
      reports_(layout_.reserve(tiling_.vectorCores(), sizeof(PivotReport))) {}

std::optional<NotPositiveDefinite> CholeskyOnNpu::operator()(const framework::Tensor& self,
                                                             const framework::Tensor& out,
                                                             std::span<std::byte> workspace) const {
    const CholeskyAddresses at = {.self = self_.read(self, workspace),
                                  .out = out_.address(out, workspace),
                                  .work = work_.in(workspace),
                                  .reports = reports_.in(workspace)};
    onCurrentChip([&](auto stream) { launchCholesky(stream, at, tiling_); });
    out_.writeBack(out, workspace);
    // Without the arithmetic there are no pivots to judge.
    if (runtime::settings().profile.timingOnly) return std::nullopt;
    return lowestFailure(at.reports, tiling_.vectorCores());
}

}  // namespace belay::ops
