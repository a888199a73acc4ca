#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>

namespace belay::compiler {

// Ends the command. The message is for the user.
class Error : public std::runtime_error {
public:
    template <typename... Arguments>
    explicit Error(fmt::format_string<Arguments...> format, Arguments&&... arguments)
        : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

// A mistake in the user's source. The message begins "file:line: error:", like a compiler's.
class SourceError : public Error {
    using Error::Error;
};

// A tool failed and has already said why.
struct ToolFailure {
    int status;
};

}  // namespace belay::compiler
