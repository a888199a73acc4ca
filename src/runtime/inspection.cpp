#include "runtime/inspection.h"

#include <fmt/format.h>

#include <set>

#include "report/located_finding.h"
#include "report/source_text.h"
#include "runtime/immortal.h"
#include "runtime/session.h"

namespace belay::runtime {
namespace {

struct Inspections {
    os::ForkSafe<> mutex;
    std::atomic<bool> wasAskedByScript = false;
    std::vector<std::weak_ptr<WatchedLine>> lines;
    std::optional<OutputElement> kept;
    std::string explanations;
    bool hasExplained = false;
    std::set<std::string> tensorsSeen;

    std::string whyNothingWasExplained(const OutputElement& element) const {
        return fmt::format("no launch has a tensor called {}{}{}; there {}{}\n", element.kernel,
                           element.kernel.empty() ? "" : ":", element.parameter,
                           tensorsSeen.empty() ? "are none" : "are ", fmt::join(tensorsSeen, ", "));
    }
};

Inspections& inspections() { return immortal<Inspections>(); }

bool isAt(machine::CallSite site, const report::SourceLocation& place) {
    return std::ranges::any_of(report::userCalls({&site, 1}), [&](const report::SourceLocation& call) {
        return call.line == place.line && (call.file == place.file || call.file.ends_with('/' + place.file));
    });
}

std::string textOf(const trace::Explanation& explanation) {
    std::string text = report::printable(explanation.headline) + '\n';
    for (const trace::Link& link : explanation.links)
        text += fmt::format("#{}{}", link.number, report::siteText(link.site));
    return text;
}

}  // namespace

bool InspectedLaunch::isWanted() {
    return settings().tracesNan || settings().explained || inspections().wasAskedByScript;
}

InspectedLaunch::InspectedLaunch(machine::LaunchRequest& request) {
    if (settings().tracesNan) request.observers.push_back(&notFinite_.emplace(request));
    Inspections& state = inspections();
    const std::lock_guard lock(state.mutex);
    if (const std::optional<OutputElement>& wanted = state.kept ? state.kept : settings().explained) {
        const trace::Arguments arguments(request);
        for (const trace::Arguments::Tensor& tensor : arguments.tensors()) {
            state.tensorsSeen.insert(fmt::format("{}:{}", request.kernel.name, tensor.name));
            if (tensor.name == wanted->parameter && (wanted->kernel.empty() || wanted->kernel == request.kernel.name))
                explained_ = tensor;
        }
        index_ = wanted->index;
        if (explained_) request.observers.push_back(&history_.emplace(request));
    }
    std::erase_if(state.lines, std::mem_fn(&std::weak_ptr<WatchedLine>::expired));
    for (const std::weak_ptr<WatchedLine>& known : state.lines) {
        const std::shared_ptr<WatchedLine> line = known.lock();
        if (!line) continue;
        watchers_.emplace_back(
            line, std::make_unique<trace::Watcher>([line](machine::CallSite site) { return isAt(site, line->place); }));
        request.observers.push_back(watchers_.back().second.get());
    }
}

std::optional<machine::Finding> InspectedLaunch::conclude() {
    const std::string explanation = history_ && explained_ ? textOf(history_->explain(*explained_, index_)) : "";
    Inspections& state = inspections();
    const std::lock_guard lock(state.mutex);
    state.hasExplained |= !explanation.empty();
    if (state.kept) {
        state.explanations += explanation;
    } else if (!explanation.empty()) {
        std::fflush(stdout);
        fmt::print(stderr, "belay: {}", explanation);
    }
    for (const auto& [line, watcher] : watchers_)
        std::ranges::move(watcher->take(), std::back_inserter(line->sightings));
    return notFinite_ ? notFinite_->finding() : std::nullopt;
}

std::shared_ptr<WatchedLine> watchLine(report::SourceLocation place) {
    auto line = std::make_shared<WatchedLine>(WatchedLine{std::move(place)});
    const std::lock_guard lock(inspections().mutex);
    inspections().lines.push_back(line);
    inspections().wasAskedByScript = true;
    return line;
}

void keepExplanationsOf(OutputElement element) {
    const std::lock_guard lock(inspections().mutex);
    if (inspections().kept) refuse(ACL_ERROR_INVALID_PARAM, "only one element can be explained at a time");
    inspections().kept = std::move(element);
    inspections().tensorsSeen.clear();
    inspections().wasAskedByScript = true;
}

std::string takeExplanations() {
    Inspections& state = inspections();
    const std::lock_guard lock(state.mutex);
    const std::optional<OutputElement> wanted = std::exchange(state.kept, std::nullopt);
    return wanted && state.explanations.empty() ? state.whyNothingWasExplained(*wanted)
                                                : std::exchange(state.explanations, "");
}

void finishInspection() {
    const std::optional<OutputElement>& wanted = settings().explained;
    if (wanted && !inspections().hasExplained)
        fmt::print(stderr, "belay: {}", report::printable(inspections().whyNothingWasExplained(*wanted)));
}

}  // namespace belay::runtime
