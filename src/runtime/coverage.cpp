#include "runtime/coverage.h"

#include <sys/file.h>

#include <cstring>
#include <deque>
#include <set>
#include <sstream>

#include "belay/instrumentation.h"
#include "report/source_text.h"
#include "runtime/immortal.h"
#include "runtime/session.h"

namespace belay::runtime {
namespace {

struct CountedCode {
    std::string table;
    std::vector<uint64_t> counters;

    std::string tracefile() const {
        std::string text;
        std::istringstream rest(table);
        for (std::string plain, list; std::getline(rest, plain, '\1');) {
            text += plain;
            if (!std::getline(rest, list, '\2')) break;
            uint64_t sum = 0;
            std::istringstream numbers(list);
            for (size_t counter = 0; numbers >> counter;) sum += counters[counter];
            text += std::to_string(sum);
        }
        return text;
    }
};

struct Coverage {
    os::ForkSafe<> mutex;
    std::deque<CountedCode> modules;
    std::set<std::string> uncounted;
};

}  // namespace

void noteLaunchForCoverage(const device::CompiledKernel& kernel) {
    if (kernel.lacksCoverage == 0 || settings().coveragePath.empty()) return;
    auto& coverage = immortal<Coverage>();
    const std::lock_guard lock(coverage.mutex);
    if (!coverage.uncounted.insert(kernel.name).second) return;
    fmt::print(
        stderr,
        "belay: the lines of kernel {} are not counted; build it again with --coverage, or with BELAY_COVERAGE set\n",
        report::printable(kernel.name));
}

bool saveCoverage() {
    const std::string& path = settings().coveragePath;
    if (path.empty()) return true;
    std::string text;
    for (const CountedCode& code : immortal<Coverage>().modules) text += code.tracefile();
    std::FILE* const file = std::fopen(path.c_str(), "ae");
    // The processes of a run share the file.
    const bool isWritten = file != nullptr && flock(fileno(file), LOCK_EX) == 0 && std::fputs(text.c_str(), file) >= 0;
    if (file != nullptr && std::fclose(file) == 0 && isWritten) return true;
    fmt::print(stderr, "belay: cannot write the coverage to {}: {}\n", report::printable(path), std::strerror(errno));
    return false;
}

void restartCoverageInChild() {
    for (CountedCode& code : immortal<Coverage>().modules) std::ranges::fill(code.counters, 0);
}

}  // namespace belay::runtime

uint64_t* belayRegisterCoverage(const char* table, uint64_t counters) {
    auto& coverage = belay::runtime::immortal<belay::runtime::Coverage>();
    const std::lock_guard lock(coverage.mutex);
    return coverage.modules.emplace_back(table, std::vector<uint64_t>(counters)).counters.data();
}
