// A workspace in which a few lines of device code become a program.
#pragma once

#include <gtest/gtest.h>

#include "support/workspace.h"

namespace belay::test {

class KernelProgram : public testing::Test, public Workspace {
protected:
    KernelProgram() { copyFrom("tests/compiler/fixtures"); }

    // The lines of `code` count from 1.
    void writeProgram(const std::string& code, const std::string& mainBody = "") const {
        write("k.asc", "#include \"harness.h\"\n#include \"kernel_operator.h\"\nusing namespace AscendC;\n#line 1\n" +
                           code + "\nint main() {" + mainBody + "}\n");
    }
};

}  // namespace belay::test
