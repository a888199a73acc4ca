// Runs one kernel on the virtual NPU.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "belay/launch_abi.h"
#include "belay/operand.h"
#include "chip/chip.h"
#include "machine/finding.h"
#include "machine/global_memory.h"
#include "machine/pipe.h"

namespace belay::machine {

class Core;
class Instruction;
class Observer;

// How to mend a race on a tensor in the language's own terms. Null where that is a flag.
struct RaceAdvice {
    const char* fix = nullptr;
    bool blamesBuffer = false;  // every race on that buffer has the same cause
};

// What the engine needs from the language that a kernel is written in.
struct FrontEnd {
    // Sees each instruction of a vector core first, and may issue ordering ahead of it, if the kernel asks for that.
    void (*autoSync)(Core&, Instruction&);
    // Looks at what an observed kernel leaves behind on a core.
    void (*checkEnd)(Core&);
    RaceAdvice (*adviseOnRace)(Core&, const device::Owner&, Pipe earlier, Pipe later);
    // Its words for findings.
    const char* unsetOperand;
    const char* allocation;
    const char* fixForStrayAddress;
    const char* fixForMissingCore;  // with {} for the kind of core
};

inline constexpr uint32_t kMaxBlocks = 65535;
inline constexpr uint64_t kThreadStackBytes = 1152;

struct LaunchRequest {
    const FrontEnd& frontEnd;
    device::KernelInfo kernel = {};
    device::KernelBody body = {};
    uint32_t blocks = 1;  // 1 to kMaxBlocks
    uint64_t dynamicUbBytes = 0;
    const chip::Soc* soc = nullptr;
    const GlobalMemory* memory = nullptr;
    std::vector<Observer*> observers = {};
    // Observers see every instruction, but only what cores steer by is carried out.
    bool skipsArithmetic = false;
    // The launch ends with a fault after this much of the host's time. 0 is no limit.
    double timeoutSeconds = 0;
    // Of a SIMT kernel.
    dim3 grid = {0, 0, 0};
    dim3 threads = {0, 0, 0};
    uint64_t threadStackBytes = kThreadStackBytes;
};

struct LaunchResult {
    // The fault of the first core, in block order, that had one.
    std::optional<Finding> fault;
    // What the cores printed, in block order.
    std::string output;
    // A call at which all cores of a kind waited for one another.
    std::optional<Site> gathering;
};

// Returns when every core has ended. Several threads may run launches at once.
LaunchResult runLaunch(const LaunchRequest& request);

}  // namespace belay::machine
