// Carries out a `belay cc` command line.
#pragma once

#include <exception>
#include <string>

#include "compiler/files.h"
#include "compiler/process.h"
#include "compiler/translate.h"

namespace belay::compiler {

// The steps of a build, for a caller that has some of the objects already. Each throws Error or ToolFailure.
class Build {
public:
    // Intermediate files go under `scratch`, or $TMPDIR if that is empty.
    Build(const Toolchain& toolchain, std::string output, const std::string& scratch = "");

    // One for each source, in order.
    std::vector<Translation>& translations() { return translations_; }
    // Every translation that is not yet done runs, so that one build shows the errors of all files. Returns the first
    // failure, if any.
    [[nodiscard]] std::exception_ptr translateAll();
    void link(const Words& moreFlags = {}) const;

private:
    const Toolchain& toolchain_;
    std::string output_;
    DeferredInterrupts interrupts_;
    TemporaryFolder folder_;
    std::vector<Translation> translations_;
};

// Throws Error or ToolFailure.
void build(const Toolchain& toolchain);

}  // namespace belay::compiler
