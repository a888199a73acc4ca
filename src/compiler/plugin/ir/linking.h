// Joins the device code to the host's, so that a source gives one ordinary object file.
#pragma once

#include <llvm/IR/Module.h>

#include "compiler/plugin/launchers.h"

namespace belay::plugin {

struct DeviceCode {
    std::vector<DeviceBuild> builds;
    // The source does not tell the cores apart, so its one build runs on both kinds.
    bool servesEveryCore = false;
    Launchers launchers;
};

void link(llvm::Module& host, const DeviceCode& code);

}  // namespace belay::plugin
