// Welford's method: each lane keeps a mean and a sum of squared deviations, and the lanes are merged at the end.
#include "belay/library/normalization.h"
#include "library/normalization/room.h"
#include "library/rows/arguments.h"
#include "library/rows/grid.h"

namespace belay::device {

using namespace library;
using namespace library::rows;

namespace {

using enum ElementType;

// A corrected variance, and tail lanes that have counted nothing.
constexpr chip::PerArch<bool> kHasWelfordOptions{false, true};

void requireMoments(Core& core, const Moments& dst, const Moments& src) {
    if (dst.mean.type != Float) core.unsupported(fmt::format("means and variances in {}", nameOf(dst.mean.type)));
    requireTensors(core, {{"outputMean", &dst.mean},
                          {"outputVariance", &dst.spread},
                          {"inputMean", &src.mean},
                          {"inputVariance", &src.spread}});
}

// How many values each lane of the tile has seen.
Array countsOfLanes(Grid& grid, const Operand* counts, const AscendC::WelfordFinalizePara& params, bool uneven) {
    if (counts != nullptr) return grid.load({*counts, params.abLength});
    Array weights = grid.unset(Varies::ByBoth);
    const Operand& lanes = weights.plane().origin;
    const uint64_t first = grid.firstColumn();
    fill(lanes, uneven ? params.tailCount : params.rnLength, grid.tile().columns);
    if (uneven && first < params.headCountLength)
        fill(lanes, params.headCount, std::min(grid.tile().columns, params.headCountLength - first));
    return weights;
}

}  // namespace

void welfordUpdate(const Moments& dst, const Moments& before, const Operand& src, const Temporary& tmp,
                   const AscendC::WelfordUpdateParam& params, bool carriesRest, bool reusesSource) {
    const Call call("WelfordUpdate");
    if (!call.runsHere()) return;
    Core& core = call.core();
    core.requireType(src.type, kRealsAndBFloat16);
    requireMoments(core, dst, before);
    requireTensors(core, {{"inputX", &src}});
    core.requireRange("rnLength", params.rnLength, 1, 1);
    const uint64_t length = params.abLength;
    const uint64_t count = params.abComputeLength;
    requireRow(core, src.type, "abLength", length, "abComputeLength", count);
    const NormSize size{1, length, static_cast<uint32_t>(bytesOf(src.type)), reusesSource};
    const Scratch scratch(core, tmp, welfordUpdateRoom(core.arch().id, size).minimum, "GetWelfordUpdateMaxMinTmpSize");
    if (carriesRest && count < length) {
        const uint64_t first = count - count % kBlockFloats;
        copy(from(dst.mean, first), from(before.mean, first), length - first);
        copy(from(dst.spread, first), from(before.spread, first), length - first);
    }
    Grid grid(scratch, {1, count}, count, {3, 0, 0}, Grid::Unit::Whole);
    grid.forEachTile([&] {
        Array x = grid.load({src, length});
        const Array earlier = grid.load({before.mean, length});
        Array step = x - earlier;
        const Array mean = step * params.nRec + earlier;
        const Array squares = (std::move(x) - mean) * std::move(step) + grid.load({before.spread, length});
        grid.store({dst.mean, length}, mean);
        grid.store({dst.spread, length}, squares);
    });
}

void welfordFinalize(const Moments& dst, const Moments& lanes, const Operand* counts, const Temporary& tmp,
                     const AscendC::WelfordFinalizePara& params, bool corrects) {
    const Call call("WelfordFinalize");
    if (!call.runsHere()) return;
    Core& core = call.core();
    requireMoments(core, dst, lanes);
    requireTensors(core, {{"counts", counts}});
    const bool newer = kHasWelfordOptions[core.arch().id];
    if (corrects && !newer) core.unsupported("isCorrection");
    const bool uneven = params.tailCount != 0 && params.tailCountLength != 0;
    const uint64_t length = params.abLength;
    const uint64_t used = counts != nullptr || uneven ? length : params.headCountLength;
    if (counts == nullptr && uint64_t{params.headCountLength} + params.tailCountLength != length) {
        core.refuse(Kind::BadParameter, "headCountLength {} and tailCountLength {} do not add up to abLength {}",
                    params.headCountLength, params.tailCountLength, length);
    }
    if (used != length && !newer) core.unsupported("a tailCountLength with a tailCount of 0");
    requireRow(core, Float, "abLength", length, "headCountLength", used);
    Grid grid({core, tmp, welfordFinalizeRoom(core.arch().id, length).minimum, "GetWelfordFinalizeMaxMinTmpSize"},
              {1, used}, used, {2, 3, 0}, Grid::Unit::Whole);
    const auto means = [&] { return grid.load({lanes.mean, length}); };
    Shared weights(grid, [&] { return countsOfLanes(grid, counts, params, uneven); });
    const Array mean = counts != nullptr || uneven ? grid.sum([&] { return means() * weights(); }) * params.rRec
                                                   : grid.sum(means) * params.abRec;
    const Array squares = grid.sum([&] {
        return square(means() - mean) * weights() + grid.load({lanes.spread, length});
    });
    grid.storePerRow(dst.mean, mean, Packing::Elements);
    grid.storePerRow(dst.spread, squares * (corrects ? params.rRecWithCorrection : params.rRec), Packing::Elements);
}

}  // namespace belay::device
