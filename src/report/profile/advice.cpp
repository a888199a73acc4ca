#include "report/profile/advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "chip/timing.h"

namespace belay::report {
namespace {

using device::CoreKind;
using timing::Call;

// Advice is given where at least this share of the task's time is at stake.
constexpr double kWorthSaying = 0.05;
// A resource that is this busy is the limit, whatever else could be better.
constexpr double kSaturated = 0.85;
constexpr double kShortTask = 20;

class Adviser {
public:
    explicit Adviser(const Summary& summary) : summary_(summary), profile_(summary.profile) {}

    std::vector<std::string> advise() && {
        for (const Call& call : profile_.calls) {
            if (call.bytes != 0) adviseOnCopy(call);
        }
        adviseOnReuse();
        if (!hbmIsTheLimit()) adviseOnCoresAndPipes();
        std::ranges::sort(found_, std::greater());
        std::vector<std::string> advice;
        if (hbmIsTheLimit()) advice.emplace_back("HBM is the limit, so faster work on the cores will not help");
        for (auto& [stake, text] : found_) {
            if (std::ranges::find(advice, text) == advice.end()) advice.push_back(std::move(text));
        }
        return advice;
    }

private:
    bool hbmIsTheLimit() const { return profile_.traffic.hbmBusy > kSaturated * profile_.cycles; }
    double timeOf(double cycles, const Call& call) const { return summary_.meanTime(cycles, call.kind); }
    static std::string lineOf(machine::CallSite site) { return placeOf(locationOf(site)); }

    template <typename... Values>
    void say(double stake, fmt::format_string<Values...> text, Values&&... values) {
        if (stake < kWorthSaying * summary_.time) return;
        found_.emplace_back(stake, fmt::format(text, std::forward<Values>(values)...));
    }

    void adviseOnCoresAndPipes() {
        for (const Call& call : profile_.calls) adviseOnBanks(call);
        for (const CoreKind kind : {CoreKind::Cube, CoreKind::Vector}) {
            if (summary_.coresOf(kind) == 0) continue;
            for (const Pipe copier : {Pipe::MTE2, Pipe::MTE3}) adviseOnOverlap(kind, copier);
            adviseOnScalarWaits(kind);
            adviseOnBalance(kind);
        }
        adviseOnShortVectors();
        adviseOnCores();
    }

    void adviseOnCopy(const Call& call) {
        const chip::MemoryTiming& memory = chip::timingOf(profile_.soc->arch->id).memory;
        const double time = timeOf(call.busy, call);
        const uint64_t burst = call.bytes / std::max<uint64_t>(call.bursts, 1);
        const auto moved = static_cast<double>(call.bytes);
        // Against whole lines at the engine's own rate, or at this core's share of HBM.
        const double rate =
            std::min(memory.readRate.value, timing::hbmRateOf(*profile_.soc) / summary_.coresOf(call.kind));
        const double lost =
            std::min(time - timeOf(moved / rate, call), time * (1 - static_cast<double>(burst) / chip::kL2LineBytes));
        if (call.count > 4 * profile_.cores.size() && isNearBound(call)) {
            say(lost, "{} at {} moves bursts of {} bytes: copy {} or more at a time", call.api, lineOf(call.site),
                burst, chip::kL2LineBytes);
        }
        say(time * static_cast<double>(call.misalignedBytes) / moved * (1 - memory.misalignedShare),
            "{} at {} has rows that start off the {:.0f}-byte boundaries of global memory: pad the rows", call.api,
            lineOf(call.site), memory.preferredAlignment.value);
    }

    bool isNearBound(const Call& call) const {
        return 2 * summary_.find(call.kind, call.pipe)->busiest > summary_.bound.busiest;
    }

    void adviseOnBanks(const Call& call) {
        const double lost = timeOf(call.conflictCycles, call);
        if (lost == 0 || !isNearBound(call)) return;
        say(lost,
            "{} at {} loses {} to bank conflicts in UB: shift an operand by 256 bytes, or make a block stride odd",
            call.api, lineOf(call.site), formatTime(lost));
    }

    // A copy through one buffer and the arithmetic on it take turns.
    void adviseOnOverlap(CoreKind kind, Pipe copierPipe) {
        const PipeSummary* copier = summary_.find(kind, copierPipe);
        const PipeSummary* worker = summary_.find(kind, kind == CoreKind::Cube ? Pipe::M : Pipe::V);
        if (copier == nullptr || worker == nullptr) return;
        const Call* costliest = nullptr;
        for (const Call& call : profile_.calls) {
            if (call.kind != kind || call.pipe != copierPipe || call.bytes == 0 || call.alternates) continue;
            if (call.count < 2 * profile_.cores.size()) continue;
            if (costliest == nullptr || call.busy > costliest->busy) costliest = &call;
        }
        if (costliest == nullptr || timeOf(costliest->busy, *costliest) < copier->busy / 4) return;
        if (copier->busy + worker->busy > summary_.time) return;
        const double gain = std::min({copier->busy, worker->busy, summary_.time - summary_.bound.busiest});
        const std::string fix =
            costliest->bufferIsQueued && costliest->bufferSite != 0
                ? fmt::format("give the queue at {} two buffers", lineOf(costliest->bufferSite))
                : fmt::format("let {} at {} alternate between two buffers", costliest->api, lineOf(costliest->site));
        say(gain, "{} and {} never overlap: {}, to save up to {}", nameOf(copierPipe), nameOf(worker->pipe), fix,
            formatTime(gain));
    }

    // While the scalar unit waits, no pipe gets new work.
    void adviseOnScalarWaits(CoreKind kind) {
        const double slack = summary_.time - summary_.bound.busiest;
        for (const Call& call : profile_.calls) {
            if (call.kind != kind || call.pipe != Pipe::S || call.count < 4 * profile_.cores.size()) continue;
            const double waited = timeOf(call.waited, call);
            const std::string_view operation = call.operation;
            if (operation == "PipeBarrier") {
                say(std::min(waited, slack),
                    "{} at {} stops every pipe for {} in all: order only the pipes that share data", call.api,
                    lineOf(call.site), formatTime(waited));
            } else if (operation == "WaitFlag") {
                say(std::min(waited, slack),
                    "the scalar unit waits {} for another pipe at {}: keep such values in vectors, or read many at "
                    "once",
                    formatTime(waited), lineOf(call.site));
            }
        }
    }

    void adviseOnBalance(CoreKind kind) {
        const PipeSummary& bound = summary_.bound;
        if (bound.kind != kind || bound.busy == 0) return;
        const double gap = bound.busiest - bound.busy;
        if (gap < bound.busy / 10) return;
        say(gap, "the busiest {} core has {:.0f}% more {} work than the mean: share the work more evenly", nameOf(kind),
            100 * gap / bound.busy, nameOf(bound.pipe));
    }

    void adviseOnShortVectors() {
        const PipeSummary* vector = summary_.find(CoreKind::Vector, Pipe::V);
        if (vector == nullptr || 2 * vector->busiest < summary_.bound.busiest) return;
        double count = 0;
        for (const Call& call : profile_.calls) {
            if (call.pipe == Pipe::V && call.busy != 0) count += static_cast<double>(call.count);
        }
        const chip::VectorTiming& timing = chip::timingOf(profile_.soc->arch->id).vector;
        const double fixed = summary_.meanTime(count * (timing.overhead + timing.latency), CoreKind::Vector);
        if (fixed < vector->busy / 2) return;
        say(std::min(fixed, vector->busy),
            "vector instructions average {:.0f} elements, so starting them costs more than the arithmetic: make them "
            "longer",
            profile_.vectorOperations / count);
    }

    void adviseOnCores() {
        const CoreKind kind = summary_.bound.kind;
        const uint32_t has = kind == CoreKind::Cube ? profile_.soc->cubeCores : profile_.soc->vectorCores;
        const uint32_t used = summary_.coresOf(kind);
        if (used >= has || summary_.time < kShortTask) return;
        say(summary_.bound.busiest * (1 - static_cast<double>(used) / has),
            "the launch uses {} of the {} {} cores of {}: launch more blocks", used, has, nameOf(kind),
            profile_.soc->name);
    }

    void adviseOnReuse() {
        const timing::Traffic& traffic = profile_.traffic;
        if (traffic.fromHbm <= traffic.distinct || 2 * traffic.hbmBusy < profile_.cycles) return;
        const auto again = static_cast<double>(traffic.fromHbm - traffic.distinct);
        say(profile_.microseconds(again / timing::hbmRateOf(*profile_.soc)),
            "{} are read from HBM a second time: work in pieces that fit the {} of L2", formatBytes(again),
            formatBytes(static_cast<double>(profile_.soc->l2Bytes)));
    }

    const Summary& summary_;
    const timing::Profile& profile_;
    std::vector<std::pair<double, std::string>> found_;
};

}  // namespace

std::vector<std::string> adviceFor(const Summary& summary) { return Adviser(summary).advise(); }

std::vector<std::string> caveatsFor(const Summary& summary) {
    std::vector<std::string> caveats;
    const bool scalarBound = std::ranges::any_of(summary.pipes, [&](const PipeSummary& pipe) {
        const double forPipes = std::accumulate(pipe.waits, pipe.waits + timing::kPipeCount, 0.0);
        return pipe.pipe == Pipe::S && (pipe.busiest > summary.time / 2 ||
                                        (pipe.busy > summary.time / 10 && pipe.busy + forPipes > summary.time / 2));
    });
    if (scalarBound) {
        caveats.emplace_back(
            "the kernel is scalar-bound, and the model sees calls of the API but not the scalar code between them; the "
            "chip may be much slower");
    } else if (summary.time < kShortTask) {
        caveats.emplace_back(
            "the kernel is so short that its launch and scalar set-up decide its time, and the model has only averages "
            "for those");
    }
    if (summary.profile.polls) {
        caveats.emplace_back("cores signal through global memory, and the model does not count their waits for that");
    }
    if (summary.profile.emulates) {
        caveats.emplace_back(
            "the chip does 64-bit arithmetic in software, at a cost that is not published; the model has only a rough "
            "guess");
    }
    return caveats;
}

}  // namespace belay::report
