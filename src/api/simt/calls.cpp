// Starting threads, and their calls that do not touch memory.
#include "api/simt/limits.h"
#include "belay/clock.h"
#include "belay/simt/call.h"
#include "belay/simt/memory.h"
#include "belay/simt/warp.h"
#include "isa/threads/threads.h"

using namespace belay::api;

namespace {

void checkThreadStack(Core& core, uint64_t bytes) {
    if (bytes <= core.launch().threadStackBytes) return;
    core.fault(Kind::Capacity,
               fmt::format("a SIMT thread needs at least {} bytes of stack, and has {}", bytes,
                           core.launch().threadStackBytes),
               "keep large arrays in UB and write a loop for a recursion, or raise simt_stack_size in aclInit's file");
}

}  // namespace

namespace belay::simt {

void runThreads(const dim3* threads, uint64_t limits, void (*start)(void*, device::ThreadBlock&), void* arguments) {
    Core& core = Core::enter(threads != nullptr ? "asc_vf_call" : "the kernel");
    core.require(Feature::Threads, "SIMT", "build for dav-3510");
    if (device::threadBlock != nullptr) core.refuse(Kind::Unsupported, "a SIMT thread cannot start other threads");
    if (!core.serves(CoreKind::Vector)) return;
    const dim3 size = threads != nullptr ? *threads : core.launch().threads;
    const uint64_t count = countOf(size);
    const auto bound = static_cast<uint32_t>(limits);
    if (count == 0 || count > bound) {
        core.fault(Kind::BadParameter,
                   fmt::format("{}: a block has {} threads, but the function allows 1 to {}", core.api(), count, bound),
                   count > bound && count <= device::kMostThreads
                       ? fmt::format("declare it __launch_bounds__({})", count)
                       : "");
    }
    if (declaredUbBytes(core) > ubBytesBesideThreads(core)) {
        core.fault(Kind::Capacity,
                   fmt::format("static and dynamic UB take {} bytes, but SIMT's data cache leaves {}",
                               declaredUbBytes(core), ubBytesBesideThreads(core)),
                   "make the __ubuf__ arrays smaller, or ask for less in the launch");
    }
    checkThreadStack(core, limits >> 32);
    core.drain(Pipe::V);
    Threads::run(core, size, start, arguments);
}

void offer(WarpOp op, ElementType type, uint64_t value, uint32_t operand, int32_t width) {
    Core& core = Core::enter("a warp function");
    if (static_cast<uint32_t>(width) > kWarpSize || !std::has_single_bit(static_cast<uint32_t>(width))) [[unlikely]]
        core.refuse(Kind::BadParameter, "width is {}, but must be 1, 2, 4, 8, 16 or 32", width);
    Threads::on(core).offer() = {value, operand, static_cast<uint8_t>(width), op, type};
}

uint64_t answer() { return static_cast<Threads*>(device::threadBlock)->offer().value; }

void fence(bool reachesOtherBlocks) { Threads::on(Core::enter("a fence")).fence(reachesOtherBlocks); }

}  // namespace belay::simt

uint64_t belay::device::cycles() {
    Core& core = Core::enter("clock");
    if (threadBlock != nullptr) Threads::on(core).showLog();
    return core.readSystemCounter() * core.launch().soc->clockMhz / core.arch().systemCounterMhz;
}

// What is left of these two was not built by the compiler, or could not be inlined into a thread's first function.
uint64_t belayLimitsOf(const void*) { return belay::device::kMostThreads; }

void belayStop(belay::device::StopKind kind, const char* api) {
    Core& core = Core::enter(api);
    Threads::on(core);
    if (kind == belay::device::StopKind::Converge) return;
    core.fault(
        Kind::Unsupported,
        fmt::format("Belay cannot run {} in a function that is recursive, is called through a pointer or lies in "
                    "another file than its kernel",
                    api),
        "define the function in a header that the kernel includes");
}

void belayThreadStands(uint32_t stop, const char* api) { Threads::on(Core::enter(api)).noteStop(stop, api); }

void* belayThreadFrame(uint64_t bytes, uint64_t alignment) {
    return Threads::on(Core::enter("a __simt_vf__ function")).frame(bytes, alignment);
}

void belayThreadGrowsStack(int64_t bytes) {
    Core& core = Core::enter(kThreadCode);
    checkThreadStack(core, Threads::on(core).stackBytes += bytes);
}

void belayThreadOverrunsVariable(int64_t offset, uint64_t bytes, uint64_t size) {
    Core::enter(kThreadCode)
        .refuse(Kind::OutOfBounds, "an index reaches bytes {} to {} of a local variable of {} bytes", offset,
                offset + static_cast<int64_t>(bytes) - 1, size);
}
