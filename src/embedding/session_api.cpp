// What a script or a test runner asks of the whole process.
#include <fmt/format.h>

#include "belay/embedding.h"
#include "report/script_lines.h"
#include "runtime/profiling.h"
#include "runtime/session.h"
#include "runtime/stream.h"

using namespace belay;

namespace {

const chip::Soc& socCalled(const char* name) {
    if (const chip::Soc* soc = chip::findSoc(name)) return *soc;
    throw runtime::Failure(ACL_ERROR_INVALID_PARAM,
                           fmt::format("unknown SoC '{}'; the choices are {}", name, runtime::socNames(nullptr)));
}

}  // namespace

uintptr_t belayScriptLine(const char* file, int line, const char* function) {
    uintptr_t site = 0;
    runtime::guarded([&] { site = report::siteOfScriptLine({file, line, function}); });
    return site;
}

void belaySetLineFinder(uintptr_t (*find)()) { runtime::scriptLineFinder = find; }

aclError belayTakeFindings(const char** findings) {
    thread_local std::string text;
    return runtime::guarded([&] {
        runtime::drainStreams();
        const std::vector<std::string> recent = runtime::session().verdict.takeRecent();
        // They would fail whatever synchronises next.
        if (!recent.empty()) runtime::forgetFailures();
        text = fmt::format("[{}]", fmt::join(recent, ","));
        *findings = text.c_str();
    });
}

aclError belayFindSoc(const char* name, const char** soc, const char** architecture) {
    return runtime::guarded([&] {
        const chip::Soc& found = name != nullptr ? socCalled(name) : runtime::currentSoc();
        *soc = found.name;
        *architecture = found.arch->name;
    });
}

aclError belayRequireSoc(const char* name) {
    static const chip::Soc* replaced = nullptr;
    return runtime::guarded([&] {
        const chip::Soc* const wanted = name != nullptr ? &socCalled(name) : nullptr;
        runtime::drainStreams();
        runtime::Session& session = runtime::session();
        if (replaced != nullptr) session.deviceOf(replaced->arch->id).soc = replaced;
        replaced = wanted != nullptr ? std::exchange(session.deviceOf(wanted->arch->id).soc, wanted) : nullptr;
        session.requiredSoc = wanted;
    });
}

aclError belayTimeLaunches(bool isOn, double* microseconds) {
    return runtime::guarded([&] {
        runtime::drainStreams();
        runtime::session().timesLaunches = isOn;
        *microseconds = std::chrono::duration<double, std::micro>(runtime::predictedTime()).count();
    });
}
