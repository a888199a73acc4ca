// What Belay knows of the process: its settings, its findings, and a device for each architecture.
#pragma once

#include <map>

#include "machine/launch.h"
#include "os/fork_safe.h"
#include "runtime/device.h"
#include "runtime/settings.h"
#include "runtime/verdict.h"

namespace belay::runtime {

class Session {
public:
    Session();

    Device& deviceOf(chip::Arch arch) { return devices_[chip::indexOf(arch)]; }
    // Each program or library sees the chip that it was built for. Code that was built for none sees the first.
    Device& callersDevice();
    // Makes this SoC the one of its architecture, and that the first. Not while work is queued.
    void choose(const chip::Soc& soc);
    // Code was built for this SoC. That holds unless one was chosen, or its architecture has kernels already.
    void propose(const chip::Soc& soc);
    // The program or library around `code` was built for that architecture. One with only host code runs on any.
    void addModule(void* code, const chip::Architecture& arch, bool hasDeviceCode);

    // Null while nothing has told which chip the caller has: no setting, and no code that was built for one.
    const chip::Architecture* settledArchitecture();

    // They may change only while no work is queued.
    Settings settings = readEnvironment();
    Verdict verdict{settings};
    // What a test may ask for: that every launch is timed, and that none is for another architecture.
    std::atomic<bool> timesLaunches = false;
    std::atomic<const chip::Soc*> requiredSoc = nullptr;
    // What aclInit's file may set.
    std::atomic<uint64_t> threadStackBytes = machine::kThreadStackBytes;

private:
    struct Module {
        const chip::Architecture* arch = nullptr;
        bool hasDeviceCode = false;
        uint64_t unloadsBefore = 0;  // another module may come to lie at the same address
    };

    Device devices_[std::size(chip::kArchs)];
    std::atomic<bool> isSocSettled_[std::size(chip::kArchs)] = {};
    std::atomic<Device*> first_;
    std::atomic<bool> hasSeveralChips_ = false;
    bool hasDeviceCode_ = false;
    os::ForkSafe<> mutex_;
    std::map<const void*, Module> modules_;
};

// Made when the library is loaded. A bad setting ends the process there.
Session& session();
inline const Settings& settings() { return session().settings; }

// While one lives, its thread works for that device, whoever has called it.
class OnDevice {
public:
    explicit OnDevice(Device& device);
    OnDevice(const OnDevice&) = delete;
    OnDevice& operator=(const OnDevice&) = delete;
    ~OnDevice();

private:
    Device* outer_;
};

Device& currentDevice();
inline const chip::Soc& currentSoc() { return *currentDevice().soc; }

}  // namespace belay::runtime
