// Turns preprocessed Ascend C into C++. belay/kernel_launch.h shows the result.
#pragma once

#include <optional>
#include <string>

#include "compiler/translation_unit.h"

namespace belay::compiler {

struct RewriteOptions {
    uint16_t arch = 0;
    bool autoSync = true;
    // Set when the result is for one kind of core.
    std::optional<CoreKind> core;
    // The file is compiled twice, and cube cores run the other build's code.
    bool hasTwoBuilds = false;
};

// Throws SourceError.
std::string rewrite(const TranslationUnit& unit, const RewriteOptions& options);

}  // namespace belay::compiler
