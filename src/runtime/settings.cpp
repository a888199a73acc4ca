#include "runtime/settings.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "belay/launch_abi.h"
#include "report/source_text.h"

namespace belay::runtime {
namespace {

constexpr int kUsageStatus = 2;
constexpr int kMostThreads = 1024;

std::atomic<const chip::Soc*> chosenSoc = nullptr;
std::atomic<bool> operatorAutoSync = false;

// An empty variable counts as unset.
std::string_view variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

// The index of the variable's value. The first is the default.
size_t choice(const char* name, std::initializer_list<std::string_view> allowed) {
    const std::string_view value = variable(name);
    if (value.empty()) return 0;
    const auto* found = std::ranges::find(allowed, value);
    if (found == allowed.end()) {
        refuseToStart(fmt::format("{} is '{}', but must be one of: {}", name, value, fmt::join(allowed, ", ")));
    }
    return found - allowed.begin();
}

// Those of one architecture, or all.
std::string socNames(const chip::Architecture* arch) {
    std::vector<const char*> names;
    for (const chip::Soc& soc : chip::socs()) {
        if (arch == nullptr || soc.arch == arch) names.push_back(soc.name);
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

Settings readEnvironment() {
    Settings read = {.check = choice("BELAY_CHECK", {"on", "off"}) == 0,
                     .strict = choice("BELAY_STRICT", {"0", "1"}) == 1,
                     .suppress = std::string(variable("BELAY_SUPPRESS")),
                     .engine = static_cast<Engine>(choice("BELAY_ENGINE", {"host", "npu"}))};
    if (const std::string_view name = variable("BELAY_SOC"); !name.empty()) {
        read.soc = chip::findSoc(name);
        if (read.soc == nullptr) {
            refuseToStart(fmt::format("BELAY_SOC is '{}', but must be one of: {}", name, socNames(nullptr)));
        }
    }
    if (const std::string_view count = variable("BELAY_THREADS"); !count.empty()) {
        const char* end = count.data() + count.size();
        if (std::from_chars(count.data(), end, read.threads).ptr != end || read.threads < 1 ||
            read.threads > kMostThreads) {
            refuseToStart(fmt::format("BELAY_THREADS is '{}', but must be a number from 1 to {}", count, kMostThreads));
        }
    }
    if (const std::string_view path = variable("BELAY_FINDINGS"); !path.empty()) {
        // The program may change its folder before it exits.
        std::error_code ignored;
        read.findingsPath = std::filesystem::current_path(ignored) / path;
    }
    return read;
}

}  // namespace

const Settings& settings() {
    static auto* const instance = new Settings(readEnvironment());
    return *instance;
}

const chip::Soc& currentSoc() {
    if (const chip::Soc* soc = chosenSoc.load()) return *soc;
    static const chip::Soc& fallback =
        settings().soc != nullptr ? *settings().soc : chip::defaultSoc(chip::Arch::Dav2201);
    return fallback;
}

void setCurrentSoc(const chip::Soc& soc) { chosenSoc = &soc; }

void setChecking(bool check) { const_cast<Settings&>(settings()).check = check; }

void setEngine(Engine engine, bool autoSync) {
    const_cast<Settings&>(settings()).engine = engine;
    operatorAutoSync = autoSync;
}

bool operatorsUseAutoSync() { return operatorAutoSync; }

void refuseToStart(const std::string& reason) {
    std::fprintf(stderr, "belay: %s\n", report::printable(reason).c_str());
    std::fflush(nullptr);
    _exit(kUsageStatus);
}

}  // namespace belay::runtime

void belay::device::registerArchitecture(uint16_t arch) {
    using namespace runtime;
    static std::atomic<uint16_t> registered = 0;
    const uint16_t earlier = registered.exchange(arch);
    if (earlier == arch) return;
    if (earlier != 0) {
        refuseToStart(fmt::format(
            "this program mixes code built for dav-{} and dav-{}; build all of it with one --npu-arch", earlier, arch));
    }
    const chip::Architecture* built = chip::findArchitecture(fmt::format("dav-{}", arch));
    if (built == nullptr) refuseToStart(fmt::format("this program was built for dav-{}, which Belay lacks", arch));
    const chip::Soc& soc = settings().soc != nullptr ? *settings().soc : chip::defaultSoc(built->id);
    if (soc.arch != built) {
        refuseToStart(fmt::format("BELAY_SOC is {}, a {} SoC, but this program was built for {}, whose SoCs are: {}",
                                  soc.name, soc.arch->name, built->name, socNames(built)));
    }
    setCurrentSoc(soc);
}
