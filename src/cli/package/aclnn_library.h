// A package's libcust_opapi.so: the generated aclnn functions, and the hand-written layers.
#pragma once

#include "cli/package/checkout.h"
#include "cli/package/operators.h"

namespace belay::cli {

struct AclnnLibrary {
    Paths layers;              // the sources of all that is hand-written
    Paths publicHeaders = {};  // of the operators that were asked for
    Json operators = {};       // those whose functions are generated, unless a layer has them
    Words flags = {};
    bool isInLibrary = false;

    // Writes FOLDER/include and FOLDER/lib, and returns the names of the calls.
    Words build(const std::filesystem::path& folder) const;
};

}  // namespace belay::cli
