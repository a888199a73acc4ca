// What the program, or one package, has registered.
#pragma once

#include <mutex>
#include <optional>

#include "belay/project/definition.h"

namespace belay::project {

class Registry {
public:
    // That of the code which the program has linked or loaded itself.
    static Registry& ofProgram();
    // What the calling thread registers meanwhile comes here.
    void collect(const std::function<void()>& load);

    // Null if there are none.
    const HostFunctions* findHostFunctions(const std::string& type);
    const ops::OpDef* findDefinition(const std::string& type);
    std::vector<std::string> types() const;

    struct Entry {
        HostFunctions functions;
        ops::OpDef (*make)(const char* type) = nullptr;
        std::optional<ops::OpDef> definition;
        std::once_flag made;
    };
    std::map<std::string, Entry> entries;
    std::map<std::string, tiling::RecordLayouts (*)()> records;

private:
    const Entry* findComplete(const std::string& type);
};

// As a definition has them on one family of chips.
struct Parameters {
    std::vector<Parameter> inputs;
    std::vector<Parameter> outputs;
};

Parameters parametersOf(const ops::OpDef& definition, const ops::OpAICoreConfig& config);
// Refuses a definition that is not for this SoC.
Parameters parametersOn(const chip::Soc& soc, const ops::OpDef& definition);
// The same, but shapes can be inferred on any SoC.
Parameters parametersToInfer(const chip::Soc& soc, const ops::OpDef& definition);

}  // namespace belay::project
