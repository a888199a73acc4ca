// Checking operands, and the faults that a core raises.
#include <execinfo.h>

#include <algorithm>
#include <cstdlib>

#include "machine/fiber.h"
#include "machine/reservations.h"
#include "machine/thread_event.h"

namespace belay::machine {
namespace {

// Reading one place again and again is how a kernel polls through a copy.
constexpr int32_t kRereadCost = 256;
// A scalar store starts a new turn unless this much is left, so that no poll comes between it and its flush by chance.
constexpr int32_t kTurnAfterStore = 8192;

const char* verbOf(Access access) { return access == Access::Read ? "reads" : "writes"; }

bool isUnset(const Operand& operand) { return operand.placement == Placement::Unset; }

bool isInRegisterFile(const Region& region, Span hull) {
    return region.space == Space::UB && region.owner.begin == kRegisterFileAddress && region.owner.site == 0 &&
           hull.begin >= kRegisterFileAddress && hull.end <= kRegisterFileAddress + kRegisterFileBytes;
}

// Strides of 0 let one instruction go over the same bytes for hours, and nothing can interrupt an instruction.
void requireBoundedRepeats(Core& core, const Region& region, Span hull) {
    constexpr double kMostBytes = 32 << 20;
    constexpr double kMostVisits = 16;
    auto bytes = static_cast<double>(region.run);
    for (int i = 0; i < region.rank; ++i) bytes *= static_cast<double>(region.axes[i].count);
    if (bytes <= kMostBytes || bytes <= kMostVisits * static_cast<double>(hull.end - hull.begin)) return;
    core.refuse(Kind::Unsupported, "its counts and strides make {} cover {:.0f} bytes within a span of {}", region.name,
                bytes, hull.end - hull.begin);
}

}  // namespace

void Core::checkInFull(const Region& region) {
    if (region.run == 0) return;
    const Span hull = region.hull();
    // A copy may well read one tile to fill much global memory.
    if (region.rank != 0 && (writes(region.access) || (executing_ != nullptr && executing_->pipe == Pipe::V)))
        requireBoundedRepeats(*this, region, hull);
    if (region.space == Space::Global) return checkGlobal(region, hull);
    if (isInRegisterFile(region, hull)) return;
    CoreMemory& memory = holderOf(region).memory();
    if (hull.end > memory.capacity(region.space) || hull.begin > hull.end) refuseRegion(region, hull);
    if (region.address % region.alignment != 0) {
        fault(Kind::Misaligned,
              fmt::format("{}: {} starts at byte {} of {}, which is not a multiple of {}", api_, region.name,
                          region.address, nameOf(region.space), region.alignment),
              fmt::format("offset the tensor by a multiple of {} elements",
                          std::max(1U, region.alignment * 8U / bitsOf(region.type))));
    }
    if (hull.end > memory.reached(region.space)) memory.reach(region.space, hull.end);
}

void Core::checkGlobal(const Region& region, Span hull) {
    // The allocation is the one that the tensor was set on, so that an overrun that lands in another is still caught.
    const uint64_t origin = region.owner.begin != 0 ? region.owner.begin : hull.begin;
    const uint64_t tag = origin - device::withoutTag(origin);
    const auto holds = [&](const Span& known) {
        return origin >= known.begin && origin < known.end && hull.begin >= known.begin - tag &&
               hull.end <= known.end - tag;
    };
    if (std::none_of(std::begin(knownAllocations_), std::end(knownAllocations_), holds)) {
        std::optional<Allocation> allocation = launch_.memory->findNear(origin);
        if (!allocation || !allocation->holds(origin - tag, origin - tag + 1))
            allocation = launch_.memory->findNear(hull.begin + tag);
        if (!allocation || !allocation->holds(hull.begin, hull.end)) refuseRegion(region, hull);
        knownAllocations_[nextKnownAllocation_++ % kKnownAllocations] = {allocation->begin + tag,
                                                                         allocation->begin + tag + allocation->size};
    }
    if (region.address % region.alignment != 0) {
        refuse(Kind::Misaligned, "{} is at address {:#x}, which is not a multiple of {}", region.name, region.address,
               region.alignment);
    }
    if (region.access == Access::Read) {
        spend(region.address == lastRead_ ? kRereadCost : 1);
        lastRead_ = region.address;
    } else if (region.access != Access::Atomic) {
        worked_ = true;
        if (turn_ < kTurnAfterStore && executing_ != nullptr && executing_->pipe == Pipe::S) spend(turn_);
    }
}

void Core::refuseRegion(const Region& region, Span hull) {
    const auto range = [&](uint64_t base) {
        const auto first = static_cast<int64_t>(hull.begin - base);
        return hull.end == ~uint64_t{0}
                   ? fmt::format("far beyond byte {}", first)
                   : fmt::format("bytes {} to {}", first, static_cast<int64_t>(hull.end - 1 - base));
    };
    const std::string access = fmt::format("{}: {} {}", api_, region.name, verbOf(region.access));
    Finding finding{.kind = Kind::OutOfBounds, .kernel = launch_.kernel.name, .sites = {here()}};
    if (isUnset(region)) {
        finding.message = fmt::format("{}: {} is {}", api_, region.name, launch_.frontEnd.unsetOperand);
    } else if (region.space != Space::Global) {
        const uint32_t capacity = holderOf(region).memory().capacity(region.space);
        finding.message = fmt::format("{} {} of {}, which holds {} bytes on {}{}", access, range(0),
                                      nameOf(region.space), capacity, capacity == 0 ? name() + " of " : "", arch_.name);
        addOverdraftSite(*this, region.space, hull, finding);
        const auto context = std::ranges::find(finding.sites, true, &Site::isContext);
        if (region.owner.site != 0 && std::prev(context)->frames[0] != region.owner.site)
            finding.sites.insert(context, {{region.owner.site}, "", name(), "", "allocated here"});
    } else {
        std::optional<Allocation> near = launch_.memory->findNear(region.owner.begin);
        const bool isOwn = near.has_value() || device::tagOf(region.owner.begin) == 0;
        if (!near) near = launch_.memory->findNear(hull.begin);
        if (near && !isOwn && near->holds(hull.begin, hull.end)) {
            finding.message =
                fmt::format("{} {} of {} that its pointer was not made for", access, range(near->begin), near->noun());
            finding.fix = "the pointer's own memory has been freed, or the offset is far too large";
            finding.sites.push_back(near->origin(launch_.frontEnd.allocation));
        } else if (near) {
            finding.message =
                fmt::format("{} {} of {} of {} bytes", access, range(near->begin), near->noun(), near->requested);
            if (near->site != 0) finding.sites.push_back(near->origin(launch_.frontEnd.allocation));
        } else {
            finding.message = fmt::format("{} address {:#x}, which is not device memory", access, hull.begin);
            finding.fix = launch_.frontEnd.fixForStrayAddress;
        }
    }
    fiber_->fail(std::move(finding));
}

Site Core::here() const {
    Site site{.frames = {site_}, .api = api_, .core = name()};
    if (executing_ != nullptr) site.pipe = nameOf(executing_->pipe);
    if (const device::ThreadBlock* threads = device::threadBlock; threads != nullptr && threads->running != nullptr) {
        site.pipe = nameOf(Pipe::V);
        site.note = fmt::format("in {} of {}", threadName(threads->running->rank, threads->size),
                                blockName(index(), threads->grid));
    }
    // The callers are known only while the call is still on the stack, which a queued instruction's is not.
    constexpr int kMaxFrames = 48;
    void* stack[kMaxFrames];
    void** const end = stack + backtrace(stack, kMaxFrames);
    void** frame = std::find(stack, end, reinterpret_cast<void*>(site_));
    if (frame != end) {
        while (++frame != end) site.frames.push_back(reinterpret_cast<CallSite>(*frame));
    }
    return site;
}

void Core::fault(Kind kind, std::string message, std::string fix, std::vector<Site> more) {
    more.insert(more.begin(), here());
    fiber_->fail({.kind = kind,
                  .kernel = launch_.kernel.name,
                  .message = std::move(message),
                  .fix = std::move(fix),
                  .sites = std::move(more)});
}

void Core::notice(Kind kind, Severity severity, std::string message, std::string fix, std::vector<Site> more) {
    if (!isObserved()) return;
    more.insert(more.begin(), {.frames = {site_}, .api = api_, .core = name()});
    const Finding finding{kind, severity, launch_.kernel.name, 1, std::move(message), std::move(fix), std::move(more)};
    tell([&](CoreObserver& observer) { observer.noticed(finding); });
}

void Core::warn(std::string_view text, std::string fix) {
    notice(Kind::BadParameter, Severity::Warning, fmt::format("{}: {}", api_, text), std::move(fix));
}

void Core::refuseFormatted(Kind kind, fmt::string_view text, fmt::format_args values) {
    std::string message = fmt::format("{}: {}", api_, fmt::vformat(text, values));
    fault(kind, std::move(message));
}

void Core::unsupported(std::string_view what, std::string fix) {
    fault(Kind::Unsupported, fmt::format("{} does not support {} on {}", api_, what, arch_.name), std::move(fix));
}

void Core::refuseRange(const char* parameter, int64_t value, int64_t lowest, int64_t highest) {
    if (lowest == highest) refuse(Kind::BadParameter, "{} is {}, but must be {}", parameter, value, lowest);
    refuse(Kind::BadParameter, "{} is {}, but must be from {} to {}", parameter, value, lowest, highest);
}

void Core::refuseSpace(const char* parameter, const Operand& operand, Space space) {
    if (isUnset(operand)) refuse(Kind::BadParameter, "{} is {}", parameter, launch_.frontEnd.unsetOperand);
    refuse(Kind::BadParameter, "{} is in {}, but must be in {}", parameter, nameOf(operand.space), nameOf(space));
}

void Core::refuseUnlessMixed(CoreKind kind) {
    const device::KernelType type = launch_.kernel.type;
    if (type == device::KernelType::Mixed1To1 || type == device::KernelType::Mixed1To2) return;
    const char* needed = kind == CoreKind::Cube ? "cube" : "vector";
    fault(Kind::Unsupported, fmt::format("{} needs a {} core here, and this kernel runs on none", api_, needed),
          fmt::format(fmt::runtime(launch_.frontEnd.fixForMissingCore), needed));
}

thread_local void (*Core::onHostCall)() = nullptr;

void Core::refuseEntry(const char* api) {
    if (Fiber* fiber = Fiber::running()) fiber->stop(api);
    if (onHostCall != nullptr) onHostCall();
    fmt::print(stderr, "belay: {} was called from host code; it works only inside a launched kernel\n", api);
    std::fflush(nullptr);
    std::_Exit(EXIT_FAILURE);
}

}  // namespace belay::machine
