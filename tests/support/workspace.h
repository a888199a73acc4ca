// A temporary folder in which a test runs shell commands, with `belay` on PATH and a cache of its own.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace belay::test {

struct Outcome {
    int status;
    std::string output;  // standard output and standard error
};

class Workspace {
public:
    // The space in the name tests quoting.
    Workspace() : path_(testing::TempDir() + "belay test XXXXXX") { EXPECT_NE(mkdtemp(path_.data()), nullptr); }
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    ~Workspace() { std::filesystem::remove_all(path_); }

    const std::string& path() const { return path_; }

    // Copies the contents of a folder of the source tree.
    void copyFrom(const std::string& folder) const {
        std::filesystem::copy(BELAY_SOURCE_DIR "/" + folder, path_, std::filesystem::copy_options::recursive);
    }

    void write(const std::string& name, const std::string& text) const {
        const std::filesystem::path file = path_ + "/" + name;
        std::filesystem::create_directories(file.parent_path());
        std::ofstream(file, std::ios::binary) << text;
    }

    Outcome run(const std::string& command) const {
        const std::string script = "exec 2>&1 </dev/null; cd '" + path_ + "'; export BELAY_CACHE_DIR=\"$PWD/cache\"; " +
                                   "PATH=\"$(dirname '" BELAY_COMMAND "'):$PATH\"; " + command;
        std::FILE* pipe = popen(script.c_str(), "r");
        std::string output;
        for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) output += static_cast<char>(c);
        const int status = pclose(pipe);
        return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, output};
    }

    // What a command prints. The test fails if the command does.
    std::string outputOf(const std::string& command) const {
        const Outcome outcome = run(command);
        EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.output;
        return outcome.output;
    }

    // The same for a command that must fail.
    std::string errorOf(const std::string& command) const {
        const Outcome outcome = run(command);
        EXPECT_NE(outcome.status, 0) << command << "\n" << outcome.output;
        return outcome.output;
    }

    // The same for a program that would succeed but for a fault or an error.
    std::string reportOf(const std::string& command) const {
        const Outcome outcome = run(command);
        EXPECT_EQ(outcome.status, 66) << command << "\n" << outcome.output;
        return outcome.output;
    }

private:
    std::string path_;
};

inline testing::AssertionResult mentions(const std::string& text, const std::string& part) {
    if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "no \"" << part << "\" in:\n" << text;
}

}  // namespace belay::test
