#pragma once

#include <string>
#include <string_view>
#include <system_error>

namespace belay::report {

// Replaces the file's contents with all of the text. On failure the file is left empty, never cut short. The path may
// also name a device or a pipe.
std::error_code writeWholeFile(const std::string& path, std::string_view text);

}  // namespace belay::report
