#pragma once

#include "api/entry.h"
#include "belay/ascendc/builtin.h"

namespace belay::api {

// Starts each builtin, so that whatever it calls is reported under its name, at the user's line.
class BuiltinScope {
public:
    explicit BuiltinScope(const char* name, void* site = __builtin_return_address(0))
        : routine_(name, reinterpret_cast<uintptr_t>(site)) {}

    static Core& core() { return *Core::running(); }

private:
    device::Routine routine_;
};

// For the builtins that chips with vector registers lack, or spell with other operands.
class Dav2201Scope : public BuiltinScope {
public:
    explicit Dav2201Scope(const char* name, void* site = __builtin_return_address(0)) : BuiltinScope(name, site) {
        if (core().has(Feature::Registers)) device::unsupported(core().api(), "does not exist in this form");
    }
};

// For those that only chips with vector registers have.
class Dav3510Scope : public BuiltinScope {
public:
    explicit Dav3510Scope(const char* name, void* site = __builtin_return_address(0)) : BuiltinScope(name, site) {
        if (!core().has(Feature::Registers)) device::unsupported(core().api(), "does not exist in this form");
    }
};

// Where the calls on tensors leave it to their signatures.
inline void requireSameType(device::TypedPointer a, device::TypedPointer b) {
    if (a.type != b.type) BuiltinScope::core().unsupported(fmt::format("{} with {}", nameOf(a.type), nameOf(b.type)));
}

inline Operand operandIn(Space space, device::TypedPointer pointer) {
    return device::operandAt(pointer.address, space, pointer.type);
}

}  // namespace belay::api
