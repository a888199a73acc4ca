#include "os/lineage.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace belay::os {
namespace {

namespace fs = std::filesystem;

// Fields of /proc/PID/stat, counted from 1.
constexpr int kStateField = 3;
constexpr int kParentField = 4;
constexpr int kStartTimeField = 22;

std::vector<std::string> partsOf(const std::string& path, char separator) {
    std::ifstream file(path, std::ios::binary);
    std::vector<std::string> parts;
    for (std::string part; std::getline(file, part, separator);) parts.push_back(part);
    return parts;
}

std::string statusField(const std::string& process, int field) {
    std::string text;
    std::getline(std::ifstream(process + "/stat"), text, '\0');
    // The name before it may hold anything.
    std::istringstream fields(text.substr(text.rfind(')') + 1));
    std::string word;
    for (int index = kStateField; index <= field; ++index) {
        if (!(fields >> word)) return "";
    }
    return word;
}

bool isShell(const std::string& process) {
    constexpr std::array kShells = {"sh", "dash", "bash", "zsh", "ksh", "fish", "tcsh", "busybox"};
    std::error_code ignored;
    return std::ranges::count(kShells, fs::read_symlink(process + "/exe", ignored).filename().string()) != 0;
}

// A script's name, or the text after -c. Editors start their terminals' shells with a file of settings.
bool hasScript(const std::vector<std::string>& words) {
    for (size_t index = 1; index < words.size(); ++index) {
        if (words[index] == "--rcfile" || words[index] == "--init-file") {
            ++index;
        } else if (!words[index].starts_with('-')) {
            return true;
        }
    }
    return false;
}

bool isInteractive(const std::string& shell) {
    std::error_code ignored;
    const std::string input = fs::read_symlink(shell + "/fd/0", ignored);
    return (input.starts_with("/dev/pts/") || input.starts_with("/dev/tty")) &&
           !hasScript(partsOf(shell + "/cmdline", '\0'));
}

// The descriptor of the file that one of the shell's words names. The shell may have changed its folder since.
std::string openScriptOf(const std::string& shell, const std::vector<std::string>& words) {
    std::error_code error;
    for (fs::directory_iterator entry(shell + "/fd", error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        std::error_code ignored;
        const fs::path name = fs::read_symlink(*entry, ignored).filename();
        const auto namesIt = [&](const std::string& word) { return fs::path(word).filename() == name; };
        if (std::ranges::any_of(words, namesIt) && fs::is_regular_file(*entry, ignored)) return entry->path();
    }
    return "";
}

// /proc shows only the environment that a process was started with, so what a shell adds is read from its script.
bool scriptExports(const std::string& shell, const std::string& variable) {
    std::vector<std::string> texts = partsOf(shell + "/cmdline", '\0');
    if (const std::string script = openScriptOf(shell, texts); !script.empty())
        std::ranges::move(partsOf(script, '\0'), std::back_inserter(texts));
    for (std::string& text : texts) {
        std::ranges::replace_if(
            text, [](char c) { return c == ';' || c == '&' || c == '|'; }, '\n');
        std::istringstream commands(text);
        for (std::string command; std::getline(commands, command);) {
            const size_t name = command.find(variable, command.find("export "));
            if (name < command.find('#')) return true;
        }
    }
    return false;
}

bool wasStartedWith(const std::string& process, const std::string& variable) {
    return std::ranges::any_of(partsOf(process + "/environ", '\0'), [&](const std::string& entry) {
        return entry.starts_with(variable + '=') && entry.size() > variable.size() + 1;
    });
}

}  // namespace

std::vector<std::string> lineage() {
    std::vector<std::string> processes;
    std::error_code ignored;
    // /proc may number the processes otherwise than getpid does.
    for (std::string id = fs::read_symlink("/proc/self", ignored); !id.empty() && id != "0";) {
        id = statusField(processes.emplace_back("/proc/" + id), kParentField);
    }
    return processes;
}

std::string runOf(const std::string& variable) {
    const std::vector<std::string> processes = lineage();
    if (processes.empty()) return std::to_string(getpid());
    std::string root = processes[0];
    for (const std::string& process : processes) {
        const bool shell = isShell(process);
        if (shell && isInteractive(process)) break;
        if (wasStartedWith(process, variable) || (shell && scriptExports(process, variable))) {
            root = process;
        } else if (!shell && process != processes[0]) {
            break;
        }
    }
    // Numbers and times come again after a restart.
    std::string system;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> system;
    return fmt::format("{}-{}-{:.8}", fs::path(root).filename().string(), statusField(root, kStartTimeField), system);
}

}  // namespace belay::os
