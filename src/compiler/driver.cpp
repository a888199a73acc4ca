#include "compiler/driver.h"

#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "compiler/error.h"

namespace belay::compiler {
namespace {

bool isSameFile(const std::string& a, const std::string& b) {
    struct stat first = {};
    struct stat second = {};
    return stat(a.c_str(), &first) == 0 && stat(b.c_str(), &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

void checkInputs(const Arguments& arguments, const std::string& output) {
    size_t files = 0;
    size_t sources = 0;
    for (const Input& input : arguments.inputs) {
        if (input.kind == Input::Kind::LinkerFlag) continue;
        ++files;
        sources += input.isSource();
        if (input.word != "-" && access(input.word.c_str(), R_OK) != 0) readFile(input.word);
        if (isSameFile(input.word, output)) throw Error("the output would overwrite the input {}", input.word);
        if (!input.isSource() && arguments.goal < Goal::StaticLibrary) {
            throw Error("{} is not a source file; say -x asc before it to compile it as one", input.word);
        }
    }
    if (files == 0) throw Error("no input files");
    if (arguments.goal == Goal::StaticLibrary && output.empty()) throw Error("-lib needs -o to name the library");
    if (sources > 1 && !output.empty() && arguments.goal < Goal::StaticLibrary) {
        throw Error("-o names one output, but there are {} sources and nothing is linked", sources);
    }
}

std::vector<Translation> planTranslations(const Arguments& arguments, const std::string& output,
                                          const TemporaryFolder& folder) {
    std::vector<Translation> jobs;
    for (const Input& input : arguments.inputs) {
        if (!input.isSource()) continue;
        const std::string scratch = folder / fmt::format("{}-{}", jobs.size(), withExtension(nameOf(input.word), ""));
        const std::string byDefault = withExtension(nameOf(input.word), arguments.goal == Goal::Assembly ? ".s" : ".o");
        const std::string named = output.empty() ? byDefault : output;
        jobs.push_back(
            {.source = input,
             .output = arguments.goal == Goal::Preprocess      ? output
                       : arguments.goal >= Goal::StaticLibrary ? scratch + ".o"
                                                               : named,
             .dependencyTarget = named,
             .scratch = scratch,
             .dumpPrefix = arguments.goal < Goal::StaticLibrary ? "" : (output.empty() ? "a" : output) + "-"});
    }
    return jobs;
}

}  // namespace

Build::Build(const Toolchain& toolchain, std::string output, const std::string& scratch)
    : toolchain_(toolchain), output_(std::move(output)), folder_(scratch) {
    checkInputs(toolchain.arguments(), output_);
    translations_ = planTranslations(toolchain.arguments(), output_, folder_);
}

std::exception_ptr Build::translateAll() {
    const Arguments& arguments = toolchain_.arguments();
    // Otherwise the jobs would share standard output or a dependency file.
    const bool areIndependent = arguments.goal != Goal::Preprocess && arguments.dependencyFlags.empty();
    const size_t threads = std::min(areIndependent ? usableCpus() : 1, translations_.size());

    std::vector<std::exception_ptr> failures(translations_.size());
    std::atomic<size_t> next = 0;
    const auto work = [&] {
        for (size_t i = next++; i < translations_.size(); i = next++) {
            try {
                if (!translations_[i].isDone) translate(toolchain_, translations_[i]);
            } catch (...) {
                failures[i] = std::current_exception();
            }
        }
    };
    {
        std::vector<std::jthread> helpers;
        while (helpers.size() + 1 < threads) helpers.emplace_back(work);
        work();
    }
    std::erase(failures, nullptr);
    return failures.empty() ? nullptr : failures.front();
}

void Build::link(const Words& moreFlags) const {
    const Goal goal = toolchain_.arguments().goal;
    Words inputs;
    auto translation = translations_.begin();
    for (const Input& input : toolchain_.arguments().inputs) {
        if (input.kind == Input::Kind::LinkerFlag && goal != Goal::Link) continue;
        inputs.push_back(input.isSource() ? (translation++)->output : input.word);
    }
    if (goal == Goal::Link) {
        const std::string output = output_.empty() ? "a.out" : output_;
        toolchain_.make(toolchain_.linkCommand(inputs + moreFlags) + Words{"-o", output}, output);
    } else if (goal == Goal::StaticLibrary) {
        toolchain_.run(Words{"ar", "qcs", folder_ / "library.a"} + inputs);
        writeFile(output_, readFile(folder_ / "library.a"));
    }
}

void build(const Toolchain& toolchain) {
    const Arguments& arguments = toolchain.arguments();
    if (!arguments.queries.empty()) return toolchain.run(Words{toolchain.hostCompiler()} + arguments.queries);
    Build steps(toolchain, arguments.output);
    if (const std::exception_ptr failure = steps.translateAll()) std::rethrow_exception(failure);
    steps.link();
}

}  // namespace belay::compiler
