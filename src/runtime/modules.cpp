#include "runtime/modules.h"

#include <dlfcn.h>
#include <link.h>

#include <cstdio>
#include <unordered_map>

#include "os/fork_safe.h"
#include "runtime/immortal.h"
#include "runtime/stream.h"

namespace belay::runtime {
namespace {

struct HeldModules {
    os::ForkSafe<> mutex;
    // Each entry holds one reference. The handle is null for the program itself.
    std::unordered_map<const void*, void*> handleByCode;
};

HeldModules& held() { return immortal<HeldModules>(); }

void* openModuleOf(const void* code, int flags = 0) {
    Dl_info info;
    void* module = nullptr;
    if (dladdr1(code, &info, &module, RTLD_DL_LINKMAP) == 0) return nullptr;
    const char* name = static_cast<const link_map*>(module)->l_name;
    return name[0] != '\0' ? dlopen(name, RTLD_LAZY | RTLD_NOLOAD | flags) : nullptr;
}

bool isHeld(void* handle) {
    const std::lock_guard lock(held().mutex);
    return std::ranges::any_of(held().handleByCode, [&](const auto& entry) { return entry.second == handle; });
}

void release(void* handle) {
    std::unique_lock lock(held().mutex);
    size_t references = std::erase_if(held().handleByCode, [&](const auto& entry) { return entry.second == handle; });
    lock.unlock();
    while (references-- > 0) dlclose(handle);
}

}  // namespace

// The loader is never called under the mutex: it runs constructors under its own, and they may launch kernels.
void holdModuleOf(const void* code) {
    std::unique_lock lock(held().mutex);
    if (!held().handleByCode.try_emplace(code).second) return;
    lock.unlock();
    void* const handle = openModuleOf(code);
    lock.lock();
    held().handleByCode[code] = handle;
}

void keepModuleOf(const void* code) {
    if (void* const handle = openModuleOf(code, RTLD_NODELETE)) dlclose(handle);
}

int closeModule(void* handle) {
    if (handle != nullptr && isHeld(handle)) {
        if (streamsSettle()) {
            // The records of launches point at the library's names.
            forgetUses();
            release(handle);
        } else {
            std::fputs("belay: dlclose: the library stays loaded, since queued work may still use it\n", stderr);
        }
    }
    return dlclose(handle);
}

}  // namespace belay::runtime
