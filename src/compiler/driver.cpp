#include "compiler/driver.h"

#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <exception>
#include <thread>

#include "compiler/error.h"
#include "compiler/files.h"
#include "compiler/process.h"
#include "compiler/translate.h"

namespace belay::compiler {
namespace {

size_t usableCpus() {
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

// Every job runs, so that one build shows the errors of all files. The first failure is then thrown.
void translateAll(const Toolchain& toolchain, std::vector<Translation>& jobs, size_t threads) {
    std::vector<std::exception_ptr> failures(jobs.size());
    std::atomic<size_t> next = 0;
    const auto work = [&] {
        for (size_t i = next++; i < jobs.size(); i = next++) {
            try {
                translate(toolchain, jobs[i]);
            } catch (...) {
                failures[i] = std::current_exception();
            }
        }
    };
    std::vector<std::thread> helpers;
    while (helpers.size() + 1 < std::min(threads, jobs.size())) helpers.emplace_back(work);
    work();
    for (std::thread& helper : helpers) helper.join();
    for (const std::exception_ptr& failure : failures) {
        if (failure) std::rethrow_exception(failure);
    }
}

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
        jobs.push_back({.source = input,
                        .output = arguments.goal == Goal::Preprocess      ? output
                                  : arguments.goal >= Goal::StaticLibrary ? scratch + ".o"
                                                                          : named,
                        .dependencyTarget = named,
                        .scratch = scratch});
    }
    return jobs;
}

}  // namespace

Words build(const Toolchain& toolchain, const std::string& output, const std::string& scratch) {
    const Arguments& arguments = toolchain.arguments();
    if (!arguments.queries.empty()) {
        Words command = {toolchain.hostCompiler()};
        toolchain.run(command += arguments.queries);
        return {};
    }
    checkInputs(arguments, output);
    const DeferredInterrupts interrupts;
    const TemporaryFolder folder(scratch);
    std::vector<Translation> jobs = planTranslations(arguments, output, folder);
    // Otherwise the jobs would share standard output or a dependency file.
    const bool areIndependent = arguments.goal != Goal::Preprocess && arguments.dependencyFlags.empty();
    translateAll(toolchain, jobs, areIndependent ? usableCpus() : 1);

    Words linkerInputs;
    auto job = jobs.begin();
    for (const Input& input : arguments.inputs) {
        if (input.kind == Input::Kind::LinkerFlag && arguments.goal != Goal::Link) continue;
        linkerInputs.push_back(input.isSource() ? (job++)->output : input.word);
    }
    if (arguments.goal == Goal::Link) {
        Words command = toolchain.linkCommand(linkerInputs);
        toolchain.run(command += {"-o", output.empty() ? "a.out" : output});
    } else if (arguments.goal == Goal::StaticLibrary) {
        if (output.empty()) throw Error("-lib needs -o to name the library");
        Words command = {"ar", "qcs", folder / "library.a"};
        toolchain.run(command += linkerInputs);
        writeFile(output, readFile(folder / "library.a"));
    }

    Words filesRead;
    for (const Translation& finished : jobs) filesRead += finished.filesRead;
    return filesRead;
}

}  // namespace belay::compiler
