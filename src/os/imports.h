// Steps between the program and the C library. Defining a function would not do: a host such as Python has bound its
// calls before it loads Belay.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace belay::os {

struct Redirection {
    std::string_view function;
    void* replacement;
};

// Redirects the calls that every module loaded so far makes, except the one that holds this code. False if it
// had to leave out one that another thread is still loading.
bool redirectImports(std::span<const Redirection> redirections);

// Changes when a module is loaded.
uint64_t loadsSoFar();

}  // namespace belay::os
