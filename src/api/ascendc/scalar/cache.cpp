// Flushes, and scalar accesses that go past the cache.
#include "belay/ascendc/cache.h"
#include "api/entry.h"
#include "isa/scalar/cache.h"

namespace belay::device {
namespace {

using enum ElementType;
constexpr TypeSet kWords = {Uint32, Uint64};
constexpr TypeSet kBits = kWords | TypeSet{Int32, Int64};
constexpr TypeSet kNumbers = kBits | TypeSet{Float};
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
    {"atomicAnd", Access::Atomic, {{}, kBits}},
    {"atomicOr", Access::Atomic, {{}, kBits}},
    {"atomicXOr", Access::Atomic, {{}, kBits}},
    {"atomicInc", Access::Atomic, {{}, kWords}},
    {"atomicDec", Access::Atomic, {{}, kWords}},
};

}  // namespace

void flushCache(const Operand& at, AscendC::CacheLine extent, AscendC::DcciDst target) {
    Core& core = Core::enter("DataCacheCleanAndInvalid");
    if (target == AscendC::DcciDst::CACHELINE_ATOMIC && !core.has(Feature::AtomicCache)) {
        core.unsupported("DcciDst::CACHELINE_ATOMIC");
    }
    const CacheFlush flush{at.address - at.address % kCacheLineBytes,
                           target == AscendC::DcciDst::CACHELINE_UB ? Space::UB : Space::Global,
                           extent == AscendC::CacheLine::ENTIRE_DATA_CACHE};
    issueFlush(core, flush, at.space == Space::Global);
}

void discardCache() {
    Core& core = Core::enter("dci");
    if (core.arch().id != chip::Arch::Dav3510) core.unsupported("dci");
    issueFlush(core, {.line = 0, .space = Space::Global, .entire = true, .discards = true}, false);
}

uint64_t accessUncached(Uncached access, const volatile void* address, ElementType type, uint64_t value,
                        uint64_t expected) {
    const UncachedCall& call = kCalls[static_cast<int>(access)];
    Core& core = Core::enter(call.api);
    core.requireType(type, call.types);
    const Operand element = Operand::raw(Space::Global, reinterpret_cast<uint64_t>(address), type);
    return issueUncached(core, access, call.access, element, value, expected);
}

}  // namespace belay::device
