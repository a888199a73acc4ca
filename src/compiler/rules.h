// The restrictions of the vendor's compiler, by the names that -Wno-belay-NAME takes. The driver and the plugin share
// it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace belay::compiler {

enum class Rule : uint8_t {
    HostCall,
    HostVariable,
    KernelCall,
    KernelMember,
    KernelParameter,
    VectorFunctionParameter,
    Double,
    UnsignedFloatCast,
    HalfArithmetic,
    BFloat16Scalar,
    Virtual,
    Recursion,
    Allocation,
    Typeid,
    CubeBufferAccess,
    ElementType,
    StackSize,
    CoreType,
};

inline constexpr std::array<std::string_view, 18> kRuleNames = {
    "host-call",
    "host-variable",
    "kernel-call",
    "kernel-member",
    "kernel-parameter",
    "vector-function-parameter",
    "double",
    "unsigned-float-cast",
    "half-arithmetic",
    "bfloat16-scalar",
    "virtual",
    "recursion",
    "allocation",
    "typeid",
    "cube-buffer-access",
    "element-type",
    "stack-size",
    "core-type",
};

enum class Severity : uint8_t { Off, Warning, Error };

constexpr std::string_view nameOf(Rule rule) { return kRuleNames[static_cast<size_t>(rule)]; }

constexpr std::optional<Rule> ruleNamed(std::string_view name) {
    for (size_t i = 0; i < kRuleNames.size(); ++i) {
        if (kRuleNames[i] == name) return static_cast<Rule>(i);
    }
    return std::nullopt;
}

class Severities {
public:
    constexpr Severities() {
        levels_.fill(Severity::Error);
        (*this)[Rule::CoreType] = Severity::Warning;
    }

    constexpr Severity& operator[](Rule rule) { return levels_[static_cast<size_t>(rule)]; }
    constexpr Severity operator[](Rule rule) const { return levels_[static_cast<size_t>(rule)]; }

private:
    std::array<Severity, kRuleNames.size()> levels_{};
};

}  // namespace belay::compiler
