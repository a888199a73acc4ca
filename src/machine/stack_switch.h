// Passes a thread between its own stack and a core's, and tells the sanitizers.
#pragma once

#include <boost/context/fiber.hpp>

#include "machine/mapping.h"

namespace belay::machine {

class StackSwitch {
public:
    // Runs body(argument) on `stack`, from the first enter(). The body must have ended before this is destroyed.
    StackSwitch(const Mapping& stack, void (*body)(void*), void* argument);
    StackSwitch(const StackSwitch&) = delete;
    StackSwitch& operator=(const StackSwitch&) = delete;
    ~StackSwitch();

    // Returns when the body leaves or returns.
    void enter();
    // From the body. Returns at the next enter().
    void leave();
    // From the body, in place of returning.
    [[noreturn]] void leaveForGood();
    // Before a jump over the body's frames.
    void abandonFrames() const;

private:
    void beforeEntering();
    void afterEntering();
    void beforeLeaving(bool forGood);
    void afterLeaving();

    const Mapping& stack_;
    boost::context::fiber inner_;
    boost::context::fiber outer_;
    bool leftForGood_ = false;
    // What a sanitizer keeps for each side.
    struct Side {
        void* state = nullptr;
        const void* bottom = nullptr;
        size_t size = 0;
    };
    [[maybe_unused]] Side innerSide_, outerSide_;
};

}  // namespace belay::machine
