#include "isa/scalar/cache.h"
#include <algorithm>
#include <cstring>
#include "isa/copy/atomic.h"
#include "machine/scheduler.h"
#include "numeric/arithmetic.h"

namespace belay::isa {
namespace {

using device::scalarBits;
using device::Uncached;

// The caller makes an uncached access once it has been issued, since observers may run an instruction again.
constexpr Operation kFlush{.name = "cache flush", .cost = CostClass::Scalar, .caching = Caching::Flush};
constexpr Operation kUncached{
    .name = "uncached scalar", .cost = CostClass::Scalar, .flow = Flow::Lanewise, .caching = Caching::Past};
constexpr Operation kExchange{
    .name = "uncached scalar", .cost = CostClass::Scalar, .flow = Flow::Lanewise, .caching = Caching::Exchange};

using enum ElementType;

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
    if (access == Uncached::And) return held & value;
    if (access == Uncached::Or) return held | value;
    if (access == Uncached::Xor) return held ^ value;
    // These go round the numbers from 0 to the value.
    if (access == Uncached::CountUp) return held >= value ? 0 : held + 1;
    if (access == Uncached::CountDown) return held == 0 || held > value ? value : held - 1;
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

void issueFlush(Core& core, const CacheFlush& flush, bool holdsData) {
    Instruction instruction(kFlush, Pipe::S);
    instruction.setParameters(flush);
    core.issue(instruction);
    if (flush.space != Space::Global) return;
    // A loop that waits for another core has to flush before each look.
    std::atomic_thread_fence(std::memory_order_seq_cst);
    core.poll(flush.line, holdsData ? digestOf(core, flush.line) : 0);
}

uint64_t issueUncached(Core& core, device::Uncached access, Access how, const Operand& element, uint64_t value,
                       uint64_t expected) {
    const uint64_t size = bytesOf(element.type);
    Instruction instruction(access == Uncached::Exchange ? kExchange : kUncached, Pipe::S);
    instruction.add("the element", element, how, size).alignedTo(static_cast<uint16_t>(size));
    instruction.signals = true;
    core.issue(instruction);

    uint64_t held = 0;
    std::unique_lock lock(atomicLockOf(core.at(element)));
    std::memcpy(&held, core.at(element), size);
    const uint64_t stored = newValue(access, element.type, held, value, expected);
    if (stored != held) std::memcpy(core.at(element), &stored, size);
    lock.unlock();

    if (stored != held) core.scheduler().signal();
    if (access != Uncached::Write) core.poll(element.address, held);
    return held;
}

void issueReadPastCache(Core& core, const char* name, const Operand& operand, uint64_t bytes) {
    static constexpr Operation kRead{"dump", CostClass::Scalar};
    Instruction instruction(kRead, Pipe::S);
    instruction.reads(name, operand, bytes);
    instruction.signals = true;
    core.issue(instruction);
}

}  // namespace belay::isa
