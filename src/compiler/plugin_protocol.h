// What the plugin tells the driver, besides its diagnostics.
#pragma once

#include <string_view>

namespace belay::compiler {

// Starts a line of standard error. The rest of the line is a plugin option with which the source may compile: some
// code is valid for the vendor's compiler only by a leniency that would do harm elsewhere.
inline constexpr std::string_view kRetryWith = "belay-retry-with ";

// What the scan prints for a source that has kernels, device functions or launches.
inline constexpr std::string_view kHasDeviceCode = "belay-has-device-code";

// The list of inputs has one entry for each path that the compiler looked at: one of these, the path and a zero byte.
inline constexpr char kInputRead = 'r';
inline constexpr char kInputProbed = 'p';

}  // namespace belay::compiler
