// The BELAY_* variables.
#pragma once

#include <optional>
#include <string>

#include "chip/cards.h"
#include "chip/chip.h"
#include "report/profile/layout.h"

namespace belay::runtime {

enum class Engine : uint8_t { Host, Npu };
enum class NewMemory : uint8_t { Poison, Zero };

struct ProfileSettings {
    std::string folder = {};  // empty unless the timing model is on
    bool timingOnly = false;
    report::ProfileLayout layout = report::ProfileLayout::Chip;
    bool startsCold = false;   // each launch finds L2 empty
    uint32_t clockMhz = 0;     // 0 for the SoC's
    uint64_t slices = 100000;  // in the timeline of one launch
    // Which launches are reported.
    std::string kernel = {};
    uint64_t skip = 0;
    uint64_t launches = 64;

    bool on() const { return !folder.empty(); }
};

// Such as out[130], or with a kernel's name, attention:out[130].
struct OutputElement {
    std::string kernel;
    std::string parameter;
    uint64_t index;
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
    bool autoSyncInOperators = false;  // whose kernels are built without
    NewMemory newMemory = NewMemory::Poison;
    uint32_t cards = chip::kUsualCards;
    int threads = 0;            // 0 for the CPUs that the process may use
    double timeoutSeconds = 0;  // for each launch; 0 for no limit
    bool tracesNan = false;
    std::optional<OutputElement> explained = {};
    std::string coveragePath = {};
    ProfileSettings profile = {};
};

// Refuses a bad value.
Settings readEnvironment();
// Refuses bad text, which came from `source`.
OutputElement parseOutputElement(std::string_view text, const char* source);
// Those of one architecture, or all.
std::string socNames(const chip::Architecture* arch);

}  // namespace belay::runtime
