// Loaded binaries and their kernels, as the handles stand for them.
#pragma once

#include <cstring>
#include <map>
#include <memory>
#include <span>
#include <utility>

#include "belay/acl/kernel.h"
#include "os/fork_safe.h"
#include "runtime/binary/image.h"
#include "runtime/lifetimes.h"
#include "runtime/moment.h"

namespace belay::runtime {

struct Binary {
    aclrtBinHandle handle = nullptr;
    void* module = nullptr;
    std::map<std::string, aclrtFuncHandle> functions;  // by symbol
    std::vector<SourceText> sources;

    os::ForkSafe<> mutex;  // for what follows
    Moment unloadedAt = kNever;
    machine::CallSite unloadSite = 0;
    aclrtOpExceptionCallback onException = nullptr;
    void* userData = nullptr;
};

// Some bytes of a kernel's arguments.
struct Slot {
    size_t offset;
    size_t bytes;

    size_t end() const { return offset + bytes; }
};

struct Function {
    Function(const NotedKernel& noted, std::shared_ptr<Binary> itsBinary);

    // Up to the end of the last one.
    size_t parameterBytes() const { return parameters.empty() ? 0 : parameters.back().end(); }

    device::CompiledKernel kernel;
    std::string symbol;
    std::vector<Slot> parameters;
    std::shared_ptr<Binary> binary;  // null for a kernel of the program itself
    aclrtFuncHandle handle = nullptr;
};

std::shared_ptr<Binary> findBinary(aclrtBinHandle handle);
std::shared_ptr<const Function> findFunction(const void* handle);
// It may also be the address of a kernel of the program.
std::shared_ptr<const Function> findFunctionOrKernel(const void* handle);

}  // namespace belay::runtime
