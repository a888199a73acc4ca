// A workspace with a small program, and a host compiler that notes what it is asked for.
#pragma once

#include <gtest/gtest.h>

#include "support/workspace.h"

namespace belay::test {

class Command : public testing::Test, public Workspace {
protected:
    Command() {
        write(
            "main.cpp",
            "#include \"value.h\"\nextern \"C\" int printf(const char*, ...);\n"
            "int main(int count, char** words) { printf(\"%d %d %s\\n\", VALUE, __NPU_ARCH__, words[count - 1]); }\n");
        write("include/value.h", "#define VALUE 1\n");
        // Each step of a build runs the shell commands in its variable first. $PPID is then the command.
        write("cxx", R"(#!/bin/sh
case "$*" in
*-lbelay*) echo >> links; eval "$AT_LINK" ;;
-E*) ;;
*) for last; do :; done; echo "$last" >> compiles; eval "$AT_COMPILE" ;;
esac
exec g++ "$@"
)");
        outputOf("chmod +x cxx; : > links; : > compiles");
    }

    std::string runMain(const std::string& flags = "") { return outputOf(kRunMain + flags + " -- word"); }
    size_t builds() { return outputOf("cat links").size(); }
    // The sources compiled since the last call.
    std::string compiled() { return outputOf("sed 's/.*-//; s/[.].*//' compiles | sort | xargs; : > compiles"); }

    const std::string kRunMain = "BELAY_CXX=./cxx belay run -I include main.cpp ";
};

}  // namespace belay::test
