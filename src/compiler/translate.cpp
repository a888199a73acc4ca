#include "compiler/translate.h"

#include <future>
#include <memory>

#include "compiler/device_code.h"
#include "compiler/error.h"
#include "compiler/files.h"
#include "compiler/process.h"
#include "compiler/rewriter.h"

namespace belay::compiler {
namespace {

class Translator {
public:
    Translator(const Toolchain& toolchain, Translation& job)
        : toolchain_(toolchain), arguments_(toolchain.arguments()), job_(job), source_(job.source.word) {}

    void run() {
        if (job_.source.kind == Input::Kind::OtherSource) return translateOtherSource();
        if (arguments_.goal == Goal::Preprocess) return preprocessOnly(toolchain_.preprocessCommand(CoreKind::Vector));
        if (source_ == "-") {
            source_ = job_.scratch + "stdin.asc";
            writeFile(source_, readFile("/dev/stdin"));
        }
        translateAscendC();
    }

private:
    Words sourceAndOutput() const { return job_.output.empty() ? Words{source_} : Words{source_, "-o", job_.output}; }

    void preprocessOnly(const Words& command) const {
        // The names of a rule and of its file may come from that of the output.
        if (!arguments_.dependencyFlags.empty())
            return toolchain_.run(command + arguments_.dependencyFlags + sourceAndOutput());
        const std::string text = toolchain_.runPreprocessor(command + Words{source_});
        isOneOf(job_.output, {"", "-"}) ? writeStandardOutput(text) : writeFile(job_.output, text);
    }

    const char* goalFlag() const {
        switch (arguments_.goal) {
            case Goal::CheckSyntax:
                return "-fsyntax-only";
            case Goal::Assembly:
                return "-S";
            default:
                return "-c";
        }
    }

    void translateOtherSource() {
        Words command = toolchain_.otherSourceCommand();
        command += {"-x", !job_.source.language.empty() ? job_.source.language
                          : source_.ends_with(".c")     ? "c"
                                                        : "none"};
        if (arguments_.goal == Goal::Preprocess) return preprocessOnly(command += {"-E"});
        toolchain_.run(command + dependencyFlags(dependencyFile()) + sourceAndOutput() + Words{goalFlag()});
        if (arguments_.goal == Goal::Link && source_ != "-" && !source_.ends_with(".s")) {
            noteFilesRead(Tokens(toolchain_.runPreprocessor(command + Words{"-E", source_}), TextForm::Preprocessed));
        }
    }

    void translateAscendC() {
        const auto vectorUnit = preprocess(CoreKind::Vector, dependencyFile());
        if (!vectorUnit->dependsOnCoreKind()) return compileOnce(*vectorUnit, std::nullopt);
        if (arguments_.linksDeviceCode && !vectorUnit->outOfLineDeviceFunctions().empty()) {
            throw Error(
                "{} differs between cube and vector cores, so -dc cannot offer its function {} to other files; "
                "make it inline in a header",
                source_, vectorUnit->outOfLineDeviceFunctions()[0]);
        }

        const std::string cubeDependencies = job_.scratch + ".cube.d";
        const auto cubeUnit = preprocess(CoreKind::Cube, cubeDependencies);
        if (const auto more = tryReadFile(cubeDependencies))
            writeFile(dependencyFile(), readFile(dependencyFile()) + *more);
        if (!cubeUnit->mayRunOn(CoreKind::Cube)) return compileOnce(*vectorUnit, CoreKind::Vector);
        if (!vectorUnit->mayRunOn(CoreKind::Vector)) return compileOnce(*cubeUnit, CoreKind::Cube);

        if (arguments_.goal == Goal::Assembly) {
            throw Error("{} is compiled once for cube and once for vector cores, so -S has no single output", source_);
        }
        auto cubeBuild = std::async(usableCpus() > 1 ? std::launch::async : std::launch::deferred,
                                    [&] { return compile(*cubeUnit, CoreKind::Cube, true); });
        // Most mistakes are in both builds, and are shown once.
        report(compile(*vectorUnit, CoreKind::Vector, true));
        report(cubeBuild.get());
        finish(*vectorUnit, makesObject() ? join(objectFor(CoreKind::Vector), objectFor(CoreKind::Cube)) : "");
    }

    void compileOnce(const TranslationUnit& unit, std::optional<CoreKind> core) const {
        report(compile(unit, core, false));
        finish(unit, objectFor(core));
    }

    bool makesObject() const { return arguments_.goal >= Goal::Object; }

    std::string dependencyFile() const {
        const Words named = valuesOf(arguments_.dependencyFlags, "-MF");
        return named.empty() ? withExtension(job_.dependencyTarget, ".d") : named.back();
    }

    // The preprocessor would name the rule and its file after the source.
    Words dependencyFlags(const std::string& file) const {
        Words flags = arguments_.dependencyFlags;
        if (flags.empty()) return flags;
        if (valuesOf(flags, "-MT").empty() && valuesOf(flags, "-MQ").empty()) flags += {"-MQ", job_.dependencyTarget};
        return flags += {"-MF", file};
    }

    void noteFilesRead(const Tokens& tokens) {
        for (const SourceFile& file : tokens.files()) {
            if (file.wasRead) job_.filesRead.push_back(file.path);
        }
    }

    std::unique_ptr<TranslationUnit> preprocess(CoreKind core, const std::string& dependencies) {
        Words command = toolchain_.preprocessCommand(core);
        command += dependencyFlags(dependencies);
        command.push_back(source_);
        const UnitOptions options = {
            .belayHeaders = toolchain_.headerFolder() + "/belay/",
            .kernelType = arguments_.kernelType,
            .readSource = [](const std::string& file) { return tryReadFile(file).value_or(""); }};
        auto unit = std::make_unique<TranslationUnit>(toolchain_.runPreprocessor(command), options);
        noteFilesRead(unit->tokens());
        return unit;
    }

    std::string objectFor(std::optional<CoreKind> core) const {
        return job_.scratch + (core == CoreKind::Cube ? ".cube.o" : ".vector.o");
    }

    ToolResult compile(const TranslationUnit& unit, std::optional<CoreKind> core, bool hasTwoBuilds) const {
        const std::string object = objectFor(core);
        const std::string text = withExtension(object, ".ii");
        writeFile(text, rewrite(unit, {toolchain_.target().arch, arguments_.autoSync, core, hasTwoBuilds}));
        Words command = toolchain_.compileCommand(hasTwoBuilds);
        command += {goalFlag(), text, "-o", arguments_.goal == Goal::Assembly ? job_.output : object};
        return toolchain_.runCompiler(command);
    }

    std::string join(const std::string& vectorPath, const std::string& cubePath) const {
        ElfObject vector(readFile(vectorPath));
        ElfObject cube(readFile(cubePath));
        bridgeBuilds(vector, cube);
        writeFile(vectorPath, vector.serialize());
        writeFile(cubePath, cube.serialize());
        const std::string trimmed = job_.scratch + ".trimmed.o";
        std::string joined = job_.scratch + ".joined.o";
        const Words link = toolchain_.partialLinkCommand();
        toolchain_.runLinker(link + Words{"-Wl,--gc-sections,--gc-keep-exported", cubePath}, trimmed);
        toolchain_.runLinker(link + Words{vectorPath, trimmed}, joined);
        return joined;
    }

    void finish(const TranslationUnit& unit, const std::string& objectPath) const {
        if (!makesObject()) return;
        ElfObject object(readFile(objectPath));
        makeDeviceCodePrivate(object,
                              {.outOfLineFunctions = unit.outOfLineDeviceFunctions(),
                               .othersMayUseIt = arguments_.linksDeviceCode || unit.hasExplicitInstantiation()});
        writeFile(job_.output, object.serialize());
    }

    const Toolchain& toolchain_;
    const Arguments& arguments_;
    Translation& job_;
    std::string source_;
};

}  // namespace

void translate(const Toolchain& toolchain, Translation& job) {
    Translator(toolchain, job).run();
    job.isDone = true;
}

}  // namespace belay::compiler
