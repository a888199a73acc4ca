#include "machine/stack_switch.h"

#ifdef BELAY_TSAN
#include <sanitizer/tsan_interface.h>
#else
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

// The program may have AddressSanitizer when this library does not.
#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber
#pragma weak __asan_unpoison_memory_region
#pragma weak __lsan_disable
#pragma weak __lsan_enable
#endif

namespace belay::machine {
namespace {

// The stack belongs to the core's memory, which outlives the fiber.
struct BorrowedStack {
    const Mapping* mapping;

    boost::context::stack_context allocate() const {
        boost::context::stack_context stack;
        stack.size = mapping->size();
        stack.sp = mapping->data() + mapping->size();
        return stack;
    }
    void deallocate(boost::context::stack_context&) const {}
};

}  // namespace

#ifndef BELAY_TSAN

static bool hasAddressSanitizer() { return __asan_unpoison_memory_region != nullptr; }

// A fault does not unwind, so what a core holds at that moment is lost by design.
void StackSwitch::beforeEntering() {
    if (!hasAddressSanitizer()) return;
    __lsan_disable();
    __sanitizer_start_switch_fiber(&outerSide_.state, stack_.data(), stack_.size());
}
void StackSwitch::afterEntering() {
    if (hasAddressSanitizer()) __sanitizer_finish_switch_fiber(innerSide_.state, &outerSide_.bottom, &outerSide_.size);
}
void StackSwitch::beforeLeaving(bool forGood) {
    if (!hasAddressSanitizer()) return;
    __sanitizer_start_switch_fiber(forGood ? nullptr : &innerSide_.state, outerSide_.bottom, outerSide_.size);
}
void StackSwitch::afterLeaving() {
    if (!hasAddressSanitizer()) return;
    __sanitizer_finish_switch_fiber(outerSide_.state, nullptr, nullptr);
    __lsan_enable();
}
void StackSwitch::abandonFrames() const {
    if (hasAddressSanitizer()) __asan_unpoison_memory_region(stack_.data(), stack_.size());
}

#else

namespace {

// Each costs as much as a thread, so they are used again. Kernels may still run after a thread's destructors.
constexpr size_t kMostSpareFibers = 128;
thread_local void* spareFibers[kMostSpareFibers];
thread_local size_t spareFiberCount = 0;

}  // namespace

void StackSwitch::beforeEntering() {
    if (innerSide_.state == nullptr)
        innerSide_.state = spareFiberCount > 0 ? spareFibers[--spareFiberCount] : __tsan_create_fiber(0);
    outerSide_.state = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(innerSide_.state, 0);
}
void StackSwitch::afterEntering() {}
void StackSwitch::beforeLeaving(bool) { __tsan_switch_to_fiber(outerSide_.state, 0); }
void StackSwitch::afterLeaving() {
    if (inner_) return;
    if (spareFiberCount == kMostSpareFibers) return __tsan_destroy_fiber(innerSide_.state);
    spareFibers[spareFiberCount++] = innerSide_.state;
}
void StackSwitch::abandonFrames() const {}

#endif

StackSwitch::StackSwitch(const Mapping& stack, void (*body)(void*), void* argument)
    : stack_(stack),
      inner_(std::allocator_arg, BorrowedStack{&stack}, [this, body, argument](boost::context::fiber&& outer) {
          afterEntering();
          outer_ = std::move(outer);
          body(argument);
          beforeLeaving(true);
          return std::move(outer_);
      }) {}

StackSwitch::~StackSwitch() { abandonFrames(); }

void StackSwitch::enter() {
    beforeEntering();
    inner_ = std::move(inner_).resume();
    // Boost would unwind the frames that are left.
    if (leftForGood_) std::construct_at(&inner_);
    afterLeaving();
}

void StackSwitch::leave() {
    beforeLeaving(false);
    boost::context::fiber outer = std::move(outer_).resume();
    afterEntering();
    outer_ = std::move(outer);
}

void StackSwitch::leaveForGood() {
    leftForGood_ = true;
    beforeLeaving(true);
    std::move(outer_).resume();
    __builtin_unreachable();
}

}  // namespace belay::machine
