#include "framework/package/kernels.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <future>
#include <nlohmann/json.hpp>

#include "belay/acl/operator_codes.h"
#include "belay/kernel_launch.h"
#include "belay/project/template_instance.h"
#include "report/source_text.h"
#include "runtime/binary/command.h"
#include "runtime/binary/image.h"
#include "runtime/binary/scratch_folder.h"
#include "runtime/immortal.h"
#include "runtime/launch.h"
#include "runtime/modules.h"
#include "runtime/session.h"
#include "runtime/stream.h"

namespace belay::package {
namespace {

constexpr aclError kNoKernel = ACLNN_ERR_INNER_FIND_KERNEL_ERROR;
constexpr auto kQuietTime = std::chrono::seconds(3);
constexpr auto kTimeBetweenReports = std::chrono::seconds(10);

struct LoadedKernels {
    os::ForkSafe<> mutex;
    std::map<std::pair<const PackagedOperator*, std::vector<std::string>>, Kernel::Instance> all;
};

bool compileShowingProgress(const std::vector<std::string>& command, const std::string& log, const std::string& what) {
    const auto start = std::chrono::steady_clock::now();
    const runtime::Call& call = runtime::Call::current();
    std::future<bool> result = std::async(std::launch::async, [&] {
        const runtime::Call same(call.api, call.site);
        return runtime::runBelay(command, log, kNoKernel);
    });
    for (auto time = kQuietTime; result.wait_until(start + time) != std::future_status::ready;
         time += kTimeBetweenReports)
        fmt::print(stderr, "belay: compiling {} for its first use, {} s so far\n", what, time.count());
    return result.get();
}

Kernel::Instance instanceIn(void* module, const std::string& entry) {
    const device::CompiledKernel* kernel = nullptr;
    for (const runtime::NotedKernel& noted : runtime::loadedKernels(module)) {
        if (noted.entry->kernel->name == entry) kernel = noted.entry->kernel;
    }
    if (kernel == nullptr)
        runtime::refuse(kNoKernel, "the kernel's source defines no __global__ function called {}", entry);
    runtime::keepModuleOf(kernel);
    if (std::ranges::count(std::span(kernel->argumentBytes, kernel->argumentCount), sizeof(void*)) !=
        static_cast<ptrdiff_t>(kernel->argumentCount))
        runtime::refuse(kNoKernel, "every parameter of the kernel {} must be a GM_ADDR", entry);

    const auto launch = [kernel](void* const* pointers) {
        std::vector<const void*> arguments(kernel->argumentCount);
        for (size_t i = 0; i < arguments.size(); ++i) arguments[i] = &pointers[i];
        runtime::launchCompiled(*kernel, device::PendingLaunch::take(kernel->name), arguments.data(),
                                runtime::runningTask()->frames);
    };
    const auto* type = static_cast<const uint64_t*>(dlsym(module, "belayInstanceType"));
    return {kernel->argumentCount, launch, {}, type != nullptr ? project::kernelTypeWithId(*type) : std::nullopt};
}

Kernel::Instance compileAndLoad(const PackagedOperator& packaged, const std::vector<std::string>& variant) {
    const runtime::ScratchFolder folder(kNoKernel);
    std::vector<std::string> command = {"package", "kernel", folder.write("sources", packaged.kernelSources),
                                        folder / "kernel.so"};
    command.insert(command.end(), variant.begin(), variant.end());
    const bool succeeded = compileShowingProgress(command, folder / "log", "the kernel of " + packaged.type);
    const std::string log = runtime::contentsOf(folder / "log").value_or("");
    if (!succeeded || !runtime::contentsOf(folder / "kernel.so")) {
        std::vector<std::string> types;
        std::ranges::copy_if(variant, std::back_inserter(types),
                             [](const auto& each) { return each.starts_with("DTYPE_"); });
        runtime::refuse(kNoKernel, "the kernel cannot be built for {} and the tiling key {}:\n{}",
                        fmt::join(types, ", "), variant[1], log);
    }
    void* const module = dlopen((folder / "kernel.so").c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (module == nullptr) runtime::refuse(kNoKernel, "cannot load the kernel: {}", dlerror());

    // The files that findings name may have changed, or be on another machine.
    const nlohmann::json bundle = nlohmann::json::from_cbor(packaged.kernelSources);
    const auto textOf = [](const nlohmann::json& bytes) {
        return std::string(bytes.get_binary().begin(), bytes.get_binary().end());
    };
    for (const nlohmann::json& file : bundle.at("files"))
        report::addSourceText(textOf(file.at("path")), textOf(file.at("bytes")));
    return instanceIn(module, bundle.at("entry"));
}

}  // namespace

Kernel::Instance kernelOf(const PackagedOperator& packaged, const std::vector<std::string>& macros,
                          uint64_t tilingKey) {
    if (tilingKey == INVALID_TILING_KEY)
        runtime::refuse(ACLNN_ERR_INNER_TILING_ERROR, "the tiling function set INVALID_TILING_KEY");
    std::vector<std::string> variant = {runtime::currentSoc().arch->name, std::to_string(tilingKey)};
    variant.insert(variant.end(), macros.begin(), macros.end());
    auto& kernels = runtime::immortal<LoadedKernels>();
    {
        const std::lock_guard lock(kernels.mutex);
        if (const auto known = kernels.all.find({&packaged, variant}); known != kernels.all.end()) return known->second;
    }
    Kernel::Instance instance = compileAndLoad(packaged, variant);
    const std::lock_guard lock(kernels.mutex);
    return kernels.all.try_emplace({&packaged, variant}, std::move(instance)).first->second;
}

}  // namespace belay::package
