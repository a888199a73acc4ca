// The loads, stores and atomics of SIMT threads.
#include <cstring>

#include "api/scalar_code/host_memory.h"
#include "api/scalar_code/pointer_owner.h"
#include "api/simt/limits.h"
#include "belay/c/cache.h"
#include "belay/c/scalar.h"
#include "belay/instrumentation.h"
#include "belay/simt/memory.h"
#include "isa/threads/threads.h"

namespace belay::api {
namespace {

using device::AccessForm;
using device::AtomicOp;
using device::ThreadUse;
using Event = ThreadEvent::Kind;

struct ThreadAccess {
    uint64_t pointer;
    uint64_t bytes;
    AccessForm form;

    bool writes() const { return form.use >= ThreadUse::Write; }
    const char* verb() const { return writes() ? "writes" : "reads"; }
    Region region(Space space, uint64_t address) const {
        const Operand operand = Operand::raw(space, address, ElementType::Uint8);
        return Region::of("a pointer", operand, writes() ? Access::Write : Access::Read, bytes)
            .alignedTo(static_cast<uint16_t>(1U << form.alignmentBits));
    }
};

bool isWithin(uint64_t address, uint64_t bytes, Span bounds) {
    return address >= bounds.begin && address <= bounds.end && bytes <= bounds.end - address;
}

// A window over `bounds`, in which the access lies at `address`. It stays closed if the access does not.
Threads::Reach reachOver(const ThreadAccess& access, uint64_t address, Span bounds, uint64_t onHost) {
    Threads::Reach reach;
    reach.toHost = onHost - access.pointer;
    reach.toAddress = address - access.pointer;
    bounds.begin = (bounds.begin + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
    if (!isWithin(address, access.bytes, bounds)) return reach;
    reach.begin = bounds.begin - reach.toAddress;
    reach.last = bounds.end - bounds.begin - access.bytes;
    return reach;
}

Threads::Reach reachIntoUb(Core& core, const ThreadAccess& access, uint64_t offset) {
    if (offset % (1U << access.form.alignmentBits) != 0) {
        core.refuse(Kind::Misaligned, "a pointer {} at byte {} of UB, but its type needs a multiple of {}",
                    access.verb(), offset, 1U << access.form.alignmentBits);
    }
    core.check(access.region(Space::UB, offset));
    const bool isPure = core.launch().threads.x != 0;
    const device::Owner owner = ownerOfPointer(core, access.pointer);
    const uint64_t limit = isPure ? declaredUbBytes(core) : ubBytesBesideThreads(core);
    const Span own = {owner.begin, owner.size != 0 ? owner.begin + owner.size : UINT64_MAX};
    if (!isWithin(offset, access.bytes, own)) {
        const auto first = static_cast<int64_t>(offset - own.begin);
        core.notice(Kind::OutOfBounds, Severity::Error,
                    fmt::format("{} {} bytes {} to {} of {} of {} bytes in UB", core.api(), access.verb(), first,
                                first + static_cast<int64_t>(access.bytes) - 1,
                                owner.site != 0 ? "a tensor" : "an array", owner.size),
                    "check the index at line $0");
    } else if (offset + access.bytes > limit) {
        core.notice(Kind::OutOfBounds, Severity::Error,
                    fmt::format("{} {} bytes {} to {} of UB, but all past the first {} belong to its data cache",
                                core.api(), access.verb(), offset, offset + access.bytes - 1, limit),
                    isPure ? "check the index at line $0, or ask for more dynamic UB in the launch" : "use less of UB");
    }
    // UB is made ready only as far as it is used.
    const Span bounds = {own.begin, std::min({own.end, limit, uint64_t{core.memory().reached(Space::UB)}})};
    Threads::Reach reach = reachOver(access, offset, bounds, core.memory().base(Space::UB) + offset);
    reach.isShared = true;
    reach.space = Space::UB;
    return reach;
}

Threads::Reach reachIntoGlobal(Core& core, const ThreadAccess& access, const std::optional<Allocation>& near) {
    core.check(access.region(Space::Global, access.pointer));
    const uint64_t address = device::withoutTag(access.pointer);
    const Allocation allocation = near.value_or(Allocation{});
    const Span bounds = {allocation.begin, allocation.begin + allocation.requested};
    if (near && !isWithin(address, access.bytes, bounds)) {
        core.notice(
            Kind::OutOfBounds, Severity::Error,
            fmt::format("{} {} bytes {} to {} of {} of {} bytes", core.api(), access.verb(), address - bounds.begin,
                        address - bounds.begin + access.bytes - 1, allocation.noun(), allocation.requested),
            "check the index at line $0", {allocation.origin(core.launch().frontEnd.allocation)});
    }
    Threads::Reach reach = reachOver(access, address, bounds, address);
    reach.isShared = true;
    return reach;
}

Threads::Reach findReach(Core& core, const Threads& threads, const ThreadAccess& access) {
    const uint64_t pointer = access.pointer;
    const auto space = static_cast<PointerSpace>(access.form.space);
    if (space == PointerSpace::UB || instrumentation::hasOrigin(pointer))
        return reachIntoUb(core, access, instrumentation::offsetOf(pointer));
    if (space > PointerSpace::UB) core.refuse(Kind::Unsupported, "a thread reaches only UB and global memory");
    if (const Mapping& ub = core.memory().buffer(Space::UB); ub.surrounds(pointer))
        return reachIntoUb(core, access, pointer - ub.address());
    const Mapping& stack = core.memory().stack();
    for (const Span own : {threads.frames(), Span{stack.address(), stack.address() + stack.size()}}) {
        if (isWithin(pointer, access.bytes, own)) return reachOver(access, pointer, own, pointer);
    }
    const std::optional<Allocation> near = core.launch().memory->findNear(pointer);
    if (near || device::tagOf(pointer) != 0 || !isKernelsOwn(core, pointer)) return reachIntoGlobal(core, access, near);
    const uint64_t page = pointer - pointer % kNullPageBytes;
    return reachOver(access, pointer, {page, page + kNullPageBytes}, pointer);
}

// The slow paths take an access in parts, so that the fast one can keep it in registers.
[[gnu::noinline]] const Threads::Reach& openWindow(Core& core, Threads& threads, uint64_t pointer, uint64_t bytes,
                                                   AccessForm form) {
    return threads.open(form.window, findReach(core, threads, {pointer, bytes, form}));
}

[[gnu::always_inline]] inline const Threads::Reach& reachOf(Core& core, Threads& threads, const ThreadAccess& access) {
    const Threads::Reach& known = threads.reachOf(access.form.window);
    const uint64_t offset = access.pointer - known.begin;
    const bool fits = offset <= known.last && offset % (1U << access.form.alignmentBits) == 0;
    return fits ? known : openWindow(core, threads, access.pointer, access.bytes, access.form);
}

template <typename Word>
uint64_t wordAt(const void* onHost) {
    Word word = 0;
    std::memcpy(&word, onHost, sizeof(word));
    return word;
}

[[gnu::always_inline]] inline uint64_t firstBytesAt(const void* onHost, uint64_t bytes) {
    if (bytes == sizeof(uint32_t)) return wordAt<uint32_t>(onHost);
    if (bytes >= sizeof(uint64_t)) return wordAt<uint64_t>(onHost);
    uint64_t value = 0;
    while (bytes != 0) value = value << 8 | static_cast<const uint8_t*>(onHost)[--bytes];
    return value;
}

[[gnu::always_inline]] inline ThreadEvent& logAccess(Threads& threads, Event kind, const ThreadAccess& access,
                                                     const Threads::Reach& reach) {
    ThreadEvent& event = threads.log(kind, threads.running->rank);
    event.address = access.pointer + reach.toAddress;
    event.bytes = static_cast<uint32_t>(access.bytes);
    event.space = reach.space;
    event.isRecord = access.form.isRecord;
    return event;
}

// Other cores must learn of it before they can see the value.
void release(Threads& threads, const ThreadAccess& access, const Threads::Reach& reach) {
    logAccess(threads, Event::Release, access, reach);
    if (reach.space == Space::Global) threads.showLog();
}

[[gnu::noinline]] void followSignal(Threads& threads, uint64_t pointer, uint64_t bytes, AccessForm form,
                                    const Threads::Reach& reach, uint64_t value) {
    const ThreadAccess access = {pointer, bytes, form};
    const uint64_t found = firstBytesAt(reinterpret_cast<void*>(access.pointer + reach.toHost), access.bytes);
    const ThreadUse use = access.form.use;
    if (use == ThreadUse::Poll) threads.noteLook(reach.space, access.pointer + reach.toAddress, found);
    if (!Core::running()->isObserved()) return;
    threads.makeRoomInLog();
    if (!access.writes()) {
        logAccess(threads, use == ThreadUse::Poll ? Event::Poll : Event::Read, access, reach).value = found;
        logAccess(threads, Event::Acquire, access, reach);
        return;
    }
    ThreadEvent& event = logAccess(threads, use == ThreadUse::Swap ? Event::Swap : Event::Signal, access, reach);
    event.value = value;
    event.changes = found != value || access.form.isRecord || access.bytes > sizeof(value);
    if (threads.hasFenced()) release(threads, access, reach);
}

uint64_t updateByScalarCode(const void* pointer, device::AtomicForm form, uint64_t value, uint64_t compared) {
    using enum device::Uncached;
    constexpr device::Uncached kAccesses[] = {Add, Add, Exchange, Max, Min, CountUp, CountDown, CompareAndSwap,
                                              And, Or,  Xor};
    device::GmPointer target = nullptr;
    target.address = pointer;
    target.type = static_cast<ElementType>(form.type);
    if (form.space == static_cast<uint8_t>(PointerSpace::UB) || form.lanes != 1) Threads::on(*Core::running());
    if (form.op == AtomicOp::Sub)
        value = target.type <= ElementType::Uint64 ? 0 - value : value ^ uint64_t { 1 } << (bitsOf(target.type) - 1);
    return device::updateElement(Core::running()->api(), kAccesses[static_cast<size_t>(form.op)], target, value,
                                 compared);
}

}  // namespace
}  // namespace belay::api

using namespace belay;
using namespace belay::api;

void* belayThreadAccess(uint64_t pointer, uint64_t bytes, uint32_t form, uint64_t value) {
    Core& core = Core::enter(kThreadCode);
    Threads& threads = Threads::on(core);
    const ThreadAccess access = {pointer, bytes, std::bit_cast<AccessForm>(form)};
    if (bytes == 0) [[unlikely]]
        return nullptr;
    const Threads::Reach& reach = reachOf(core, threads, access);
    void* const onHost = reinterpret_cast<void*>(pointer + reach.toHost);
    const ThreadUse use = access.form.use;
    if (!reach.isShared) return onHost;
    if (use != ThreadUse::Read && (use != ThreadUse::Write || threads.takeFence())) [[unlikely]] {
        followSignal(threads, pointer, bytes, access.form, reach, value);
    } else if (core.isObserved()) {
        const uint64_t found = firstBytesAt(onHost, bytes);
        ThreadEvent& event = logAccess(threads, use == ThreadUse::Read ? Event::Read : Event::Write, access, reach);
        event.value = use == ThreadUse::Read ? found : value;
        event.changes = found != event.value || access.form.isRecord || bytes > sizeof(value);
    }
    return onHost;
}

uint64_t belayAtomic(const void* pointer, device::AtomicForm form, uint64_t value, uint64_t compared, uint32_t isUsed) {
    constexpr const char* kNames[] = {"asc_atomic_add", "asc_atomic_sub", "asc_atomic_exch", "asc_atomic_max",
                                      "asc_atomic_min", "asc_atomic_inc", "asc_atomic_dec",  "asc_atomic_cas",
                                      "asc_atomic_and", "asc_atomic_or",  "asc_atomic_xor"};
    Core& core = Core::enter(kNames[static_cast<size_t>(form.op)]);
    if (device::threadBlock == nullptr) {
        const device::Routine routine(core.api(), core.site());
        return updateByScalarCode(pointer, form, value, compared);
    }
    Threads& threads = Threads::on(core);
    const uint64_t bytes = bytesOf(static_cast<ElementType>(form.type), form.lanes);
    const auto bits = static_cast<uint8_t>(std::countr_zero(bytes));
    const bool swaps = form.op == AtomicOp::Exch || form.op == AtomicOp::Cas;
    const bool isInUb = form.space == static_cast<uint8_t>(PointerSpace::UB);
    const ThreadAccess access = {
        reinterpret_cast<uint64_t>(pointer),
        bytes,
        {device::windowOf(bits, isInUb, core.site() / 16), ThreadUse::Swap, form.space, bits, false}};
    const Threads::Reach& reach = reachOf(core, threads, access);
    if (!reach.isShared && threads.frames().overlaps({access.pointer, access.pointer + 1}))
        core.refuse(Kind::BadParameter, "the address is that of a local variable");
    if (reach.space == Space::UB && bytes > sizeof(uint32_t)) core.unsupported("64 bits in UB");
    if (bytes < sizeof(uint32_t) && isUsed != 0) {
        core.notice(
            Kind::BadParameter, Severity::Error,
            fmt::format("{}: its result is used, but for one half or bfloat16_t the chip's is wrong", core.api()),
            "use a pair, as in half2, or a float");
    }
    void* const onHost = reinterpret_cast<void*>(access.pointer + reach.toHost);
    const bool isWatched = core.isObserved() && reach.isShared;
    if (isWatched) {
        threads.makeRoomInLog();
        ThreadEvent& event = logAccess(threads, swaps ? Event::Swap : Event::Atomic, access, reach);
        event.value = firstBytesAt(onHost, bytes);
        event.changes = true;
        event.isUsed = isUsed != 0 || form.op == AtomicOp::Cas;
        if (threads.hasFenced()) release(threads, access, reach);
    }
    const uint64_t found = updateAtomically(onHost, form, value, compared);
    if (isUsed == 0) return found;
    threads.noteLook(reach.space, access.pointer + reach.toAddress, found);
    if (isWatched) logAccess(threads, Event::Acquire, access, reach);
    return found;
}

namespace belay::simt {

void dropCached(const char* api, const void* pointer) {
    const device::Routine routine(api, reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
    if (device::threadBlock == nullptr) return c_api::asc_dcci_single(pointer);
    if (spaceOf(pointer) != PointerSpace::Global) Core::running()->warn("dst does not point into global memory");
}

// One that leads nowhere counts as global.
PointerSpace spaceOf(const void* pointer) {
    Core& core = Core::enter(kThreadCode);
    const auto address = reinterpret_cast<uint64_t>(pointer);
    if (instrumentation::hasOrigin(address)) return PointerSpace::UB;
    const bool isOwn =
        core.memory().stack().surrounds(address) || Threads::on(core).frames().overlaps({address, address + 1});
    return isOwn ? PointerSpace::Private : PointerSpace::Global;
}

uint64_t addressIn(PointerSpace space, const void* pointer) {
    const auto address = reinterpret_cast<uint64_t>(pointer);
    return space == PointerSpace::UB ? instrumentation::offsetOf(address) : address;
}

void* pointerInto(PointerSpace space, uint64_t address) {
    const bool isInUb = space == PointerSpace::UB && address < instrumentation::kOffsetLimit;
    return reinterpret_cast<void*>(isInUb ? instrumentation::withOrigin(address, address) : address);
}

}  // namespace belay::simt
