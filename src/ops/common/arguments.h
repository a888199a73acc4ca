// Checking an operator's arguments.
#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>
#include <span>

#include "chip/chip.h"
#include "framework/executor.h"
#include "ops/common/engine.h"

namespace belay::ops {

using framework::Dims;
using framework::InPlace;
using framework::Tensor;
using runtime::guardedAclnn;
using Role = framework::Operand::Role;

template <typename... Args>
void requireOr(aclError code, bool holds, fmt::format_string<Args...> format, Args&&... args) {
    if (!holds) runtime::refuse(code, format, std::forward<Args>(args)...);
}

template <typename... Args>
void require(bool holds, fmt::format_string<Args...> format, Args&&... args) {
    requireOr(ACLNN_ERR_PARAM_INVALID, holds, format, std::forward<Args>(args)...);
}

struct Pointer {
    const char* name;
    const void* value;
};
void requireNonNull(std::initializer_list<Pointer> pointers, aclError code = ACLNN_ERR_PARAM_NULLPTR);

// A tensor with the name that messages call it by.
struct Argument {
    // Refuses negative or overflowing sizes and strides.
    Argument(const char* argumentName, const Tensor& argument);

    const Tensor* operator->() const { return &tensor; }
    void requireRank(size_t lowest, size_t highest) const;
    void requireType(std::span<const aclDataType> allowed) const;
    void requireUntiled() const;
    // An address that is not set yet passes: the second phase checks again.
    void requireInsideAllocation() const;
    // Inside its allocation, and with memory of its own for each element.
    void requireWritable() const;

    const char* name;
    const Tensor& tensor;
};

const chip::Architecture& currentArchitecture();

}  // namespace belay::ops
