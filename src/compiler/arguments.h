// The command line of `belay cc`, sorted by the step that needs each flag.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "belay/launch_abi.h"
#include "compiler/rules.h"
#include "compiler/text.h"

namespace belay::compiler {

// In the order of the steps: the earliest one that a flag asks for is the last to run.
enum class Goal : uint8_t { Preprocess, CheckSyntax, Assembly, Object, StaticLibrary, Link };

struct Input {
    // A Cpp source is Ascend C if it turns out to have device code.
    enum class Kind : uint8_t { AscendC, Cpp, OtherSource, LinkerFile, LinkerFlag };

    std::string word;
    Kind kind;
    std::string language = {};  // what -x said about an OtherSource

    bool isSource() const { return kind <= Kind::OtherSource; }
};

struct Arguments {
    Goal goal = Goal::Link;
    std::vector<Input> inputs;  // in the order that the linker needs
    std::string output;

    Words preprocessorFlags;
    Words dependencyFlags;  // -MD and its kin
    Words languageFlags;    // for C++ only
    Words commonFlags;      // for every step
    Words queries;          // such as --version, which the host compiler answers

    Words deviceMacros;   // where the device's differ from the host's: NAME=VALUE, or -NAME to undefine
    Words tilingHeaders;  // the host's, whose records the kernel reads

    bool describesKernels = false;  // for launches from Python
    std::string stubHeaders;        // the folder for aclrtlaunch_NAME.h

    std::string arch;
    std::string soc;
    std::optional<device::KernelType> kernelType;
    std::vector<std::pair<Rule, Severity>> severities;
    std::optional<uint64_t> stackBytes;
    bool autoSync = true;
    bool discardsCache = false;
    bool sanitizesDevice = true;
    // Device code tells the runtime which lines it runs, and when scalar code makes a NaN or an infinity.
    bool countsLines = false;
    bool watchesFloats = false;
    // The kernel may use the parts of UB that are otherwise reserved for the API and for the vector stack.
    bool releasesApiUb = false;
    bool releasesStackUb = false;
    bool isKernelTest = false;
    // A link makes a binary for the runtime to load, and not a program.
    bool isDeviceOnly = false;
    bool isSimt = false;  // every kernel is a SIMT function
    bool verbose = false;
};

// Replaces each @file by the words in it.
Words expandResponseFiles(const Words& words);

// Whether the flag's value is the next word.
bool takesSeparateValue(std::string_view flag);

bool isSourceFile(const std::string& path);

// Throws Error for a flag that Belay cannot honour.
Arguments parseArguments(const Words& words);

// The values of a flag, whether they are joined to it or follow it.
Words valuesOf(const Words& flags, std::string_view flag);

}  // namespace belay::compiler
