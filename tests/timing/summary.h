// Profiles a command, and reads what it wrote.
#pragma once

#include <nlohmann/json.hpp>

#include "support/workspace.h"

namespace belay::test {

inline nlohmann::json summaryOf(const Workspace& workspace, const std::string& arguments) {
    workspace.outputOf("belay profile --out summed " + arguments);
    return nlohmann::json::parse(workspace.outputOf("cat summed/summary.json"));
}

inline double timeOf(const nlohmann::json& summary, size_t launch = 0) {
    return summary.at("launches").at(launch).at("microseconds");
}

}  // namespace belay::test
