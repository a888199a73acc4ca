#include "check/threads/undefined_reads.h"

#include <utility>

namespace belay::check {
namespace {

bool onlyStores(const ThreadEvent& access) {
    using enum ThreadEvent::Kind;
    return access.kind == Write || access.kind == Signal || (access.kind == Swap && !access.isUsed);
}

}  // namespace

void UndefinedReads::followNearUndefined(const ThreadEvent& access, ByteSet& undefined) {
    const Span bytes = {access.address, access.address + access.bytes};
    if (onlyStores(access)) return undefined.assign(bytes.begin, bytes.end, false);
    // A sum that starts from nothing matters once it is looked at.
    if (access.kind == ThreadEvent::Kind::Atomic && !access.isUsed) return;
    const bool lacks = access.isRecord ? undefined.has(bytes.begin) : undefined.hasAny(bytes.begin, bytes.end);
    if (lacks) suspect(access, {Space::UB, 0, 0}, Severity::Error);
}

void UndefinedReads::followInGlobalInFull(const ThreadEvent& access, Cursor& cursor) {
    const machine::Allocation& allocation = cursor.allocation;
    WrittenBlocks& written = *cursor.written;
    const Span bytes = {access.address, access.address + access.bytes};
    if (onlyStores(access)) {
        if (cursor.unmarked.end == 0) writing_.push_back(&cursor);
        return written.mark(std::exchange(cursor.unmarked, bytes));
    }
    // Scattered reads come back to the same stretch.
    constexpr uint64_t kStretches[] = {1 << 20, 1 << 10};
    const uint64_t end = allocation.begin + allocation.requested;
    if (bytes.end > end) return;
    if (written.isWhollyDefined()) {
        cursor.defined = {allocation.begin, end};
        return;
    }
    for (const uint64_t length :
         std::span(kStretches).subspan(cursor.defined.end == 0 || bytes.begin == cursor.defined.end ? 0 : 1)) {
        const Span around = {bytes.begin, std::min(bytes.begin + length, end)};
        if (around.end < bytes.end || written.mayHoldUndefined(around)) continue;
        cursor.defined = around;
        return;
    }
    if (cursor.defined.end == 0) cursor.defined = {1, 1};
    if (!written.mayHoldUndefined(bytes)) return;
    markWrites();
    // The thread may have written there since, so the value is the one that it found.
    const Span first = {bytes.begin,
                        bytes.begin + (access.isRecord ? 1 : std::min<uint64_t>(access.bytes, sizeof(access.value)))};
    if (!written.wereUndefined(first, reinterpret_cast<const std::byte*>(&access.value))) return;
    suspect(access, Place::of(allocation), written.startsAsZeros() ? Severity::Warning : Severity::Error);
    if (access.kind != ThreadEvent::Kind::Read) written.mark(bytes);
}

void UndefinedReads::markWrites() {
    for (Cursor* cursor : writing_) cursor->written->mark(std::exchange(cursor->unmarked, {}));
    writing_.clear();
}

void UndefinedReads::suspect(const ThreadEvent& access, const Place& place, Severity severity) {
    const auto known = std::ranges::find(suspects_, access.site, [](const Suspect& each) { return each.access.site; });
    known != suspects_.end() ? void(++known->count) : suspects_.push_back({access, place, severity, 1});
}

void UndefinedReads::excuse(CallSite site) {
    std::erase_if(suspects_, [&](const Suspect& each) { return each.access.site == site; });
}

void UndefinedReads::report(const dim3& blockSize) {
    for (const Suspect& each : suspects_) {
        const ThreadEvent& access = each.access;
        const bool reads = access.kind == ThreadEvent::Kind::Read;
        const char* const verb = reads ? "reads" : "atomically updates";
        const auto describe = [&] {
            const std::string thread = machine::threadName(access.thread, blockSize);
            Finding finding{
                .message = fmt::format("{} {} {} bytes of {} that were never written, or were computed from such bytes",
                                       thread, verb, access.bytes, nameOf(access.space)),
                .fix = access.space == Space::Global
                           ? fmt::format("{}; set it before the launch, or write it before line $0",
                                         each.place.whyUndefined())
                           : "UB does not start as zeros; write them, and put asc_syncthreads() before line $0",
                .sites = {{{access.site},
                           machine::kThreadCode,
                           core_.name(),
                           "V",
                           fmt::format("{} {} {}", thread, verb,
                                       each.place.describe({access.address, access.address + access.bytes}))}}};
            each.place.addAllocationSite(finding);
            return finding;
        };
        findings_.add(Kind::Uninitialized, each.severity, access.site, 0, idOf(core_), describe, each.count);
    }
    suspects_.clear();
}

}  // namespace belay::check
