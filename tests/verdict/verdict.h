// The fixtures, each built once, and a table of commands with what they must give.
#pragma once

#include <fmt/core.h>

#include "support/workspace.h"

namespace belay::test {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

struct Case {
    std::string command;
    int status;
    std::string output = {};
};

// The folder that holds ./host, host.so, ./races and their sources.
inline const Workspace& built() {
    static const Workspace folder;
    [[maybe_unused]] static const std::string output = [] {
        folder.copyFrom("tests/verdict/fixtures");
        return folder.outputOf(
            "belay cc -fPIC -c host.asc && belay cc host.o -o host && belay cc -shared host.o -o host.so && "
            "belay cc races.asc -o races");
    }();
    return folder;
}

// `found` prints the kinds in f.json. A command that hangs is killed.
inline void expectCases(std::initializer_list<Case> cases) {
    for (const Case& one : cases) {
        built().write("case.sh",
                      "found() { echo found: $(sed -n 's/.*\"kind\": \"\\(.*\\)\",/\\1/p' f.json | sort).; }\n" +
                          one.command + "\n");
        const Outcome outcome = built().run("rm -f f.json; timeout -s KILL 120 sh case.sh; exit $?");
        EXPECT_EQ(outcome.status, one.status) << one.command << "\n" << outcome.output;
        EXPECT_TRUE(mentions(outcome.output, one.output)) << one.command;
    }
}

// A command that runs Python, with `load(path)` and `take(library, steps)`.
inline std::string python(const std::string& code) {
    return "/usr/bin/python3 - <<'END'\n"
           "import ctypes, _ctypes, multiprocessing, os, shutil, signal, subprocess, sys, threading\n"
           "load = ctypes.CDLL\n"
           "def take(library, steps):\n"
           "    for step in steps.split(): library.take(step.encode())\n" +
           code + "\nEND\n";
}

}  // namespace belay::test
