// The calls that find kernels and ask about them.
#include "runtime/binary/function.h"

#include "chip/chip.h"
#include "runtime/handle_table.h"
#include "runtime/modules.h"
#include "runtime/pages.h"

namespace belay::runtime {
namespace {

// The vendor's launchers give even a char four bytes.
constexpr uint64_t kLeastParameterAlignment = 4;

HandleTable<Function>& functions() { return HandleTable<Function>::instance(); }

[[noreturn]] void refuseFunction(const void* handle, const char* problem) {
    refuseDead(ACL_ERROR_RT_INVALID_HANDLE, fmt::format("{} {}", handle, problem),
               functions().endingOf(const_cast<void*>(handle)), "aclrtBinaryUnLoad");
}

// A kernel of the program gets one handle, which lasts as long as the process.
std::shared_ptr<Function> functionAt(const void* address) {
    struct OfProgram {
        os::ForkSafe<> mutex;
        std::map<const void*, std::shared_ptr<Function>> byLauncher;
    };
    auto& [mutex, byLauncher] = immortal<OfProgram>();
    std::unique_lock lock(mutex);
    if (const auto known = byLauncher.find(address); known != byLauncher.end()) return known->second;
    lock.unlock();
    const std::vector<NotedKernel> kernels = loadedKernels(nullptr);
    const auto found = std::ranges::find(kernels, address, [](const NotedKernel& k) { return k.entry->launcher; });
    if (found == kernels.end()) return nullptr;
    keepModuleOf(found->entry);
    const auto function = std::make_shared<Function>(*found, nullptr);
    function->handle = functions().add(function);
    lock.lock();
    return byLauncher.try_emplace(address, function).first->second;
}

int64_t attributeOf(const device::CompiledKernel& kernel, int attribute) {
    // By KernelType. The cube's share is in the second 16 bits, and only a mixed kernel has a ratio.
    constexpr int64_t kTypes[] = {ACL_KERNEL_TYPE_VECTOR, ACL_KERNEL_TYPE_CUBE, ACL_KERNEL_TYPE_MIX,
                                  ACL_KERNEL_TYPE_MIX};
    constexpr int64_t kRatios[] = {0, 0, 0x10001, 0x10002};
    if (attribute == ACL_FUNC_ATTR_KERNEL_TYPE) return kTypes[kernel.type];
    if (attribute == ACL_FUNC_ATTR_KERNEL_SCHED_MODE) return static_cast<int64_t>(kernel.scheduleMode);
    if (attribute != ACL_FUNC_ATTR_KERNEL_RATIO)
        refuse(ACL_ERROR_RT_PARAM_INVALID, "the attribute is {}, but must be 1 to 3", attribute);
    constexpr chip::PerArch<bool> kTellsRatio = {true, false};
    if (kTellsRatio[static_cast<chip::Arch>(kernel.arch)]) return kRatios[kernel.type];
    refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "dav-{} has no ACL_FUNC_ATTR_KERNEL_RATIO", kernel.arch);
}

uint64_t dynamicUbLimitOf(const device::CompiledKernel& kernel) {
    constexpr uint64_t kLeastDataCacheBytes = 32 << 10;
    if (kernel.isSimt == 0) return 0;
    return kernel.usableUbBytes - std::min(kernel.usableUbBytes, kLeastDataCacheBytes + kernel.staticUbBytes);
}

void refuseChipCode() {
    refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
           "Belay runs kernels as the host's code, so a binary has no code or variables in device memory");
}

}  // namespace

Function::Function(const NotedKernel& noted, std::shared_ptr<Binary> itsBinary)
    : kernel(*noted.entry->kernel), symbol(noted.symbol), binary(std::move(itsBinary)) {
    for (size_t index = 0; index < kernel.argumentCount; ++index) {
        const uint64_t alignment = std::max(noted.entry->argumentAlignments[index], kLeastParameterAlignment);
        parameters.push_back({roundUp(parameterBytes(), alignment), kernel.argumentBytes[index]});
    }
}

std::shared_ptr<const Function> findFunction(const void* handle) {
    if (auto function = functions().find(const_cast<void*>(required(handle, "funcHandle")))) return function;
    refuseFunction(handle, "is not the handle of a kernel, or its binary has been unloaded");
}

std::shared_ptr<const Function> findFunctionOrKernel(const void* handle) {
    if (auto function = functions().find(const_cast<void*>(required(handle, "func")))) return function;
    if (auto function = functionAt(handle)) return function;
    refuseFunction(handle, "is neither a kernel nor the handle of one, or its binary has been unloaded");
}

}  // namespace belay::runtime

using namespace belay;
using namespace belay::runtime;

aclError aclrtBinaryGetFunction(aclrtBinHandle binHandle, const char* kernelName, aclrtFuncHandle* funcHandle) {
    return guarded([&] {
        *required(funcHandle, "funcHandle") = nullptr;
        const std::shared_ptr<Binary> binary = findBinary(binHandle);
        const auto found = binary->functions.find(required(kernelName, "kernelName"));
        if (found != binary->functions.end()) {
            *funcHandle = found->second;
            return;
        }
        std::string symbols;
        for (const auto& [symbol, handle] : binary->functions) symbols += (symbols.empty() ? "" : ", ") + symbol;
        refuse(ACL_ERROR_RT_PARAM_INVALID,
               "the binary has no kernel {}; a name is mangled unless it is extern \"C\", and these are there: {}",
               kernelName, symbols);
    });
}

aclError aclrtGetFuncBySymbol(const void* symbol, aclrtFuncHandle* funcHandle) {
    return guarded([&] {
        const std::shared_ptr<Function> function = functionAt(required(symbol, "symbol"));
        if (!function) refuse(ACL_ERROR_RT_PARAM_INVALID, "{} is not a __global__ kernel", symbol);
        *required(funcHandle, "funcHandle") = function->handle;
    });
}

aclError aclrtGetFunctionName(aclrtFuncHandle funcHandle, uint32_t maxLen, char* name) {
    return guarded([&] {
        const std::string symbol = findFunction(funcHandle)->symbol;
        if (maxLen <= symbol.size())
            refuse(ACL_ERROR_RT_PARAM_INVALID, "maxLen is {}, but the name needs {}", maxLen, symbol.size() + 1);
        std::memcpy(required(name, "name"), symbol.c_str(), symbol.size() + 1);
    });
}

aclError aclrtGetFunctionAttribute(aclrtFuncHandle funcHandle, aclrtFuncAttribute attrType, int64_t* attrValue) {
    return guarded(
        [&] { *required(attrValue, "attrValue") = attributeOf(findFunction(funcHandle)->kernel, attrType); });
}

aclError aclrtFunctionGetBinary(aclrtFuncHandle funcHandle, aclrtBinHandle* binHandle) {
    return guarded([&] {
        const std::shared_ptr<Binary> binary = findFunction(funcHandle)->binary;
        if (!binary) refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "a kernel of the program itself has no binary here");
        *required(binHandle, "binHandle") = binary->handle;
    });
}

aclError aclrtFunctionGetParamCount(const void* func, size_t* paramCount) {
    return guarded([&] { *required(paramCount, "paramCount") = findFunction(func)->parameters.size(); });
}

aclError aclrtFunctionGetParamInfo(const void* func, size_t paramIndex, size_t* paramOffset, size_t* paramSize) {
    return guarded([&] {
        const std::shared_ptr<const Function> function = findFunction(func);
        const std::vector<Slot>& parameters = function->parameters;
        if (paramIndex >= parameters.size()) {
            refuse(ACL_ERROR_RT_PARAM_INVALID, "the index is {}, but {} has {} parameters", paramIndex,
                   function->kernel.name, parameters.size());
        }
        if (paramOffset != nullptr) *paramOffset = parameters[paramIndex].offset;
        if (paramSize != nullptr) *paramSize = parameters[paramIndex].bytes;
    });
}

aclError aclrtFunctionGetAvailDynUbufPerBlock(void* func, uint32_t flags, size_t* dynamicUbufSize) {
    return guarded([&] {
        if (flags != 0) refuse(ACL_ERROR_RT_PARAM_INVALID, "flags is {}, but must be 0", flags);
        const device::CompiledKernel kernel = findFunction(func)->kernel;
        *required(dynamicUbufSize, "dynamicUbufSize") = dynamicUbLimitOf(kernel);
    });
}

aclError aclrtBinaryGetFunctionByEntry(aclrtBinHandle /*binHandle*/, uint64_t /*funcEntry*/,
                                       aclrtFuncHandle* /*funcHandle*/) {
    return guarded(
        [] { refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "the call is reserved; use aclrtBinaryGetFunction"); });
}

aclError aclrtBinaryGetDevAddress(aclrtBinHandle /*binHandle*/, void** /*binAddr*/, size_t* /*binSize*/) {
    return guarded([] { refuseChipCode(); });
}

aclError aclrtBinaryGetGlobal(aclrtBinHandle /*binHandle*/, const char* /*name*/, void** /*dptr*/, size_t* /*size*/) {
    return guarded([] { refuseChipCode(); });
}

aclError aclrtGetFunctionAddr(aclrtFuncHandle /*funcHandle*/, void** /*aicAddr*/, void** /*aivAddr*/) {
    return guarded([] { refuseChipCode(); });
}

aclError aclrtGetFunctionSize(aclrtFuncHandle /*funcHandle*/, size_t* /*aicSize*/, size_t* /*aivSize*/) {
    return guarded([] { refuseChipCode(); });
}

aclError aclrtRegisterCpuFunc(aclrtBinHandle /*handle*/, const char* /*funcName*/, const char* /*kernelName*/,
                              aclrtFuncHandle* /*funcHandle*/) {
    return guarded([] { refuse(ACL_ERROR_RT_PARAM_INVALID, "Belay does not support AI CPU kernels"); });
}
