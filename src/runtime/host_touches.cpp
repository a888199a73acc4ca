#include "runtime/host_touches.h"

#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>

#include "belay/device_pointer.h"
#include "machine/crash.h"
#include "machine/stack_switch.h"
#include "os/imports.h"
#include "runtime/call_site.h"
#include "runtime/memory.h"
#include "runtime/pinned_guards.h"
#include "runtime/process.h"
#include "runtime/stream_findings.h"

namespace belay::runtime {
namespace {

using machine::CallSite;

// An access beside a copy's bytes is run alone, and the page closed again. That takes microseconds, so it is rationed.
std::atomic<int64_t> stepsLeft = 20000;
thread_local Span steppedBytes = {};

// A handler may be on a small stack, and source lines take a large one.
template <typename Body>
void onLargeStack(Body body) {
    const machine::Mapping stack(size_t{1} << 20, 1);
    const auto run = [](void* state) {
        try {
            (*static_cast<Body*>(state))();
        } catch (const std::bad_alloc&) {
            std::fputs("belay: cannot report what host code has touched: the host is out of memory\n", stderr);
        }
    };
    machine::StackSwitch(stack, run, &body).enter();
}

std::vector<CallSite> framesOf(const void* context) {
    machine::Trace trace(machine::programCounterOf(context) + 1);
    trace.unwind(context);
    return {trace.frames().begin(), trace.frames().end()};
}

void noteTouch(Span bytes, bool writes, std::vector<CallSite> frames) {
    const std::optional<Block> block = findBlock(bytes.begin);
    if (!block) return;
    const auto fill = [bytes](check::SparseBytes& set) { set.add(bytes); };
    noteUses({kHostCode, std::move(frames)},
             {check::Footprint::of(block->allocation, writes ? check::Use::Write : check::Use::Read, fill)});
}

bool passPinnedAccess(uint64_t address, void* context) {
    const std::optional<Block> block = findBlock(address);
    if (!block || block->location != Location::Host || !block->allocation.holds(address, address + 1)) return false;
    const Span byte = {address, address + 1};
    const bool writes = machine::isFaultOfWrite(context);
    std::vector<CallSite> frames = framesOf(context);
    onLargeStack([&] { noteTouch(byte, writes, std::move(frames)); });
    if (openPages(byte, writes) || stepsLeft-- <= 0 || !machine::setStepping(context, true)) return true;
    steppedBytes = steppedBytes.end == 0
                       ? byte
                       : Span{std::min(steppedBytes.begin, byte.begin), std::max(steppedBytes.end, byte.end)};
    return true;
}

bool reportDevicePointer(uint64_t pointer, const void* context) {
    const std::optional<Block> block =
        device::tagOf(pointer) != 0 ? findBlock(device::withoutTag(pointer)) : std::nullopt;
    if (!block || block->allocation.tag != device::tagOf(pointer)) return false;
    std::vector<CallSite> frames = framesOf(context);
    onLargeStack([&] {
        reportFinding({.kind = machine::Kind::OutOfBounds,
                       .message = fmt::format("host code follows a pointer into {} of {} bytes, which "
                                              "only the device can reach",
                                              block->allocation.noun(), block->allocation.requested),
                       .fix = "copy the bytes to or from host memory with aclrtMemcpy",
                       .sites = {{std::move(frames), kHostCode, "host"}, block->allocation.origin("aclrtMalloc")}});
    });
    return true;
}

// After a report of a device pointer the program ends by the signal, as it would with a card.
bool onHostSignal(const siginfo_t& info, void* context) try {
    if (info.si_signo == SIGTRAP && steppedBytes.end != 0) {
        closePages(std::exchange(steppedBytes, {}));
        return machine::setStepping(context, false);
    }
    if (info.si_signo != SIGSEGV && info.si_signo != SIGBUS) return false;
    const auto address = reinterpret_cast<uint64_t>(info.si_addr);
    if (info.si_code != SI_KERNEL) return !reportDevicePointer(address, context) && passPinnedAccess(address, context);
    // x86-64 does not say which address it was, if that cannot be one at all.
    for (const uint64_t value : machine::generalRegistersOf(context)) {
        if (reportDevicePointer(value, context)) break;
    }
    return false;
} catch (const std::bad_alloc&) {
    return false;
}

// The system sends no signal for a protected page, but fails the call. So the calls that move files are announced.
void announce(const void* first, size_t bytes, bool writes) try {
    if (!hasGuards()) return;
    const auto begin = reinterpret_cast<uint64_t>(first);
    const Span guarded = guardedPartOf({begin, begin + bytes});
    if (guarded.end == 0) return;
    openPages(guarded, writes);
    const Frames frames = callerFrames();
    noteTouch(guarded, writes, {frames.begin(), frames.end()});
} catch (const std::bad_alloc&) {
    dropAllGuards();
}

template <auto call, bool writes, typename Pointer, typename... Rest>
ssize_t announced(int file, Pointer data, size_t bytes, Rest... rest) {
    announce(data, bytes, writes);
    return call(file, data, bytes, rest...);
}

template <auto call, bool writes>
ssize_t announcedParts(int file, const iovec* parts, int count) {
    for (int i = 0; i < count && hasGuards(); ++i) announce(parts[i].iov_base, parts[i].iov_len, writes);
    return call(file, parts, count);
}

template <auto call, bool writes, typename Pointer>
size_t announcedItems(Pointer data, size_t size, size_t count, FILE* file) {
    announce(data, size * count, writes);
    return call(data, size, count, file);
}

template <typename Function>
os::Redirection to(std::string_view name, Function* replacement) {
    return {name, reinterpret_cast<void*>(replacement)};
}

}  // namespace

void watchDevicePointers() { machine::catchHostSignals(onHostSignal); }

bool watchPinnedPages() {
    watchDevicePointers();
    static std::atomic<uint64_t> redirectedAt = 0;
    if (const uint64_t loads = os::loadsSoFar(); redirectedAt.exchange(loads) != loads) {
        const os::Redirection redirections[] = {to("read", announced<read, true, void*>),
                                                to("write", announced<write, false, const void*>),
                                                to("pread", announced<pread, true, void*, off_t>),
                                                to("pread64", announced<pread, true, void*, off_t>),
                                                to("pwrite", announced<pwrite, false, const void*, off_t>),
                                                to("pwrite64", announced<pwrite, false, const void*, off_t>),
                                                to("readv", announcedParts<readv, true>),
                                                to("writev", announcedParts<writev, false>),
                                                to("fread", announcedItems<fread, true, void*>),
                                                to("fwrite", announcedItems<fwrite, false, const void*>)};
        if (!os::redirectImports(redirections)) redirectedAt = 0;
    }
    return machine::getsHostSignals();
}

}  // namespace belay::runtime
