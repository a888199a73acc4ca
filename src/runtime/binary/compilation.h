// Compiles a program of strings, by running the `belay cc` that lies beside this library.
#pragma once

#include "belay/acl/base.h"
#include "runtime/binary/image.h"

namespace belay::runtime {

// The vendor documents these numbers, but no header of its has them.
namespace rtc_code {
inline constexpr aclError kInvalidProgram = 176000;
inline constexpr aclError kInvalidInput = 176001;
inline constexpr aclError kInvalidOption = 176002;
inline constexpr aclError kCompilation = 176003;
inline constexpr aclError kLinking = 176004;
inline constexpr aclError kNameAfterCompilation = 176005;
inline constexpr aclError kNameBeforeCompilation = 176006;
inline constexpr aclError kInvalidName = 176007;
inline constexpr aclError kOutOfMemory = 276001;
inline constexpr aclError kFailure = 576000;
}  // namespace rtc_code

struct SourceProgram {
    std::vector<SourceText> sources;  // the headers follow the first
    std::vector<std::string> nameExpressions = {};
};

// Returns the binary, or refuses. Either way `log` gets what the compiler said.
std::string compileProgram(const SourceProgram& program, const std::vector<std::string>& options, std::string& log);

}  // namespace belay::runtime
