// Checking an operator's arguments. A check that fails throws, and `checked` turns that into the call's return code.
#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>
#include <span>

#include "chip/chip.h"
#include "ops/common/engine.h"
#include "runtime/executor.h"

namespace belay::ops {

using runtime::Dims;
using runtime::InPlace;
using runtime::Tensor;
using Role = runtime::Operand::Role;

template <typename... Args>
void requireOr(aclError code, bool holds, fmt::format_string<Args...> format, Args&&... args) {
    if (!holds) throw runtime::Failure{code, fmt::format(format, std::forward<Args>(args)...)};
}

template <typename... Args>
void require(bool holds, fmt::format_string<Args...> format, Args&&... args) {
    requireOr(ACLNN_ERR_PARAM_INVALID, holds, format, std::forward<Args>(args)...);
}

template <typename Body>
aclError checked(const char* api, const Body& body) {
    try {
        return body();
    } catch (const runtime::Failure& failure) {
        return runtime::refuse(failure.code, "{}: {}", api, failure.message);
    } catch (const std::exception& error) {
        return runtime::refuseException(api, error, ACL_ERROR_BAD_ALLOC);
    }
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
