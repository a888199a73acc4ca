#include "trace/origins.h"

#include <cmath>

namespace belay::trace {
namespace {

using device::CoreKind;
using Cause = Origin::Cause;

const char* fixFor(const Origin& origin) {
    if (origin.earlier != nullptr)
        return "a row that is wholly masked has no finite maximum; mask with a finite value, or treat such rows apart "
               "before line $0";
    switch (origin.cause) {
        case Cause::Saturated:
            return "scale or clamp the values before line $0, or use a wider type";
        case Cause::Loaded:
            return "check the input, or the launch that wrote it";
        case Cause::Unwritten:
            return "write all that line $0 reads";
        default:
            return std::isnan(origin.value)
                       ? "keep the operands of line $0 within its domain"
                       : "scale or shift the operands of line $0, guard a divisor with an epsilon, or use a wider type";
    }
}

}  // namespace

Mark worseOf(Mark a, Mark b) {
    if (a == 0 || b == 0 || a == b) return a | b;
    const auto rank = [](Mark mark) {
        return std::tuple(originOf(mark).isDeliberate(), (mark & kHidden) != 0, originOf(mark).order);
    };
    return rank(b) < rank(a) ? b : a;
}

Mark Origins::add(Origin origin) {
    const std::lock_guard lock(mutex_);
    return reinterpret_cast<Mark>(&origins_.emplace_back(std::move(origin)));
}

std::vector<Mark> Origins::load(const Step& step, const Part& part) {
    const Writer other = {arguments_.around(part.runs[0].address).allocation.id,
                          step.kind == CoreKind::Cube ? CoreKind::Vector : CoreKind::Cube};
    const std::lock_guard lock(mutex_);
    if (writers_.contains(other)) handedOver_.insert(other);
    std::vector<Mark> marks = global_.of(part);
    for (Mark& mark : marks) mark &= ~kStoredByCube;
    return marks;
}

void Origins::store(const Step& step, const Part& part, const std::vector<Mark>& marks) {
    const uint64_t allocation = arguments_.around(part.runs[0].address).allocation.id;
    const std::lock_guard lock(mutex_);
    writers_.emplace(allocation, step.kind);
    if (marks.empty()) return global_.clear(part);
    const Mark writer = step.kind == CoreKind::Cube ? kStoredByCube : 0;
    global_.set(part, [&](uint64_t position) { return marks[position] != 0 ? marks[position] | writer : 0; });
    for (size_t i = 0; i < marks.size(); ++i) {
        if (marks[i] != 0 && (i == 0 || marks[i] != marks[i - 1]))
            stores_[{&originOf(marks[i]), allocation}] = {step.siteWith(""), part.unit()};
    }
}

// What one kind of core has left for the other is not, nor is a workspace or the padding after an allocation.
bool Origins::isOutput(uint64_t address, Mark mark) const {
    const Arguments::Tensor tensor = arguments_.around(address);
    std::string name = tensor.name;
    for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    const CoreKind writer = (mark & kStoredByCube) != 0 ? CoreKind::Cube : CoreKind::Vector;
    return address < tensor.allocation.begin + tensor.allocation.requested &&
           name.find("workspace") == std::string::npos && !handedOver_.contains({tensor.allocation.id, writer});
}

std::optional<machine::Finding> Origins::firstInOutputs() const {
    Mark first = 0;
    uint64_t place = 0;
    global_.forEach([&](uint64_t address, Mark mark) {
        if (mark == first || worseOf(first, mark) != mark || originOf(mark).cause == Cause::Constant) return;
        if (!isOutput(address, mark)) return;
        first = mark;
        place = address;
    });
    if (first == 0) return std::nullopt;
    const Origin& origin = originOf(first);
    const Store& store = stores_.at({&origin, arguments_.around(place).allocation.id});
    const bool isHidden = (first & kHidden) != 0;
    machine::Finding finding = {.kind = machine::Kind::NotFinite,
                                .severity = isHidden && origin.cause != Cause::Saturated ? machine::Severity::Warning
                                                                                         : machine::Severity::Error,
                                .kernel = kernel_,
                                .message = origin.message,
                                .fix = fixFor(origin),
                                .sites = {origin.site}};
    const auto addContext = [&](machine::Site site, std::string note) {
        site.note = std::move(note);
        site.isContext = true;
        finding.sites.push_back(std::move(site));
    };
    if (origin.earlier != nullptr) addContext(origin.earlier->site, "the infinity comes from here");
    addContext(store.site, fmt::format("stores {} in {}", isHidden ? "a finite value computed from it" : "it",
                                       arguments_.nameOf(place, store.unit)));
    return finding;
}

}  // namespace belay::trace
