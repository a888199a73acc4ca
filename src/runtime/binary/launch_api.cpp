// Launches by handle. Their arguments reach the kernel when its turn comes, as they do on the chip.
#include "machine/thread_event.h"
#include "runtime/binary/arguments.h"
#include "runtime/context.h"
#include "runtime/launch.h"
#include "runtime/modules.h"
#include "runtime/pages.h"
#include "runtime/process.h"
#include "runtime/session.h"
#include "runtime/transfer.h"
#include "runtime/undefined_bytes.h"

struct rtExceptionInfo {
    aclrtFuncHandle function;
    void* arguments;
    uint32_t argumentBytes;
};

namespace belay::runtime {
namespace {

// The device's copy of a launch's arguments, for as long as its task runs.
class DeviceCopy {
public:
    explicit DeviceCopy(std::string_view bytes) {
        const uint64_t size = roundUp(std::max<size_t>(bytes.size(), 1), 32);
        block_ = allocate(Location::Device, size, size + currentSoc().arch->mallocPadding, Call::current().site);
        std::memset(block_, 0, size);
        bytes.copy(static_cast<char*>(block_), bytes.size());
        noteWritten(block_, size);
    }
    DeviceCopy(const DeviceCopy&) = delete;
    DeviceCopy& operator=(const DeviceCopy&) = delete;
    ~DeviceCopy() {
        try {
            deallocate(Location::Device, block_, Call::current().site);
        } catch (const std::bad_alloc&) {
            std::fputs("belay: cannot free a launch's arguments: the host is out of memory\n", stderr);
        }
    }

    char* pointer() const { return static_cast<char*>(tagged(block_)); }

    // In this copy and in the host's.
    void fill(const aclrtPlaceHolderInfo& placeholder, std::string& bytes) const {
        const char* const data = pointer() + placeholder.dataOffset;
        for (char* first : {bytes.data(), static_cast<char*>(block_)})
            std::memcpy(first + placeholder.addrOffset, &data, sizeof data);
    }

private:
    void* block_;
};

struct HandleLaunch {
    void requireLoaded() const {
        const Task& task = *runningTask();
        std::unique_lock lock(function->binary->mutex);
        if (function->binary->unloadedAt > task.queuedAt) return;
        const machine::CallSite unloadSite = function->binary->unloadSite;
        lock.unlock();
        noteWorkFailed();
        refuseDead(ACL_ERROR_RT_INVALID_HANDLE, fmt::format("the binary of {} has been unloaded", kernel.name),
                   {"aclrtBinaryUnLoad", unloadSite}, "aclrtBinaryUnLoad");
    }

    void tellOfException(std::string_view bytes) const {
        std::unique_lock lock(function->binary->mutex);
        const aclrtOpExceptionCallback callback = function->binary->onException;
        void* const userData = function->binary->userData;
        lock.unlock();
        if (callback == nullptr) return;
        const DeviceCopy copy(bytes);
        aclrtExceptionInfo info = {function->handle, copy.pointer(), static_cast<uint32_t>(bytes.size())};
        callback(&info, userData);
    }

    void run() const {
        const OnDevice onDevice(session().deviceOf(static_cast<chip::Arch>(kernel.arch)));
        if (function->binary) requireLoaded();
        std::string bytes = arguments.bytes;
        if (deviceArguments) performKept({{reinterpret_cast<uint64_t>(bytes.data())}, *deviceArguments, bytes.size()});
        std::optional<DeviceCopy> copy;
        if (!arguments.placeholders.empty()) copy.emplace(bytes);
        for (const aclrtPlaceHolderInfo& placeholder : arguments.placeholders) copy->fill(placeholder, bytes);
        std::vector<const void*> values;
        for (const Slot& parameter : function->parameters) values.push_back(&bytes[parameter.offset]);
        launchCompiled(kernel, config, values.data(), runningTask()->frames);
        if (runningTask()->nestedFailure && function->binary) tellOfException(bytes);
    }

    std::shared_ptr<const Function> function;
    device::LaunchConfig config;
    HostArguments arguments;
    std::optional<Transfer::End> deviceArguments = {};  // in place of their bytes
    device::CompiledKernel kernel = function->kernel;
};

uint8_t switchOf(const aclrtLaunchKernelAttr& attribute) {
    const uint8_t value = attribute.value.schemMode;
    if (value <= 1) return value;
    refuse(ACL_ERROR_RT_PARAM_INVALID, "attribute {} is {}, but must be 0 or 1", static_cast<int>(attribute.id), value);
}

void apply(const aclrtLaunchKernelAttr& attribute, HandleLaunch& launch) {
    const aclrtLaunchKernelAttrValue& value = attribute.value;
    switch (attribute.id) {
        case ACL_RT_LAUNCH_KERNEL_ATTR_SCHEM_MODE:
            launch.kernel.scheduleMode = switchOf(attribute);
            return;
        case ACL_RT_LAUNCH_KERNEL_ATTR_DYN_UBUF_SIZE:
            // The argument of a SIMT launch wins.
            if (machine::countOf(launch.config.threads) == 0) launch.config.dynamicUbBytes = value.dynUBufSize;
            return;
        // They steer the vendor's scheduler and tools, and no result.
        case ACL_RT_LAUNCH_KERNEL_ATTR_BLOCK_TASK_PREFETCH:
        case ACL_RT_LAUNCH_KERNEL_ATTR_DATA_DUMP:
        case ACL_RT_LAUNCH_KERNEL_ATTR_ENABLE_PROFILING:
            switchOf(attribute);
            return;
        case ACL_RT_LAUNCH_KERNEL_ATTR_ENGINE_TYPE:
        case ACL_RT_LAUNCH_KERNEL_ATTR_BLOCKDIM_OFFSET:
            if (value.blockDimOffset == 0) return;
            refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "the engine type and the block offset are for other chips");
        case ACL_RT_LAUNCH_KERNEL_ATTR_TIMEOUT:
            if (value.timeout == 0) return;
            break;
        case ACL_RT_LAUNCH_KERNEL_ATTR_TIMEOUT_US:
            if (value.timeoutUs.timeoutLow == 0 && value.timeoutUs.timeoutHigh == 0) return;
            break;
        default:
            refuse(ACL_ERROR_RT_PARAM_INVALID, "there is no attribute {}", static_cast<int>(attribute.id));
    }
    refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "Belay has no limit on the chip's time; BELAY_TIMEOUT limits the host's");
}

void submitLaunch(HandleLaunch launch, const aclrtLaunchKernelCfg* cfg) {
    if (cfg != nullptr) {
        for (const auto& attribute :
             std::span(required(cfg->attrs, "attrs", ACL_ERROR_RT_PARAM_INVALID), cfg->numAttrs))
            apply(attribute, launch);
    }
    checkLaunchShape(static_cast<uint32_t>(launch.kernel.maxThreads), launch.config);
    const std::shared_ptr<Stream> stream = findStreamToSubmit(launch.config.stream);
    holdModuleOf(launch.kernel.name);
    const auto shared = std::make_shared<const HandleLaunch>(std::move(launch));
    stream->submit({.api = Call::current().api,
                    .frames = {Call::current().site},
                    .usesMemory = true,
                    .run = [shared] { shared->run(); },
                    .kernel = shared->kernel.name,
                    .arguments = shared->deviceArguments ? std::string_view() : shared->arguments.bytes});
}

void launchFromDevice(aclrtFuncHandle handle, const device::LaunchConfig& config, const void* data, size_t bytes,
                      const aclrtLaunchKernelCfg* cfg) {
    const std::shared_ptr<const Function> function = findFunction(handle);
    if (bytes == 0) refuse(ACL_ERROR_RT_PARAM_INVALID, "argsSize is 0");
    const Transfer::End place = Transfer::locateOnDevice("argsData", data, bytes);
    checkArgumentBytes(*function, bytes);
    if (function->parameters.empty()) return submitLaunch({function, config, {}}, cfg);
    submitLaunch({function, config, {std::string(function->parameterBytes(), '\0')}, place}, cfg);
}

device::LaunchConfig simtConfig(const dim3& grid, const dim3& threads, size_t dynamicUbBytes, aclrtStream stream) {
    return {machine::countOf(grid), dynamicUbBytes, stream, grid, threads};
}

}  // namespace
}  // namespace belay::runtime

using namespace belay::runtime;

aclError aclrtLaunchKernel(aclrtFuncHandle funcHandle, uint32_t numBlocks, const void* argsData, size_t argsSize,
                           aclrtStream stream) {
    return guarded([&] { launchFromDevice(funcHandle, {numBlocks, 0, stream}, argsData, argsSize, nullptr); });
}

aclError aclrtLaunchKernelV2(aclrtFuncHandle funcHandle, uint32_t numBlocks, const void* argsData, size_t argsSize,
                             aclrtLaunchKernelCfg* cfg, aclrtStream stream) {
    return guarded([&] { launchFromDevice(funcHandle, {numBlocks, 0, stream}, argsData, argsSize, cfg); });
}

aclError aclrtLaunchKernelWithConfig(aclrtFuncHandle funcHandle, uint32_t numBlocks, aclrtStream stream,
                                     aclrtLaunchKernelCfg* cfg, aclrtArgsHandle argsHandle, void* reserve) {
    return guarded([&] {
        if (reserve != nullptr) refuse(ACL_ERROR_INVALID_PARAM, "reserve must be null");
        const auto function = findFunction(funcHandle);
        submitLaunch({function, {numBlocks, 0, stream}, argumentsFromList(*function, argsHandle)}, cfg);
    });
}

aclError aclrtLaunchKernelWithHostArgs(aclrtFuncHandle funcHandle, uint32_t numBlocks, aclrtStream stream,
                                       aclrtLaunchKernelCfg* cfg, void* hostArgs, size_t argsSize,
                                       aclrtPlaceHolderInfo* placeHolderArray, size_t placeHolderNum) {
    return guarded([&] {
        const auto function = findFunctionOrKernel(funcHandle);
        submitLaunch({function,
                      {numBlocks, 0, stream},
                      argumentsFromBuffer(*function, hostArgs, argsSize, placeHolderArray, placeHolderNum)},
                     cfg);
    });
}

aclError aclrtLaunchKernelWithArgsArray(void* func, uint32_t numBlocks, aclrtStream stream, aclrtLaunchKernelCfg* cfg,
                                        void** args) {
    return guarded([&] {
        const auto function = findFunctionOrKernel(func);
        submitLaunch({function, {numBlocks, 0, stream}, argumentsFromArray(*function, args)}, cfg);
    });
}

aclError aclrtLaunchSIMTKernelWithArgsArray(void* func, dim3 gridDim, dim3 blockDim, size_t dynUbufSize,
                                            aclrtStream stream, aclrtLaunchKernelCfg* cfg, void** args) {
    return guarded([&] {
        const auto function = findFunctionOrKernel(func);
        submitLaunch(
            {function, simtConfig(gridDim, blockDim, dynUbufSize, stream), argumentsFromArray(*function, args)}, cfg);
    });
}

aclError aclrtLaunchSIMTKernelWithHostArgs(void* func, dim3 gridDim, dim3 blockDim, size_t dynUbufSize,
                                           aclrtStream stream, aclrtLaunchKernelCfg* cfg, void* hostArgs,
                                           size_t argsSize, aclrtPlaceHolderInfo* placeHolderArray,
                                           size_t placeHolderNum) {
    return guarded([&] {
        const auto function = findFunctionOrKernel(func);
        submitLaunch({function, simtConfig(gridDim, blockDim, dynUbufSize, stream),
                      argumentsFromBuffer(*function, hostArgs, argsSize, placeHolderArray, placeHolderNum)},
                     cfg);
    });
}

aclError aclrtGetArgsFromExceptionInfo(const aclrtExceptionInfo* info, void** devArgsPtr, uint32_t* devArgsLen) {
    return guarded([&] {
        *required(devArgsPtr, "devArgsPtr") = required(info, "info")->arguments;
        *required(devArgsLen, "devArgsLen") = info->argumentBytes;
    });
}

aclError aclrtGetFuncHandleFromExceptionInfo(const aclrtExceptionInfo* info, aclrtFuncHandle* func) {
    return guarded([&] { *required(func, "func") = required(info, "info")->function; });
}
