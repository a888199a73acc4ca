#include "runtime/binary/arguments.h"

#include "runtime/pages.h"
#include "runtime/process.h"
#include "runtime/session.h"

namespace belay::runtime {

void checkArgumentBytes(const Function& function, size_t bytes) {
    const size_t needed = function.parameterBytes();
    const auto problem = [&] {
        return fmt::format("the arguments have {} bytes, but the {} parameters of {} take {}", bytes,
                           function.parameters.size(), function.kernel.name, needed);
    };
    constexpr const char* kFix = "lay them out as aclrtFunctionGetParamInfo says";
    if (bytes < needed) refuseAloud(ACL_ERROR_RT_PARAM_INVALID, problem(), kFix);
    // A struct may end in padding, and a call without parameters still has to pass something.
    if (bytes <= roundUp(std::max<size_t>(needed, 1), sizeof(uint64_t)) || !settings().check) return;
    const Call& call = Call::current();
    reportFinding({.kind = machine::Kind::BadParameter,
                   .severity = machine::Severity::Warning,
                   .message = fmt::format("{}: {}, so the rest is not read", call.api, problem()),
                   .fix = kFix,
                   .sites = {{{call.site}, call.api, "host"}}});
}

HostArguments argumentsFromArray(const Function& function, void* const* values) {
    HostArguments arguments = {std::string(function.parameterBytes(), '\0')};
    for (size_t index = 0; index < function.parameters.size(); ++index) {
        const void* value = required(values, "args", ACL_ERROR_RT_PARAM_INVALID)[index];
        if (value == nullptr) refuse(ACL_ERROR_RT_PARAM_INVALID, "args[{}] is null", index);
        std::memcpy(&arguments.bytes[function.parameters[index].offset], value, function.parameters[index].bytes);
    }
    return arguments;
}

HostArguments argumentsFromBuffer(const Function& function, const void* buffer, size_t bytes,
                                  const aclrtPlaceHolderInfo* placeholders, size_t placeholderCount) {
    required(buffer, "hostArgs");
    if (bytes == 0 || bytes > UINT32_MAX) refuse(ACL_ERROR_RT_PARAM_INVALID, "the arguments have {} bytes", bytes);
    if (placeholderCount != 0) required(placeholders, "placeHolderArray", ACL_ERROR_RT_PARAM_INVALID);
    for (const auto& [address, data] : std::span(placeholders, placeholderCount)) {
        if (address + sizeof(void*) > bytes || data >= bytes) {
            refuseAloud(ACL_ERROR_RT_PARAM_INVALID,
                        fmt::format("a placeholder has its pointer at offset {} and its data at {}, but the arguments "
                                    "have {} bytes",
                                    address, data, bytes),
                        "count the placeholders' data in the size");
        }
    }
    // The data may be aligned in any way, and may lie in a struct that is a parameter itself.
    checkArgumentBytes(function, placeholderCount != 0 ? std::min(bytes, function.parameterBytes()) : bytes);
    return {{static_cast<const char*>(buffer), bytes}, {placeholders, placeholders + placeholderCount}};
}

}  // namespace belay::runtime
