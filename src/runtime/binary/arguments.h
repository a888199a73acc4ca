// A kernel's arguments in the host's memory, as the device would get them.
#pragma once

#include "runtime/binary/function.h"

namespace belay::runtime {

struct HostArguments {
    std::string bytes;
    std::vector<aclrtPlaceHolderInfo> placeholders = {};
};

// Refuses fewer bytes than the parameters take, and warns of more.
void checkArgumentBytes(const Function& function, size_t bytes);

// Each of these refuses what does not fit the kernel.
HostArguments argumentsFromArray(const Function& function, void* const* values);
HostArguments argumentsFromBuffer(const Function& function, const void* buffer, size_t bytes,
                                  const aclrtPlaceHolderInfo* placeholders, size_t placeholderCount);
HostArguments argumentsFromList(const Function& function, aclrtArgsHandle list);

}  // namespace belay::runtime
