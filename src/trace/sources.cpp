// Finds the operands of one result by halving: a stretch matters if other values in it change that result.
#include <cmath>

#include "check/probe.h"
#include "trace/step.h"

namespace belay::trace {
namespace {

// A step is run again about twice for each element that matters, so large ones get fewer runs.
constexpr uint64_t kBytesOfAllRuns = uint64_t{1} << 27;
constexpr uint64_t kFewestRuns = 128;

class Search {
public:
    Search(const Step& step, Element result, Core& core) : step_(step), result_(result), core_(core) {
        for (const Part& part : step.parts) bytes_ += part.bytes;
        // A NaN would hide every other operand.
        for (size_t i = 0; i < step.parts.size(); ++i) {
            const Part& part = step.parts[i];
            if (!part.holdsNotFinite(part.before)) continue;
            for (uint64_t element = 0; element < part.elements(); ++element) {
                if (!std::isfinite(part.valueIn(part.before, element))) part.makeOrdinary(inputs_[i], element);
            }
        }
        baseline_ = step.run(step, core, inputs_)[result.part];
    }

    std::optional<Sources> in(size_t index) {
        const Part& part = step_.parts[index];
        std::vector<uint64_t> found;
        std::vector<Span> pending = {{0, part.elements()}};
        for (uint64_t runs = std::max(kBytesOfAllRuns / bytes_, kFewestRuns); !pending.empty() && runs != 0; --runs) {
            const Span stretch = pending.back();
            pending.pop_back();
            if (!matters(index, stretch)) continue;
            const uint64_t middle = (stretch.begin + stretch.end) / 2;
            if (middle == stretch.begin) {
                found.push_back(middle);
            } else {
                pending.insert(pending.end(), {{middle, stretch.end}, {stretch.begin, middle}});
            }
        }
        if (found.empty()) return std::nullopt;
        const double own = step_.parts[result_.part].valueIn(step_.parts[result_.part].after, result_.index);
        const auto interest = [&](uint64_t element) {
            const double value = part.valueIn(part.before, element);
            return std::tuple(value == own, std::isnan(value), std::isnan(value) ? 0 : std::abs(value));
        };
        return Sources{{index, *std::ranges::max_element(found, {}, interest)}, found.size(), !pending.empty()};
    }

private:
    bool matters(size_t index, Span stretch) {
        const Part& part = step_.parts[index];
        const Image kept = inputs_[index];
        const uint64_t first = stretch.begin * part.unit();
        const Image everyBit((stretch.end - stretch.begin) * part.unit(), std::byte{0xFF});
        const auto changes = [&](check::Probe probe) {
            check::applyProbe(probe, part.type, &kept[first], everyBit.data(), &inputs_[index][first], everyBit.size());
            return step_.parts[result_.part].differs(step_.run(step_, core_, inputs_)[result_.part], baseline_,
                                                     result_.index);
        };
        // Only the vector unit chooses among its operands.
        const bool found = changes(check::Probe::Highest) ||
                           changes(step_.pipe == machine::Pipe::V ? check::Probe::Lowest : check::Probe::Inverted);
        inputs_[index] = kept;
        return found;
    }

    const Step& step_;
    Element result_;
    Core& core_;
    uint64_t bytes_ = 0;
    Images inputs_ = step_.inputs();
    Image baseline_;
};

}  // namespace

std::vector<Sources> sourcesOf(const Step& step, Element result, Core& core) {
    std::vector<Sources> all;
    std::optional<Search> search;
    for (size_t i = 0; i < step.parts.size() && step.run; ++i) {
        if (!step.parts[i].isRead || step.parts[i].elements() == 0) continue;
        if (step.isLanewise) {
            all.push_back({{i, result.index}, 1, false});
            continue;
        }
        if (!search) search.emplace(step, result, core);
        if (const std::optional<Sources> found = search->in(i)) all.push_back(*found);
    }
    return all;
}

}  // namespace belay::trace
