#include "runtime/settings.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <vector>

#include "numeric/host_cpu.h"
#include "runtime/errors.h"

namespace belay::runtime {
namespace {

constexpr int kMostThreads = 1024;
constexpr int kHighestStatus = 255;
constexpr uint64_t kMostSlices = 2000000;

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
        refuse(ACL_ERROR_INVALID_PARAM, "{} is '{}', but must be one of: {}", name, value, fmt::join(allowed, ", "));
    }
    return found - allowed.begin();
}

std::optional<uint64_t> number(const char* name, uint64_t lowest, uint64_t highest) {
    const std::string_view text = variable(name);
    if (text.empty()) return std::nullopt;
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || value < lowest || value > highest) {
        refuse(ACL_ERROR_INVALID_PARAM, "{} is '{}', but must be a number from {} to {}", name, text, lowest, highest);
    }
    return value;
}

double seconds(const char* name) {
    const std::string_view text = variable(name);
    if (text.empty()) return 0;
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed);
    if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value) || value <= 0) {
        refuse(ACL_ERROR_INVALID_PARAM, "{} is '{}', but must be a number of seconds above 0, such as 10 or 0.5", name,
               text);
    }
    return value;
}

// The program may change its folder before the path is used.
std::string absolutePath(const char* name) {
    std::error_code ignored;
    const std::string_view path = variable(name);
    return path.empty() ? "" : (std::filesystem::current_path(ignored) / path).string();
}

ProfileSettings readProfileSettings() {
    ProfileSettings read = {
        .folder = absolutePath("BELAY_PROFILE"),
        .timingOnly = choice("BELAY_TIMING_ONLY", {"0", "1"}) == 1,
        .layout = static_cast<report::ProfileLayout>(choice("BELAY_PROFILE_LAYOUT", {"chip", "simulator", "summary"})),
        .startsCold = choice("BELAY_L2", {"warm", "cold"}) == 1,
        .clockMhz = static_cast<uint32_t>(number("BELAY_CLOCK_MHZ", 100, 10000).value_or(0)),
        .kernel = std::string(variable("BELAY_PROFILE_KERNEL"))};
    read.slices = number("BELAY_TRACE_LIMIT", 0, kMostSlices).value_or(read.slices);
    if (read.layout == report::ProfileLayout::Summary) read.slices = 0;
    read.skip = number("BELAY_PROFILE_SKIP", 0, UINT32_MAX).value_or(read.skip);
    read.launches = number("BELAY_PROFILE_LAUNCHES", 1, UINT32_MAX).value_or(read.launches);
    if (read.timingOnly && !read.on())
        refuse(ACL_ERROR_INVALID_PARAM, "BELAY_TIMING_ONLY needs BELAY_PROFILE, the folder for the profile");
    return read;
}

// Ahead of the library's static objects, among which are tables of SIMD kernels.
[[gnu::constructor(101)]] void applySimdLimit() {
    size_t belowHighest = 0;
    atStart([&] { belowHighest = choice("BELAY_SIMD", {"amx", "avx512-dot", "avx512", "avx2", "base"}); });
    if (belowHighest > 0) {
        numeric::limitSimd(
            static_cast<numeric::SimdLevel>(static_cast<size_t>(numeric::SimdLevel::Amx) - belowHighest));
    }
}

}  // namespace

std::string socNames(const chip::Architecture* arch) {
    std::vector<const char*> names;
    for (const chip::Soc& soc : chip::socs()) {
        if (arch == nullptr || soc.arch == arch) names.push_back(soc.name);
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

OutputElement parseOutputElement(std::string_view text, const char* source) {
    const size_t name = text.find(':') + 1;
    const size_t bracket = std::min(text.find('['), text.size() - 1);
    uint64_t index = 0;
    const auto [end, error] = std::from_chars(text.data() + bracket + 1, text.data() + text.size(), index);
    if (bracket <= name || error != std::errc() || text.substr(end - text.data()) != "]")
        refuse(ACL_ERROR_INVALID_PARAM, "{} is '{}', but must be a kernel's parameter and an index, such as out[130]",
               source, text);
    return {std::string(text.substr(0, name - (name != 0 ? 1 : 0))), std::string(text.substr(name, bracket - name)),
            index};
}

Settings readEnvironment() {
    Settings read = {.check = choice("BELAY_CHECK", {"on", "off"}) == 0,
                     .strict = choice("BELAY_STRICT", {"0", "1"}) == 1,
                     .suppress = std::string(variable("BELAY_SUPPRESS")),
                     .engine = static_cast<Engine>(choice("BELAY_ENGINE", {"host", "npu"})),
                     .newMemory = static_cast<NewMemory>(choice("BELAY_NEW_MEMORY", {"poison", "zero"}))};
    if (const std::string_view name = variable("BELAY_SOC"); !name.empty()) {
        read.soc = chip::findSoc(name);
        if (read.soc == nullptr) {
            refuse(ACL_ERROR_INVALID_PARAM, "BELAY_SOC is '{}', but must be one of: {}", name, socNames(nullptr));
        }
    }
    read.threads = static_cast<int>(number("BELAY_THREADS", 1, kMostThreads).value_or(0));
    read.cards = static_cast<uint32_t>(number("BELAY_DEVICES", 1, chip::kMostCards).value_or(read.cards));
    read.timeoutSeconds = seconds("BELAY_TIMEOUT");
    read.errorExitCode =
        static_cast<int>(number("BELAY_ERROR_EXITCODE", 0, kHighestStatus).value_or(read.errorExitCode));
    read.findingsPath = absolutePath("BELAY_FINDINGS");
    read.baselinePath = absolutePath("BELAY_BASELINE");
    read.tracesNan = choice("BELAY_TRACE_NAN", {"0", "1"}) == 1;
    if (const std::string_view text = variable("BELAY_EXPLAIN"); !text.empty())
        read.explained = parseOutputElement(text, "BELAY_EXPLAIN");
    read.coveragePath = absolutePath("BELAY_COVERAGE");
    read.profile = readProfileSettings();
    if (read.profile.timingOnly && (read.tracesNan || read.explained))
        refuse(ACL_ERROR_INVALID_PARAM, "BELAY_TIMING_ONLY computes no values, so none can be traced or explained");
    // The checker would follow values that are never computed.
    read.check &= !read.profile.timingOnly;
    return read;
}

}  // namespace belay::runtime
