#include "machine/scalar/cache.h"

#include <algorithm>
#include <cstring>

#include "belay/ascendc/cache.h"
#include "machine/copy/atomic.h"
#include "machine/scheduler.h"

namespace belay::machine {

constinit const Operation kCacheFlush{.name = "cache flush", .execute = [](const Instruction&, Core&) {}};
// Observers may run an instruction again, so the access itself is made once it has been issued.
constinit const Operation kUncachedAccess{
    .name = "uncached scalar", .flow = Flow::Lanewise, .execute = [](const Instruction&, Core&) {}};

bool isExchange(const Instruction& instruction) {
    return instruction.operation == &kUncachedAccess &&
           instruction.parameters<device::Uncached>() == device::Uncached::Exchange;
}

}  // namespace belay::machine

namespace belay::device {
namespace {

using namespace machine;
using enum ElementType;

constexpr TypeSet kWords = {Uint32, Uint64};
constexpr TypeSet kNumbers = kWords | TypeSet{Int32, Int64, Float};
constexpr TypeSet kIntegers = kWords | TypeSet{Int8, Uint8, Int16, Uint16, Int32, Int64};

struct UncachedCall {
    const char* api;
    Access access;
    chip::PerArch<TypeSet> types;
};

// By Uncached.
constexpr UncachedCall kCalls[] = {
    {"ReadGmByPassDCache", Access::Read, {kIntegers, kIntegers}},
    {"WriteGmByPassDCache", Access::Write, {kIntegers, kIntegers}},
    {"AtomicAdd", Access::Atomic, {{}, kNumbers}},
    {"AtomicMax", Access::Atomic, {{}, kNumbers}},
    {"AtomicMin", Access::Atomic, {{}, kNumbers}},
    {"AtomicExch", Access::Atomic, {{}, kWords}},
    {"AtomicCas", Access::Atomic, {{}, kWords}},
};

constexpr chip::PerArch<bool> kFlushesAtomics = {false, true};

template <typename T>
uint64_t combined(Uncached access, uint64_t heldBits, uint64_t givenBits) {
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
    const auto held = std::bit_cast<T>(static_cast<Bits>(heldBits));
    const auto given = std::bit_cast<T>(static_cast<Bits>(givenBits));
    if (access == Uncached::Add) {
        if constexpr (std::is_integral_v<T>) return static_cast<Bits>(heldBits + givenBits);
        return scalarBits<T>(held + given);
    }
    return scalarBits(access == Uncached::Max ? atomicMax(held, given) : atomicMin(held, given));
}

uint64_t newValue(Uncached access, ElementType type, uint64_t held, uint64_t value, uint64_t expected) {
    if (access == Uncached::Read) return held;
    if (access == Uncached::Write || access == Uncached::Exchange) return value;
    if (access == Uncached::CompareAndSwap) return held == expected ? value : held;
    const auto combine = type == Float    ? combined<float>
                         : type == Int32  ? combined<int32_t>
                         : type == Int64  ? combined<int64_t>
                         : type == Uint32 ? combined<uint32_t>
                                          : combined<uint64_t>;
    return combine(access, held, value);
}

// Changes when the line does. 0 outside device memory, where a flush is harmless.
uint64_t digestOf(Core& core, uint64_t line) {
    const std::optional<Allocation> allocation = core.launch().memory->findNear(line);
    if (!allocation) return 0;
    const uint64_t end = std::min(line + kCacheLineBytes, allocation->begin + allocation->size);
    uint64_t digest = 0;
    for (uint64_t at = std::max(line, allocation->begin); at < end; ++at) {
        digest = digest * 257 + *core.at<volatile uint8_t>(Space::Global, at);
    }
    return digest;
}

}  // namespace

void flushCache(const Operand& at, AscendC::CacheLine extent, AscendC::DcciDst target) {
    Core& core = Core::enter("DataCacheCleanAndInvalid");
    if (target == AscendC::DcciDst::CACHELINE_ATOMIC && !kFlushesAtomics[core.arch().id]) {
        core.unsupported("DcciDst::CACHELINE_ATOMIC");
    }
    const CacheFlush flush{at.address - at.address % kCacheLineBytes,
                           target == AscendC::DcciDst::CACHELINE_UB ? Space::UB : Space::Global,
                           extent == AscendC::CacheLine::ENTIRE_DATA_CACHE};
    Instruction instruction(kCacheFlush, Pipe::S);
    instruction.setParameters(flush);
    core.issue(instruction);
    if (flush.space != Space::Global) return;
    // A loop that waits for another core has to flush before each look.
    std::atomic_thread_fence(std::memory_order_seq_cst);
    core.poll(flush.line, at.space == Space::Global ? digestOf(core, flush.line) : 0);
}

uint64_t accessUncached(Uncached access, const volatile void* address, ElementType type, uint64_t value,
                        uint64_t expected) {
    const UncachedCall& call = kCalls[static_cast<int>(access)];
    Core& core = Core::enter(call.api);
    core.requireType(type, call.types);
    const Operand element{
        reinterpret_cast<uint64_t>(address), {}, Space::Global, type, AscendC::TPosition::GM, false, false};
    const uint64_t size = bytesOf(type);
    Instruction instruction(kUncachedAccess, Pipe::S);
    instruction.add("the element", element, call.access, size).alignedTo(static_cast<uint16_t>(size));
    instruction.signals = true;
    instruction.setParameters(access);
    core.issue(instruction);

    uint64_t held = 0;
    std::unique_lock lock(atomicLockOf(core.at(element)));
    std::memcpy(&held, core.at(element), size);
    const uint64_t stored = newValue(access, type, held, value, expected);
    if (stored != held) std::memcpy(core.at(element), &stored, size);
    lock.unlock();

    if (stored != held) core.scheduler().signal();
    if (access != Uncached::Write) core.poll(element.address, held);
    return held;
}

}  // namespace belay::device
