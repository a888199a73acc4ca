#include "failing_new.h"

#include <cstdlib>
#include <new>

namespace {

constexpr int64_t kUnlimited = INT64_MAX;
thread_local int64_t allocationsLeft = kUnlimited;

void* tryAllocate(std::size_t bytes) { return allocationsLeft-- > 0 ? std::malloc(bytes) : nullptr; }

}  // namespace

belay::test::MemoryRunsOut::MemoryRunsOut(int64_t allocations) { allocationsLeft = allocations; }
belay::test::MemoryRunsOut::~MemoryRunsOut() { allocationsLeft = kUnlimited; }

void* operator new(std::size_t bytes) {
    if (void* memory = tryAllocate(bytes)) return memory;
    throw std::bad_alloc();
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept { return tryAllocate(bytes); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
