// The BELAY_* variables, and which SoC the program runs on.
#pragma once

#include <string>

#include "chip/chip.h"

namespace belay::runtime {

enum class Engine : uint8_t { Host, Npu };
enum class NewMemory : uint8_t { Poison, Zero };

struct ProfileSettings {
    std::string folder = {};  // empty unless the timing model is on
    bool timingOnly = false;
    bool asSimulator = false;
    uint64_t slices = 100000;  // in the timeline of one launch
    // Which launches are reported.
    std::string kernel = {};
    uint64_t skip = 0;
    uint64_t launches = 64;

    bool on() const { return !folder.empty(); }
};

struct Settings {
    const chip::Soc* soc = nullptr;  // null leaves the choice to the program's architecture
    bool check = true;
    bool strict = false;     // warnings count too
    int errorExitCode = 66;  // replaces status 0 after a finding that counts
    std::string findingsPath = {};
    std::string baselinePath = {};
    std::string suppress = {};
    Engine engine = Engine::Host;
    NewMemory newMemory = NewMemory::Poison;
    int threads = 0;            // 0 for the CPUs that the process may use
    double timeoutSeconds = 0;  // for each launch; 0 for no limit
    ProfileSettings profile = {};
};

// Read from the environment when the library is loaded. A bad value ends the process there.
const Settings& settings();

const chip::Soc& currentSoc();
// For tests of both architectures in one process. Not to be called while work is queued.
void setCurrentSoc(const chip::Soc& soc);
// For benchmarks of the checker, under the same condition.
void setChecking(bool check);
// For benchmarks of the timing model, likewise. Launches are timed, and none is reported.
void setProfiling(bool profile);
// For tests that provoke findings.
void setErrorExitCode(int status);
// For tests of both engines, likewise. The operators' kernels are built without auto-sync; this turns it on for them.
void setEngine(Engine engine, bool autoSync = false);
bool operatorsUseAutoSync();

// Ends a program that cannot start as it was configured.
[[noreturn]] void refuseToStart(const std::string& reason);

}  // namespace belay::runtime
