// The calls that load and unload binaries.
#include <dlfcn.h>

#include "report/source_text.h"
#include "runtime/binary/function.h"
#include "runtime/binary/scratch_folder.h"
#include "runtime/context.h"
#include "runtime/handle_table.h"
#include "runtime/modules.h"
#include "runtime/session.h"

namespace belay::runtime {
namespace {

// What an aclrtBinary stands for.
struct BinaryData {
    std::string_view bytes;
};

HandleTable<Binary>& binaries() { return HandleTable<Binary>::instance(); }
HandleTable<BinaryData>& binaryData() { return HandleTable<BinaryData>::instance(); }

std::shared_ptr<BinaryData> findData(aclrtBinary handle) {
    if (auto data = binaryData().find(required(handle, "binary"))) return data;
    refuseDead(ACL_ERROR_RT_INVALID_HANDLE,
               fmt::format("the binary {} was never created, or has been destroyed", handle),
               binaryData().endingOf(handle), "aclrtDestroyBinary");
}

// A kernel's cores are known from its source, and there is no device to copy code to. So these change nothing.
void checkOptions(const aclrtBinaryLoadOptions* options) {
    if (options == nullptr || options->numOpt == 0) return;
    for (const auto& [type, value] : std::span(required(options->options, "the array of options"), options->numOpt)) {
        if (type == ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE)
            refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "Belay does not support AI CPU kernels");
        const bool isMagic = value.magic == ACL_RT_BINARY_MAGIC_ELF_AICORE ||
                             value.magic == ACL_RT_BINARY_MAGIC_ELF_VECTOR_CORE ||
                             value.magic == ACL_RT_BINARY_MAGIC_ELF_CUBE_CORE;
        if (type == ACL_RT_BINARY_LOAD_OPT_MAGIC && isMagic) continue;
        if (type == ACL_RT_BINARY_LOAD_OPT_LAZY_LOAD && value.isLazyLoad <= 1) continue;
        refuse(ACL_ERROR_RT_PARAM_INVALID, "there is no option {} with the value {:#x}", static_cast<int>(type),
               value.magic);
    }
}

// Loading code for a chip makes that the program's chip, unless it has one.
void requireFit(const std::vector<NotedKernel>& kernels) {
    if (kernels.empty()) {
        refuse(ACL_ERROR_RT_PARAM_INVALID,
               "the binary has no kernel that `belay cc` compiled; a template counts only once it is instantiated");
    }
    const uint16_t built = kernels.front().note.arch;
    const chip::Architecture* arch = chip::findArchitecture(fmt::format("dav-{}", built));
    for (const NotedKernel& kernel : kernels) {
        if (arch == nullptr || kernel.note.descriptionBytes != sizeof(device::CompiledKernel))
            refuse(ACL_ERROR_RT_PARAM_INVALID, "another release of Belay built the binary; build it again");
        if (kernel.note.arch != built)
            refuse(ACL_ERROR_RT_PARAM_INVALID, "the binary mixes dav-{} and dav-{}", built, kernel.note.arch);
    }
    if (const chip::Architecture* settled = session().settledArchitecture(); settled != nullptr && settled != arch) {
        refuse(ACL_ERROR_RT_PARAM_INVALID, "the binary was built for {}, but the device is {}, a {} chip", arch->name,
               currentSoc().name, settled->name);
    }
}

// Each load has a copy of its own, so the program may change or remove its file, and may load it twice.
aclrtBinHandle load(std::string_view image) {
    requireContext();
    requireFit(kernelsOfImage(image));
    const auto binary = std::make_shared<Binary>();
    binary->sources = sourcesOfImage(image);
    const ScratchFolder folder(ACL_ERROR_RT_FILE_WRITE);
    binary->module = dlopen(folder.write("kernels.o", image).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (binary->module == nullptr) refuse(ACL_ERROR_RT_PARAM_INVALID, "cannot load the binary: {}", dlerror());
    for (const NotedKernel& kernel : loadedKernels(binary->module)) {
        if (binary->functions.contains(kernel.symbol)) continue;
        const auto function = std::make_shared<Function>(kernel, binary);
        binary->functions[kernel.symbol] = function->handle = HandleTable<Function>::instance().add(function);
    }
    for (const auto& [name, text] : binary->sources) report::addSourceText(name, text);
    return binary->handle = binaries().add(binary);
}

void unload(Binary& binary) {
    std::unique_lock lock(binary.mutex);
    if (binary.unloadedAt != kNever) return;
    binary.unloadedAt = nextMoment();
    binary.unloadSite = Call::current().site;
    lock.unlock();
    binaries().remove(binary.handle);
    for (const auto& [symbol, handle] : binary.functions) HandleTable<Function>::instance().remove(handle);
    closeModule(binary.module);
    for (const auto& [name, text] : binary.sources) report::removeSourceText(name, text);
}

}  // namespace

std::shared_ptr<Binary> findBinary(aclrtBinHandle handle) {
    if (auto binary = binaries().find(required(handle, "binHandle"))) return binary;
    refuseDead(ACL_ERROR_RT_INVALID_HANDLE, fmt::format("the binary {} was never loaded, or has been unloaded", handle),
               binaries().endingOf(handle), "aclrtBinaryUnLoad");
}

}  // namespace belay::runtime

using namespace belay;
using namespace belay::runtime;

aclrtBinary aclrtCreateBinary(const void* data, size_t dataLen) {
    aclrtBinary binary = nullptr;
    guarded([&] {
        const std::string_view bytes(static_cast<const char*>(required(data, "data")), dataLen);
        binary = binaryData().add(std::make_shared<BinaryData>(BinaryData{bytes}));
    });
    return binary;
}

aclError aclrtDestroyBinary(aclrtBinary binary) {
    return guarded([&] {
        findData(binary);
        binaryData().remove(binary);
    });
}

aclError aclrtBinaryLoad(aclrtBinary binary, aclrtBinHandle* binHandle) {
    return guarded([&] {
        required(binHandle, "binHandle");
        *binHandle = load(findData(binary)->bytes);
    });
}

aclError aclrtBinaryLoadFromData(const void* data, size_t length, const aclrtBinaryLoadOptions* options,
                                 aclrtBinHandle* binHandle) {
    return guarded([&] {
        required(binHandle, "binHandle");
        checkOptions(options);
        *binHandle = load({static_cast<const char*>(required(data, "data")), length});
    });
}

aclError aclrtBinaryLoadFromFile(const char* binPath, aclrtBinaryLoadOptions* options, aclrtBinHandle* binHandle) {
    return guarded([&] {
        required(binHandle, "binHandle");
        checkOptions(options);
        const std::optional<std::string> image = contentsOf(required(binPath, "binPath"));
        if (!image) refuse(ACL_ERROR_RT_PARAM_INVALID, "cannot read the file {}", binPath);
        *binHandle = load(*image);
    });
}

aclError aclrtBinaryUnLoad(aclrtBinHandle binHandle) {
    return guarded([&] { unload(*findBinary(binHandle)); });
}

aclError aclrtBinarySetExceptionCallback(aclrtBinHandle binHandle, aclrtOpExceptionCallback callback, void* userData) {
    return guarded([&] {
        const std::shared_ptr<Binary> binary = findBinary(binHandle);
        const std::lock_guard lock(binary->mutex);
        binary->onException = required(callback, "callback");
        binary->userData = userData;
    });
}

aclError aclrtCheckArchCompatibility(const char* socVersion, int32_t* canCompatible) {
    return guarded([&] {
        const chip::Soc* soc = chip::findSoc(required(socVersion, "socVersion"));
        if (soc == nullptr) refuse(ACL_ERROR_RT_PARAM_INVALID, "Belay knows no SoC {}", socVersion);
        *required(canCompatible, "canCompatible") = soc->arch == currentSoc().arch ? 1 : 0;
    });
}
