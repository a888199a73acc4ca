#pragma once

#include <fmt/core.h>

#include "support/workspace.h"

namespace belay::test {

// One folder for all tests, so that they share what is built.
class Fixtures : public testing::Test {
protected:
    static const Workspace& folder() {
        static const Workspace shared;
        static const bool isFilled = (shared.copyFrom("tests/trace/fixtures"), true);
        EXPECT_TRUE(isFilled);
        return shared;
    }

    // Such as "values.asc:12", for the line with that comment.
    static std::string lineOf(const std::string& file, const std::string& comment) {
        return fmt::format("{}:{}", file,
                           std::stoi(folder().outputOf(fmt::format("grep -n '// {}$' {}", comment, file))));
    }
};

}  // namespace belay::test
