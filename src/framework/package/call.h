// The first phase of a call to an operator of a package.
#pragma once

#include "framework/package/catalog.h"
#include "framework/project/kernel_plan.h"

namespace belay::package {

// Checks the call against the definition, tiles, and finds the kernel.
framework::Plan planCall(const char* api, const PackagedOperator& packaged, project::KernelArguments arguments,
                         std::vector<project::NamedAttribute> attributes, project::WorkspaceFrom workspaceFrom);

// An input whose values lie on the host.
project::KernelArgument hostArgument(const char* name, aclDataType type, const framework::Dims& shape,
                                     std::span<const std::byte> values);

// Many callers print only the status, so a refusal also goes to standard error.
template <typename Body>
void refusingAloud(const Body& body) try {
    body();
} catch (const std::exception& error) {
    fmt::print(stderr, "belay: {}\n", error.what());
    throw;
}

}  // namespace belay::package
