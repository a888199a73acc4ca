// Start, end, and questions about the device.
#include <atomic>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <nlohmann/json.hpp>

#include "belay/acl/device.h"
#include "belay/acl/lower_runtime.h"
#include "belay/acl/tensor.h"
#include "belay/narrow_float.h"
#include "os/fork_safe.h"
#include "report/source_text.h"
#include "runtime/context.h"
#include "runtime/memory.h"
#include "runtime/session.h"

using namespace belay;
using namespace belay::runtime;

namespace {

enum class Phase : uint8_t { Fresh, Initialized, Finalized };

std::atomic<Phase> phase = Phase::Fresh;

void readConfiguration(const char* path) {
    if (path == nullptr || *path == '\0') return;
    std::error_code ignored;
    std::ifstream file(path);
    if (!file || std::filesystem::is_directory(path, ignored))
        refuse(ACL_ERROR_INVALID_FILE, "cannot read the configuration file {}", path);
    const nlohmann::json settings = nlohmann::json::parse(file, nullptr, false).flatten();
    const auto stack = settings.find("/StackSize/simt_stack_size");
    if (stack != settings.end()) {
        if (!stack->is_number_unsigned()) refuse(ACL_ERROR_INVALID_PARAM, "simt_stack_size in {} is not a size", path);
        // The chip's runtime rounds it up in the same way.
        constexpr uint64_t kStackStep = 128;
        session().threadStackBytes = (stack->get<uint32_t>() + kStackStep - 1) / kStackStep * kStackStep;
    }
    const auto isIgnored = [](const auto& item) {
        return !item.key().empty() && !item.key().starts_with("/StackSize/simt");
    };
    if (!std::ranges::any_of(settings.items(), isIgnored)) return;
    std::fprintf(stderr, "belay: %s: the settings in %s have no effect here\n", Call::current().api,
                 report::printable(path).c_str());
}

std::optional<int64_t> attributeOf(const chip::Soc& soc, aclrtDevAttr attribute) {
    switch (attribute) {
        case ACL_DEV_ATTR_AICORE_CORE_NUM:
        case ACL_DEV_ATTR_CUBE_CORE_NUM:
            return soc.cubeCores;
        case ACL_DEV_ATTR_VECTOR_CORE_NUM:
            return soc.vectorCores;
        case ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE:
            return soc.arch->ubReported;
        case ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE:
            return currentDevice().bytesTotal();
        case ACL_DEV_ATTR_L2_CACHE_SIZE:
            return soc.l2Bytes;
        case ACL_DEV_ATTR_NPU_ARCH:
            return static_cast<int64_t>(soc.arch->id);
        case ACL_DEV_ATTR_IS_VIRTUAL:
            return 0;  // asks whether the chip is split between users
        default:
            return std::nullopt;
    }
}

template <typename T>
void answer(T* output, T value) {
    *required(output, "the output") = value;
}

}  // namespace

aclError aclInit(const char* configPath) {
    if (phase != Phase::Initialized) {
        if (const aclError error = guarded([&] { readConfiguration(configPath); })) return error;
    }
    // Libraries initialise again as a matter of course, so this leaves no error behind.
    return phase.exchange(Phase::Initialized) == Phase::Initialized ? ACL_ERROR_REPEAT_INITIALIZE : ACL_SUCCESS;
}

aclError aclFinalize() {
    return guarded([&] {
        if (phase.exchange(Phase::Finalized) == Phase::Finalized)
            refuse(ACL_ERROR_REPEAT_FINALIZE, "there was no aclInit since the last one");
        drainStreams();
    });
}

aclnnStatus aclnnInit(const char* configPath) {
    return guarded([&] { readConfiguration(configPath); }) == ACL_SUCCESS ? ACLNN_SUCCESS : ACLNN_ERR_PARAM_INVALID;
}

// Operators keep nothing between calls.
aclnnStatus aclnnFinalize() { return ACLNN_SUCCESS; }

aclError aclrtGetVersion(int32_t* majorVersion, int32_t* minorVersion, int32_t* patchVersion) {
    return guarded([&] {
        answer(majorVersion, ACL_MAJOR_VERSION);
        answer(minorVersion, ACL_MINOR_VERSION);
        answer(patchVersion, ACL_PATCH_VERSION);
    });
}

const char* aclrtGetSocName() { return currentSoc().name; }
aclError aclrtGetDeviceCount(uint32_t* count) {
    return guarded([&] { answer(count, settings().cards); });
}
aclError aclrtGetRunMode(aclrtRunMode* runMode) {
    return guarded([&] { answer(runMode, ACL_HOST); });
}

aclError aclrtGetDevice(int32_t* deviceId) {
    return guarded([&] {
        requireContext();
        answer(deviceId, static_cast<int32_t>(currentCard()));
    });
}

aclError aclrtDeviceCanAccessPeer(int32_t* canAccessPeer, int32_t deviceId, int32_t peerDeviceId) {
    return guarded([&] {
        requireDevice(deviceId);
        requireDevice(peerDeviceId);
        if (deviceId == peerDeviceId) refuse(ACL_ERROR_INVALID_PARAM, "a device is not its own peer");
        answer(canAccessPeer, 1);
    });
}

aclError aclrtDeviceEnablePeerAccess(int32_t peerDeviceId, uint32_t flags) {
    return guarded([&] {
        requireDevice(peerDeviceId);
        if (flags != 0) refuse(ACL_ERROR_FEATURE_UNSUPPORTED, "flags is {}, but must be 0", flags);
        requireContext().cards[currentCard()].peers |= 1U << peerDeviceId;
    });
}

aclError aclrtDeviceDisablePeerAccess(int32_t peerDeviceId) {
    return guarded([&] {
        requireDevice(peerDeviceId);
        requireContext().cards[currentCard()].peers &= ~(1U << peerDeviceId);
    });
}

rtError_t rtGetC2cCtrlAddr(uint64_t* addr, uint32_t* len) {
    if (addr == nullptr || len == nullptr) return ACL_ERROR_RT_PARAM_INVALID;
    *len = sizeof(uint64_t);
    return aclrtGetHardwareSyncAddr(reinterpret_cast<void**>(addr));
}

rtError_t rtCtxGetSysParamOpt(rtSysParamOpt configOpt, int64_t* configVal) {
    return aclrtCtxGetSysParamOpt(static_cast<aclSysParamOpt>(configOpt), configVal);
}

aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attr, int64_t* value) {
    return guarded([&] {
        requireDevice(deviceId);
        if (const auto known = attributeOf(currentSoc(), attr)) return answer(value, *known);
        refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "Belay does not know attribute {}", static_cast<int>(attr));
    });
}

aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo deviceInfo, int64_t* value) {
    return guarded([&] {
        constexpr aclrtDevAttr kAttributes[] = {ACL_DEV_ATTR_AICORE_CORE_NUM, ACL_DEV_ATTR_VECTOR_CORE_NUM,
                                                ACL_DEV_ATTR_L2_CACHE_SIZE};
        const int index = deviceInfo;
        if (index < 0 || index > 2) refuse(ACL_ERROR_INVALID_PARAM, "deviceInfo is {}, but must be 0 to 2", index);
        requireDevice(deviceId);
        answer(value, *attributeOf(currentSoc(), kAttributes[index]));
    });
}

// Kernels pass this address on to the chip's cross-core flags. Belay keeps those in the machine, so any block serves.
aclError aclrtGetHardwareSyncAddr(void** addr) {
    return guarded([&] {
        constexpr uint64_t kBytes = 4096;
        requireContext();
        static auto* const mutex = new os::ForkSafe<>;
        static void* block = nullptr;
        const std::lock_guard lock(*mutex);
        if (block == nullptr) block = tagged(allocate(Location::Device, kBytes, kBytes, 0));

        answer(addr, block);
    });
}

float aclFloat16ToFloat(aclFloat16 value) { return Half::fromBits(value); }
aclFloat16 aclFloatToFloat16(float value) { return Half(value).bits; }
