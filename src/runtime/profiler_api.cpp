// aclprof*: the timing model for a part of a program.
#include <filesystem>

#include "belay/acl/profiler.h"
#include "runtime/context.h"
#include "runtime/handle_table.h"
#include "runtime/profiling.h"
#include "runtime/session.h"

using namespace belay::runtime;

namespace {

struct ProfilerConfig {};

struct ProgramsProfile {
    belay::os::ForkSafe<> mutex;
    std::string folder;  // between aclprofInit and aclprofFinalize
    uint64_t starts = 0;
    bool isRunning = false;
    bool ownsModel = false;  // under `belay profile`, the whole program is timed anyway
};

ProgramsProfile& programsProfile() { return immortal<ProgramsProfile>(); }

void requireConfig(const aclprofConfig* config) {
    if (!HandleTable<ProfilerConfig>::instance().find(const_cast<aclprofConfig*>(required(config, "the config"))))
        refuse(ACL_ERROR_INVALID_PARAM, "the config was never created, or has been destroyed");
}

void requireInitialised(const ProgramsProfile& profile) {
    if (profile.folder.empty()) refuse(ACL_ERROR_PROF_NOT_RUN, "call aclprofInit first");
}

void stopProfile(ProgramsProfile& profile) {
    profile.isRunning = false;
    if (hasContext()) synchronizeContext();
    if (!std::exchange(profile.ownsModel, false)) return;
    const bool isWritten = finishProfiling();
    session().settings.profile.folder.clear();
    if (!isWritten) refuse(ACL_ERROR_INVALID_FILE, "the profile could not be written");
}

}  // namespace

aclError aclprofInit(const char* profilerResultPath, size_t length) {
    return guarded([&] {
        ProgramsProfile& profile = programsProfile();
        const std::lock_guard lock(profile.mutex);
        if (!profile.folder.empty()) refuse(ACL_ERROR_PROF_ALREADY_RUN, "the profiler is initialised already");
        const std::string path(required(profilerResultPath, "the path"), strnlen(profilerResultPath, length));
        if (path.empty()) refuse(ACL_ERROR_INVALID_PARAM, "the path is empty");
        profile.folder = std::filesystem::absolute(path);
    });
}

aclError aclprofFinalize() {
    return guarded([] {
        ProgramsProfile& profile = programsProfile();
        const std::lock_guard lock(profile.mutex);
        requireInitialised(profile);
        profile.folder.clear();
        if (profile.isRunning) stopProfile(profile);
    });
}

aclprofConfig* aclprofCreateConfig(uint32_t* deviceIdList, uint32_t deviceNums, aclprofAicoreMetrics /*aicoreMetrics*/,
                                   const aclprofAicoreEvents* /*aicoreEvents*/, uint64_t /*dataTypeConfig*/) {
    void* made = nullptr;
    guarded([&] {
        for (uint32_t i = 0; i < deviceNums; ++i) requireDevice(required(deviceIdList, "the list of devices")[i]);
        made = HandleTable<ProfilerConfig>::instance().add(std::make_shared<ProfilerConfig>());
    });
    return static_cast<aclprofConfig*>(made);
}

aclError aclprofDestroyConfig(const aclprofConfig* profilerConfig) {
    return guarded([&] {
        requireConfig(profilerConfig);
        HandleTable<ProfilerConfig>::instance().remove(const_cast<aclprofConfig*>(profilerConfig));
    });
}

// These choose counters of the card and the host, which the model does not have.
aclError aclprofSetConfig(aclprofConfigType /*configType*/, const char* config, size_t /*configLength*/) {
    return guarded([&] { required(config, "the config"); });
}

aclError aclprofStart(const aclprofConfig* profilerConfig) {
    return guarded([&] {
        requireConfig(profilerConfig);
        ProgramsProfile& profile = programsProfile();
        const std::lock_guard lock(profile.mutex);
        requireInitialised(profile);
        if (profile.isRunning) refuse(ACL_ERROR_PROF_ALREADY_RUN, "the profiler has been started already");
        if (hasContext()) synchronizeContext();
        profile.isRunning = true;
        if (settings().profile.on()) return;
        profile.ownsModel = true;
        session().settings.profile.folder = fmt::format("{}/PROF_{:06}", profile.folder, ++profile.starts);
        restartProfiling();
    });
}

aclError aclprofStop(const aclprofConfig* profilerConfig) {
    return guarded([&] {
        requireConfig(profilerConfig);
        ProgramsProfile& profile = programsProfile();
        const std::lock_guard lock(profile.mutex);
        if (!profile.isRunning) refuse(ACL_ERROR_PROF_NOT_RUN, "the profiler has not been started");
        stopProfile(profile);
    });
}
