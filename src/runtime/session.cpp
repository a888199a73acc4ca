#include "runtime/session.h"
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <utility>
#include "belay/launch_abi.h"
#include "runtime/immortal.h"
#include "runtime/process.h"

namespace belay::runtime {
namespace {

thread_local Device* deviceOfThisThread = nullptr;

const void* moduleAround(void* code) {
    dl_find_object found{};
    return _dl_find_object(code, &found) == 0 ? found.dlfo_map_start : nullptr;
}

uint64_t unloadsSoFar() {
    uint64_t count = 0;
    dl_iterate_phdr(
        [](dl_phdr_info* info, size_t, void* result) {
            *static_cast<uint64_t*>(result) = info->dlpi_subs;
            return 1;
        },
        &count);
    return count;
}

void registerModule(void* code, uint16_t number, bool hasDeviceCode) {
    atStart([&] {
        if (const chip::Architecture* arch = chip::findArchitecture(fmt::format("dav-{}", number))) {
            session().addModule(code, *arch, hasDeviceCode);
        } else if (hasDeviceCode) {
            refuse(ACL_ERROR_INVALID_PARAM, "this program was built for dav-{}, which Belay lacks", number);
        }
    });
}

}  // namespace

Session::Session() : first_(devices_) {
    for (const chip::Arch arch : chip::kArchs) deviceOf(arch).soc = &chip::defaultSoc(arch);
    if (settings.soc != nullptr) choose(*settings.soc);
}

void Session::choose(const chip::Soc& soc) {
    deviceOf(soc.arch->id).soc = &soc;
    first_ = &deviceOf(soc.arch->id);
    isSocSettled_[chip::indexOf(soc.arch->id)] = true;
}

void Session::propose(const chip::Soc& soc) {
    if (!isSocSettled_[chip::indexOf(soc.arch->id)].exchange(true)) deviceOf(soc.arch->id).soc = &soc;
}

void Session::addModule(void* code, const chip::Architecture& arch, bool hasDeviceCode) {
    const uint64_t unloads = unloadsSoFar();
    if (hasDeviceCode) isSocSettled_[chip::indexOf(arch.id)] = true;
    const std::lock_guard lock(mutex_);
    Module& module = modules_[moduleAround(code)];
    if (module.hasDeviceCode && module.unloadsBefore == unloads) {
        if (module.arch == &arch || !hasDeviceCode) return;
        refuse(ACL_ERROR_INVALID_PARAM,
               "this program mixes code built for {} and {}; build all of it with one --npu-arch, or make a shared "
               "library for each",
               module.arch->name, arch.name);
    }
    module = {&arch, hasDeviceCode, unloads};
    if (hasDeviceCode_) {
        if (hasDeviceCode && first_ != &deviceOf(arch.id)) hasSeveralChips_ = true;
        return;
    }
    hasDeviceCode_ = hasDeviceCode;
    if (settings.soc == nullptr) {
        first_ = &deviceOf(arch.id);
    } else if (hasDeviceCode && settings.soc->arch != &arch) {
        refuse(ACL_ERROR_INVALID_PARAM,
               "BELAY_SOC is {}, a {} SoC, but this program was built for {}, whose SoCs are: {}", settings.soc->name,
               settings.soc->arch->name, arch.name, socNames(&arch));
    }
}

Device& Session::callersDevice() {
    if (const chip::Soc* required = requiredSoc) return deviceOf(required->arch->id);
    if (!hasSeveralChips_) return *first_;
    constexpr int kMostFrames = 32;
    void* frames[kMostFrames];
    const int depth = backtrace(frames, kMostFrames);
    const std::lock_guard lock(mutex_);
    for (void* frame : std::span(frames, depth)) {
        const auto module = modules_.find(moduleAround(frame));
        if (module != modules_.end()) return deviceOf(module->second.arch->id);
    }
    return *first_;
}

const chip::Architecture* Session::settledArchitecture() {
    std::unique_lock lock(mutex_);
    if (settings.soc == nullptr && modules_.empty()) return nullptr;
    lock.unlock();
    return currentSoc().arch;
}

Session& session() { return immortal<Session>(); }

OnDevice::OnDevice(Device& device) : outer_(std::exchange(deviceOfThisThread, &device)) {}
OnDevice::~OnDevice() { deviceOfThisThread = outer_; }

Device& currentDevice() { return deviceOfThisThread != nullptr ? *deviceOfThisThread : session().callersDevice(); }

}  // namespace belay::runtime

void belay::device::registerObject(uint16_t statedArch, const char* statedSoc) {
    runtime::noteLoaded(BELAY_API_CALLER);
    if (const chip::Soc* soc = chip::findSoc(statedSoc)) runtime::atStart([&] { runtime::session().propose(*soc); });
    runtime::registerModule(__builtin_return_address(0), statedArch, false);
}

void belay::device::registerArchitecture(uint16_t arch) {
    runtime::registerModule(__builtin_return_address(0), arch, true);
}
