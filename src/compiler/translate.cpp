#include "compiler/translate.h"

#include <fstream>

#include "compiler/error.h"
#include "compiler/files.h"
#include "compiler/plugin_protocol.h"
#include "compiler/process.h"

namespace belay::compiler {
namespace {

// g++ would report every zero byte.
void refuseUtf16(const std::string& source) {
    char mark[2] = {};
    if (isRegularFile(source) && std::ifstream(source).read(mark, sizeof(mark)) &&
        isOneOf({mark, sizeof(mark)}, {"\xFF\xFE", "\xFE\xFF"})) {
        throw Error("{} is saved as UTF-16; save it as UTF-8", source);
    }
}

class Translator {
public:
    Translator(const Toolchain& toolchain, Translation& job)
        : toolchain_(toolchain),
          arguments_(toolchain.arguments()),
          job_(job),
          source_(job.source.word),
          inputsFile_(job.scratch + ".inputs") {}

    void run() {
        const Input::Kind kind = job_.source.kind;
        if (kind == Input::Kind::OtherSource) return translateOtherSource();
        // It is read once for each side.
        if (!isRegularFile(source_) && source_ != "/dev/null") {
            source_ = job_.scratch + "stdin.asc";
            writeFile(source_, readFile(job_.source.word == "-" ? "/dev/stdin" : job_.source.word));
        }
        refuseUtf16(source_);
        if (kind == Input::Kind::Cpp && !contains(scan({}), kHasDeviceCode))
            return compileForHost(toolchain_.hostSourceCommand());

        Words command = toolchain_.deviceSourceCommand() + stepFlags();
        if (job_.listsInputs) command.push_back(pluginFlag("inputs=" + inputsFile_));
        toolchain_.make(command, job_.output);
        if (job_.listsInputs) takeInputs();
    }

private:
    const char* goalFlag() const {
        switch (arguments_.goal) {
            case Goal::Preprocess:
                return "-E";
            case Goal::CheckSyntax:
                return "-fsyntax-only";
            case Goal::Assembly:
                return "-S";
            default:
                return "-c";
        }
    }

    // The compiler would name the rule and its file after the object, which may be a temporary one.
    Words dependencyFlags() const {
        Words flags = arguments_.dependencyFlags;
        if (flags.empty() || arguments_.goal == Goal::Preprocess) return flags;
        if (valuesOf(flags, "-MT").empty() && valuesOf(flags, "-MQ").empty()) flags += {"-MQ", job_.dependencyTarget};
        if (valuesOf(flags, "-MF").empty()) flags += {"-MF", withExtension(job_.dependencyTarget, ".d")};
        return flags;
    }

    Words stepFlags() const {
        Words flags = dependencyFlags() + Words{goalFlag(), source_};
        if (!job_.dumpPrefix.empty() && toolchain_.hostCompiler() == toolchain_.frontEnd())
            flags += {"-dumpdir", job_.dumpPrefix};
        return job_.output.empty() || arguments_.goal == Goal::CheckSyntax ? flags : flags + Words{"-o", job_.output};
    }

    void translateOtherSource() {
        const std::string& stated = job_.source.language;
        const std::string language = !stated.empty()           ? stated
                                     : source_.ends_with(".c") ? "c"
                                     : source_.ends_with(".s") ? "assembler"
                                                               : "assembler-with-cpp";
        refuseUtf16(source_);
        if (job_.listsInputs && source_ != "-") scan({"-x", language == "assembler" ? "assembler-with-cpp" : language});
        compileForHost(toolchain_.otherSourceCommand() + Words{"-x", language});
    }

    // A source that cannot be scanned goes to the host compiler, which says why.
    std::string scan(const Words& language) const {
        Words command = toolchain_.scanCommand(job_.source.kind) + language + Words{source_};
        if (job_.listsInputs) command += {"-Xclang", "-plugin-arg-belay-scan", "-Xclang", "inputs=" + inputsFile_};
        return toolchain_.runQuietly(command).text;
    }

    // The host compiler has headers of its own, which the scan has not seen.
    void compileForHost(const Words& command) {
        // g++ gives the wrong cause when it cannot write preprocessed text.
        if (arguments_.goal == Goal::Preprocess && arguments_.dependencyFlags.empty()) {
            const std::string text = job_.scratch + ".ii";
            toolchain_.make(command + Words{goalFlag(), source_, "-o", text}, text);
            const bool toTerminal = job_.output.empty() || job_.output == "-";
            return toTerminal ? writeStandardOutput(readFile(text)) : writeFile(job_.output, readFile(text));
        }
        if (!job_.listsInputs || !arguments_.dependencyFlags.empty())
            return toolchain_.make(command + stepFlags(), job_.output);
        const std::string rule = job_.scratch + ".d";
        toolchain_.make(command + Words{"-MD", "-MP", "-MF", rule} + stepFlags(), job_.output);
        takeInputs();
        if (job_.filesRead) *job_.filesRead += filesInRule(tryReadFile(rule).value_or(""));
    }

    void takeInputs() {
        const std::optional<std::string> list = tryReadFile(inputsFile_);
        if (!list || source_ != job_.source.word) return;
        job_.filesRead = Words{source_};
        for (const std::string_view entry : split(*list, '\0')) {
            (entry.starts_with(kInputRead) ? *job_.filesRead : job_.pathsProbed).emplace_back(entry.substr(1));
        }
    }

    const Toolchain& toolchain_;
    const Arguments& arguments_;
    Translation& job_;
    std::string source_;
    const std::string inputsFile_;
};

}  // namespace

void translate(const Toolchain& toolchain, Translation& job) {
    Translator(toolchain, job).run();
    job.isDone = true;
}

}  // namespace belay::compiler
